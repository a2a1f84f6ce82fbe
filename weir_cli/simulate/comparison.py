"""The three policies on one trace, and their figures as JSON and as a table."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from weir_cli.simulate.engine import Result, Settings, floor_hours, run
from weir_cli.simulate.hpa import DEFAULT_WINDOW
from weir_cli.simulate.policies import LATE_PERCENT, LagThreshold, best_fixed, best_threshold, run_fixed
from weir_cli.simulate.sized import MaxDelay
from weir_core.duration import format_duration, format_time

COLUMNS = ("Policy", "Setting", "Replica-hours", "Of floor", "Late records", "Rescales")


class Outcome(NamedTuple):
    name: str
    setting: str
    details: dict[str, Any]
    """The setting, for JSON."""
    result: Result


@dataclass(frozen=True)
class Comparison:
    start: float
    rates: list[float]
    settings: Settings
    outcomes: list[Outcome]
    floor: float
    notes: list[str]

    @property
    def seconds(self) -> float:
        return len(self.rates) * self.settings.step

    def to_json(self) -> dict[str, Any]:
        settings = self.settings
        policies = {
            name: {
                "replicaHours": round(result.replica_hours, 3),
                "latePercent": round(result.late_percent, 4),
                "rescales": result.rescales,
                "timesFloor": round(result.replica_hours / self.floor, 4),
                **details,
            }
            for name, _, details, result in self.outcomes
        }
        return policies | {
            "floor": {"replicaHours": round(self.floor, 3)},
            "settings": {
                "start": format_time(self.start),
                "durationSeconds": self.seconds,
                "maxDelaySeconds": settings.max_delay,
                "replicaThroughput": settings.throughput,
                "partitions": settings.partitions,
                **({"queue": True} if settings.queue else {}),
                "minReplicas": settings.min_replicas,
                "maxReplicas": settings.max_replicas,
                "startTimeSeconds": settings.start_time,
                "pauseSeconds": settings.pause,
                "commitIntervalSeconds": settings.commit_interval,
                "stepSeconds": settings.step,
                "syncPeriodSeconds": settings.sync_period,
            },
            "notes": self.notes,
        }

    def rows(self) -> list[tuple[str, ...]]:
        """Under `COLUMNS`."""
        return [
            (
                name,
                setting,
                f"{result.replica_hours:,.1f}",
                f"{result.replica_hours / self.floor:.2f}x",
                f"{result.late_percent:.2f}%",
                f"{result.rescales:,}",
            )
            for name, setting, _, result in self.outcomes
        ]

    def assumptions(self) -> list[str]:
        settings = self.settings
        start, pause, commits = map(format_duration, (settings.start_time, settings.pause, settings.commit_interval))
        layout, stops = (
            f"{settings.partitions:,} partitions",
            f", a rescale pauses the group for {pause}, and commits come every {commits}",
        )
        if settings.queue:
            layout, stops = "One queue", ""
        return [
            f"Replayed {format_duration(self.seconds)} from {format_time(self.start)}. "
            f"The floor, the work itself, is {self.floor:,.1f} replica-hours.",
            f"{layout}; {settings.min_replicas} to {settings.max_replicas:,} replicas "
            f"of {amount(settings.throughput)} records a second; late after {format_duration(settings.max_delay)}.",
            f"A replica starts in {start}{stops}.",
        ]

    def to_text(self) -> str:
        lines = [tuple(map(str.upper, COLUMNS)), *self.rows()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = [
            "  ".join([*map(str.ljust, line[:2], widths), *map(str.rjust, line[2:], widths[2:])]) for line in lines
        ]
        return "\n".join([*table, "", *self.assumptions(), *(f"Note: {note}" for note in self.notes)])


def amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.4g}"


def compare(
    start: float,
    rates: list[float],
    settings: Settings,
    notes: list[str],
    *,
    threshold: float | None = None,
    window: int | None = None,
    count: int | None = None,
) -> Comparison:
    """A `threshold` or `count` that is not given is the best one in hindsight."""
    sized = run(rates, settings, MaxDelay(settings))
    outcomes = [Outcome("maxDelay", f"{format_duration(settings.max_delay)}, throughput learned", {}, sized)]

    searched = threshold is None
    if threshold is None:
        threshold, result = best_threshold(rates, settings, window)
    else:
        result = run(rates, settings, LagThreshold(threshold, window))
    seconds = DEFAULT_WINDOW if window is None else window
    setting = f"{amount(threshold)} a replica, {format_duration(seconds)} window{' (best)' * searched}"
    details = {"threshold": threshold, "windowSeconds": seconds, "hindsight": searched}
    outcomes.append(Outcome("lagThreshold", setting, details, result))

    searched = count is None
    count, result = best_fixed(rates, settings) if count is None else (count, run_fixed(rates, settings, count))
    setting = f"{count:,} replica{'s' * (count > 1)}{' (best)' * searched}"
    outcomes.append(Outcome("fixed", setting, {"replicas": count, "hindsight": searched}, result))

    if any(outcome.details.get("hindsight") for outcome in outcomes):
        best = f"Best is the cheapest with at most {LATE_PERCENT:g}% late, else the least late, chosen in hindsight."
        notes = [*notes, best]
    if max(rates) > (most := settings.capacity(settings.max_replicas)):
        notes = [*notes, f"Traffic peaks at {max(rates) / most:.2f} times what the most replicas can handle."]
    return Comparison(start, rates, settings, outcomes, floor_hours(rates, settings), notes)
