"""What the flows reveal about the consumers: their throughput, and their times to commit, start and rebalance."""

import math

from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import Flow, Stretch
from metrics_adapter.sizing.goal import Goal
from metrics_adapter.sizing.notebook import USUAL_PAUSE, Notebook, cycle_of, is_other_time, pause_of, rounded
from metrics_adapter.sizing.sink import TELLING, Run, SinkJudge

_LONGEST_STARTUP = 300.0
"""Allowed to consumers that join no group, whose start cannot be seen."""
_STALE_MEMBERS = 6.0
_LEAVING = 60.0
_DOUBTS = 4
"""So many stretches in a row may show another commit interval: missed sweeps make it seem longer."""
_LARGE, _SMALL, _SMALL_AFTER = 1.1, 1.03, 600.0
"""A large change of the throughput is written at once, a small one only when the entry is this many seconds old."""
_FIRST_PROBE, _LAST_PROBE = 1800.0, 86400.0


def least_throughput(stretch: Stretch, partitions: int, consumers: int) -> float:
    """What one consumer must be able to do, whichever partitions each had. Under a backlog it is what one can do."""
    consumers = min(consumers, partitions)
    share, longer = divmod(partitions, consumers)
    bound = max(stretch.total / consumers, stretch.fastest + (share - 1) * stretch.paces[0])
    if longer:  # so many consumers have one partition more, and at worst they have the slowest ones
        slowest = stretch.paces[: max(1, longer * (share + 1) * len(stretch.paces) // partitions)]
        bound = max(bound, (share + 1) * sum(slowest) / len(slowest))
    return bound


def _flat_out(stretch: Stretch, partitions: int, consumers: int) -> bool:
    if stretch.draining:  # the consumers that are done with their backlog drag the figures down
        return stretch.behind >= 0.9 * partitions
    return stretch.behind >= max(1, partitions // consumers - 1) or (stretch.behind > 0 and stretch.heavy)


class Learner:
    __slots__ = (
        "_bound",
        "_calm_from",
        "_doubts",
        "_goal",
        "_longest_pause",
        "_members",
        "_notebook",
        "_pending",
        "_raised_at",
        "_replicas",
        "_run",
        "_serial",
        "_sink",
        "changed_at",
        "coping",
    )

    def __init__(self, goal: Goal, notebook: Notebook) -> None:
        self._goal, self._notebook = goal, notebook
        self._sink = SinkJudge(notebook, goal.max_delay)
        self._replicas: int | None = None
        self._members: int | None = None
        self._raised_at: float | None = None
        """When the replicas that are still starting were asked for."""
        self._longest_pause: float | None = None
        self._calm_from = -math.inf
        """When the pause of the last rebalance was over."""
        self._serial: int | None = None
        self._pending: tuple[Stretch, float] | None = None
        self._run: Run | None = None
        self._doubts = 0
        self._bound = 0.0
        """The throughput that the stretch before proved."""
        self.changed_at = -math.inf
        """When the count or the members last changed, or were first seen."""
        self.coping = False
        """The present count has been seen to keep up."""

    def observe(self, flow: Flow, replicas: int | None, counts: Counts, now: float) -> None:
        self._follow_count(flow.members or 0, replicas, now)
        self._time_change(flow, counts, now)
        if flow.stretch and flow.stretch.serial != self._serial:
            self._serial, self._pending = flow.stretch.serial, self._pending or (flow.stretch, now)
        if not self._pending:
            return
        stretch, ended = self._pending
        # A replica that is starting may have joined already: the list of members is a few seconds old.
        if self._raised_at is not None and now - ended < _STALE_MEMBERS:
            return
        self._pending = None
        began, running = ended - stretch.reach, self._running(counts, now)
        if running and began >= self._calm_from and stretch.total > 0:
            self._time_commits(flow.commit_interval, now)
            self._weigh(stretch, flow, running, counts, began, now)

    def _follow_count(self, members: int, replicas: int | None, now: float) -> None:
        before = self._replicas
        if replicas == before and members == self._members:
            return
        if self._members is None:
            self._calm_from = now
        elif members != self._members or not members or (replicas or 0) < (before or 0):
            # Replicas that are only starting disturb nobody.
            self._calm_from, self._run = now + max(USUAL_PAUSE, pause_of(self._notebook.page)), None
        self._replicas, self._members, self.changed_at, self.coping = replicas, members, now, False
        if before is not None and replicas is not None and replicas != before:
            self._raised_at = now if replicas > before else None if members else self._raised_at
            self._longest_pause = self._longest_pause or 0.0

    def _time_change(self, flow: Flow, counts: Counts, now: float) -> None:
        if self._raised_at is not None:
            if self._members and self._members >= min((self._replicas or 0) * counts.per_replica, counts.partitions):
                self._notebook.revise_seconds("startup", now - self._raised_at, now)
                self._raised_at = None
            elif now - self._raised_at > (2 if self._members else 1) * _LONGEST_STARTUP:
                self._raised_at = None
        if self._longest_pause is not None:
            # A silence that began before the change, as at 0 replicas, is not the change's doing.
            if flow.pause <= now - self.changed_at + 2 * _STALE_MEMBERS:
                self._longest_pause = max(self._longest_pause, flow.pause)
            if self._raised_at is None and (self.coping or self._run):
                if self._longest_pause > USUAL_PAUSE or (self._notebook.page.pause and self._longest_pause):
                    self._notebook.revise_seconds("pause", self._longest_pause, now)
                self._longest_pause = None

    def _time_commits(self, interval: float | None, now: float) -> None:
        old = self._notebook.page.commit_interval
        self._doubts = self._doubts + 1 if interval and is_other_time(old, interval) else 0
        if interval and (old is None or self._doubts > _DOUBTS):
            self._notebook.revise_seconds("commit_interval", interval, now)

    def _running(self, counts: Counts, now: float) -> tuple[float, int] | None:
        """How many replicas are at work and how many consumers that is, if it can be told."""
        replicas, members = self._replicas, self._members
        if not members:
            sure = self._raised_at is None or replicas == 1
            return (replicas, replicas * counts.per_replica) if replicas and sure else None
        if not replicas or members <= replicas * counts.per_replica:
            return members / counts.per_replica, members
        # Members that do not leave: each replica has more consumers than the spec says.
        return (replicas, members) if now - self.changed_at > _LEAVING else None

    def _weigh(
        self, stretch: Stretch, flow: Flow, running: tuple[float, int], counts: Counts, began: float, now: float
    ) -> None:
        replicas, consumers = running
        partitions, known = max(1, flow.partitions), self._notebook.page
        throughput = least_throughput(stretch, partitions, min(consumers, counts.partitions)) * consumers / replicas
        before, self._bound = self._bound, throughput / (1 + stretch.error)
        # Evidence from before the entry's own would only hand the entry back and forth between replicas.
        learning = began >= (known.measured or 0.0) and not self._goal.replica_throughput
        self.coping = not stretch.behind
        if flow.stuck or not _flat_out(stretch, partitions, consumers):
            self._run = None
            if self.coping:
                self._sink.kept_up(now)
            if learning and before:
                self._raise(min(before, self._bound), now)  # one stretch alone may hold an offset reset
            return
        run = self._run = self._extended(Run(replicas, throughput, stretch.total, stretch.seconds, 1), stretch.error)
        everywhere = stretch.behind * 2 > partitions
        if everywhere and self._sink.blames_sink(run, counts, now):
            return
        # One stretch may show no more than the order in which partitions are read. It is enough only to be wary on.
        urgent = not known.measured or (everywhere and run.throughput < _LARGE * (known.replica_throughput or 0.0))
        if learning and (urgent or run.stretches > 1):
            self._measure(run, stretch.error * stretch.seconds / run.seconds, now)

    def _extended(self, new: Run, error: float) -> Run:
        old, near = self._run, TELLING + error
        if old is None or not 1 / near < new.throughput / old.throughput < near:
            return new
        weight = min(old.seconds, 10 * new.seconds)
        seconds = weight + new.seconds
        throughput = (old.throughput * weight + new.throughput * new.seconds) / seconds
        total = (old.total * weight + new.total * new.seconds) / seconds
        return Run(new.replicas, throughput, total, seconds, old.stretches + 1)

    def _differs(self, ratio: float, error: float, now: float) -> bool:
        margin = error + (_SMALL if now - (self._notebook.page.time or 0.0) > _SMALL_AFTER else _LARGE)
        return not 1 / margin < ratio < margin

    def _raise(self, bound: float, now: float) -> None:
        notebook = self._notebook
        old, measured = notebook.page.replica_throughput, notebook.page.measured
        if old is None or bound > old * _LARGE:
            # It may be faster still, so a probe is due at once.
            notebook.revise(now, replica_throughput=rounded(bound), probe_interval=measured and 0.0)
        elif bound > old and measured and self._differs(bound / old, 0.0, now):
            notebook.revise(now, replica_throughput=rounded(bound))

    def _measure(self, run: Run, error: float, now: float) -> None:
        known, throughput = self._notebook.page, rounded(run.throughput)
        ratio, interval = throughput / (known.replica_throughput or math.inf), known.probe_interval
        if known.measured is None or not interval or not 1 / (_LARGE + error) < ratio < _LARGE + error:
            interval = min(_LAST_PROBE, max(_FIRST_PROBE, 30 * self._goal.max_delay, 20 * cycle_of(known)))
        elif now - known.measured > interval / 2:
            interval = min(_LAST_PROBE, 4 * interval)  # a figure that is confirmed is trusted for longer
            throughput = known.replica_throughput if abs(ratio - 1) < error and known.replica_throughput else throughput
        elif run.stretches < 3 or not self._differs(ratio, error, now):
            return
        self._notebook.revise(now, replica_throughput=throughput, measured=float(int(now)), probe_interval=interval)
