"""Windows between two cron expressions. They need no stored state: whichever of the two matched last decides."""

from datetime import UTC, datetime
from math import inf
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def check_expression(expression: str) -> str:
    try:
        CronSim(_standard(expression), datetime(2000, 1, 1, tzinfo=UTC))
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
    zone = ZoneInfo(time_zone)
    # The end wins a tie, as when daylight saving skips a window whole.
    return _last(start, zone, now) > _last(end, zone, now), min(_next(start, zone, now), _next(end, zone, now))


def _standard(expression: str) -> str:
    fields = _ALIASES.get(expression.strip(), expression).replace("?", "*").split()
    # Only with five fields does cronsim make up for a time that daylight saving skips, and match a repeated one once.
    return " ".join(fields[1:] if len(fields) == 6 and fields[0] == "0" else fields)


def _next(expression: str, zone: ZoneInfo, now: float) -> float:
    # In the hour that daylight saving repeats, the first match by the wall clock can be in the past.
    times = (match.timestamp() for match in CronSim(_standard(expression), datetime.fromtimestamp(now, zone)))
    return next((time for time in times if time > now), inf)


def _last(expression: str, zone: ZoneInfo, now: float) -> float:
    # In the hour that daylight saving repeats, the last match can be ahead by the wall clock.
    repeated = int(now) - datetime.fromtimestamp(int(now), zone).replace(fold=0).timestamp()
    matches = CronSim(_standard(expression), datetime.fromtimestamp(int(now) + repeated + 1, zone), reverse=True)
    return next((match.timestamp() for match in matches if match.timestamp() <= now), -inf)
