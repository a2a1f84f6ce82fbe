"""The recent arrival rate, over spans that suit the delay objective."""

from array import array
from typing import NamedTuple

_SLOTS = 24
_SLOTS_IN_DELAY = 12
_SHORTEST_SLOT = 1.5
_LONGEST_SLOT = 60.0


class Rates(NamedTuple):
    """In records a second."""

    lasting: float
    """What has held for two slots. A single batch is backlog, not a rate."""
    rise: float
    """What is added each second, where each of the last slots was above the one before."""
    mean: float


class Arrivals:
    __slots__ = ("_now", "_rates", "_records", "_seconds", "_slot", "_spans", "rates")

    def __init__(self, max_delay: float) -> None:
        self._slot = min(max(max_delay / _SLOTS_IN_DELAY, _SHORTEST_SLOT), _LONGEST_SLOT)
        self._rates, self._spans = array("d"), array("d")
        self._now: float | None = None
        self._records = self._seconds = 0.0
        self.rates: Rates | None = None

    def observe(self, rate: float | None, now: float) -> None:
        step = 0.0 if self._now is None else now - self._now
        self._now = now
        if rate is None or step <= 0:
            return
        self._records += rate * step
        self._seconds += step
        # Slots start short and grow, so that a fresh replica can answer within seconds.
        if self._seconds < 0.9 * min(self._slot, _SHORTEST_SLOT * 2 ** len(self._rates)):
            return
        rates, spans = self._rates, self._spans
        rates.insert(0, self._records / self._seconds)
        spans.insert(0, self._seconds)
        del rates[_SLOTS:], spans[_SLOTS:]
        self._records = self._seconds = 0.0
        if len(rates) < 2:
            return
        half = _SLOTS // 2
        recent = self._mean(0, half)
        lasting = min(rates[0], rates[1])
        if len(rates) == _SLOTS and min(rates[:half]) < recent / 4 < max(rates[:half]) / 8:
            lasting = max(lasting, min(recent, self._mean(half, _SLOTS)))
        rise = min(rates[i] - rates[i + 1] for i in range(3)) / spans[0] if len(rates) > 4 else 0.0
        self.rates = Rates(lasting, max(0.0, rise), self._mean(0, SPAN))

    @property
    def span(self) -> float:
        """For how many seconds the rate has been watched, up to the length of the history."""
        return sum(self._spans)

    def _mean(self, start: int, stop: int) -> float:
        spans = self._spans[start:stop]
        return sum(map(float.__mul__, self._rates[start:stop], spans)) / sum(spans)


SPAN = 6
