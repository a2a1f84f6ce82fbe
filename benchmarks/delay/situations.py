"""What is played, as plain data. Times are seconds from the start, and rates are records a second."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

MAX_DELAY = 60
MAX_REPLICAS = 12
SYNC_PERIOD = 15
POLICIES = ("maxDelay", "threshold")


def steps(first, *changes):
    """A function of time that starts at `first`. Each change is (time, value)."""
    return lambda now: next((value for at, value in reversed(changes) if now >= at), first)


def line(*points):
    """A function of time that joins points (time, value), the first at time 0, and then stays level."""

    def value(now):
        for (start, low), (end, high) in itertools.pairwise(points):
            if now < end:
                return low + (high - low) * (now - start) / (end - start)
        return points[-1][1]

    return value


_NONE, _USUAL_SPEED = steps(0), steps(10)


@dataclass(frozen=True)
class Situation:
    name: str
    title: str
    length: int
    rate: Callable[[float], float] = _NONE
    """The mean of the Poisson arrivals."""
    burst: int = 0
    """Records that arrive at time 0, dealt evenly."""
    weights: tuple[float, ...] = (1,) * 12
    """Each partition's share of the arrivals."""
    speed: Callable[[float], float] = _USUAL_SPEED
    commit_interval: float = 5
    start_count: int = 1
    """At 0, the Autoscaler also has `minReplicas: 0`."""
    start_up: float = 20
    joins: bool = True
    """If not, the pods become ready, but no member joins the group."""
    assignor: str = "range"
    """`range`, `cooperative-sticky`, or `uniform`, which is the broker's own under KIP-848."""
    rollout_at: float | None = None
    """When a rolling update begins."""
    sink: bool = False
    """The replicas are a sink connector's tasks, which start as soon as Connect has rebalanced."""
    threshold: int = 200
    """The `averageValue` that is played beside `maxDelay`."""
    system: str = "kafka"
    ack_interval: float = 0
    """A worker acknowledges what it has finished no more often than this."""

    @property
    def label(self):
        return self.name if self.system == "kafka" else f"{self.system}-{self.name}"

    @property
    def lease(self):
        """How long a queue must wait for an acknowledgement before it delivers the record again."""
        return max(30, round(2 * (self.ack_interval + 1 / self.speed(0))))

    def target(self, policy):
        return {"maxDelay": f"{MAX_DELAY}s"} if policy == "maxDelay" else {"averageValue": self.threshold}


TARGETED = (
    Situation("a", "A step up and down", 500, steps(7, (100, 35), (380, 7))),
    Situation("b", "A burst at zero replicas", 475, burst=6000, start_count=0),
    Situation("c", "A ramp", 660, line((0, 5), (570, 37))),
    Situation("d", "Skewed partitions", 520, steps(8, (60, 22)), weights=tuple(1 / k for k in range(1, 13))),
    Situation("e", "Rare commits", 540, steps(7, (130, 26)), commit_interval=30),
    Situation("f", "Consumers slow down", 540, steps(16), speed=steps(10, (270, 5))),
    Situation("g", "No member joins", 180, burst=4000, weights=(1,) * 4, joins=False),
)

# The sizer is not tuned to the situations below, and they have no target.
UNTUNED = (
    Situation(
        "h",
        "Cooperative rebalancing",
        600,
        steps(12, (70, 44), (190, 15), (330, 52), (450, 18)),
        speed=steps(12),
        start_up=30,
        assignor="cooperative-sticky",
    ),
    Situation(
        "i",
        "KIP-848 rebalancing",
        600,
        line((0, 4), (80, 4), (230, 39), (330, 39), (520, 9)),
        weights=(3, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1),
        speed=steps(7),
        commit_interval=10,
        start_up=12,
        assignor="uniform",
    ),
    Situation(
        "j",
        "A rolling update",
        600,
        line((0, 8), (40, 8), (130, 33), (380, 33), (440, 42)),
        start_up=25,
        rollout_at=290,
    ),
    Situation(
        "k",
        "A sink connector",
        600,
        line((0, 9), (60, 9), (90, 58), (250, 58), (280, 24), (420, 24), (480, 47)),
        speed=steps(15),
        commit_interval=20,
        start_up=0,
        sink=True,
    ),
)

SITUATIONS = {situation.name: situation for situation in (*TARGETED, *UNTUNED)}

SLOW = Situation(
    "m", "A message takes a minute", 660, steps(0.03, (120, 0.12), (480, 0.03)), speed=steps(1 / 60), threshold=1
)


def situations_of(system):
    """The other systems have one partition, which all workers share."""
    if system == "kafka":
        return list(SITUATIONS.values())
    found = [SITUATIONS[name] for name in "abc"]
    # A RabbitMQ worker or a share consumer gets no more records until it acknowledges those that it has.
    if system in ("redis", "nats"):
        found.append(replace(SITUATIONS["e"], title="Rare acknowledgements", ack_interval=30))
    return [replace(it, system=system, weights=(1,)) for it in (*found, SITUATIONS["f"], SITUATIONS["g"], SLOW)]
