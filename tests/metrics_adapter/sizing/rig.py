"""Consumers that behave as real ones do, partition by partition, under the adapter's sizing and a model of the HPA."""

import random
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

from metrics_adapter.sizing.sizer import Goal, Sizer
from metrics_adapter.sources.kafka.lag import Row
from metrics_adapter.sources.kafka.meter import Meter
from weir_cli.simulate.hpa import Hpa, Metric
from weir_core.resources.learned import Learned

EPOCH = 1_800_000_000


def known(throughput=100, probe_interval=86400, **fields):
    """An entry of `status.learned` that was measured just before the rig's time began."""
    return Learned(replica_throughput=throughput, measured=EPOCH, time=EPOCH, probe_interval=probe_interval, **fields)


class Adapter:
    """One replica of it, which sweeps at its own moments."""

    def __init__(self, goal, phase):
        self.meter, self.sizer, self.phase, self.flow = Meter(), Sizer(goal), phase, None
        self.group, self.described = (0, {}), -100
        """Its members and their partitions, as the adapter last saw them."""


@dataclass
class Rig:
    """Time moves in steps of `tick` seconds. Any field may be changed between two runs."""

    rate: object
    """Records a second, or a function from the time to that."""
    replicas: int = 1
    partitions: int = 12
    throughput: float = 100.0
    max_delay: float = 60.0
    given: float | None = None
    reading: str = "fair"
    """Its partitions share a consumer (`fair`), or take turns (`serial`).

    `fetched` is librdkafka's way: what it finds on joining, a partition at a time, and then the rest as it came.
    """
    commit_interval: int = 5
    commits_late: bool = False
    """Each commit holds the position as of the one before, as a sink's that flushes behind does."""
    startup: int = 30
    pause: int = 5
    connect: bool = False
    """Tasks all restart on a change, and so commit in step."""
    in_group: bool = True
    per_replica: int = 1
    sink: float = float("inf")
    """The most that all consumers together can do. Or a function from the count to that."""
    extra: dict = field(default_factory=dict)
    """More records a second for some partitions."""
    hot: set = field(default_factory=set)
    """Partitions that are left out of `worst_delay`, as the stuck ones are."""
    stuck: set = field(default_factory=set)
    noise: float = 0.0
    poisson: bool = False
    learned: Learned | None = None
    minimum: int = 1
    window: int = 30
    sync: int = 15
    sweep: int = 2
    tick: int = 1
    adapter_count: int = 1
    missed_sweeps: float = 0.0
    frozen: bool = False
    """The HPA does nothing."""
    writing: bool = True
    """The controller writes proposals to the status."""
    seed: int = 0

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.now = self.paused_until = 0
        self.goal = Goal(self.max_delay, self.given, self.per_replica, self.connect)
        self.adapters = [Adapter(self.goal, index * self.tick) for index in range(self.adapter_count)]
        most = -(-self.partitions // self.per_replica)
        up = {"policies": [{"type": "Pods", "value": most, "periodSeconds": 15}]}
        self.hpa = Hpa(self.minimum, most, {"scaleUp": up, "scaleDown": {"stabilizationWindowSeconds": self.window}})
        self.ends, self.done, self.commits, self.flushed = ([0.0] * self.partitions for _ in range(4))
        self.ready, self.starting = self.replicas, []
        self.generation, self.history = 0, [[] for _ in self.ends]
        self.late = self.replica_seconds = 0.0
        self.counts, self.writes, self.limits = [(0, self.replicas)], [], set()
        self.worst_delay = 0.0
        self._assign()

    def run(self, seconds):
        """Also starts `counts`, `writes`, `limits` and `worst_delay` anew."""
        self.counts, self.writes, self.limits, self.worst_delay = [(self.now, self.replicas)], [], set(), 0.0
        for _ in range(seconds // self.tick):
            self.now += self.tick
            self._work()
            self._watch()
        return self

    def restart(self, index):
        self.adapters[index] = Adapter(self.goal, self.adapters[index].phase)

    def scale(self, count):
        self.starting += [self.now + self.startup] * (count - self.replicas)
        del self.starting[max(0, count - self.ready) :]
        self.replicas = count
        self.counts.append((self.now, count))

    def size(self, index=0):
        return self.adapters[index].sizer.size(self.replicas, self.learned, EPOCH + self.now)

    @property
    def seen(self):
        return [count for _, count in self.counts]

    @property
    def turns(self):
        """How often the count changed direction."""
        rising = [after > before for before, after in pairwise(self.seen)]
        return sum(one != other for one, other in pairwise(rising))

    def _assign(self):
        consumers = self.ready * self.per_replica
        each, longer = divmod(self.partitions, consumers or 1)
        firsts = [index * each + min(index, longer) for index in range(consumers + 1)]
        self.owned, self.generation = [range(*run) for run in pairwise(firsts)], self.generation + 1
        self.queues, self.queued = [deque() for _ in self.owned], list(self.done)
        together = self.now + self.pause + self.commit_interval
        self.due = [together - (0 if self.connect else self.random.randrange(self.commit_interval)) for _ in self.owned]
        self.turn, self.fetched = [0] * consumers, [0.0] * consumers

    def _work(self):
        rate = self.rate(self.now) if callable(self.rate) else self.rate
        rates = [rate / self.partitions + self.extra.get(index, 0) for index in range(self.partitions)]
        seconds = self.tick * max(0.0, self.random.gauss(1, self.noise))
        self.ends = [end + self._arrivals(rate * seconds) for end, rate in zip(self.ends, rates, strict=True)]
        self.replica_seconds += self.replicas * self.tick
        self.starting = [time for time in self.starting if time > self.now]
        if (ready := self.replicas - len(self.starting)) != self.ready:
            self.ready, self.paused_until, self.commits = ready, self.now + self.pause, list(self.done)
            self._assign()
        if self.now > self.paused_until and self.owned:
            sink = self.sink(self.ready) if callable(self.sink) else self.sink
            budget = min(self.throughput, sink / self.ready) / self.per_replica * self.tick
            for index, owned in enumerate(self.owned):
                self._read(
                    index, [p for p in owned if p not in self.stuck], budget * self.random.gauss(1, self.noise / 2)
                )
                if self.now >= self.due[index]:
                    self.due[index] = self.now + self.commit_interval
                    for p in owned:
                        self.commits[p] = self.flushed[p] if self.commits_late else self.done[p]
                        self.flushed[p] = self.done[p]
        overdue = round(self.max_delay / self.tick)
        for p, (ends, done) in enumerate(zip(self.history, self.done, strict=True)):
            ends.append(self.ends[p])
            if p not in self.stuck and p not in self.hot:
                self.worst_delay = max(self.worst_delay, (len(ends) - bisect_right(ends, done + 1e-6)) * self.tick)
            if len(ends) > overdue + 1:
                self.late += max(0.0, ends[-1 - overdue] - max(done, ends[-2 - overdue]))

    def _arrivals(self, mean):
        count, time = 0, self.random.expovariate(1) if self.poisson else 0
        while self.poisson and time < mean:
            count, time = count + 1, time + self.random.expovariate(1)
        return count if self.poisson else mean

    def _read(self, index, owned, budget):
        ends, done = self.ends, self.done
        if self.reading == "fetched":
            queue = self.queues[index]
            queue.extend([p, ends[p] - self.queued[p]] for p in owned if ends[p] > self.queued[p])
            for p in owned:
                self.queued[p] = ends[p]
            while queue and budget > 0:
                taken = min(budget, queue[0][1])
                done[queue[0][0]], queue[0][1], budget = done[queue[0][0]] + taken, queue[0][1] - taken, budget - taken
                if not queue[0][1]:
                    queue.popleft()
            return
        if self.reading == "serial":
            for _ in owned:
                p = owned[self.turn[index] % len(owned)]
                taken = min(budget, ends[p] - done[p])
                done[p], budget = done[p] + taken, budget - taken
                self.fetched[index] += taken
                if budget > 0 or self.fetched[index] > 20 * self.throughput:
                    self.turn[index], self.fetched[index] = self.turn[index] + 1, 0.0
                if budget <= 0:
                    break
            return
        for place, p in enumerate(sorted(owned, key=lambda p: ends[p] - done[p])):
            taken = min(budget / (len(owned) - place), ends[p] - done[p])
            done[p], budget = done[p] + taken, budget - taken

    def _watch(self):
        now = EPOCH + self.now
        for adapter in self.adapters:
            if (self.now + adapter.phase) % self.sweep or self.random.random() < self.missed_sweeps:
                continue
            offsets = enumerate(
                (int(at + 1e-6), int(end + 1e-6)) for at, end in zip(self.commits, self.ends, strict=True)
            )
            rows = [Row(p, commit, 0, end, 0, commit, end - commit, None) for p, (commit, end) in offsets]
            period = 3 if adapter.meter.is_timing or not adapter.group[0] else 10
            if described := adapter.described // period != self.now // period:
                owned = enumerate(self.owned if self.in_group else ())
                assignment = {("orders", p): f"{self.generation}-{index}" for index, own in owned for p in own}
                adapter.group, adapter.described = (len(self.owned) * self.in_group, assignment), self.now
            adapter.flow = adapter.meter.observe({"orders": rows}, *adapter.group, now, True, described)
            adapter.sizer.observe(adapter.flow, self.replicas, self.partitions, self.learned, now)
        asked = self.random.choice(self.adapters).sizer
        if self.writing and (proposal := asked.proposal(self.learned, now)):
            self.learned = Learned.parse_status(proposal.to_json())
            self.writes.append(self.learned)
        if self.now % self.sync == 0:
            sizing = self.size(self.random.randrange(len(self.adapters)))
            self.limits |= {sizing.limit} if sizing and sizing.limit else set()
            if self.replicas and not self.frozen:
                count = self.hpa.sync(self.now, self.replicas, [sizing and Metric(sizing.replicas)])
                if count != self.replicas:
                    self.scale(count)
