"""A trace of traffic, and the arrival rate that it gives for each step of a simulation."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from weir_cli.simulate.engine import Settings
from weir_core.errors import InvalidError

BENCHMARK_SECONDS = 7 * 86400
PEAK_REPLICAS = 16
"""What the 99th percentile of a benchmark's traffic needs."""


@dataclass(frozen=True)
class Trace:
    """At least two samples, in order of time."""

    times: list[float]
    """Unix seconds."""
    values: list[float]
    notes: tuple[str, ...] = ()
    """What was assumed or left out in reading it."""

    @property
    def seconds(self) -> float:
        return self.times[-1] - self.times[0]


def interpolate(trace: Trace, step: float, seconds: float) -> list[float]:
    """The value in the middle of each step of the first `seconds`, on straight lines between the samples."""
    times, values = trace.times, trace.values
    rates = []
    for index in range(int(min(seconds, trace.seconds) // step)):
        at = times[0] + (index + 0.5) * step
        after = bisect_right(times, at)
        part = (at - times[after - 1]) / (times[after] - times[after - 1])
        rates.append(values[after - 1] + part * (values[after] - values[after - 1]))
    if not rates:
        raise InvalidError("InvalidTrace", f"the trace covers {trace.seconds:g} s, less than one step of {step:g} s")
    return rates


def peak(rates: list[float]) -> float:
    """The 99th percentile, or the highest rate where that is 0."""
    found = sorted(rates)[math.ceil(0.99 * len(rates)) - 1] or max(rates)
    if found < 1e-9:
        raise InvalidError("InvalidTrace", "the trace has no traffic: its values are 0, or next to it")
    return found


def benchmark_rates(trace: Trace, settings: Settings) -> list[float]:
    """The first seven days, scaled so that their 99th percentile needs 16 replicas."""
    rates = interpolate(trace, settings.step, BENCHMARK_SECONDS)
    scale = PEAK_REPLICAS * settings.throughput / peak(rates)
    return [rate * scale for rate in rates]
