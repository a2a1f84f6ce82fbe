"""Durations as Go writes them (`90s`, `5m`, `1h30m`), and times as Kubernetes does."""

import re
import time
from datetime import datetime

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_PART = r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h)"
DURATION_PATTERN = rf"^(0|({_PART})+)$"


def parse_duration(text: str) -> float:
    """Return the seconds in `text`, or raise ValueError."""
    if len(text) > 32 or not re.fullmatch(DURATION_PATTERN, text):
        raise ValueError(f"{text[:40]!r} is not a duration; write it like 90s, 5m or 1h30m")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, text))


def parse_long_duration(text: str) -> float:
    """Go's durations, with Prometheus' days and weeks. Raises ValueError."""
    match = re.fullmatch(r"(?:([0-9]{1,4})w)?(?:([0-9]{1,5})d)?(.*)", text, re.DOTALL)
    assert match is not None
    weeks, days, rest = match.groups("0")
    return (7 * int(weeks) + int(days)) * 86_400 + parse_duration(rest or (text and "0"))


def format_duration(seconds: float) -> str:
    """Write `seconds` for people: to the millisecond under ten seconds, else to the second."""
    if seconds < 10:
        return f"{round(seconds, 3):g}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return "".join(f"{count}{unit}" for count, unit in ((hours, "h"), (minutes, "m"), (rest, "s")) if count)


def parse_time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
