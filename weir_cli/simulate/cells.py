"""Columns of times and of numbers. What one cell leaves open (07/01/2024, 1,234) is settled by the whole column."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from weir_cli.simulate.traces import MAX_VALUE, invalid

Column = Mapping[int, str]
"""Cells by their line."""

_MISSING = {"", "-", "null", "none", "nan", "undefined", "n/a", "na", "#n/a"}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "Bil": 1e9, None: 1.0}
_PER_SECOND = re.compile(r"((req|ops?|msg|rec|records|events|rows|c|rd|wr)/s|ops|[rwmce]ps)?")
# Grafana's "formatted data" has a multiple and a unit: 1.20K req/s
_NUMBERS = {
    mark: re.compile(
        rf"([-+]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}})(?:[{mark}]\d*)?"
        r"(?:[eE][-+]?\d+)?)\s?(k|K|Mil|M|G|Bil)?\s?([^\W\d][^\d\s]*|%|)"
    )
    for mark, other in ((".", r",'\s"), (",", r".'\s"))
}
_MOMENT = re.compile(
    r"((?:\d+[-/. ]\w+|[a-z]+ \d+)[-/., ]+\d+)(?:[T, ]+(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s?([AP]M)?"
    r" ?(?:Z|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?)?(?: UTC)?)?",
    re.IGNORECASE,
)
_DAY_FIRST = ("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y", "%d %B %Y")
_DATE_FORMATS = ("%Y %m %d", "%m %d %Y", "%m %d %y", "%b %d %Y", "%B %d %Y", *_DAY_FIRST)
_SPREADSHEET_DAYS = 25569  # from 1899-12-30 to 1970
_NO_TIME = "is not a time like 2024-07-01T12:00:00Z, 7/1/2024 2:00 PM +02:00 or Unix seconds; write all rows one way"


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text[:64]) for pattern in _NUMBERS.values())


def is_date(text: str) -> bool:
    return _MOMENT.match(text[:64]) is not None and not is_number(text)


def _readings(column: Column, read: Callable[[str, str], float], formats: Iterable[str]) -> dict[str, list[float]]:
    """The column in each format that fits every cell. If none does, the fault that came latest is raised."""
    found, faults = {}, []
    for form in formats:
        values = []
        for line, text in column.items():
            try:
                values.append(read(text if len(text) <= 64 else "?", form))
            except ValueError as error:
                faults.append((line, f"line {line}: {text[:40]!r} {error}"))
                break
        else:
            found[form] = values
    if not found:
        raise invalid(max(faults, key=lambda fault: fault[0])[1])
    return found


def read_values(column: Column, delimiter: str, decimal: str | None, notes: list[str]) -> list[float]:
    """NaN is a cell with no value. Where commas part the fields, 1.234 has decimals and 1,234 has thousands."""
    unsure = next((line for line, text in column.items() if "," in text or ("." in text and delimiter != ",")), 0)
    values, *others = _readings(column, _value, decimal or (".," if unsure else ".")).values()
    if others and delimiter != ",":
        cure = "give --decimal . or --decimal ,"
        raise invalid(f"line {unsure}: {column[unsure]!r} may have decimals or thousands; {cure}")
    if others:
        notes.append(f"The comma in {column[unsure]} was read as marking thousands; else give --decimal ,")
    return values


def _value(text: str, mark: str) -> float:
    if text.lower() in _MISSING:
        return float("nan")
    if not (match := _NUMBERS[mark].fullmatch(text)):
        raise ValueError("is not a number" + f" with {mark!r} before its decimals, like the others" * is_number(text))
    if not _PER_SECOND.fullmatch(match[3]):
        cure = "export plain numbers, and for counts of a minute give weir simulate --per 1m"
        raise ValueError(f"has the unit {match[3]!r}, which is not records a second; {cure}")
    value = float(re.sub(rf"[^-+\deE{mark}]", "", match[1]).replace(",", ".")) * _MULTIPLES[match[2]]
    if not 0 <= value <= MAX_VALUE:
        raise ValueError("is negative, which traffic cannot be" if value < 0 else f"is over {MAX_VALUE:g}, the limit")
    return value


def read_times(column: Column, notes: list[str]) -> list[float]:
    """Unix seconds. A time with no offset is taken as UTC."""
    first = next(iter(column.values()))
    if is_number(first):
        [counts] = _readings(column, _count, ".").values()
        if _SPREADSHEET_DAYS < min(counts) <= max(counts) < 80000 and len(set(counts)) > len(set(map(int, counts))):
            notes.append(f"Times like {first} were read as a spreadsheet's days.")
            return [float(round((days - _SPREADSHEET_DAYS) * 86400)) for days in counts]
        return counts
    found = _readings(column, _moment, _DAY_FIRST if "." in first[:3] else _DATE_FORMATS)  # 01.07.2024 is in July
    # The wrong order makes months of days, which stretches the trace.
    best = min(found, key=lambda form: max(found[form]) - min(found[form]))
    if any(other != found[best] for other in found.values()):
        notes.append(f"Dates like {first} were read with the {'day' if best in _DAY_FIRST else 'month'} first.")
    return found[best]


def _count(text: str, _: str) -> float:
    """Seconds from the start, or a Unix time of 2001 to 2096 in seconds, or milli-, micro- or nanoseconds."""
    with suppress(ValueError, StopIteration):
        count = float(text.replace(",", "."))
        return count if 0 <= count < 1e7 else next(count / u for u in (1, 1e3, 1e6, 1e9) if 1e9 <= count / u < 4e9)
    raise ValueError(_NO_TIME)


def _moment(text: str, form: str) -> float:
    if not (match := _MOMENT.fullmatch(text)) or int(match[2] or 0) > (12 if match[5] else 24):
        raise ValueError(_NO_TIME)
    day, hours, minutes, seconds, half, sign, zone_hours, zone_minutes = match.groups("0")
    hour = int(hours) % 12 + 12 * (half.upper() == "PM") if match[5] else int(hours)
    offset = (int(zone_hours) * 60 + int(zone_minutes)) * (-60 if sign == "-" else 60)
    return _midnight(day, form) + hour * 3600 + int(minutes) * 60 + float(seconds) - offset


@lru_cache(maxsize=4096)
def _midnight(day: str, form: str) -> float:
    with suppress(ValueError):
        date = datetime.strptime(re.sub(r"[-/., ]+", " ", day), form).replace(tzinfo=UTC)
        if date.year >= 1970:
            return date.timestamp()
    raise ValueError(_NO_TIME)
