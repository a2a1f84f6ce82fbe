"""The count that keeps the delay, from what waits, what is flowing and what is known.

The way up is taken when records would otherwise be late before new replicas could help. The way down is taken when the
arrivals and the backlog fit a lower count. In between the count stays, so the hysteresis hangs on the count itself.
"""

from typing import NamedTuple

from metrics_adapter.sizing.arrivals import Rates
from metrics_adapter.sizing.backlog import Backlog
from metrics_adapter.sizing.counts import UNPARTITIONED, Counts

UTILIZATION = 0.95
"""A lower count is picked only if the arrivals leave its busiest replica this busy at most."""
BUDGET = 2 / 3
"""The share of maxDelay that the backlog and a pause may be expected to take. The rest is for surprises."""
LEAST_TIME = 1 / 3
"""No backlog is planned to be cleared in less than this share of maxDelay: replicas take longer than that to go."""
DRAIN = 6.0
"""Beside the arrivals, there is to be room to be rid of a backlog within this many times maxDelay."""
EARLY = 0.9
"""A backlog that grows slowly calls for replicas once its age and its work add up to this share of maxDelay.

A rebalance can put its oldest record behind all the rest, so the next step would otherwise have to be a large one.
"""
SYNC = 15.0
"""The HPA's default period."""


class Plant(NamedTuple):
    """The consumers, as far as they are known. Times are in seconds."""

    counts: Counts
    max_delay: float
    throughput: float
    """Of one replica."""
    startup: float
    pause: float
    commit_interval: float

    @property
    def horizon(self) -> float:
        """Until replicas that are asked for at the next chance are at work."""
        return SYNC + self.startup + self.pause

    @property
    def budget(self) -> float:
        """The delay that calls for more replicas."""
        return max(BUDGET * self.max_delay - self.pause, BUDGET * self.max_delay / 2)

    @property
    def trial_delay(self) -> float:
        """The delay that ends a probe."""
        return self.budget / 3

    def load(self, replicas: float, rate: float, clearing: float = 0.0) -> float:
        """How busy the busiest consumer is, with `rate` arriving and `clearing` of the backlog done each second."""
        return self.counts.busiest(replicas, rate / self.throughput, clearing / self.throughput)

    def enough(self, rate: float, clearing: float = 0.0) -> int:
        return self.counts.enough(rate / self.throughput, clearing / self.throughput)

    def for_rate(self, rate: float) -> int:
        return self.enough(rate / UTILIZATION)


def count_for(plant: Plant, backlog: Backlog, rates: Rates, replicas: int, running: float, reserve: float = 0.0) -> int:
    """`running` of the `replicas` are at work. `reserve` is a rate for which replicas are kept, and none is added."""
    ahead = rates.lasting + rates.rise * plant.horizon
    if not replicas or _is_threatened(plant, backlog, (rates.lasting + ahead) / 2, replicas):
        return max(replicas, _to_catch_up(plant, backlog, rates.lasting, ahead, running))
    rate = max(rates.mean + rates.noise, ahead)
    wanted = plant.for_rate(max(rate, reserve))
    while wanted < min(replicas, plant.counts.most) and not _fits(plant, backlog, rate, wanted):
        wanted = plant.counts.above(wanted)
    return min(wanted, replicas)


def after(plant: Plant, backlog: Backlog, rate: float, running: float, seconds: float) -> Backlog:
    """The backlog once so many replicas have worked on for so long."""
    if not running:
        return backlog._replace(records=backlog.records + rate * seconds, age=backlog.age + seconds)
    load = plant.load(running, rate)
    behind = seconds * (1 - 1 / load) if load > 1 else 0.0
    return backlog._replace(records=backlog.records + rate * behind, age=backlog.age + behind)


def is_safe_to_try(plant: Plant, rate: float, replicas: int, fewer: int, blind: float) -> bool:
    """Whether no record is late if `replicas` only just keep up, `fewer` fall behind, and the count is raised again.

    A delay may be too low by `blind` seconds.
    """
    rate /= max(1.0, plant.load(replicas, rate))
    seen = max(after(plant, Backlog(), rate, fewer, plant.commit_interval).age, plant.trial_delay) + blind
    worst = after(plant, Backlog(age=seen), rate, fewer, SYNC + plant.startup)
    own = 1 if plant.counts.partitions == UNPARTITIONED else plant.counts.share(replicas)
    in_turn = LEAST_TIME * plant.max_delay * (1 - 1 / own)  # behind a consumer's other partitions
    return worst.age + plant.pause + in_turn <= plant.max_delay


def _is_threatened(plant: Plant, backlog: Backlog, rate: float, replicas: int) -> bool:
    """Records will be late at this count, and more replicas would come in time to help."""
    load, work = plant.load(replicas, rate), plant.load(replicas, 0.0, backlog.records)
    if work <= plant.max_delay - backlog.age and load <= UTILIZATION:
        return False
    if load > 1 and backlog.age + work + plant.pause > EARLY * plant.max_delay:
        return True
    return work + (load - 1) * plant.horizon > plant.budget or work > max(plant.max_delay - backlog.age, plant.horizon)


def _to_catch_up(plant: Plant, backlog: Backlog, rate: float, ahead: float, running: float) -> int:
    """What waits when the new replicas start is cleared in the time that its oldest record has left.

    That holds in whatever order a consumer reads its partitions. Later records queue behind it.
    """
    then = after(plant, after(plant, backlog, rate, running, plant.startup), rate, 0, plant.pause)
    left = max(plant.max_delay - then.age, LEAST_TIME * plant.max_delay)
    return max(plant.enough(0.0, then.records / left), plant.enough(ahead, then.records / (DRAIN * plant.max_delay)))


def _fits(plant: Plant, backlog: Backlog, rate: float, replicas: int) -> bool:
    """With room to spare, so that the pause of going there does not set off the way back."""
    load, work = min(plant.load(replicas, rate), 1.0), plant.load(replicas, 0.0, backlog.records)
    # A slow start lengthens the horizon, but gives a backlog no more time.
    drained = (1 - load) * (SYNC + min(plant.startup, plant.max_delay) + plant.pause)
    in_time = backlog.age + plant.pause + work <= plant.max_delay
    return in_time and work + 2 * load * plant.pause - drained <= plant.budget / 2
