"""A Redis stream for each situation, with a consumer group for each policy. A worker reads one entry at a time."""

from benchmarks.delay.systems.base import LOGIN, System, body
from benchmarks.delay.worker import Message
from tests.metrics_adapter.sources.redis_case import Redis


def _key(topic):
    return f"jobs:{topic}"


class RedisStreams(System):
    source = "redis"

    def __init__(self, _, stack):
        self._server = stack.enter_context(Redis())
        self._client = stack.enter_context(self._server.admin())
        self.connection = {"addresses": [self._server.address("main")], **LOGIN}

    def create(self, trials):
        for trial in trials:
            self._client.xgroup_create(_key(trial.traffic.topic), trial.group, "0", mkstream=True)

    def query(self, trial):
        return {"key": _key(trial.traffic.topic), "consumerGroup": trial.group}

    def send(self, topic, records):
        with self._client.pipeline(transaction=False) as pipeline:
            for _, number in records:
                pipeline.xadd(_key(topic), {"number": body(number)})
            pipeline.execute()

    def worker(self, trial, name):
        return _Reader(self._server.admin(single_connection_client=True), _key(trial.traffic.topic), trial.group, name)


class _Reader:
    """Like most workers, it leaves its name in the group when it stops."""

    def __init__(self, client, key, group, name):
        self._client, self._key, self._group, self._name = client, key, group, name

    def take(self):
        streams = self._client.xreadgroup(self._group, self._name, {self._key: ">"}, count=1, block=1000)
        return [Message(0, int(fields["number"]), entry) for _, entries in streams or () for entry, fields in entries]

    def acknowledge(self, receipts):
        self._client.xack(self._key, self._group, *receipts)

    def close(self):
        self._client.close()
