"""The wave, what is seen while it passes, and whether that was what the demo promises."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

CONNECTOR, DEPLOYMENT = "archive", "orders"
"""The two Autoscalers' names."""

REPLICA_RATE = 100
"""Records a second that one task or one consumer gets through."""
MAX_REPLICAS = 6


@dataclass(frozen=True)
class Wave:
    """Records a second: `base`, with one smooth swell to `peak` that starts after `lead` and lasts `length`."""

    base: float = 20
    peak: float = 480
    lead: float = 5
    length: float = 60

    @property
    def end(self) -> float:
        return self.lead + self.length

    def rate(self, seconds: float) -> float:
        phase = min(max((seconds - self.lead) / self.length, 0), 1)
        return self.base + (self.peak - self.base) * math.sin(math.pi * phase) ** 2


@dataclass(frozen=True)
class Follower:
    """One scaled thing at one moment."""

    replicas: int
    lag: float | None
    problem: str = ""
    """Why the lag is unknown."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    traffic: float
    followers: Mapping[str, Follower]


@dataclass(frozen=True)
class Course:
    """A follower's replica count over the whole demo."""

    first: int
    peak: int
    last: int

    @classmethod
    def of(cls, name: str, samples: Sequence[Sample]) -> "Course":
        counts = [sample.followers[name].replicas for sample in samples]
        return cls(counts[0], max(counts), counts[-1])

    @property
    def rose(self) -> bool:
        return self.peak > self.first

    @property
    def rose_and_fell(self) -> bool:
        return self.rose and self.last == self.first
