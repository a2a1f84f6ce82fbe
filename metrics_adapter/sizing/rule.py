"""The count that keeps the delay, from what is flowing and what is known.

The way up is taken when the backlog would otherwise outgrow its budget before new replicas could help. The way down is
taken when the arrivals fit a lower count. In between the count stays, so the hysteresis hangs on the count itself.
"""

import math
from typing import NamedTuple

from metrics_adapter.sizing.arrivals import Rates
from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import Flow

UTILIZATION = 0.95
"""A count is picked only if the arrivals leave the busiest replica this busy at most."""
BUDGET = 0.6
"""The share of maxDelay that the backlog may be expected to reach."""
SYNC = 15.0
"""The HPA's default period."""
DRAIN = 1.2
RISE = 1.0
DOWN = 0.5


class Plant(NamedTuple):
    """The consumers, as far as they are known."""

    counts: Counts
    max_delay: float
    throughput: float
    startup: float
    pause: float
    commit_interval: float

    @property
    def horizon(self) -> float:
        """From the last sight of the backlog until replicas that are asked for at the next chance are at work."""
        return self.commit_interval + SYNC + self.startup

    @property
    def budget(self) -> float:
        """The delay that calls for more replicas. What is left of maxDelay pays for their pause, and for surprises."""
        return max(BUDGET * self.max_delay - self.pause, BUDGET * self.max_delay / 2)

    def for_rate(self, rate: float) -> int:
        return self.counts.worth_at_least(rate / (UTILIZATION * self.throughput))


def _busiest(total: float, top: float, replicas: int, plant: Plant) -> float:
    """The part of `total` that falls to the consumer of the top partition, in seconds of its work."""
    counts = plant.counts
    top = max(top, total / counts.partitions)
    others = (counts.share(replicas) - 1) * (total - top) / max(1, counts.partitions - 1)
    return (top + others) * counts.per_replica / plant.throughput


def _delay_ahead(plant: Plant, flow: Flow, rate: float, rise: float, replicas: int) -> float:
    """The delay at the horizon."""
    rate += rise * plant.horizon / 2
    load = _busiest(rate, rate * flow.top_share, replicas, plant)
    backlog = _busiest(flow.backlog, flow.top_backlog, replicas, plant)
    return backlog + (load - 1) * plant.horizon


def _fits(plant: Plant, flow: Flow, rate: float, replicas: int) -> bool:
    """With room to spare, so that the pause of going there does not set off the way back."""
    load = _busiest(rate, rate * flow.top_share, replicas, plant)
    delay = _delay_ahead(plant, flow, rate, 0.0, replicas) + load * plant.pause
    return load <= UTILIZATION and delay <= DOWN * plant.budget


def count_for(plant: Plant, flow: Flow, rates: Rates, replicas: int) -> int:
    counts, budget = plant.counts, plant.budget
    if not replicas or _delay_ahead(plant, flow, rates.lasting, RISE * rates.rise, replicas) > budget:
        rate = rates.lasting + RISE * rates.rise * plant.horizon
        shortfall = max(0.0, rates.lasting - counts.worth(replicas) * plant.throughput) if replicas else 0.0
        backlog = flow.backlog + shortfall * plant.startup + rates.lasting * plant.pause
        wanted = counts.worth_at_least(
            (rate + backlog / max(DRAIN * plant.max_delay, plant.horizon)) / plant.throughput
        )
        return max(wanted, counts.above(replicas) if replicas else 1)
    rate = max(rates.mean, rates.lasting + RISE * rates.rise * plant.horizon)
    wanted = plant.for_rate(rate)
    while wanted < replicas and wanted < counts.most and not _fits(plant, flow, rate, wanted):
        wanted = counts.above(wanted)
    return min(wanted, counts.trim(replicas))


def count_beside_hot(plant: Plant, flow: Flow, rates: Rates, replicas: int) -> int | None:
    """The count while one partition has more work than one consumer can do; None while none has."""
    counts, rate = plant.counts, max(rates.mean, rates.lasting)
    top_rate, each = rate * flow.top_share, plant.throughput / counts.per_replica
    top = top_rate + flow.top_backlog / plant.max_delay
    rest = rate + flow.backlog / plant.max_delay - top
    if top <= each or counts.partitions < 2 or top < 3 * rest / (flow.partitions - 1 or 1):
        return None
    calm = rate * (1 - max(flow.behind_share, flow.top_share))
    consumers = min(1 + rest / (UTILIZATION * each), max(1, flow.behind) + calm / (UTILIZATION * each))
    wanted = counts.above(math.ceil(consumers / counts.per_replica - 1e-6) - 1) if consumers > counts.per_replica else 1
    # Its backlog can shrink only if its consumer has time to spare.
    while top_rate < UTILIZATION * each and wanted < counts.most:
        if _busiest(rate, top_rate, wanted, plant) <= UTILIZATION:
            break
        wanted = counts.above(wanted) if wanted <= replicas else wanted
        if wanted > replicas:
            break
    return replicas if wanted < replicas <= counts.above(wanted) and rest else wanted
