"""The moment that `--at` names."""

import re
from datetime import datetime, time, timedelta

from weir_core.duration import parse_long_duration
from weir_core.errors import InvalidError

_TIME_OF_DAY = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
_FORMS = "03:00, '2030-01-31 03:00', 2030-01-31T03:00:00Z, or how long ago, like 90m or 2d"


def parse_moment(text: str, now: float) -> float:
    """A time with no zone is local, and a time of day is the last such. Raises InvalidError."""
    try:
        moment = _parse(text.strip(), now)
    except (ValueError, OverflowError):
        raise InvalidError("InvalidTime", f"--at: {text[:40]!r} is not a time; write it like {_FORMS}") from None
    if not 0 <= moment <= now:
        raise InvalidError("InvalidTime", f"--at: {text[:40]!r} is {'in the future' if moment > 0 else 'before 1970'}")
    return moment


def _parse(text: str, now: float) -> float:
    if match := _TIME_OF_DAY.fullmatch(text):
        hour, minute, second = map(int, match.groups("0"))
        today = datetime.combine(datetime.fromtimestamp(now).astimezone().date(), time(hour, minute, second))
        return (today if today.timestamp() <= now else today - timedelta(days=1)).timestamp()
    if re.match(r"[0-9]{4}-", text):
        return datetime.fromisoformat(text.upper()).timestamp()
    return now if text == "now" else now - parse_long_duration(text.removeprefix("now-"))
