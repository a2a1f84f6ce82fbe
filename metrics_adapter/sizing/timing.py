"""How fast a queue's workers are. Quick items are counted under a backlog, and slow ones are timed."""

import math
from collections import deque

from metrics_adapter.sources.flow import Stretch

SLOW = 5.0
"""An item that takes this many seconds is seen in a worker's hands by several reads."""
_LEAST_STRETCH, _CALM_STRETCH = 9.0, 30.0
_SHALLOW, _DEEP = 1.0, 3.0
"""In seconds of work: a backlog that chance brings about, and one that is more than workers fetch ahead."""
_STEADY = 1.25
_MOST_BEGUN = 64
_UNFINISHED = 0.7
"""So much of the time spent on unfinished items is left out. Where times vary, the quick ones finish first."""
_ITEMS, _MEMORY = 100, 60.0
"""The mean time of an item is over so many of them, and over so many seconds at least."""


class Count:
    """The completions at one count of workers, from one read that showed some to another."""

    __slots__ = ("_began", "_first", "_least", "_left", "_rates", "_shared")

    def __init__(self, backlog: float, now: float) -> None:
        self._began, self._left = now, 0.0
        self._first = self._least = backlog
        self._shared = True
        self._rates = math.inf, 0.0

    def add(self, left: float, backlog: float, mean_rate: float | None, *, shared: bool) -> None:
        """The backlog is `shared` if every worker can get at it. One that a worker has fetched leaves others idle."""
        self._left, self._least, self._shared = self._left + left, min(self._least, backlog), self._shared and shared
        if mean_rate is not None:
            self._rates = min(self._rates[0], mean_rate), max(self._rates[1], mean_rate)

    def is_spoilt(self, backlog: float, now: float) -> bool:
        """A backlog has formed since it began. Or a mean rate, which lags behind the real one, has changed."""
        total = self._left / (now - self._began)
        formed = self._least <= total * _SHALLOW and backlog > total * _DEEP
        return formed or self._rates[1] > _STEADY * self._rates[0]

    def stretch(self, backlog: float, replicas: int, slots: int, blur: float, now: float) -> Stretch | None:
        """None until it is long enough. `slots` items are worked on at once."""
        seconds = now - self._began
        if seconds < max(_LEAST_STRETCH, 3 * blur):
            return None
        total = self._left / seconds
        growth, chance = backlog - self._first, total * (blur + 0.05 * seconds) + slots
        lasting = self._shared and self._least > total * max(_DEEP, blur)
        exact = self._shared and not self._rates[1]  # only that may blame something that the workers share
        behind = self._least > total * _SHALLOW and (lasting or growth > chance)
        busy = (1.0 if exact else 0.5) if behind else 0.0
        if self._left < 3 * slots + 3 if busy else seconds < _CALM_STRETCH:
            return None
        error = max(blur / seconds, 1 / math.sqrt(self._left) if busy else 0.0)
        proven = self._left / (seconds + blur) / replicas
        return Stretch(self._began, seconds, error, total, proven, total / replicas if busy else 0.0, busy)


class ItemTime:
    """The time that workers have spent, over the items that they finished in it. It needs no backlog."""

    __slots__ = ("_begun", "_left", "_shown", "_spent", "silence")

    def __init__(self, now: float) -> None:
        self._spent = self._left = 0.0
        self._begun: deque[tuple[float, float]] = deque()
        """For the unfinished items, oldest first: how many replicas they keep busy, and for how long they have."""
        self._shown = now
        self.silence = 0.0
        """For how many seconds workers have been busy and finished nothing."""

    def add(self, left: float, freed: float, busy: float, step: float) -> None:
        """`busy` replicas worked for `step` seconds. The items that `left` had kept `freed` of them busy."""
        begun = self._begun
        going_on = max(0.0, min(sum(amount for amount, _ in begun) - freed, busy))
        self._begun = deque([(busy - going_on, step / 2)] if busy > going_on else [])
        while going_on > 1e-9 and begun and len(self._begun) < _MOST_BEGUN:
            amount, seconds = begun.pop()
            self._begun.appendleft((min(amount, going_on), seconds + step))
            going_on -= amount
        keep = max(_ITEMS / max(self._left, _ITEMS), math.exp(-step / _MEMORY))
        self._spent, self._left = self._spent * keep + busy * step, self._left * keep + left
        self.silence = self.silence + step if busy and not left else 0.0

    @property
    def seconds(self) -> float:
        """Of one replica's time for each item, or 0 before the first."""
        unfinished = sum(amount * seconds for amount, seconds in self._begun)
        return max(0.0, self._spent - _UNFINISHED * unfinished) / self._left if self._left >= 1 else 0.0

    def stretch(self, now: float) -> Stretch | None:
        """It counts as half busy: that is a measurement, but says nothing of a limit that the workers share."""
        began, seconds = self._shown, now - self._shown
        if seconds < _LEAST_STRETCH or not self.seconds:
            return None
        self._shown, pace = now, 1 / self.seconds
        return Stretch(began, seconds, 0.05, pace, pace, pace, 0.5)
