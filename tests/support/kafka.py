"""Drive a sandbox Kafka with confluent-kafka, a client that shares no code with the one Weir uses."""

import uuid

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.support.waiting import eventually
from weir_cli.sandbox.kafka import CONSUMER_GROUP_COMMAND

TIMEOUT = 30


def unique(prefix):
    """A name for a topic, group or connector that no other test uses."""
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


class Kafka:
    """A client of a `KafkaCluster`'s plain listener. It holds no connection between calls."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.bootstrap = cluster.bootstrap()

    def settings(self, extra=None):
        return {"bootstrap.servers": self.bootstrap, "log_level": 2, **(extra or {})}

    def admin(self):
        """Do not call `list_consumer_group_offsets` on it: that crashes the process while a coordinator moves."""
        return AdminClient(self.settings())

    def producer(self, settings=None):
        return Producer(self.settings(settings))

    def consumer(self, group, settings=None):
        defaults = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
        return Consumer(self.settings(defaults | (settings or {})))

    def create_topic(self, name, partitions=1, replicas=-1, config=None):
        """Returns `name` once every partition's leader answers."""
        admin = self.admin()
        topic = NewTopic(name, partitions, replicas, config=config or {})
        admin.create_topics([topic], request_timeout=TIMEOUT)[name].result(TIMEOUT)
        eventually(lambda: len(self.ends(name)) == partitions, TIMEOUT, 0.05)
        return name

    def delete_topic(self, name):
        admin = self.admin()
        admin.delete_topics([name], request_timeout=TIMEOUT)[name].result(TIMEOUT)

    def partitions(self, topic):
        return sorted(self.admin().list_topics(topic, timeout=TIMEOUT).topics[topic].partitions)

    def ends(self, topic):
        """Each partition's end offset, or nothing while one has no leader."""
        consumer = self.consumer("unused")
        try:
            return {
                partition: consumer.get_watermark_offsets(TopicPartition(topic, partition), timeout=TIMEOUT)[1]
                for partition in consumer.list_topics(topic, timeout=TIMEOUT).topics[topic].partitions
            }
        except KafkaException:
            return {}
        finally:
            consumer.close()

    def produce(self, topic, count, partition=None, value=b"record"):
        """Write `count` records to one partition, or deal them out in turn from partition 0."""
        producer, errors = self.producer({"enable.idempotence": True}), []
        partitions = self.partitions(topic) if partition is None else [partition]
        for index in range(count):
            target = partitions[index % len(partitions)]
            producer.produce(topic, value, partition=target, on_delivery=lambda error, _: errors.append(error))
            if index % 50_000 == 49_999:
                producer.flush(TIMEOUT)
        assert producer.flush(TIMEOUT) == 0, "records were left unsent"
        assert not any(errors), next(filter(None, errors))

    def commit(self, group, topic, offsets=0):
        """Commit for a group with no members. `offsets` is {partition: offset}, or one offset for all partitions."""
        if isinstance(offsets, int):
            offsets = dict.fromkeys(self.partitions(topic), offsets)
        consumer = self.consumer(group)
        try:
            wanted = [TopicPartition(topic, partition, offset) for partition, offset in offsets.items()]
            results = consumer.commit(offsets=wanted, asynchronous=False)
            assert not any(result.error for result in results), results
        finally:
            consumer.close()

    def catch_up(self, group, topic):
        """Commit the end of every partition."""
        self.commit(group, topic, eventually(lambda: self.ends(topic)))

    def backlog(self, lag, partitions=1):
        """A new (group, topic) with exactly this lag."""
        group, topic = unique("group"), self.create_topic(unique("topic"), partitions)
        self.commit(group, topic)
        self.produce(topic, lag)
        return group, topic

    def partition_lags(self, group):
        """{(topic, partition): lag} according to Kafka's own tool, for the partitions that have a commit."""
        output = self.cluster.tool(CONSUMER_GROUP_COMMAND, "--describe", "--group", group)
        rows = [line.split() for line in output.splitlines() if line.strip()]
        header = next((row for row in rows if row[0] == "GROUP"), [])
        table = [dict(zip(header, row, strict=False)) for row in rows if header and row[0] == group]
        return {(row["TOPIC"], int(row["PARTITION"])): int(row["LAG"]) for row in table if row["LAG"] != "-"}

    def lag(self, group, topic=None):
        """The group's total lag according to Kafka's own tool."""
        lags = [lag for (name, _), lag in self.partition_lags(group).items() if topic in (None, name)]
        assert lags, f"Kafka's tool shows no commits for {group}"
        return sum(lags)
