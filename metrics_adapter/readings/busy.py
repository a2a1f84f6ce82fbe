"""The work of each pod, as an Autoscaler's `busy` signal shows it. Pure."""

from collections import defaultdict
from collections.abc import Sequence

from metrics_adapter.sources.base import Failure, Result, Sample
from weir_core.resources.busy import POD_LABEL
from weir_core.summary import NO_POD_LABEL

_NO_LABEL = f"its series lack the label {POD_LABEL}; use a query like sum by ({POD_LABEL}) (...)"


def work_by_pod(sample: Sample) -> dict[str, float]:
    """A pod that is not here is unknown."""
    work: dict[str, float] = defaultdict(float)
    for part in sample.series:
        if name := part.labels.get(POD_LABEL):
            work[name] += part.value
    return work


def busy_fault(result: Result) -> Sequence[str]:
    """The reason and the message, where the signal says nothing of any pod."""
    if isinstance(result, Failure):
        return result.reason, result.message
    if not result.series:
        return "EmptyResult", "it has no series"
    return () if any(POD_LABEL in part.labels for part in result.series) else (NO_POD_LABEL, _NO_LABEL)
