"""What one read of a queue tells the sizer. Times are in seconds since the epoch, and rates in records a second.

Nothing in it moves with the clock, so at rest each equals the one before.
"""

from typing import NamedTuple


class Consumer(NamedTuple):
    """One that has uncommitted records. Where the assignment is not known, one stands for the whole group."""

    lag: int
    oldest: float
    """When the oldest of them arrived."""
    partition: str
    """Where that is."""
    committed: float
    """When it last committed or joined, so that it may have read on since. Minus infinity if that was not seen."""
    waiting: float
    """Since when a commit has been awaited."""
    dated: bool = True
    """False if the oldest was there before the first read, and so may be older than it seems."""


class Stretch(NamedTuple):
    """How fast the consumers read from one commit to a later one, under one assignment."""

    began: float
    seconds: float
    error: float
    """By what share of themselves the paces may be off, since a commit is seen late."""
    total: float
    proven: float
    """What the fastest consumer surely did."""
    pace: float
    """The mean of those that had a backlog all along, or 0."""
    busy: float
    """Their share of the consumers."""


class Spread(NamedTuple):
    """How unevenly the work lies. The tuples have an item for each partition, topic after topic."""

    arrivals: tuple[float, ...]
    """Shares that add up to 1."""
    lags: tuple[float, ...]
    topics: tuple[int, ...]
    """How many partitions each has."""
    by_range: bool
    """The assignor deals each topic out in runs, from the first consumer on."""
    owners: tuple[int, ...]
    """Each partition's consumer, by number. Empty if that is not known."""
    top: str
    """The partition with the most work."""


class Flow(NamedTuple):
    members: int | None = None
    assigned: bool = False
    """It is known which member reads which partition."""
    rebalanced: float = 0.0
    """When the members or their partitions were last seen to change, or were first seen."""
    arrival_rate: float | None = None
    """Since the read before; None on the first."""
    consumers: tuple[Consumer, ...] = ()
    skipped: Consumer | None = None
    """A partition that its consumer leaves alone though it has time. Its lag is in no consumer's."""
    spread: Spread | None = None
    """None while the work is even."""
    commit_interval: float | None = None
    pause: float = 0.0
    """On the read that ends a silence of the whole group, by how much that outlasted the commit interval."""
    stretch: Stretch | None = None
    """The latest one."""


class Tally(NamedTuple):
    """One read of a queue in which any worker may take any item. None is what the system does not show.

    The reader keeps no history. The sizer makes a Flow of these, and allows for counters that begin anew.
    """

    waiting: float
    """The items that no worker has been given."""
    held: float | None = None
    """Those that workers have been given and not finished, begun or not."""
    mixed: bool = False
    """`waiting` counts the held ones too, since the system cannot tell them apart."""
    arrived: float | None = None
    """A counter of the items that came, from any start."""
    arrival_rate: float | None = None
    """In place of that counter, a mean over the recent past."""
    completed: float | None = None
    """A counter of the items that were finished."""
    age: float | None = None
    """For how many seconds the oldest of `waiting` has been there."""
    workers: int | None = None
    """How many consumers are connected."""
    holders: tuple[tuple[float, float], ...] = ()
    """Where a dead worker keeps its items: for each that has some, the seconds since it was heard of, and how many."""
    stale: float = 0.0
    """For how many seconds the system may go on giving the same statistics."""
    partial: bool = False
    """The depth leaves some items out, so no pace follows from it."""
    pushed: bool = False
    """Items count as finished once they are sent, however many a worker has already."""

    @property
    def shows_traffic(self) -> bool:
        return (self.arrived, self.arrival_rate, self.completed) != (None, None, None)

    @property
    def shows_pace(self) -> bool:
        """Whether a throughput can be learned."""
        return self.shows_traffic and not self.pushed
