"""A JobScaler as the adapter sees it: an Autoscaler named `job:NAME`, with its own way to combine wishes. Pure."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean

from metrics_adapter.readings.verdicts import Verdict
from metrics_adapter.sources.base import Sample
from weir_core.kube.kinds import Key
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.job_scaler import READING_PREFIX, Combine, JobScalerSpec, WorkInFlight
from weir_core.resources.signal import Signal
from weir_core.resources.stored import Stored


class JobSignals(AutoscalerSpec):
    work_in_flight: WorkInFlight | None = None


def reading_key(key: Key) -> Key:
    return Key(key.namespace, READING_PREFIX + key.name)


def own_key(key: Key) -> Key:
    """The Autoscaler's or the JobScaler's, from its Reading's."""
    return Key(key.namespace, key.name.removeprefix(READING_PREFIX))


def _asked_for_jobs(signal: Signal) -> Signal:
    """A query that must be another for Jobs has a method `for_jobs()`."""
    changed = getattr(signal.query, "for_jobs", None)
    return signal.model_copy(update={signal.source: changed()}) if changed else signal


def as_autoscaler(stored: Stored[JobScalerSpec]) -> Stored[AutoscalerSpec]:
    """It has no target, and leaves the template behind."""
    spec = stored.parsed
    parsed: AutoscalerSpec | str = (
        spec
        if isinstance(spec, str)
        else JobSignals.model_construct(
            signals=tuple(map(_asked_for_jobs, spec.signals)),
            max_replicas=spec.max_replicas,
            work_in_flight=spec.work_in_flight,
        )
    )
    return Stored(reading_key(stored.key), stored.uid, stored.generation, stored.created, stored.labels, parsed)


def for_jobs(spec: AutoscalerSpec, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """Only work that waits is worth a Job: not a value within its activation, nor records that merely pass."""
    judged = {}
    for signal in spec.signals:
        verdict = judged[signal.name] = verdicts[signal.name]
        if isinstance(sample := verdict.result, Sample):
            awake = sample.awake or sample.value > float(signal.activation)
            judged[signal.name] = replace(verdict, awake=awake, wish=max(verdict.wish or 0, 1) if awake else 0)
    return judged


def combined_wish(spec: AutoscalerSpec, combine: Combine, verdicts: Mapping[str, Verdict]) -> int | None:
    """None while any signal is unknown."""
    return _wish(spec, combine, verdicts, lambda _: True)


def hidden_wish(spec: AutoscalerSpec, combine: Combine, verdicts: Mapping[str, Verdict]) -> int:
    """The part of the wish that no running Job meets, since its signals drop an item when a worker takes it."""
    assert isinstance(spec, JobSignals)

    def hides(sample: Sample) -> bool:
        if sample.in_flight and not sample.hides_in_flight:  # the value holds such work now, whatever the spec says
            return False
        return spec.work_in_flight == "Hidden" if spec.work_in_flight else sample.hides_in_flight

    return _wish(spec, combine, verdicts, hides) or 0


def _wish(
    spec: AutoscalerSpec, combine: Combine, verdicts: Mapping[str, Verdict], counts: Callable[[Sample], bool]
) -> int | None:
    """Shares are rounded up only once they are combined."""
    shares = []
    for signal in spec.signals:
        verdict = verdicts[signal.name]
        if not isinstance(sample := verdict.result, Sample):
            return None
        if verdict.awake:
            assert signal.target is not None
            # A lower bound is served as enough for the present count, which Jobs have no need of.
            share = min(verdict.served, sample.value) / float(signal.target.average_value or 1)
            shares.append(min(share or 1, verdict.partition_limit or math.inf) if counts(sample) else 0)
    if not shares:
        return 0
    total = {"Max": max(shares), "Min": min(shares), "Sum": sum(shares), "Average": fmean(shares)}[combine]
    return max(1, math.ceil(round(total, 9))) if total else 0
