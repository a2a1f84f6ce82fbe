"""What `maxDelay` is compared with, and the search for the best of each in hindsight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from weir_cli.simulate.engine import Observation, Result, Settings, run
from weir_cli.simulate.hpa import Metric
from weir_core.kube.kinds import Document

LATE_PERCENT = 1.0
"""The most late records that a "best" setting may have."""


@dataclass(frozen=True)
class LagThreshold:
    """`target: {averageValue: threshold}`. With no `window` the HPA has no `behavior`, as Weir would make it."""

    threshold: float
    window: int | None = None

    @property
    def behavior(self) -> Document | None:
        return None if self.window is None else {"scaleDown": {"stabilizationWindowSeconds": self.window}}

    def observe(self, seen: Observation) -> Sequence[Metric | None]:
        return (Metric(seen.lag, self.threshold),)


class _NoMetrics:
    behavior = None

    def observe(self, seen: Observation) -> Sequence[Metric | None]:
        return ()


def run_fixed(rates: Sequence[float], settings: Settings, count: int) -> Result:
    return run(rates, replace(settings, min_replicas=count, max_replicas=count), _NoMetrics())


def rank(result: Result) -> tuple[float, float]:
    """Lowest for the best: the cheapest with few enough late records, else the least late."""
    return max(result.late_percent, LATE_PERCENT), result.replica_hours
