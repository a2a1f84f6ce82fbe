"""What the flows reveal about the consumers: their throughput, and their times to commit, start and rebalance."""

import math

from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import Flow, Stretch
from metrics_adapter.sizing.goal import Goal
from metrics_adapter.sizing.notebook import USUAL_PAUSE, Notebook, cycle_of, is_other_time, pause_of, probe_due, rounded
from metrics_adapter.sizing.paces import flat_out, least_throughput, most_throughput, skewed_throughput
from metrics_adapter.sizing.sink import TELLING, Run, SinkJudge

_LONGEST_STARTUP = 300.0
"""Allowed to consumers that join no group, whose start cannot be seen."""
_STALE_MEMBERS = 6.0
_LEAVING = 60.0
_BLIND = 30.0
_DOUBTS = 4
"""So many stretches in a row may show another commit interval: missed sweeps make it seem longer."""
_LARGE, _SMALL, _SMALL_AFTER = 1.1, 1.03, 600.0
"""A large change of the throughput is written at once, a small one only when the entry is this many seconds old."""
_FIRST_PROBE, _LAST_PROBE = 1800.0, 86400.0


class Learner:
    __slots__ = (
        "_at_most_with",
        "_bound",
        "_calm_from",
        "_doubts",
        "_goal",
        "_longest_pause",
        "_matched",
        "_members",
        "_notebook",
        "_pending",
        "_raised_at",
        "_replicas",
        "_run",
        "_seen",
        "_serial",
        "_short",
        "_sink",
        "at_most",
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
        self._short = False
        """Members have been seen missing since then. Replicas beyond the partitions are never waited for."""
        self._matched = False
        """The members have been as many as the spec says for this count."""
        self._seen = -math.inf
        self._longest_pause: float | None = None
        self._calm_from = -math.inf
        """When the pause of the last rebalance was over."""
        self._serial: int | None = None
        self._pending: tuple[Stretch, float] | None = None
        self._run: Run | None = None
        self._doubts = 0
        self._bound = 0.0
        """The throughput that the stretch before proved."""
        self.at_most, self._at_most_with = 0.0, 0
        """The most that one consumer can have done under this backlog, from when there were most of them."""
        self.changed_at = -math.inf
        """When the count or the members last changed, or were first seen."""
        self.coping = False
        """The present count has been seen to keep up."""

    def observe(self, flow: Flow, replicas: int | None, counts: Counts, now: float) -> None:
        self._follow_count(flow.members or 0, replicas, now)
        self._matched = self._matched or flow.members == (replicas or 0) * counts.per_replica > 0
        self._time_change(flow, counts, now)
        self._seen = now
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
            self._short = self._matched = False

    def _time_change(self, flow: Flow, counts: Counts, now: float) -> None:
        if self._raised_at is not None:
            if self._members and self._members >= min((self._replicas or 0) * counts.per_replica, counts.partitions):
                # They joined at some time since the sweep before, which after an outage says little.
                if self._short and now - self._seen <= max(_BLIND, (now - self._raised_at) / 4):
                    self._notebook.revise_seconds("startup", now - self._raised_at, now)
                self._raised_at = None
            elif now - self._raised_at > (2 if self._members else 1) * _LONGEST_STARTUP:
                self._raised_at = None
            self._short = True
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
        # More members at a count that they once matched: a rollout's surge, or a count that no controller updates.
        if not replicas or members <= replicas * counts.per_replica or self._matched:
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
        if not flow.backlog:
            self.at_most, self._at_most_with = 0.0, 0
        elif stretch.behind and consumers >= self._at_most_with and not self._goal.replica_throughput:
            most = most_throughput(stretch, partitions, min(consumers, counts.partitions))
            self.at_most, self._at_most_with = most, consumers
        if flow.stuck or not flat_out(stretch, partitions, consumers):
            self._run = None
            if self.coping:
                self._sink.kept_up(now)
            if learning and before:
                self._raise(min(before, self._bound), now)  # one stretch alone may hold an offset reset
            return
        everywhere = stretch.behind * 2 > partitions
        if not everywhere:
            busiest = skewed_throughput(stretch, partitions, min(consumers, counts.partitions))
            throughput = max(throughput, busiest * consumers / replicas)
        run = self._run = self._extended(Run(replicas, throughput, stretch.total, stretch.seconds, 1), stretch.error)
        if everywhere and self._sink.blames_sink(run, counts, now):
            return
        # One stretch may show no more than the order in which partitions are read. It is enough only to be wary on.
        urgent = not known.measured or (everywhere and run.throughput < _LARGE * (known.replica_throughput or 0.0))
        if learning and (urgent or run.stretches > 1):
            # A hot partition that takes turns with others looks slow all along, so time does not even the error out.
            hot = flow.top_share * (flow.arrival_rate or 0.0) * consumers > run.throughput * replicas and not everywhere
            self._measure(run, stretch.error * (1 if hot else stretch.seconds / run.seconds), now)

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
            # It may be faster still, so a probe is due early. One straight after the last would swing the count.
            soon = measured and (0.0 if probe_due(notebook.page, now) else _FIRST_PROBE)
            notebook.revise(now, replica_throughput=rounded(bound), probe_interval=soon)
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
