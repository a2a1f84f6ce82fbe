"""From a signal's past to a forecast, or to the reason why there is none."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from weir_cli.forecast.model import predict
from weir_core.duration import format_duration
from weir_core.forecasts import Prediction, Withheld
from weir_core.quantity import LARGEST_VALUE
from weir_core.ranges import Point
from weir_core.resources.forecast import Forecast

ORIGINS = 14

_DAY = 86_400
_TRAINING_DAYS = (14, 7, 2)
"""What the first origin must have before it: for a weekly season, for the weekly naive forecast, for a daily season."""
_LEAST_SPREAD = 0.75
_MOST_SPREAD = 7
"""Days from the first origin to the last."""
_LONGEST_GAP = 3
"""Days. What lies before a longer gap is taken for another life of the signal."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Outcome:
    forecast: Prediction | Withheld
    seasons: tuple[str, ...] = ()
    """Those that were fitted."""


def decide(points: Iterable[Point], end: float, settings: Forecast) -> Outcome:
    """Predict `settings.horizon` from `end` on. Points after `end` are not looked at."""
    step = settings.step
    day, ahead = round(_DAY / step), math.ceil(settings.horizon / step)
    past = on_grid(points, end, step, int(settings.history // step))
    reserved = ahead + math.ceil(_LEAST_SPREAD * day)
    training = next((days * day for days in _TRAINING_DAYS if len(past) >= days * day + reserved), None)
    if training is None:
        found, needed = (format_duration(count * step) for count in (len(past), _TRAINING_DAYS[-1] * day + reserved))
        return Outcome(Withheld("TooLittleHistory", f"there is {found} of history, and a backtest needs {needed}"))
    seasons = {"daily": day} | ({"weekly": 7 * day} if training >= 14 * day else {})
    naive = {"dailyNaiveMae": day} | ({"weeklyNaiveMae": 7 * day} if training >= 7 * day else {})
    last = len(past) - ahead
    first = max(training, last - _MOST_SPREAD * day)
    origins = sorted({first + (last - first) * index // (ORIGINS - 1) for index in range(ORIGINS)})
    periods = list(seasons.values())
    whole_enough = _mostly_known(past) and _mostly_known(past[-day:])
    if not whole_enough or not (errors := backtest(past, origins, ahead, periods, naive)):
        message = (
            "the signal was unknown for too much of its history or of the last day; "
            "if no series means no work, set onEmpty: Zero"
        )
        return Outcome(Withheld("TooManyGaps", message))
    if errors["mae"] >= errors["naiveMae"] - _ROUNDING * errors["mean"]:
        rival = "week" if errors["naiveMae"] < errors["dailyNaiveMae"] else "day"
        message = (
            f"the backtest's mean error is {errors['mae']:.4g}, and repeating the {rival} before "
            f"does as well or better, with {errors['naiveMae']:.4g}"
        )
        return Outcome(Withheld("NoBetterThanNaive", message, errors), tuple(seasons))
    values = predict(past, periods, ahead)
    # The series starts at `end`, so that it leaves no hole when it replaces the one before.
    values.insert(0, values[0] if math.isnan(past[-1]) else min(past[-1], values[0]))
    series = [(end + index * step, _tidy(value)) for index, value in enumerate(values)]
    return Outcome(Prediction.of(series[-1][0], series, errors), tuple(seasons))


def covering(prediction: Prediction) -> Prediction:
    """What is published. A value holds until the next point, so it must cover a load that is rising to that point's."""
    values = [*map(max, pairwise(prediction.values)), prediction.values[-1]]
    return Prediction.of(prediction.expires, list(zip(prediction.times, values, strict=True)), prediction.backtest)


def on_grid(points: Iterable[Point], end: float, step: float, steps: int) -> list[float]:
    """The mean of the points nearest to each of the last `steps` steps, from the first that has any. NaN is a gap."""
    near: dict[int, list[float]] = {}
    for at, value in points:
        if at <= end and (back := math.floor((end - at) / step + 0.5)) < steps and 0 <= value <= LARGEST_VALUE:
            near.setdefault(back, []).append(value)
    backs = sorted(near)
    breaks = (newer for newer, older in pairwise(backs) if (older - newer) * step > _LONGEST_GAP * _DAY)
    oldest = next(breaks, max(backs, default=-1))
    return [fmean(near[back]) if back in near else math.nan for back in range(oldest, -1, -1)]


def backtest(
    past: Sequence[float], origins: Sequence[int], ahead: int, periods: Sequence[int], naive: dict[str, int]
) -> dict[str, float]:
    """Mean absolute errors, each over the same points. At each origin the model is fitted anew, on what came before.

    `naive` names the forecasts that repeat the last so many steps. The result is empty if gaps leave nothing to score.
    """
    rows = []
    for origin in origins:
        for index, predicted in enumerate(predict(past[:origin], periods, ahead)):
            actual = past[origin + index]
            repeated = (past[origin - period + index % period] for period in naive.values())
            row = (actual, *(abs(value - actual) for value in (predicted, *repeated)))
            if not any(map(math.isnan, row)):
                rows.append(row)
    if not rows:
        return {}
    means = dict(
        zip(("mean", "mae", *naive), (_tidy(fmean(column)) for column in zip(*rows, strict=True)), strict=True)
    )
    return means | {"naiveMae": min(means[name] for name in naive), "origins": len(origins)}


def _mostly_known(values: Sequence[float]) -> bool:
    return 2 * sum(map(math.isnan, values)) <= len(values)


def _tidy(value: float) -> float:
    return min(float(f"{value:.6g}"), LARGEST_VALUE)
