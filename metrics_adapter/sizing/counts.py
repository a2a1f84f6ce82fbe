"""Which replica counts are worth having. A partition has one consumer, so the busiest one sets the pace."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from metrics_adapter.sources.flow import Spread

TOLERANCE = 0.1
"""The HPA ignores a wish that is this close to the present count."""
UNPARTITIONED = 10**12
"""So many partitions that every count is worth having."""
_BESIDE_HOT = 1.1
"""A consumer with a hot partition is relieved of others until they are no more than this much of a burden."""
_HOT = 2.5
"""A hot partition has at least this many times the work of the average other one."""


class Counts(NamedTuple):
    partitions: int
    """How many consumers can be given work."""
    per_replica: int
    """Consumers in each replica."""
    spread: Spread | None = None

    @property
    def most(self) -> int:
        return -(-self.partitions // self.per_replica)

    def share(self, replicas: float) -> int:
        """How many partitions the busiest consumer has."""
        return math.ceil(self.partitions / max(1, round(replicas * self.per_replica)))

    def worth(self, replicas: float) -> float:
        """How many fully used replicas these amount to."""
        return self.partitions / self.share(replicas) / self.per_replica

    def holding(self, share: float) -> int:
        """The fewest replicas that leave no consumer more than `share` partitions."""
        return -(-self.partitions // (int(max(1, min(share + 1e-9, self.partitions))) * self.per_replica))

    def worth_at_least(self, work: float) -> int:
        return self.holding(self.partitions / self.per_replica / work) if work > 0 else 1

    def busiest(self, replicas: float, arriving: float, waiting: float) -> float:
        """The load of the busiest consumer, given the arrivals and the backlog in replicas' worth of work."""
        if self.spread is None:
            return (arriving + waiting) / self.worth(replicas)
        return _busiest(self._loads(arriving, waiting), max(1, round(replicas * self.per_replica)), self.spread)

    def enough(self, arriving: float, waiting: float) -> int:
        """The fewest replicas that load no consumer past 1, but for one whose partition does so by itself."""
        if self.spread is None or math.isinf(arriving):
            return self.worth_at_least(arriving + waiting)
        loads = [min(load, 1.0) for load in self._loads(arriving, waiting)]
        replicas, allowed = self.trim(max(1, int(sum(loads) / _BESIDE_HOT / self.per_replica))), 1 + 1e-9
        allowed = _BESIDE_HOT if max(loads) == 1 else allowed
        while replicas < self.most and _busiest(loads, replicas * self.per_replica, self.spread) > allowed:
            replicas = self.above(replicas)
        return replicas

    def is_hot(self, arriving: float, waiting: float) -> bool:
        """Whether one partition has far more of the work than the others."""
        loads = self._loads(arriving, waiting)
        return len(loads) > 1 and max(loads) >= _HOT * (sum(loads) - max(loads)) / (len(loads) - 1)

    def _loads(self, arriving: float, waiting: float) -> list[float]:
        """What each partition asks of its consumer."""
        assert self.spread is not None
        arriving, waiting = arriving * self.per_replica, waiting * self.per_replica
        return [arriving * new + waiting * old for new, old in zip(self.spread.arrivals, self.spread.lags, strict=True)]

    def trim(self, replicas: int) -> int:
        """The fewest replicas that do as well as these."""
        return self.holding(self.share(replicas))

    def above(self, replicas: int) -> int:
        """The next count that does better, if there is one."""
        return self.holding(self.share(replicas) - 1)

    def below(self, replicas: int) -> int:
        """The next count that does worse and that the HPA would move to, if there is one."""
        return self.trim(max(1, min(self.trim(replicas), math.ceil(replicas * (1 - TOLERANCE))) - 1))

    def past_tolerance(self, wanted: int, replicas: int) -> int:
        """What to serve so that the HPA goes up to `wanted` at least. Past `most`, the HPA's maximum cuts it back."""
        least = math.floor(replicas * (1 + TOLERANCE) + 1e-9) + 1
        if not replicas < wanted < least:
            return wanted
        useful = self.above(least - 1)
        return useful if least <= useful <= least * (1 + TOLERANCE) else least


def _busiest(loads: Sequence[float], consumers: int, spread: Spread) -> float:
    """By the real assignment for the present members, and else by what the assignor would make."""
    if spread.owners and consumers == max(spread.owners) + 1:
        return _largest_sum(loads, spread.owners, consumers)
    if spread.by_range:
        return _largest_sum(loads, (owner for size in spread.topics for owner in _in_runs(size, consumers)), consumers)
    # Which partitions a sticky assignor puts together cannot be known, so the worse of two usual ways counts.
    in_turn = max(sum(loads[first::consumers]) for first in range(min(consumers, len(loads))))
    return max(in_turn, _largest_sum(loads, _in_runs(len(loads), consumers), consumers))


def _in_runs(partitions: int, consumers: int) -> list[int]:
    each, longer = divmod(partitions, consumers)
    return [owner for owner in range(min(consumers, partitions)) for _ in range(each + (owner < longer))]


def _largest_sum(loads: Sequence[float], owners: Iterable[int], consumers: int) -> float:
    sums = [0.0] * consumers
    for load, owner in zip(loads, owners, strict=True):
        sums[owner] += load
    return max(sums)
