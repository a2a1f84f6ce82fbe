"""Windows between two cron expressions. They need no stored state: whichever of the two matched last decides."""

from calendar import monthrange
from datetime import UTC, date, datetime
from math import inf
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from weir_core.cache import TTLCache

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTHS = {(month, monthrange(year, month)): year for year in range(2000, 2028) for month in range(1, 13)}
"""A year for each month, first weekday and length that the calendar has."""

_known: TTLCache[tuple[str, str], tuple[float, float]] = TTLCache(16_384, inf)
"""By expression and zone, two matches in a row. A rare one takes years of days to find."""


def check_expression(expression: str) -> str:
    try:
        if not _has_a_day(CronSim(_standard(expression), datetime(2000, 1, 1, tzinfo=UTC))):
            raise CronSimError("no date has both its day of the month and its day of the week")
    except CronSimError as error:
        message = f"{expression!r} is not a cron expression ({str(error).lower()}); write it like '0 7 * * 1-5'"
        raise ValueError(message) from None
    return expression


def check_time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write it like Europe/Paris") from None
    return name


def window(start: str, end: str, time_zone: str, now: float) -> tuple[bool, float]:
    """Whether the window is open at `now`, and when that may next change."""
    (opened, opens), (closed, closes) = _around(start, time_zone, now), _around(end, time_zone, now)
    # The end wins a tie, as when daylight saving skips a window whole.
    return opened > closed, min(opens, closes)


def _has_a_day(cron: CronSim) -> bool:
    shapes = {shape: (year, month) for (month, shape), year in _MONTHS.items() if month in cron.months}
    return any(
        cron.match_day(date(year, month, day))
        for (_, length), (year, month) in shapes.items()
        for day in range(1, length + 1)
    )


def _around(expression: str, time_zone: str, now: float) -> tuple[float, float]:
    """The last match and the next."""
    matches = _known.get((expression, time_zone))
    if matches is None or not matches[0] <= now < matches[1]:
        zone = ZoneInfo(time_zone)
        matches = _known[expression, time_zone] = _last(expression, zone, now), _next(expression, zone, now)
    return matches


def _standard(expression: str) -> str:
    fields = _ALIASES.get(expression.strip(), expression).replace("?", "*").split()
    # Only with five fields does cronsim make up for a time that daylight saving skips, and match a repeated one once.
    return " ".join(fields[1:] if len(fields) == 6 and fields[0] == "0" else fields)


def _next(expression: str, zone: ZoneInfo, now: float) -> float:
    # In the hour that daylight saving repeats, the first match by the wall clock can be in the past.
    times = (match.timestamp() for match in CronSim(_standard(expression), datetime.fromtimestamp(now, zone)))
    return next((time for time in times if time > now), inf)


def _last(expression: str, zone: ZoneInfo, now: float) -> float:
    standard = _standard(expression)
    # In the hour that daylight saving repeats, the last match of five fields can be ahead by the wall clock.
    repeated = int(now) - datetime.fromtimestamp(int(now), zone).replace(fold=0).timestamp()
    latest = int(now) + (repeated if len(standard.split()) == 5 else 0)
    matches = CronSim(standard, datetime.fromtimestamp(latest + 1, zone), reverse=True)
    return next((match.timestamp() for match in matches if match.timestamp() <= now), -inf)
