"""What the flows reveal about the consumers: their throughput, and their times to commit, start and rebalance."""

import math

from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.draft import (
    USUAL_PAUSE,
    Draft,
    cycle_of,
    is_other_time,
    probe_due,
    rounded,
    startup_of,
)
from metrics_adapter.sizing.goal import Goal
from metrics_adapter.sizing.sink import TELLING, Run, SinkJudge
from metrics_adapter.sources.flow import Flow, Stretch

LONGEST_STARTUP = 300.0
"""Replicas that have not joined after this long, or twice the usual time, are no longer waited for."""
_LEAVING = 60.0
_BLIND = 30.0
_DOUBTS = 4
"""So many stretches in a row may show another commit interval: missed reads make it seem longer."""
_LARGE, _SMALL, _SMALL_AFTER = 1.1, 1.03, 600.0
"""A large change of the throughput is written at once, a small one only when the entry is this many seconds old."""
_FIRST_PROBE, _LAST_PROBE = 1800.0, 86400.0


class Learner:
    __slots__ = (
        "_bound",
        "_doubts",
        "_draft",
        "_goal",
        "_longest_pause",
        "_matched",
        "_raised_at",
        "_replicas",
        "_run",
        "_seen",
        "_sink",
        "_stretch",
        "changed_at",
        "coping",
        "lowered_at",
        "per_replica",
    )

    def __init__(self, goal: Goal, draft: Draft) -> None:
        self._goal, self._draft = goal, draft
        self._sink = SinkJudge(draft, goal.max_delay)
        self._replicas: int | None = None
        self._raised_at: float | None = None
        """When the replicas that are still starting were asked for."""
        self._matched = False
        """The members have been as many as the spec says."""
        self._seen = -math.inf
        self._longest_pause: float | None = None
        self._stretch: Stretch | None = None
        self._run: Run | None = None
        self._doubts = 0
        self._bound = 0.0
        """The throughput that the stretch before proved."""
        self.changed_at = self.lowered_at = -math.inf
        """When the count last changed or was first seen, and when it last fell."""
        self.coping = False
        """The present count has been seen to keep up."""
        self.per_replica = goal.consumers_per_replica
        """As the spec says, unless the members have always been several times more."""

    def observe(self, flow: Flow, replicas: int | None, counts: Counts, now: float) -> None:
        self._follow_count(flow, replicas, counts, now)
        self._time_change(flow, counts, now)
        self._seen = now
        if (stretch := flow.stretch) and stretch != self._stretch:
            self._stretch = stretch
            if stretch.total > 0 and (flow.members or self._is_settled(stretch.began)):
                self._time_commits(flow.commit_interval, now)
                self._weigh(stretch, flow, counts, now)

    def running(self, flow: Flow, replicas: int, now: float) -> float:
        """How many replicas are at work. Consumers that assign their own partitions are no members, but commit."""
        if flow.members:
            return flow.members / self.per_replica
        interval = max(self._draft.current.commit_interval or 0.0, flow.commit_interval or 0.0)
        awaited = min((consumer.waiting for consumer in flow.consumers), default=now)
        committing = interval and now - awaited < 3 * interval and self._is_settled(now)
        return replicas if committing or flow.members is None else 0

    def is_starting(self, flow: Flow, replicas: int, counts: Counts, now: float) -> bool:
        if not flow.members:
            return not self._is_settled(now)
        patience = max(LONGEST_STARTUP, 2 * startup_of(self._draft.current))
        return flow.members < min(replicas * self.per_replica, counts.partitions) and now - self.changed_at < patience

    def _is_settled(self, time: float) -> bool:
        """Whether replicas whose start cannot be seen had all started by then."""
        return bool(self._replicas) and time > max(self.lowered_at, (self._raised_at or -math.inf) + self._startup)

    @property
    def _startup(self) -> float:
        return startup_of(self._draft.current)

    def _follow_count(self, flow: Flow, replicas: int | None, counts: Counts, now: float) -> None:
        before, self._replicas, members = self._replicas, replicas, flow.members or 0
        if replicas and before and replicas > before and self.lowered_at == self.changed_at:
            self._end_probe(flow, now)
        if replicas != before:
            self.changed_at, self.coping = now, False
        if replicas is not None and before is not None and replicas != before:
            self._longest_pause = self._longest_pause or 0.0
            if replicas < before:
                self.lowered_at, self._raised_at = now, None
            elif members < min(replicas * self.per_replica, counts.partitions):
                self._raised_at = now
        self._matched = self._matched or members == (replicas or 0) * self._goal.consumers_per_replica > 0
        if self._matched:
            self.per_replica = self._goal.consumers_per_replica
        elif replicas and now - max(self.changed_at, flow.rebalanced) > _LEAVING and not members % replicas:
            self.per_replica = max(self._goal.consumers_per_replica, members // replicas)

    def _end_probe(self, flow: Flow, now: float) -> None:
        """A count that was lowered fell behind. That is a measurement too, or the same probe would follow at once."""
        known = self._draft.current
        waited = now - min((consumer.oldest for consumer in flow.consumers), default=now)
        behind = waited > (known.commit_interval or 0.0) + self._goal.max_delay / 6
        if behind and known.replica_throughput and probe_due(known, now) and not self._goal.replica_throughput:
            self._measure(Run(0, known.replica_throughput, 0.0, 0.0, 1), 0.0, now)

    def _time_change(self, flow: Flow, counts: Counts, now: float) -> None:
        if self._raised_at is not None and flow.members:
            if flow.members >= min((self._replicas or 0) * self.per_replica, counts.partitions):
                # They joined at some time since the read before, which after an outage says little.
                if now - self._seen <= max(_BLIND, (now - self._raised_at) / 4):
                    self._draft.revise_seconds("startup", now - self._raised_at, now)
                self._raised_at = None
            elif now - self._raised_at > 2 * LONGEST_STARTUP:
                self._raised_at = None
        if self._longest_pause is not None:
            # A silence that began before the change, as at 0 replicas, is not the change's doing.
            if flow.pause <= now - self.changed_at + 2 * USUAL_PAUSE:
                self._longest_pause = max(self._longest_pause, flow.pause)
            if self._raised_at is None and flow.stretch and flow.stretch.began > max(self.changed_at, flow.rebalanced):
                if self._longest_pause > USUAL_PAUSE or (self._draft.current.pause and self._longest_pause):
                    self._draft.revise_seconds("pause", self._longest_pause, now)
                self._longest_pause = None

    def _time_commits(self, interval: float | None, now: float) -> None:
        old = self._draft.current.commit_interval
        self._doubts = self._doubts + 1 if interval and is_other_time(old, interval) else 0
        if interval and (old is None or self._doubts > _DOUBTS):
            self._draft.revise_seconds("commit_interval", interval, now)

    def _weigh(self, stretch: Stretch, flow: Flow, counts: Counts, now: float) -> None:
        replicas = flow.members / self.per_replica if flow.members else self._replicas or 1
        # With no assignment, the stretch is that of the whole group.
        scale = self.per_replica if flow.assigned else 1 / min(replicas, counts.most)
        before, self._bound = self._bound, stretch.proven * scale
        known, self.coping = self._draft.current, not stretch.busy
        # Evidence from before the entry's own would only hand the entry back and forth between replicas.
        learning = stretch.began >= (known.measured or 0.0) and not self._goal.replica_throughput
        if not stretch.busy:
            self._run = None
            self._sink.kept_up(now)
            if learning:  # one stretch alone may hold an offset reset, so it overturns no measurement
                self._raise(min(before, self._bound) if known.measured else self._bound, now)
            return
        if self._run and self._run.replicas != replicas:
            self._run = None
        run = self._run = self._extended(
            Run(replicas, stretch.pace * scale, stretch.total, stretch.seconds, 1), stretch.error
        )
        if stretch.busy > 0.5 and self._sink.blames_sink(run, counts, now):
            return
        slower = run.throughput < _LARGE * (known.replica_throughput or 0.0)
        if learning and (not known.measured or slower or run.stretches > 1):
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
        margin = error + (_SMALL if now - (self._draft.current.time or 0.0) > _SMALL_AFTER else _LARGE)
        return not 1 / margin < ratio < margin

    def _raise(self, bound: float, now: float) -> None:
        draft = self._draft
        old, measured = draft.current.replica_throughput, draft.current.measured
        if bound > (old or 0.0) * _LARGE:
            # It may be faster still, so a probe is due early. One straight after the last would swing the count.
            soon = measured and (0.0 if probe_due(draft.current, now) else _FIRST_PROBE)
            draft.revise(now, replica_throughput=rounded(bound), probe_interval=soon)
        elif old and bound > old and measured and self._differs(bound / old, 0.0, now):
            draft.revise(now, replica_throughput=rounded(bound))

    def _measure(self, run: Run, error: float, now: float) -> None:
        known, throughput = self._draft.current, rounded(run.throughput)
        ratio, interval = throughput / (known.replica_throughput or math.inf), known.probe_interval
        if known.measured is None or not interval or not 1 / (_LARGE + error) < ratio < _LARGE + error:
            interval = min(_LAST_PROBE, max(_FIRST_PROBE, 30 * self._goal.max_delay, 20 * cycle_of(known)))
        elif now - known.measured > interval / 2:
            interval = min(_LAST_PROBE, 4 * interval)  # a figure that is confirmed is trusted for longer
            throughput = known.replica_throughput if abs(ratio - 1) < error and known.replica_throughput else throughput
        elif run.stretches < 3 or not self._differs(ratio, error, now):
            return
        self._draft.revise(now, replica_throughput=throughput, measured=float(int(now)), probe_interval=interval)
