"""Finds the count past which replicas only share out what a database or a service lets through."""

import math
from typing import NamedTuple

from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.draft import Draft, ceiling_of, cycle_of, rounded

TELLING = 1.25
"""A smaller change of the count, or of the pace, is lost in the noise."""
_LEAST_GAIN = 0.25
"""Of what a scale-out should have brought."""
_SLACK = 1.5


class Run(NamedTuple):
    """Stretches in a row under a backlog, at one count."""

    replicas: float
    throughput: float
    total: float
    seconds: float
    stretches: int


class SinkJudge:
    __slots__ = ("_anchor", "_best", "_draft", "_max_delay")

    def __init__(self, draft: Draft, max_delay: float) -> None:
        self._draft, self._max_delay = draft, max_delay
        self._anchor: Run | None = None
        """The run that a scale-out is judged against."""
        self._best = 0.0
        """The highest throughput of one replica since the group last kept up."""

    def kept_up(self, now: float) -> None:
        known = self._draft.current
        self._anchor, self._best = None, (known.measured and known.replica_throughput) or 0.0
        if known.ceiling and not ceiling_of(known, now):
            self._lift(now)

    def blames_sink(self, run: Run, counts: Counts, now: float) -> bool:
        """Whether a run shows the sink's limit, and so says nothing of a replica's."""
        known, anchor = self._draft.current, self._anchor
        self._best = max(self._best, run.throughput)
        if known.ceiling and (expected := known.ceiling_throughput):
            if ceiling_of(known, now):
                # Back at the ceiling the pace is not as expected, so the sink or the consumer has changed.
                strange = not 1 / TELLING < run.total / expected < TELLING
                if run.replicas == known.ceiling and run.stretches > 2 and strange:
                    self._best = run.throughput
                    self._lift(now)
                self._anchor = run if run.replicas <= known.ceiling else anchor
                return run.replicas > known.ceiling
            anchor = anchor or Run(known.ceiling, expected / counts.worth(known.ceiling), expected, 0.0, 0)
        step = counts.worth(run.replicas) / counts.worth(anchor.replicas) if anchor else 0.0
        if anchor and step >= TELLING:
            if run.total < anchor.total * (1 + _LEAST_GAIN * (step - 1)):
                if run.stretches > 1:
                    self._cap(anchor, run, counts, now)
                return True
            if known.ceiling:
                self._lift(now)
        if not 1 < step < TELLING:
            self._anchor = run
        return False

    def _cap(self, anchor: Run, run: Run, counts: Counts, now: float) -> None:
        ceiling, total = math.ceil(anchor.replicas), anchor.total
        if run.total > total * math.sqrt(TELLING):  # the first few of the new replicas did help
            ceiling, total = max(ceiling, counts.worth_at_least(run.total / anchor.throughput)), run.total
        # The limit may lie far below both counts. Some slack is left, so that the sink's recovery shows in the pace.
        ceiling = min(ceiling, counts.worth_at_least(_SLACK * total / self._best))
        expires = float(int(now + max(min(15 * self._max_delay, 3600), 10 * cycle_of(self._draft.current))))
        self._draft.revise(now, ceiling=ceiling, ceiling_throughput=rounded(total), ceiling_expires=expires)

    def _lift(self, now: float) -> None:
        self._draft.revise(now, ceiling=None, ceiling_throughput=None, ceiling_expires=None)
