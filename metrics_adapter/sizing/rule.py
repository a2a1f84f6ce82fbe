"""The count that keeps the delay, from what is flowing and what is known.

The way up is taken when the backlog would otherwise outgrow its budget before new replicas could help. The way down is
taken when the arrivals fit a lower count. In between the count stays, so the hysteresis hangs on the count itself.
"""

from typing import NamedTuple

from metrics_adapter.sizing.arrivals import Rates
from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import Flow

UTILIZATION = 0.95
"""A lower count is picked only if the arrivals leave its busiest replica this busy at most."""
BUDGET = 2 / 3
"""The share of maxDelay that the backlog and a pause may be expected to take. The rest is for surprises."""
DRAIN = 4.0
"""A backlog within the budget harms nobody, so it is worked off over this many times maxDelay."""
SYNC = 15.0
"""The HPA's default period."""
_ROOM = 1.1
"""Beside a hot partition, a count stays until it is this many times what is needed."""
_HOT = 3.0
"""A hot partition has at least this many times the work of the others."""


class Plant(NamedTuple):
    """The consumers, as far as they are known. Times are in seconds."""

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
        """The delay that calls for more replicas."""
        return max(BUDGET * self.max_delay - self.pause, BUDGET * self.max_delay / 2)

    def for_rate(self, rate: float) -> int:
        return self.counts.worth_at_least(rate / (UTILIZATION * self.throughput))

    def growth(self, rate: float, replicas: float, seconds: float) -> float:
        """The backlog that is added while so many replicas wait for more, and in the pause when those join."""
        capacity = self.counts.worth(replicas) * self.throughput if replicas else 0.0
        return max(0.0, rate - capacity) * seconds + rate * self.pause


def count_for(plant: Plant, flow: Flow, rates: Rates, replicas: int, reserve: float = 0.0) -> int:
    """`reserve` is a rate for which replicas are kept, though none is added for it."""
    counts, ahead = plant.counts, rates.lasting + rates.rise * plant.horizon
    if not replicas or _delay_ahead(plant, flow, (rates.lasting + ahead) / 2, replicas) > plant.budget:
        backlog = flow.backlog + plant.growth(rates.lasting, replicas, plant.startup)
        excess = max(0.0, backlog - plant.budget * ahead)
        spare = (backlog - excess) / (DRAIN * plant.max_delay) + excess / max(plant.max_delay, plant.horizon)
        wanted = counts.worth_at_least((ahead + spare) / plant.throughput)
        return max(wanted, counts.above(replicas) if replicas else 1)
    rate = max(rates.mean + rates.noise, ahead)
    wanted = plant.for_rate(max(rate, reserve))
    while wanted < min(replicas, counts.most) and not _fits(plant, flow, rate, wanted):
        wanted = counts.above(wanted)
    return min(wanted, counts.trim(replicas))


def count_beside_hot(plant: Plant, flow: Flow, rates: Rates, replicas: int, at_most: float) -> int | None:
    """The count while one partition has more work than one consumer can do; None while none has.

    A consumer may do up to `at_most`: busy partitions that share one make it look slower than it is.
    """
    counts, rate = plant.counts, max(rates.mean, rates.lasting)
    top_rate, each = rate * flow.top_share, plant.throughput / counts.per_replica
    top = top_rate + flow.top_backlog / plant.max_delay
    rest = max(0.0, rate + flow.backlog / plant.max_delay - top)
    if top <= each or flow.partitions < 2 or top < _HOT * rest / (flow.partitions - 1):
        return None
    # A partition with a backlog can use one consumer at most, and the others need only their traffic served.
    calm = rate * max(0.0, 1 - max(flow.behind_share, flow.top_share))
    consumers = min(1 + rest / (UTILIZATION * each), max(1, flow.behind) + calm / (UTILIZATION * each))
    wanted, roomy = (counts.with_consumers(consumers * room) for room in (1, _ROOM))
    # Where its traffic alone fits one consumer, it does help to take other partitions off that one: a step at a time,
    # until they leave its backlog half of the time that is to spare.
    while top_rate < UTILIZATION * max(each, at_most) and wanted <= replicas and wanted < counts.most:
        if _busiest(rate, top_rate, wanted, plant) <= min(UTILIZATION, (1 + top_rate / each) / 2):
            break
        wanted = counts.above(wanted)
    return max(wanted, min(counts.trim(replicas), roomy)) if consumers > 1 else wanted


def is_overrun(plant: Plant, flow: Flow, rates: Rates, replicas: int) -> bool:
    """The delay is past the budget, and the arrivals alone leave the busiest replica no time to catch up."""
    load = _busiest(rates.mean, rates.mean * flow.top_share, replicas, plant)
    return load > UTILIZATION and _busiest(flow.backlog, flow.top_backlog, replicas, plant) > plant.budget


def _busiest(total: float, top: float, replicas: int, plant: Plant) -> float:
    """The part of `total` that falls to the consumer of the top partition, in seconds of its work."""
    counts = plant.counts
    top = max(top, total / counts.partitions)
    others = (counts.share(replicas) - 1) * (total - top) / max(1, counts.partitions - 1)
    return (top + others) * counts.per_replica / plant.throughput


def _delay_ahead(plant: Plant, flow: Flow, rate: float, replicas: int) -> float:
    """The delay at the horizon."""
    load = _busiest(rate, rate * flow.top_share, replicas, plant)
    return _busiest(flow.backlog, flow.top_backlog, replicas, plant) + (load - 1) * plant.horizon


def _fits(plant: Plant, flow: Flow, rate: float, replicas: int) -> bool:
    """With room to spare, so that the pause of going there does not set off the way back."""
    load = _busiest(rate, rate * flow.top_share, replicas, plant)
    # After a pause, records that are read but not yet committed pass for backlog too.
    setback = load * (plant.pause + min(plant.pause, plant.commit_interval))
    # A slow start lengthens the horizon, but gives a backlog no more time.
    prompt = plant._replace(startup=min(plant.startup, plant.max_delay))
    return load <= UTILIZATION and _delay_ahead(prompt, flow, rate, replicas) + setback <= plant.budget / 2
