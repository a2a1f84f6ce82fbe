"""A bare Kafka client: kafka-python's codec on blocking sockets. It shares no code with Weir's."""

import socket
from collections import defaultdict

from kafka.protocol import consumer, metadata


class Wire:
    def __init__(self, bootstrap, client_id):
        host, port = bootstrap.split(",")[0].rsplit(":", 1)
        self._bootstrap, self._client_id, self._streams = (host, int(port)), client_id, {}

    def ask(self, address, module, name, version, **fields):
        if address not in self._streams:
            self._streams[address] = socket.create_connection(address, timeout=60).makefile("rwb")
        stream, request = self._streams[address], getattr(module, f"{name}Request")(version=version, **fields)
        request.with_header(correlation_id=1, client_id=self._client_id)
        stream.write(request.encode(header=True, framed=True))
        stream.flush()
        frame = stream.read(int.from_bytes(stream.read(4)))
        return getattr(module, f"{name}Response").decode(frame, version=version, header=True)

    def coordinators(self, groups):
        """{address: [group]}"""
        found = defaultdict(list)
        for it in self.ask(self._bootstrap, metadata, "FindCoordinator", 4, coordinator_keys=groups).coordinators:
            _check(it.error_code)
            found[it.host, it.port].append(it.key)
        return found

    def leaders(self, topics):
        """{address: {topic: [partition]}}"""
        named = [metadata.MetadataRequest.MetadataRequestTopic(name=name) for name in topics]
        answer = self.ask(self._bootstrap, metadata, "Metadata", 9, topics=named, allow_auto_topic_creation=False)
        brokers = {broker.node_id: (broker.host, broker.port) for broker in answer.brokers}
        found = defaultdict(lambda: defaultdict(list))
        for topic in answer.topics:
            _check(topic.error_code)
            for part in topic.partitions:
                _check(part.error_code)
                found[brokers[part.leader_id]][topic.name].append(part.partition_index)
        return found

    def offsets(self, leaders, timestamp):
        """{(topic, partition): offset}. A timestamp of -1 gives the ends, and -2 the log starts."""
        entry, found = consumer.ListOffsetsRequest.ListOffsetsTopic, {}
        for address, wanted in leaders.items():
            topics = [
                entry(
                    name=name,
                    partitions=[entry.ListOffsetsPartition(partition_index=i, timestamp=timestamp) for i in indexes],
                )
                for name, indexes in wanted.items()
            ]
            for topic in self.ask(address, consumer, "ListOffsets", 3, replica_id=-1, topics=topics).topics:
                for part in topic.partitions:
                    _check(part.error_code)
                    found[topic.name, part.partition_index] = part.offset
        return found

    def commits(self, coordinators):
        """{group: {(topic, partition): offset}}"""
        entry, found = consumer.OffsetFetchRequest.OffsetFetchRequestGroup, {}
        for address, names in coordinators.items():
            groups = [entry(group_id=name, topics=None) for name in names]
            for group in self.ask(address, consumer, "OffsetFetch", 8, groups=groups).groups:
                _check(group.error_code)
                found[group.group_id] = {
                    (topic.name, part.partition_index): part.committed_offset
                    for topic in group.topics
                    for part in topic.partitions
                }
        return found

    def commit(self, address, group, topic, offsets):
        """For a group with no members. `offsets` is {partition: offset}."""
        entry = consumer.OffsetCommitRequest.OffsetCommitRequestTopic
        parts = [
            entry.OffsetCommitRequestPartition(partition_index=i, committed_offset=at) for i, at in offsets.items()
        ]
        topics = [entry(name=topic, partitions=parts)]
        for part in self.ask(address, consumer, "OffsetCommit", 8, group_id=group, topics=topics).topics[0].partitions:
            _check(part.error_code)


def _check(code):
    if code:
        raise ConnectionError(f"Kafka answered with error code {code}")
