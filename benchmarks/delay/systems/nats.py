"""A JetStream stream for each situation, with a pull consumer for each policy. A worker fetches one at a time."""

import nats
import uvloop

from benchmarks.delay.systems.base import LOGIN, System, body
from benchmarks.delay.worker import Message
from tests.metrics_adapter.sources.nats_case import Nats


class _Client:
    """Its event loop runs only during a call, in the caller's thread."""

    def __init__(self, address):
        self._loop = uvloop.new_event_loop()
        self.run = self._loop.run_until_complete
        login = {"user": "admin", "password": "admin"}
        self.connection = self.run(
            nats.connect(f"nats://{address}", allow_reconnect=False, connect_timeout=30, **login)
        )
        self.jetstream = self.connection.jetstream(timeout=30)

    def close(self):
        self.run(self.connection.flush(30))
        self.run(self.connection.close())
        self._loop.close()


class JetStream(System):
    source = "nats"

    def __init__(self, _, stack):
        self._address = f"127.0.0.1:{stack.enter_context(Nats()).ports['main']}"
        self._client = _Client(self._address)
        stack.callback(self._client.close)
        self.connection = {"servers": [self._address], **LOGIN}

    def create(self, trials):
        run, jetstream = self._client.run, self._client.jetstream
        for trial in trials:
            topic, lease = trial.traffic.topic, trial.situation.lease
            run(jetstream.add_stream(name=topic, subjects=[topic], storage="memory"))
            run(jetstream.add_consumer(topic, durable_name=trial.group, ack_wait=lease, max_ack_pending=-1))

    def query(self, trial):
        return {"stream": trial.traffic.topic, "consumer": trial.group}

    def send(self, topic, records):
        async def publish():
            for _, number in records:
                await self._client.connection.publish(topic, body(number))
            await self._client.connection.flush(30)

        self._client.run(publish())

    def worker(self, trial, name):
        return _Puller(self._address, trial)


class _Puller(_Client):
    def __init__(self, address, trial):
        super().__init__(address)
        self._pull = self.run(self.jetstream.pull_subscribe_bind(trial.group, trial.traffic.topic))

    def take(self):
        try:
            return [Message(0, int(message.data), message) for message in self.run(self._pull.fetch(1, 1))]
        except TimeoutError:
            return []

    def acknowledge(self, receipts):
        for message in receipts:
            self.run(message.ack())
