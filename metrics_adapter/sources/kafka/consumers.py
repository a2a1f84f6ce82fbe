"""A lag is no measure of a workload whose running pods are not the consumers that it describes. Pure."""

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.kafka.model import GROUP_NOT_FOUND, TOPIC_NOT_READ


def of_consumers(result: Result, count: int | None) -> Result:
    """At zero replicas the value stands, so that a new group can start. Above zero it is kept awake to be mended."""
    if count != 0 and isinstance(result, Sample):
        for note in result.notes:
            if note.reason in (GROUP_NOT_FOUND, TOPIC_NOT_READ):
                return Failure(*note, awake=True)
    return result
