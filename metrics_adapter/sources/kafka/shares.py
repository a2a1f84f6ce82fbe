"""A share group's progress, put as the commits that would leave the same lag. Pure.

Members acknowledge in any order, and the stored start offset trails the last acknowledgement, so it alone never shows
an empty queue. The broker's lag leaves out what is done past it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from metrics_adapter.sources.kafka import faults
from metrics_adapter.sources.kafka.model import Unknown


class SharePartition(NamedTuple):
    error: int
    topic_id: object
    start: int
    """-1 until a record has been acknowledged."""
    lag: int
    """Negative if the broker does not know it."""


Partitions = Mapping[tuple[str, int], SharePartition]


class ShareOffsets(dict[str, dict[int, int]]):
    """The start offsets by topic and partition, which stand for commits until the ends are known."""

    def __init__(self, partitions: Partitions, before: "ShareOffsets | None" = None) -> None:
        self._partitions = partitions
        self._started: set[tuple[object, int]] = set()
        for (topic, index), it in partitions.items():
            starts = self.setdefault(topic, {})
            if it.start >= 0 and not it.error:
                starts[index] = it.start
            if index in starts or (before and (it.topic_id, index) in before._started):
                self._started.add((it.topic_id, index))

    def fault(self, covered: Mapping[str, Sequence[int]]) -> Unknown | None:
        """A broker that cannot read a partition's state answers as if it had none, which would look like no lag."""
        for topic, indexes in covered.items():
            for index in indexes:
                it = self._partitions.get((topic, index))
                if it and it.error:
                    error = faults.partition_fault(it.error, topic, index)
                    return Unknown(error.reason, error.message)
                if it and it.start < 0 and (it.topic_id, index) in self._started:
                    message = f"Kafka no longer shows the share group's start offset on {topic}-{index}"
                    return Unknown("CoordinatorUnavailable", f"{message}; check the brokers' health", awake=True)
        return None

    def commits(self, topic: str, watermarks: Sequence[int]) -> dict[int, int]:
        found = {}
        for index, start in self.get(topic, {}).items():
            known = index < len(watermarks) and (lag := self._partitions[topic, index].lag) >= 0
            found[index] = max(start, watermarks[index] - lag) if known else start
        return found
