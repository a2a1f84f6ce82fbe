"""The recent arrival rate, over spans that suit the delay objective."""

import math
from array import array
from itertools import pairwise
from typing import NamedTuple

_SLOTS = 24
_SLOTS_IN_DELAY = 12
_MEAN_SLOTS = 6
_FALL, _FALL_SLOTS = 0.7, 2
"""So many slots under this share of the mean are a fall, and not noise."""
_RISE_STEPS = 3
_NOISE = 0.6
"""For white noise, this much of the median bend is about two and a half standard errors of the mean."""
_LONGEST_SEASONING = 300.0
_SHORTEST_SLOT = 1.5
_LONGEST_SLOT = 60.0
_LONGEST_GRAIN = 600.0
_BATCH_ERROR = 0.1
"""A batch is timed only to the slot."""


class Rates(NamedTuple):
    """In records a second."""

    lasting: float
    """What has held for two slots. A single batch is backlog, not a rate."""
    rise: float
    """What is added each second, as far as that stands out from the noise."""
    mean: float
    noise: float
    """By how much the mean may be too low by chance."""
    seasoned: bool
    """The history is long enough to scale down on."""


class Arrivals:
    __slots__ = ("_now", "_rates", "_records", "_seconds", "_slot", "_spans", "rates")

    def __init__(self, max_delay: float) -> None:
        self._slot = min(max(max_delay / _SLOTS_IN_DELAY, _SHORTEST_SLOT), _LONGEST_SLOT)
        self._rates, self._spans = array("d"), array("d")
        self._now: float | None = None
        self._records = self._seconds = 0.0
        self.rates: Rates | None = None

    def observe(self, rate: float | None, now: float, grain: float = 0.0) -> None:
        """Over less than `grain` seconds, a rate says little."""
        step = 0.0 if self._now is None else now - self._now
        self._now = now
        if rate is None or step <= 0:
            return
        self._records += rate * step
        self._seconds += step
        # Slots start short and grow, so that a fresh replica can answer within seconds.
        if self._seconds < 0.9 * min(
            max(self._slot, min(grain, _LONGEST_GRAIN)), _SHORTEST_SLOT * 2 ** len(self._rates)
        ):
            return
        rates, spans = self._rates, self._spans
        rates.insert(0, self._records / self._seconds)
        spans.insert(0, self._seconds)
        del rates[_SLOTS:], spans[_SLOTS:]
        self._records = self._seconds = 0.0
        if len(rates) < 2:
            return
        lasting, mean = min(rates[0], rates[1]), self._mean(0, _MEAN_SLOTS)
        seasoned = len(rates) == _SLOTS or sum(spans) >= _LONGEST_SEASONING
        if (recent := max(rates[:_FALL_SLOTS])) < _FALL * mean:
            mean = recent  # a mean that sinks slot by slot would take the count down in as many steps
        if batched := self._batched():
            self.rates = Rates(max(min(rates[:3]), batched), 0.0, batched, _BATCH_ERROR * batched, seasoned)
        else:
            rise = self._rise()
            self.rates = Rates(lasting + rise * (spans[0] + spans[1] / 2), rise, mean, self._noise(), seasoned)

    def _mean(self, start: int, stop: int) -> float:
        spans = self._spans[start:stop]
        return sum(map(float.__mul__, self._rates[start:stop], spans)) / sum(spans)

    def _rise(self) -> float:
        """The mean step from slot to slot, less three standard errors: noise, and a single jump, give none."""
        steps = [newer - older for newer, older in pairwise(self._rates[: _RISE_STEPS + 1])]
        if len(steps) < _RISE_STEPS or (mean := sum(steps) / _RISE_STEPS) <= 0:
            return 0.0
        error = math.sqrt(sum((step - mean) ** 2 for step in steps) / (_RISE_STEPS - 1) / _RISE_STEPS)
        return max(0.0, mean - 3 * error) / self._spans[0]

    def _noise(self) -> float:
        """From the median bend between slots, to which trends and single jumps add nothing."""
        rates = self._rates
        bends = sorted([abs(a - 2 * b + c) for a, b, c in zip(rates, rates[1:], rates[2:], strict=False)])
        return _NOISE * bends[len(bends) // 2] if bends else 0.0

    def _batched(self) -> float | None:
        """The rate from batch to batch, where records come in batches. A mean over a fixed span would saw."""
        rates = self._rates
        high = 2 * sum(rates) / len(rates)
        if max(rates) <= high:
            return None
        peaks = [slot for slot, (rate, before) in enumerate(pairwise(rates)) if rate > high >= before]
        if len(peaks) < 2 or peaks[0] > 1.5 * (peaks[1] - peaks[0]):
            return None
        return self._mean(peaks[0] + 1, peaks[-1] + 1)
