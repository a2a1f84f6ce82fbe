"""An outcome, for people and for programs."""

from weir_cli.forecast.backtest import Outcome
from weir_core.duration import format_time
from weir_core.forecasts import Withheld
from weir_core.kube.kinds import Document

_ERRORS = {"mae": "forecast", "dailyNaiveMae": "the day before", "weeklyNaiveMae": "the week before"}
_MOST_ROWS = 13


def to_json(outcome: Outcome) -> Document:
    forecast = outcome.forecast
    start = {"seasons": list(outcome.seasons), "backtest": dict(forecast.backtest)}
    if isinstance(forecast, Withheld):
        return {"passed": False, **start, "withheld": {"reason": forecast.reason, "message": forecast.message}}
    series = [[format_time(at), value] for at, value in zip(forecast.times, forecast.values, strict=True)]
    return {"passed": True, **start, "expires": format_time(forecast.expires), "series": series}


def to_text(outcome: Outcome) -> str:
    forecast, lines = outcome.forecast, []
    if errors := forecast.backtest:
        lines += [
            f"Seasons: {' and '.join(outcome.seasons)}",
            f"Backtest from {errors['origins']:.0f} origins, where the signal's mean is {_number(errors['mean'])}:",
            "",
            f"  {'PREDICTED BY':<22}MEAN ERROR",
            *(f"  {label:<22}{_number(errors[name])}" for name, label in _ERRORS.items() if name in errors),
            "",
        ]
    if isinstance(forecast, Withheld):
        return "\n".join([*lines, f"No forecast ({forecast.reason}): {forecast.message}."])
    count = len(forecast.times)
    shown = sorted({round(index * (count - 1) / (_MOST_ROWS - 1)) for index in range(_MOST_ROWS)})
    some = f"; these are {len(shown)} of its {count:,} points" if len(shown) < count else ""
    lines += [f"The forecast beats the naive one{some}:", "", f"  {'TIME':<22}VALUE"]
    lines += [f"  {format_time(forecast.times[index]):<22}{_number(forecast.values[index])}" for index in shown]
    return "\n".join(lines)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
