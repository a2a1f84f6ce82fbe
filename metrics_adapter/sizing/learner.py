"""What the flows reveal about the consumers, as changes to `status.learned`.

Nothing is kept as a private belief: evidence becomes a draft of the shared entry, and the draft goes as soon as anyone
changes that entry. So all adapter replicas size from the same numbers.
"""

import math
from typing import NamedTuple

from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import Flow, Stretch
from metrics_adapter.sizing.goal import Goal
from weir_core.resources.learned import Learned

_NOTHING = Learned()
_STARTUP = 30.0
_PAUSE = 5.0
_LONGEST_STARTUP = 300.0
"""Allowed to consumers that join no group, whose start cannot be seen."""
_STALE_MEMBERS = 6.0
_LEAVING = 60.0
_LARGE, _SMALL, _SMALL_AFTER = 1.1, 1.03, 600.0
"""A large change of the throughput is written at once, a small one only when the entry is this many seconds old."""
_FIRST_PROBE, _DAY = 1800.0, 86400.0
_TELLING_STEP = 1.25
"""A smaller scale-out says nothing of the sink, since its gain is lost in the noise."""
_LEAST_GAIN = 0.25
"""Of what a scale-out should have brought."""


class _Run(NamedTuple):
    """Stretches in a row under a backlog, at one count."""

    replicas: float
    throughput: float
    total: float
    seconds: float
    stretches: int


def startup_of(known: Learned) -> float:
    return _STARTUP if known.startup is None else known.startup


def pause_of(known: Learned) -> float:
    return _PAUSE if known.pause is None else known.pause


def ceiling_of(known: Learned, now: float) -> int | None:
    return known.ceiling if now < (known.ceiling_expires or 0.0) else None


def probe_due(known: Learned, now: float) -> bool:
    return known.measured is None or (known.probe_interval is not None and now > known.measured + known.probe_interval)


def _cycle(known: Learned) -> float:
    """From asking for replicas to the first sight of their work."""
    return startup_of(known) + (known.commit_interval or 0.0)


