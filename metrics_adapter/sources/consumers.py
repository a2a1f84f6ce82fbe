"""A lag is no measure of a workload whose running pods are not the consumers that it describes. Pure."""

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.reasons import GROUP_NOT_FOUND, TOPIC_NOT_READ


def of_consumers(result: Result, count: int | None) -> Result:
    """At zero replicas the value stands, so that a new group can start. Above zero it is kept awake to be mended.

    A sizer answers for a group that has yet to appear, since records that no consumer takes may be getting late.
    """
    if count != 0 and isinstance(result, Sample):
        for note in result.notes:
            if note.reason == TOPIC_NOT_READ or (note.reason == GROUP_NOT_FOUND and result.flow is None):
                return Failure(*note, awake=True)
    return result


def missing_group(sample: Sample, count: int | None) -> Failure | None:
    """What `of_consumers` lets through for a sizer, which is a fault all the same."""
    notes = (note for note in sample.notes if note.reason == GROUP_NOT_FOUND and count != 0)
    return next((Failure(*note, awake=True) for note in notes), None)
