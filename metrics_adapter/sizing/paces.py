"""What a stretch says of one consumer's throughput. Offsets do not show which partitions share a consumer."""

import math

from metrics_adapter.sizing.flow import Stretch

_SKEWED = 1.5
"""The fastest partition is read this many times faster than the average one."""


def least_throughput(stretch: Stretch, partitions: int, consumers: int) -> float:
    """What one consumer must be able to do, whichever partitions each had. Under a backlog it is what one can do."""
    consumers = min(consumers, partitions)
    share, longer = divmod(partitions, consumers)
    bound = max(stretch.total / consumers, stretch.fastest + (share - 1) * stretch.paces[0])
    if longer:  # so many consumers have one partition more, and at worst they have the slowest ones
        slowest = stretch.paces[: max(1, longer * (share + 1) * len(stretch.paces) // partitions)]
        bound = max(bound, (share + 1) * sum(slowest) / len(slowest))
    return bound


def skewed_throughput(stretch: Stretch, partitions: int, consumers: int) -> float:
    """What the busiest consumer did if its other partitions are average ones, which is what the rule takes them for.

    The lower bound gives it the slowest ones. Any later catching up would disprove that, and set off another probe.
    """
    if partitions < 2 or stretch.fastest < _SKEWED * stretch.total / partitions:
        return 0.0
    others = math.ceil(partitions / consumers) - 1
    return stretch.fastest + others * (stretch.total - stretch.fastest) / (partitions - 1)


def most_throughput(stretch: Stretch, partitions: int, consumers: int) -> float:
    """What the consumer of the fastest partition did, if its other partitions are the next fastest."""
    paces, grouped = stretch.paces, -(-partitions // len(stretch.paces))
    share = math.ceil(partitions / consumers)
    # The fastest group, less or plus the partitions by which a consumer's share differs from it.
    return min(share * stretch.fastest, grouped * paces[-1] + (share - grouped) * paces[-2:][0])


def flat_out(stretch: Stretch, partitions: int, consumers: int) -> bool:
    if stretch.draining:  # the consumers that are done with their backlog drag the figures down
        return stretch.behind >= 0.9 * partitions
    return stretch.behind >= max(1, partitions // consumers - 1) or (stretch.behind > 0 and stretch.heavy)
