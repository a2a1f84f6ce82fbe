"""Headroom for replicas that take longer to start than a record may wait. A rise then has to find them running."""

import math
from array import array

_PERIODS = 24
"""So many start-up times are remembered."""
_OUTLIERS = 2
"""One burst can touch this many periods, and alone is no reason to keep replicas."""


class Surges:
    """How high the arrival rate has lately been, and how far it has risen within about one start-up time."""

    __slots__ = ("_began", "_high", "_highs", "_low", "_low_before", "_rise", "_rises")

    def __init__(self, now: float) -> None:
        self._highs, self._rises = array("f"), array("f")
        self._began, self._high, self._rise = now, 0.0, 0.0
        self._low = self._low_before = math.inf

    def observe(self, rate: float, startup: float, now: float) -> None:
        self._low, self._high = min(self._low, rate), max(self._high, rate)
        self._rise = max(self._rise, rate - min(self._low, self._low_before))
        if now - self._began >= startup:
            self._highs.insert(0, self._high)
            self._rises.insert(0, self._rise)
            del self._highs[_PERIODS:], self._rises[_PERIODS:]
            self._began, self._high, self._rise = now, 0.0, 0.0
            self._low, self._low_before = rate, self._low

    def reach(self, rate: float) -> float:
        """Where the rate may be before a new replica has started. Traffic that only falls leaves it as it is."""
        if len(self._highs) <= _OUTLIERS:
            return math.inf  # another adapter replica may remember a surge
        high, rise = (sorted(values)[-1 - _OUTLIERS] for values in (self._highs, self._rises))
        return max(rate, min(high, rate + rise))
