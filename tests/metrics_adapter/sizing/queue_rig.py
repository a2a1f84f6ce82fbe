"""Workers that take whole items from one queue, under the adapter's sizing and a model of the HPA or of a JobScaler."""

import random
from collections import deque
from dataclasses import dataclass, field

from metrics_adapter.sizing.sizer import Goal, Sizer
from metrics_adapter.sources.flow import Tally
from weir_cli.simulate.hpa import Hpa, Metric
from weir_core.resources.learned import Learned

EPOCH = 1_800_000_000
TICK = 0.5


@dataclass
class Worker:
    starts: float
    held: deque = field(default_factory=deque)
    """When each item came that it has fetched and not begun."""
    working: list = field(default_factory=list)
    """When each item that it has begun will be done."""
    leaving: bool = False
    done: int = 0
    """Those that it has yet to acknowledge."""


@dataclass
class QueueRig:
    rate: object
    """Items a second, or a function from the time to that."""
    shows: str = "counter"
    """What the system reports: the name of one of the `_shows_` methods."""
    seconds_each: float = 0.1
    varies: bool = False
    """An item's time is exponentially distributed."""
    replicas: int = 1
    most: int = 12
    max_delay: float = 60.0
    given: float | None = None
    prefetch: float = 1
    concurrency: int = 1
    acks_every: float = 0.0
    startup: float = 20.0
    jobs: bool = False
    """Each worker takes one item and ends."""
    seed: int = 0

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.sizer = Sizer(Goal(self.max_delay, self.given, concurrency=self.concurrency, jobs=self.jobs))
        up = {"policies": [{"type": "Pods", "value": self.most, "periodSeconds": 15}]}
        down = {"stabilizationWindowSeconds": max(30, int(self.max_delay / 2))}
        self.hpa = Hpa(1, self.most, {"scaleUp": up, "scaleDown": down})
        self.now, self.learned, self.sizing = 0.0, None, None
        self.queue, self.workers = deque(), [Worker(0.0) for _ in range(self.replicas)]
        self.arrived = self.completed = self.replica_seconds = self.work = self.writes = self.started = 0
        self.waits, self.counts, self.limits, self.delays = [], [(0, self.replicas)], set(), []
        self.past, self.late_counters, self.late_depth, self.scraped = deque([0], 121), (0, 0), (0, 0), None
        self.phase = self.random.randrange(30)

    def put(self, count):
        self.queue.extend([self.now] * count)
        self.arrived += count
        return self

    def run(self, seconds):
        for _ in range(int(seconds / TICK)):
            self._work()
            self.now += TICK
            self._watch()
        return self

    @property
    def unbegun(self):
        return [*self.queue, *(came for worker in self.workers for came in worker.held)]

    @property
    def late(self):
        waits = self.waits + [self.now - came for came in self.unbegun]
        return sum(wait > self.max_delay for wait in waits) / len(waits)

    @property
    def cost(self):
        """Replica-time over the work itself, which is at least one replica."""
        return self.replica_seconds / self.work

    @property
    def peak(self):
        return max(count for _, count in self.counts)

    @property
    def held(self):
        return sum(len(worker.held) + len(worker.working) + worker.done for worker in self.workers)

    @property
    def connected(self):
        return [worker for worker in self.workers if worker.starts <= self.now and not worker.leaving]

    def _work(self):
        rate, time = self.rate(self.now) if callable(self.rate) else self.rate, 0.0
        while rate and (time := time + self.random.expovariate(rate)) < TICK:
            self.put(1)
        self.past.append(self.arrived)
        self.replica_seconds += self.replicas * TICK
        self.work += max(1, rate * self.seconds_each / self.concurrency) * TICK
        for worker in self.workers:
            while worker.working and (free := min(worker.working)) <= self.now + TICK:
                worker.working.remove(free)
                worker.done += 1
                worker.leaving |= self.jobs
                self._take(worker, free)
            if worker.leaving or not self.acks_every or (self.now - worker.starts) % self.acks_every == 0:
                self.completed, worker.done = self.completed + worker.done, 0
        connected = self.connected
        self.random.shuffle(connected)
        while [worker for worker in connected if self._take(worker, self.now + TICK)]:
            pass
        self.workers = [worker for worker in self.workers if worker.working or not worker.leaving]

    def _take(self, worker, time):
        room = len(worker.held) + len(worker.working) < max(self.prefetch, self.concurrency)
        if fetched := bool(self.queue and room and not worker.leaving):
            worker.held.append(self.queue.popleft())
        if worker.held and len(worker.working) < self.concurrency:
            self.waits.append(time - worker.held.popleft())
            worker.working.append(time + self.seconds_each * (self.random.expovariate(1) if self.varies else 1))
        return fetched

    def _shows_counter(self):
        return Tally(len(self.queue), self.held, arrived=self.arrived)

    def _shows_late(self):
        """As RabbitMQ: the counters and the depth are each up to 5 s old."""
        arrived, completed = self.late_counters
        return Tally(*self.late_depth, arrived=arrived, completed=completed, workers=len(self.connected), stale=5)

    def _shows_mixed(self):
        return Tally(len(self.queue) + self.held, mixed=True, arrived=self.arrived, workers=len(self.connected))

    def _shows_rate(self):
        """As Prometheus: a scrape every 15 s, and a rate over a minute."""
        if self.scraped is None or (self.now + self.phase) % 15 < 2.5:
            self.scraped = Tally(len(self.queue), arrival_rate=(self.arrived - self.past[0]) / 60, stale=15)
        return self.scraped

    def _shows_held(self):
        return Tally(len(self.queue), self.held)

    def _shows_depth(self):
        return Tally(len(self.queue))

    def _watch(self):
        now = EPOCH + self.now
        if self.now % 5 == 1:
            self.late_counters = self.arrived, self.completed
        if (self.now + self.phase) % 5 == 0:
            self.late_depth = len(self.queue), self.held
        if self.jobs:
            self.replicas = len(self.workers)
        if self.now % 2.5:
            return
        ready = len(self.connected) if self.jobs else self.replicas
        tally = getattr(self, f"_shows_{self.shows}")()
        self.sizer.observe_queue(tally, self.replicas, ready, self.learned, now)
        if not self.jobs and (proposal := self.sizer.proposal(self.learned, now)):
            self.learned, self.writes = Learned.parse_status(proposal.to_json()), self.writes + 1
        sizing = self.sizing = self.sizer.size(self.replicas, self.learned, now)
        if sizing:
            self.limits |= {sizing.limit} - {""}
            self.delays.append((sizing.delay, self.now - min(self.unbegun, default=self.now)))
        if self.jobs or not self.replicas:
            if tally.waiting and sizing:
                self._scale(max(self.replicas, min(self.most, max(1, sizing.replicas))))
        elif (self.now + 2.5 * self.phase) % 15 == 0:
            self._scale(self.hpa.sync(self.now, self.replicas, [sizing and Metric(sizing.replicas)]))

    def _scale(self, count):
        if count == self.replicas:
            return
        self.started += max(0, count - self.replicas)
        self.workers += [Worker(self.now + self.startup) for _ in range(count - self.replicas)]
        for worker in [worker for worker in self.workers if not worker.leaving][count:]:
            worker.leaving = True
            self.queue.extendleft(reversed(worker.held))
            worker.held.clear()
        self.replicas = count
        self.counts.append((self.now, count))
