"""How many items have come to a queue and left it, and when those that are still there came."""

from collections import deque
from typing import NamedTuple

from metrics_adapter.sources.flow import Tally

_AGE_PRECISION = 32
_BATCH = 3
"""So many times the usual arrivals in one read are a batch."""


class _Run(NamedTuple):
    """The items numbered from `first` to `end`, taken to have come evenly between two times."""

    first: float
    end: float
    began: float
    ended: float


class Movement(NamedTuple):
    came: float
    left: float
    sound: bool
    """Nothing was left out and no counter began anew, so these were counted and not guessed."""


def _growth(before: float | None, after: float | None) -> float | None:
    return after - before if before is not None and after is not None and after >= before else None


class Ledger:
    """Arrivals, completions and the depth each follow from the other two, and a system may count any of them late.

    A counter can also miss a kind of item, such as one that is dead-lettered. So arrivals are the larger of two sums.
    """

    __slots__ = ("_came", "_counted", "_last", "_left", "_mark", "_missed", "_now", "_rate", "_runs")

    def __init__(self, tally: Tally, depth: float, now: float) -> None:
        self._last, self._now = tally, now
        self._came = self._counted = depth
        self._left = self._missed = self._rate = 0.0
        self._mark = depth, now
        """The arrivals of some time ago, which both sums must have reached by now unless they miss items."""
        self._runs = deque([_Run(0.0, depth, now, now)])

    def advance(self, tally: Tally, depth: float, assumed: float, patience: float, now: float) -> Movement:
        """`assumed` completions stand in where nothing is counted. A sum may be late by `patience` seconds."""
        last, step, came, left = self._last, now - self._now, self._came, self._left
        arrived, completed = _growth(last.arrived, tally.arrived), _growth(last.completed, tally.completed)
        sound = (arrived is None) == (tally.arrived is None) and (completed is None) == (tally.completed is None)
        sound = sound and not (tally.partial or last.partial)
        if tally.arrival_rate is not None:
            self._counted += tally.arrival_rate * step
        elif tally.arrived is not None:
            self._counted += self._rate * step if arrived is None else arrived
        if tally.completed is not None or not tally.shows_traffic:
            self._left += completed or 0.0 if tally.shows_traffic else assumed
        elif (arrived or 0.0) <= _BATCH * (self._rate * step + _BATCH):  # else the depth may be from just before it
            self._left = max(left, self._counted - depth)
        if now - self._mark[1] >= patience:
            self._missed = max(self._missed, self._mark[0] - depth - self._left)
            if tally.completed is not None:
                self._counted = max(self._counted, self._mark[0])
            self._mark = came, now
        self._came = max(came, self._counted, self._left + self._missed + depth)
        self._log(came, depth, now)
        self._last, self._now, self._rate = tally, now, (self._came - came) / step
        return Movement(self._came - came, self._left - left, sound)

    def _log(self, before: float, depth: float, now: float) -> None:
        runs = self._runs
        if self._came > before:
            if now - runs[-1].began < (now - runs[0].began) / _AGE_PRECISION:
                runs[-1] = runs[-1]._replace(end=self._came, ended=now)
            else:
                runs.append(_Run(before, self._came, self._now, now))
        while len(runs) > 1 and runs[0].end <= self._came - depth:
            runs.popleft()
        if not depth:  # an item that is not counted as it comes must not take an older one's time
            runs[0] = _Run(self._came, self._came, now, now)

    def oldest_of(self, newest: float) -> float:
        """When the oldest of the `newest` items came."""
        place = self._came - newest + min(newest, 1.0) / 2
        run = next((run for run in self._runs if run.end > place), self._runs[-1])
        share = (place - run.first) / (run.end - run.first) if run.first < place < run.end else 0.0
        return run.began + share * (run.ended - run.began)

    def since(self, time: float) -> float:
        """How many items came after `time`. Those that have left may be missing."""
        return sum(run.end - run.first for run in self._runs if (run.began + run.ended) / 2 > time)
