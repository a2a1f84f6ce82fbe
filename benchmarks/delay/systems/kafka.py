"""Consumer groups and share groups, read by librdkafka with its own heartbeat and fetch settings."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Producer,
    ShareConsumer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, ResourceType

from benchmarks.brokers import retry
from benchmarks.delay.systems.base import System, body
from benchmarks.delay.worker import Message
from weir_cli.sandbox.cache import progress

FIRST_OFFSET = 1
"""Each partition has one older record, for the groups' first commits."""
_SHARED_BATCH = 10
"""A share consumer is handed whole batches, so their size is what one worker can take from the others."""


class _Kafka(System):
    source = "kafka"

    def __init__(self, sandbox, producing):
        self._settings = {"bootstrap.servers": sandbox.kafka.bootstrap(), "log_level": 2}
        self.connection = {"bootstrapServers": [sandbox.kafka.bootstrap()]}
        self._admin = AdminClient(self._settings)
        self._producer = Producer(self._settings | {"enable.idempotence": True} | producing)

    def create(self, trials):
        widths = {trial.traffic.topic: len(trial.situation.weights) for trial in trials}
        for done in self._admin.create_topics([NewTopic(*topic, 1) for topic in widths.items()]).values():
            done.result(60)
        for topic, width in widths.items():
            self.send(topic, [(partition, -1) for partition in range(width)])
        if self._producer.flush(60):
            raise TimeoutError("Kafka did not take the first records")

    def send(self, topic, records):
        for partition, number in records:
            self._producer.produce(topic, body(number), partition=partition, on_delivery=_raise_failure)
        self._producer.poll(0)


class ConsumerGroups(_Kafka):
    def __init__(self, sandbox, _):
        super().__init__(sandbox, {})

    def create(self, trials):
        super().create(trials)
        for trial in trials:
            offsets = [TopicPartition(trial.traffic.topic, p, FIRST_OFFSET) for p in range(len(trial.begun))]
            request = ConsumerGroupTopicPartitions(trial.group, offsets)
            self._admin.alter_consumer_group_offsets([request])[trial.group].result(60)

    def query(self, trial):
        return {"consumerGroup": trial.group, "topics": [trial.traffic.topic]}

    def worker(self, trial, name):
        return _Consumer(self._settings, trial)

    def members(self, trials):
        answers = self._admin.describe_consumer_groups([trial.group for trial in trials])
        return {trial: len(answers[trial.group].result(30).members) for trial in trials}


class ShareGroups(_Kafka):
    def __init__(self, sandbox, _):
        super().__init__(sandbox, {"batch.num.messages": _SHARED_BATCH})

    def create(self, trials):
        super().create(trials)
        with ThreadPoolExecutor(len(trials)) as pool:
            list(pool.map(self._start_group, trials))

    def _start_group(self, trial):
        config = {"share.auto.offset.reset": "earliest", "share.record.lock.duration.ms": trial.situation.lease * 1000}
        entries = [ConfigEntry(key, str(it), incremental_operation=AlterConfigOpType.SET) for key, it in config.items()]
        group = ConfigResource(ResourceType.GROUP, trial.group, incremental_configs=entries)
        self._admin.incremental_alter_configs([group])[group].result(60)
        with contextlib.closing(self.worker(trial, "first")) as worker:
            retry(worker.take, pause=0)

    def query(self, trial):
        return {"shareGroup": trial.group, "topics": [trial.traffic.topic]}

    def worker(self, trial, name):
        return _ShareConsumer(self._settings, trial)


class _Consumer:
    def __init__(self, settings, trial):
        situation = trial.situation
        settings = settings | {
            "group.id": trial.group,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": round(situation.commit_interval * 1000),
            "enable.auto.offset.store": False,
        }
        if situation.assignor == "uniform":
            settings |= {"group.protocol": "consumer", "group.remote.assignor": "uniform"}
        else:
            settings |= {"partition.assignment.strategy": situation.assignor}
        self._consumer = Consumer(settings)
        self._consumer.subscribe([trial.traffic.topic])

    def take(self):
        record = self._consumer.poll(0.5)
        return _messages([] if record is None else [record])

    def acknowledge(self, receipts):
        try:
            for record in receipts:
                self._consumer.store_offsets(record)
        except KafkaException as error:
            if error.args[0].code() != KafkaError._STATE:  # the partition was lost, and its next owner repeats it
                raise

    def close(self):
        self._consumer.close()


class _ShareConsumer:
    """It asks for a second's work at a time."""

    def __init__(self, settings, trial):
        most = max(1, round(trial.situation.speed(0)))
        self._consumer = ShareConsumer(settings | {"group.id": trial.group, "max.poll.records": most})
        self._consumer.subscribe([trial.traffic.topic])

    def take(self):
        return _messages(self._consumer.poll(1))

    def acknowledge(self, receipts):
        """The next poll does."""

    def close(self):
        self._consumer.commit_sync(30)
        self._consumer.close()


def _messages(records):
    for error in filter(None, (record.error() for record in records)):
        progress(error.str())
    return [Message(it.partition(), it.offset() - FIRST_OFFSET, it) for it in records if not it.error()]


def _raise_failure(error, _):
    if error:
        raise RuntimeError(f"a record was not sent: {error}")
