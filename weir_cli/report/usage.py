"""What the series of a period add up to."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from weir_core.duration import parse_time
from weir_core.kube.kinds import Key


class Period(NamedTuple):
    """Both ends are multiples of the step, as are the times at which Prometheus works out a subquery."""

    start: int
    end: int
    step: int

    @property
    def seconds(self) -> int:
        return self.end - self.start


class Part(NamedTuple):
    """An Autoscaler for as long as it had one value of the label that the report is by."""

    key: Key
    label: str


class Count(NamedTuple):
    """The range of one series of `weir_autoscaler_rescales_total` in a piece of the period."""

    part: Part
    created: str
    low: float
    high: float


class State(NamedTuple):
    """An Autoscaler at the period's end."""

    floor: float
    ceiling: float
    healthy: bool
    paused: bool
    preview: bool


@dataclass
class Piece:
    covered: float = 0
    """The seconds in which any Autoscaler had data."""
    seconds: dict[str, Mapping[Part, float]] = field(default_factory=dict)
    """By name, a gauge's integral over time, or the time in which it had data."""
    peaks: Mapping[Key, float] = field(default_factory=dict)
    counts: list[Count] = field(default_factory=list)


@dataclass
class Usage:
    period: Period
    covered: float = 0
    parts: defaultdict[Part, defaultdict[str, float]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(float))
    )
    """As in `Piece.seconds`."""
    peaks: defaultdict[Key, float] = field(default_factory=lambda: defaultdict(float))
    rescales: Counter[Part] = field(default_factory=Counter)
    counted: dict[tuple[Key, str], float] = field(default_factory=dict)
    """By Autoscaler and time of creation, the number of the last rescale that is accounted for."""
    states: Mapping[Key, State] = field(default_factory=dict)

    def add(self, piece: Piece) -> None:
        """Oldest first."""
        self.covered += piece.covered
        for name, values in piece.seconds.items():
            for part, seconds in values.items():
                self.parts[part][name] += seconds
        for key, peak in piece.peaks.items():
            self.peaks[key] = max(peak, self.peaks[key])
        for part, created, low, high in sorted(piece.counts, key=lambda count: (count.low, count.high)):
            before = self.counted.get((part.key, created), 0 if self._is_new(created) else low)
            self.rescales[part] += round(max(0, high - before))
            self.counted[part.key, created] = max(before, high)

    def _is_new(self, created: str) -> bool:
        try:
            return parse_time(created) >= self.period.start
        except ValueError:
            return False