def least_throughput(stretch: Stretch, partitions: int, consumers: int) -> float:
    """What one consumer must be able to do, whichever partitions each had. Under a backlog it is what one can do."""
    consumers = min(consumers, partitions)
    share, longer = divmod(partitions, consumers)
    bound = max(stretch.total / consumers, stretch.fastest + (share - 1) * stretch.paces[0])
    if longer:  # so many consumers have one partition more, and at worst they have the slowest ones
        slowest = stretch.paces[: max(1, longer * (share + 1) * len(stretch.paces) // partitions)]
        bound = max(bound, (share + 1) * sum(slowest) / len(slowest))
    return bound


class Learner:
    __slots__ = (
        "_anchor",
        "_base",
        "_best",
        "_calm_from",
        "_draft",
        "_goal",
        "_longest_pause",
        "_members",
        "_pending",
        "_raised_at",
        "_replicas",
        "_run",
        "_serial",
        "changed_at",
        "coping",
    )

    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._base: Learned | None = None
        self._draft: Learned | None = None
        self._replicas: int | None = None
        self._members: int | None = None
        self._raised_at: float | None = None
        self._longest_pause: float | None = None
        self._serial: int | None = None
        self._pending: tuple[Stretch, float] | None = None
        self._run: _Run | None = None
        self._anchor: _Run | None = None
        """The run that a scale-out is judged against."""
        self._best = 0.0
        """The highest throughput of one replica since the group last kept up."""
        self._calm_from = -math.inf
        """When the pause of the last rebalance was over."""
        self.changed_at = -math.inf
        """When the count or the members last changed, or were first seen."""
        self.coping = False
        """The present count has been seen to keep up."""

    def draft(self, learned: Learned | None) -> Learned | None:
        return self._draft if self._draft and (learned is self._base or learned == self._base) else None

    def known(self, learned: Learned | None) -> Learned:
        return self.draft(learned) or learned or _NOTHING

    def observe(self, flow: Flow, replicas: int | None, counts: Counts, learned: Learned | None, now: float) -> None:
        self._base, self._draft = learned, self.draft(learned)
        self._follow_count(flow, replicas, counts, now)
        if flow.stretch and flow.stretch.serial != self._serial:
            self._serial, self._pending = flow.stretch.serial, self._pending or (flow.stretch, now)
        if not self._pending:
            return
        stretch, ended = self._pending
        # A replica that is starting may have joined already: the list of members is a few seconds old.
        if self._raised_at is not None and now - ended < _STALE_MEMBERS:
            return
        self._pending = None
        running = self._running(flow, counts, now)
        if running and ended - stretch.reach >= self._calm_from:
            if flow.commit_interval and flow.commit_interval > 0:
                self._revise_time("commit_interval", flow.commit_interval, now)
            self._weigh(stretch, flow, running, counts, ended, now)

    @property
    def _known(self) -> Learned:
        return self._draft or self._base or _NOTHING

    def _revise(self, now: float, **changes: float | None) -> None:
        self._draft = self._known.model_copy(update={**changes, "time": float(int(now))})

    def _revise_time(self, field: str, seconds: float, now: float) -> None:
        """Sweeps blur every time by a few seconds, and each replica's differently."""
        old = getattr(self._known, field)
        if old is None or (abs(seconds - old) > 5 and not 2 / 3 < seconds / max(old, 1.0) < 3 / 2):
            self._revise(now, **{field: round(seconds, 1)})

    def _follow_count(self, flow: Flow, replicas: int | None, counts: Counts, now: float) -> None:
        members, before = flow.members or 0, self._replicas
        if replicas != before or members != self._members:
            if self._members is None:
                self._calm_from = now
            elif members != self._members or not members or (replicas or 0) < (before or 0):
                # Replicas that are only starting disturb nobody.
                self._calm_from, self._run = now + max(_PAUSE, pause_of(self._known)), None
            self.changed_at, self.coping = now, False
            self._replicas, self._members = replicas, members
            if before is not None and replicas is not None and replicas != before:
                self._raised_at = now if replicas > before else None if members else self._raised_at
                self._longest_pause = self._longest_pause or 0.0
        if self._raised_at is not None:
            if members and members >= (replicas or 0) * counts.per_replica:
                self._revise_time("startup", now - self._raised_at, now)
                self._raised_at = None
            elif now - self._raised_at > (2 if members else 1) * _LONGEST_STARTUP:
                self._raised_at = None
        if self._longest_pause is not None:
            # A silence that began before the change, as at 0 replicas, is not the change's doing.
            if flow.pause <= now - self.changed_at + 2 * _STALE_MEMBERS:
                self._longest_pause = max(self._longest_pause, flow.pause)
            if self._raised_at is None and (self.coping or self._run):
                if self._longest_pause > _PAUSE or (self._known.pause and self._longest_pause):
                    self._revise_time("pause", self._longest_pause, now)
                self._longest_pause = None

    def _running(self, flow: Flow, counts: Counts, now: float) -> tuple[float, int] | None:
        """How many replicas are at work and how many consumers that is, if it can be told."""
        replicas, members = self._replicas, flow.members
        if not members:
            sure = replicas and (self._raised_at is None or replicas == 1)
            return (replicas, replicas * counts.per_replica) if replicas and sure else None
        if not replicas or members <= replicas * counts.per_replica:
            return members / counts.per_replica, members
        # Members that do not leave: each replica has more consumers than the spec says.
        return (replicas, members) if now - self.changed_at > _LEAVING else None

    def _weigh(
        self, stretch: Stretch, flow: Flow, running: tuple[float, int], counts: Counts, ended: float, now: float
    ) -> None:
        replicas, consumers = running
        partitions = max(1, flow.partitions)
        each = least_throughput(stretch, partitions, min(consumers, counts.partitions))
        throughput = each * consumers / replicas
        everywhere = stretch.behind * 2 > partitions
        # While a backlog drains, the consumers that are done with theirs drag the figures down.
        flat_out = (
            stretch.behind >= 0.9 * partitions
            if stretch.draining
            else stretch.behind >= max(1, partitions // consumers - 1) or (stretch.behind > 0 and stretch.heavy)
        )
        self.coping = not stretch.behind
        if throughput <= 0:
            return
        known = self._known
        fresh = ended - stretch.reach >= (known.measured or 0.0)
        if not flat_out or flow.stuck:
            self._run = None
            if self.coping:
                self._anchor, self._best = None, (known.measured and known.replica_throughput) or 0.0
            if fresh:
                self._raise(throughput / (1 + stretch.error), now)
            if known.ceiling and self.coping and not ceiling_of(known, now):
                self._lift(now)
            return
        run, seconds, total, stretches = self._run, stretch.seconds, stretch.total, 1
        near = _TELLING_STEP + stretch.error
        if run and 1 / near < throughput / run.throughput < near:
            weight, stretches = min(run.seconds, 10 * seconds), run.stretches + 1
            throughput = (run.throughput * weight + throughput * seconds) / (weight + seconds)
            total = (run.total * weight + total * seconds) / (weight + seconds)
            seconds += weight
        run = self._run = _Run(replicas, throughput, total, seconds, stretches)
        self._best = max(self._best, throughput / (1 + stretch.error / stretches))
        if everywhere and self._judge_sink(run, counts, now):
            return
        # Where only some partitions are behind, one stretch may show no more than the order that they are read in.
        if fresh and (everywhere or stretches > 1 or not known.measured):
            self._measure(run, stretch.error * stretch.seconds / seconds, now)

    def _differs(self, ratio: float, error: float, now: float) -> bool:
        margin = error + (_SMALL if now - (self._known.time or 0.0) > _SMALL_AFTER else _LARGE)
        return not 1 / margin < ratio < margin

    def _raise(self, bound: float, now: float) -> None:
        old, measured = self._known.replica_throughput, self._known.measured
        if self._goal.replica_throughput:
            return
        if old is None or bound > old * _LARGE:
            # It may be faster still, so a probe is due at once.
            self._revise(now, replica_throughput=_round(bound), probe_interval=measured and 0.0)
        elif bound > old and measured and self._differs(bound / old, 0.0, now):
            self._revise(now, replica_throughput=_round(bound))

    def _measure(self, run: _Run, error: float, now: float) -> None:
        known, goal = self._known, self._goal
        if goal.replica_throughput:
            return
        first = min(_DAY, max(_FIRST_PROBE, 30 * goal.max_delay, 20 * _cycle(known)))
        ratio, interval = run.throughput / (known.replica_throughput or math.inf), known.probe_interval
        if known.measured is None or not interval or not 1 / (_LARGE + error) < ratio < _LARGE + error:
            interval = first
        elif now - known.measured > interval / 2:
            interval = min(_DAY, 4 * interval)  # a figure that is confirmed is trusted for longer
        elif run.stretches < 3 or not self._differs(ratio, error, now):
            return
        if interval != first and abs(ratio - 1) < error:
            self._revise(now, measured=float(int(now)), probe_interval=interval)
        else:
            self._revise(
                now, replica_throughput=_round(run.throughput), measured=float(int(now)), probe_interval=interval
            )

    def _judge_sink(self, run: _Run, counts: Counts, now: float) -> bool:
        """Whether the run shows the sink's limit, and so says nothing of a replica's."""
        known, anchor = self._known, self._anchor
        if known.ceiling and (most := known.ceiling_throughput):
            if ceiling_of(known, now):
                # Back at the ceiling the pace is not as expected, so something else has changed in the meantime.
                strange = not 1 / _TELLING_STEP < run.total / most < _TELLING_STEP
                if run.replicas == known.ceiling and run.stretches > 2 and strange:
                    self._lift(now)
                self._anchor = run if run.replicas <= known.ceiling else anchor
                return run.replicas > known.ceiling
            anchor = anchor or _Run(known.ceiling, most / counts.worth(known.ceiling), most, 0.0, 0)
        step = counts.worth(run.replicas) / counts.worth(anchor.replicas) if anchor else 0.0
        if anchor and step >= _TELLING_STEP:
            if run.total < anchor.total * (1 + _LEAST_GAIN * (step - 1)):
                if run.stretches > 1:
                    self._cap(anchor, run, counts, now)
                return True
            if known.ceiling:
                self._lift(now)
        if not 1 < step < _TELLING_STEP:
            self._anchor = run
        return False

    def _cap(self, anchor: _Run, run: _Run, counts: Counts, now: float) -> None:
        ceiling, total = math.ceil(anchor.replicas), anchor.total
        if run.total > total * _LARGE:  # the first few of the new replicas did help
            ceiling, total = max(ceiling, counts.worth_at_least(run.total / anchor.throughput)), run.total
        # The limit may lie below both counts. If this guess is too low, the pace at the ceiling will show it.
        ceiling = min(ceiling, counts.worth_at_least(_LARGE * total / self._best))
        lasts = max(min(15 * self._goal.max_delay, 3600), 10 * _cycle(self._known))
        self._revise(now, ceiling=ceiling, ceiling_throughput=_round(total), ceiling_expires=float(int(now + lasts)))

    def _lift(self, now: float) -> None:
        self._best = self._run.throughput if self._run else 0.0
        self._revise(now, ceiling=None, ceiling_throughput=None, ceiling_expires=None)


def _round(value: float) -> float:
    return float(f"{value:.4g}")
