"""How well `weir forecast` predicts real traces, and what its floor saves when replicas take five minutes to start.

Usage: python -m benchmarks.forecast TRACES_FOLDER [--only errors|floor]
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from weir_cli.forecast.backtest import covering, decide
from weir_cli.forecast.offline import settings_for
from weir_cli.simulate.engine import Settings, run
from weir_cli.simulate.hpa import Metric
from weir_cli.simulate.reading import read_trace
from weir_cli.simulate.sized import MaxDelay
from weir_cli.simulate.traces import BENCHMARK_SECONDS, Trace, benchmark_rates, interpolate
from weir_core.forecasts import Prediction, largest_ahead
from weir_core.resources.forecast import Forecast

DAY, HOUR = 86_400, 3600
START_TIME = 300.0
RUNS = 28
DEFAULTS = Forecast.parse({})


class WithFloor(MaxDelay):
    """`maxDelay` with the forecast as a second metric of the HPA, as the controller and the adapter arrange it."""

    def __init__(self, settings, began, hourly):
        super().__init__(settings)
        self._began, self._hourly = began, hourly

    def observe(self, seen):
        metrics = super().observe(seen)
        rate = largest_ahead(self._hourly[int(seen.now // HOUR)], self._began + seen.now, DEFAULTS.lead)
        floor = self.replicas_for(rate) if rate else None
        return (*metrics, Metric(floor or 0))


def published(points, now, settings):
    """What the job predicts at `now`, if that passes its gate. It is handed nothing later."""
    forecast = decide([point for point in points if point[0] <= now], now, settings).forecast
    return forecast if isinstance(forecast, Prediction) else None


def errors(trace):
    """Runs spread over the trace after its first eight days, each scored on what really came next."""
    settings = settings_for(trace, {})
    points = list(zip(trace.times, trace.values, strict=True))
    first, last = trace.times[0] + 8 * DAY, trace.times[-1] - settings.horizon
    times = [at for at in trace.times if first <= at <= last]
    actual, rows, passed = dict(points), [], 0
    for now in (times[index * (len(times) - 1) // (RUNS - 1)] for index in range(RUNS)):
        if forecast := published(points, now, settings):
            passed += 1
            for at, value in list(zip(forecast.times, forecast.values, strict=True))[1:]:
                if all(at - back in actual for back in (0, DAY, 7 * DAY)):
                    rivals = (value, actual[at - DAY], actual[at - 7 * DAY])
                    rows.append((actual[at], *(abs(each - actual[at]) for each in rivals)))
    scored = [f"{fmean(column):,.1f}" for column in zip(*rows, strict=True)] or ["-"] * 4
    backtest = decide(points, trace.times[-1], settings).forecast.backtest
    own = [f"{backtest[name]:,.1f}" for name in ("mean", "mae", "dailyNaiveMae", "weeklyNaiveMae")]
    return own, [f"{passed} of {RUNS}", *scored]


def floor(trace):
    """The week after the first 28 days, or the trace's last week if it is shorter."""
    settings = replace(Settings(), start_time=START_TIME)
    began = min(trace.times[0] + DEFAULTS.history, trace.times[-1] - BENCHMARK_SECONDS)
    skip = next(index for index, at in enumerate(trace.times) if at > began) - 1
    week, began = Trace(trace.times[skip:], trace.values[skip:]), trace.times[skip]
    rates = benchmark_rates(week, settings)
    scale = sum(rates) / sum(interpolate(week, settings.step, BENCHMARK_SECONDS))
    # What Prometheus would hold: at each step, the rate of the few seconds that had just ended.
    whole = interpolate(trace, settings.step, began + BENCHMARK_SECONDS - trace.times[0])
    every = round(DEFAULTS.step / settings.step)
    ended = range(every, len(whole) + 1, every)
    points = [(trace.times[0] + count * settings.step, whole[count - 1] * scale) for count in ended]
    hourly = [published(points, began + hour * HOUR, DEFAULTS) for hour in range(BENCHMARK_SECONDS // HOUR)]
    hourly = [forecast and covering(forecast) for forecast in hourly]
    policies = (MaxDelay(settings), WithFloor(settings, began, [*hourly, hourly[-1]]))
    without, with_floor = (run(rates, settings, policy) for policy in policies)
    return [
        f"{sum(each is not None for each in hourly)} of {len(hourly)}",
        f"{without.late_percent:.2f}% → {with_floor.late_percent:.2f}%",
        f"{without.replica_hours:,.0f} → {with_floor.replica_hours:,.0f}",
        f"{without.rescales:,} → {with_floor.rescales:,}",
    ]


def office_hours():
    """Made up, as what a forecast is meant for: eight times the night's load from 9:00 to 17:00, with 5% of noise."""
    noise, times = random.Random(0), range(20_000 * DAY, 20_036 * DAY, 300)
    return Trace(list(times), [(8 if 9 <= at % DAY / HOUR < 17 else 1) * noise.gauss(1, 0.05) for at in times])


def table(title, header, rows):
    print(f"\n{title}\n\n| Trace | {' | '.join(header)} |\n{'|---' * (len(header) + 1)}|", flush=True)
    for name, cells in rows:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds timestamp,value CSV files of at least 10 days")
    parser.add_argument("--only", choices=("errors", "floor"))
    arguments = parser.parse_args()
    traces = {}
    for path in sorted(arguments.folder.glob("*.csv")):
        with path.open("rb") as file:
            traces[path.stem] = read_trace(file)
    if not traces or min(trace.seconds for trace in traces.values()) < 10 * DAY:
        parser.error(f"{arguments.folder} must hold CSV files, each of at least 10 days")
    if arguments.only != "floor":
        found = {name: errors(trace) for name, trace in traces.items()}
        header = ["Mean value", "Forecast", "The day before", "The week before"]
        table("Mean error of the backtest at the trace's end", header, ((n, f[0]) for n, f in found.items()))
        table("Mean error of what was published", ["Published", *header], ((n, f[1]) for n, f in found.items()))
    if arguments.only != "errors":
        header = ["Published", "Late records", "Replica-hours", "Rescales"]
        played = {"office hours": office_hours()} | traces
        table("Without → with the floor", header, ((name, floor(trace)) for name, trace in played.items()))


if __name__ == "__main__":
    main()
