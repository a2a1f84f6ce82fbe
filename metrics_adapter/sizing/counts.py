"""Which replica counts are worth having. A partition has one consumer, so the busiest one sets the pace."""

import math
from typing import NamedTuple

TOLERANCE = 0.1
"""The HPA ignores a wish that is this close to the present count."""


class Counts(NamedTuple):
    partitions: int
    """How many consumers can be given work."""
    per_replica: int
    """Consumers in each replica."""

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

    def with_consumers(self, consumers: float) -> int:
        """The lowest count worth having that has so many."""
        replicas = math.ceil(consumers / self.per_replica - 1e-6)
        return self.above(replicas - 1) if replicas > 1 else 1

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
