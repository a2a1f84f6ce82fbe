"""The native metrics of a staged workload that has no pods to measure. Pure."""

from collections.abc import Iterator, Mapping

from metrics_adapter.sources.base import Failure, Result, Sample
from weir_core.inputs import inputs_of
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.summary import WARMING

_STARTING = ("NoReadyPods", "EmptyResult")


def without_pods(
    spec: AutoscalerSpec, results: Mapping[str, Result], count: int | None, now: float
) -> Iterator[tuple[str, Result]]:
    """Results to put in place of these. As failures they would start the fallback, and hold the last removal."""
    for source in inputs_of(spec):
        if source.native and source.native.of_pods:
            if count == 0:
                yield source.name, Sample(0.0, now)
            elif isinstance(result := results[source.name], Failure) and result.reason in _STARTING:
                yield source.name, Failure(WARMING, result.message)
