"""What the sweeps of one query add up to. Its size does not depend on the number of partitions."""

from typing import NamedTuple

LEAST_PATIENCE = 30.0
FIRST_PATIENCE = 600.0


def patience(commit_interval: float | None) -> float:
    """For how many seconds a healthy consumer may leave records without a commit."""
    return FIRST_PATIENCE if commit_interval is None else max(LEAST_PATIENCE, 3 * commit_interval)


class Stretch(NamedTuple):
    """How fast the partitions were read over some whole commit intervals, in records a second."""

    serial: int
    seconds: float
    reach: float
    """How many seconds before its end the earliest commit that it counts from was made."""
    error: float
    """By what share of themselves the rates may be off, since a commit is seen late and covers work from before it."""
    total: float
    paces: tuple[float, ...]
    """The mean pace in each of a few equal groups of partitions, the slowest first."""
    fastest: float
    behind: int
    """The fewest partitions that had a backlog at any time. 0 unless a consumer was seen working hard on one."""
    heavy: bool
    """A partition with a backlog was read faster than the average one."""
    draining: bool


class Flow(NamedTuple):
    """Rates are in records a second."""

    partitions: int = 0
    members: int | None = None
    arrival_rate: float | None = None
    """Since the sweep before; None on the first. Stuck partitions count: with fewer replicas, one record that blocks
    its consumer would block more partitions."""
    lag: int = 0
    backlog: int = 0
    """The part of the lag that is known to be unread, and not merely uncommitted. Stuck partitions are left out."""
    complete: bool = True
    """False until each partition with lag has shown, by a commit, how much of that is backlog."""
    behind: int = 0
    """How many partitions have a backlog."""
    behind_share: float = 0.0
    """Their share of the arrivals."""
    top: str = ""
    """The partition with the most work, as `topic-number`."""
    top_share: float = 0.0
    top_backlog: int = 0
    stuck: int = 0
    """How many partitions have records and no commit for too long, while others commit."""
    waiting: str = ""
    """The first stuck partition, else the first that has records while the whole group is silent."""
    silence: float = 0.0
    """For how many seconds there has been lag and no commit on any partition."""
    pause: float = 0.0
    """On the sweep that ends a silence, by how much that outlasted the commit interval."""
    commit_interval: float | None = None
    stretch: Stretch | None = None
    """The latest one."""
