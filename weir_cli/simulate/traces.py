"""A trace of traffic as the sum of its series, and the arrival rate that it gives for each step of a simulation."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from weir_cli.simulate.engine import Settings
from weir_core.duration import format_duration, format_time
from weir_core.errors import InvalidError
from weir_core.ranges import RangeSeries, total
from weir_core.text import printable

MAX_VALUE = 1e15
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


def invalid(message: str) -> InvalidError:
    return InvalidError("InvalidTrace", message)


def from_series(series: list[RangeSeries], notes: Sequence[str] = (), apart: str = "") -> Trace:
    """The sum of the series, with a note of what was odd about them. `apart` says what tells them apart."""
    if not series:
        raise invalid("the trace has no series; check the query and its range")
    known, missing, repeated = [], 0, 0
    for labels, points in series:
        values: dict[float, float] = {}
        for time, value in points:
            if math.isnan(value):
                missing += 1
            elif not (0 <= value <= MAX_VALUE and 0 <= time < 253402300800):
                raise invalid(f"the sample at {time:.0f} is {value:g}; traffic is from 0 to {MAX_VALUE:g}, since 1970")
            elif time not in values:
                values[time] = value
            elif values[time] == value:
                repeated += 1
            else:
                cure = "sum the series into one, and export times in UTC, with their seconds"
                raise invalid(f"there are several values at {format_time(time)}; {cure}")
        known.append(RangeSeries(labels, sorted(values.items())))
    if len(summed := total(known)) < 2:
        raise invalid(f"the trace needs values at two times or more, and has {len(summed)}")
    times, sums = [time for time, _ in summed], [value for _, value in summed]
    spaces = [later - earlier for earlier, later in pairwise(times)]
    own = sorted(later[0] - earlier[0] for each in known for earlier, later in pairwise(each.points))
    if own and min(spaces) < 0.9 * own[0] and own[len(own) * 3 // 4] < 1.2 * own[0]:
        cure = "export their sum(), or a range query with a step"
        raise invalid(f"the {len(series):,} series{apart} were sampled at different times, so cannot be added; {cure}")
    usual = median(spaces)
    gaps = [space for space in spaces if space > 3 * usual]
    remarks = {
        f"The {len(series):,} series{apart} were summed.": sum(len(each.points) for each in known) > len(times),
        f"Samples with no value were left out: {missing:,}.": missing,
        f"Rows that repeat another were counted once: {repeated:,}.": repeated,
        f"Gaps were bridged with straight lines: {len(gaps):,}, the longest {format_duration(max(spaces))}.": gaps,
        "The values never fall. If they are a counter's, give its rate instead.": (
            len(sums) > 20 and sums[0] < sums[-1] and sums == sorted(sums)
        ),
    }
    return Trace(
        times, sums, (*map(printable, dict.fromkeys(notes)), *(remark for remark, holds in remarks.items() if holds))
    )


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
        raise invalid(f"the trace covers {trace.seconds:g} s, less than one step of {step:g} s")
    return rates


def peak(rates: list[float]) -> float:
    """The 99th percentile, or the highest rate where that is 0."""
    found = sorted(rates)[math.ceil(0.99 * len(rates)) - 1] or max(rates)
    if found < 1e-9:
        raise invalid("the trace has no traffic: its values are 0, or next to it")
    return found


def benchmark_rates(trace: Trace, settings: Settings) -> list[float]:
    """The first seven days, scaled so that their 99th percentile needs 16 replicas."""
    rates = interpolate(trace, settings.step, BENCHMARK_SECONDS)
    scale = PEAK_REPLICAS * settings.throughput / peak(rates)
    return [rate * scale for rate in rates]
