"""Columns of times and of numbers, as spreadsheets and dashboards write them.

What one cell leaves open (07/01/2024, 1,234) is settled by the whole column.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from dateutil import parser

from weir_core.errors import InvalidError

MAX_VALUE = 1e15

_LONGEST_CELL = 64
_MISSING = {"", "-", "null", "none", "nan", "undefined", "n/a", "na", "#n/a"}
_DIGITS = r"[-+]?(?:[0-9][0-9.,' \u00a0\u202f\u2019]*?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "Bil": 1e9}
# Grafana's "formatted data" has a multiple and a unit: 1.20K req/s
_NUMBER = re.compile(rf"({_DIGITS})\s*({'|'.join(_MULTIPLES)})?\s*(?:[a-z]+/s|ops|[rwm]ps)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:([.,])[0-9]{2,3}(?=\1))*[.,][0-9]{3}")
_SPACERS = str.maketrans("", "", "' \u00a0\u202f\u2019")
_COMPACT = re.compile(r"(19|20)[0-9]{6}([0-9]{4}|[0-9]{6})?")
_YEAR_FIRST = re.compile(r"[0-9]{4}\D")
_SPREADSHEET_DAYS = 25569  # from 1899-12-30 to 1970
_LAST_TIME = 253402300799


class Cell(NamedTuple):
    line: int
    text: str

    def error(self, cause: str) -> InvalidError:
        return InvalidError("InvalidTrace", f"line {self.line}: {self.text[:40]!r} {cause}")


def is_number(text: str) -> bool:
    return len(text) <= _LONGEST_CELL and _NUMBER.fullmatch(text) is not None and not _is_dotted_date(text)


def is_date(text: str) -> bool:
    return not is_number(text) and _date(text, False) is not None


def _is_dotted_date(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,2}\.[0-9]{1,2}\.([0-9]{2}){1,2}|[0-9]{4}\.[0-9]{1,2}\.[0-9]{1,2}", text) is not None


def read_values(cells: Sequence[Cell], delimiter: str, decimal: str | None, notes: list[str]) -> list[float | None]:
    """None is a cell with no value."""
    found: list[tuple[Cell, str, float] | None] = []
    for cell in cells:
        if cell.text.lower() in _MISSING:
            found.append(None)
        elif match := len(cell.text) <= _LONGEST_CELL and _NUMBER.fullmatch(cell.text):
            found.append((cell, match[1].translate(_SPACERS), _MULTIPLES.get(match[2], 1.0)))
        else:
            raise cell.error("is not a number")
    mark = decimal or _decimal_mark([each[:2] for each in found if each], delimiter, notes)
    return [each and _value(*each, mark) for each in found]


def _decimal_mark(numbers: list[tuple[Cell, str]], delimiter: str, notes: list[str]) -> str:
    open_case = None
    for cell, digits in numbers:
        if marks := re.findall("[.,]", digits):
            if not _GROUPED.fullmatch(digits):
                return str(marks[-1])
            if len(marks) > 1:
                return "." if marks[0] == "," else ","
            open_case = open_case or cell
    if open_case and delimiter != ",":
        raise open_case.error("may have decimals or thousands; give --decimal . or --decimal ,")
    if open_case and "," in open_case.text:
        notes.append(f"The comma in {open_case.text} was read as marking thousands; else give --decimal ,")
    return "."


def _value(cell: Cell, digits: str, multiple: float, mark: str) -> float:
    other = "," if mark == "." else "."
    whole, point, rest = digits.partition(mark)
    try:
        if other in whole and not _GROUPED.fullmatch(whole):
            raise ValueError
        value = float(whole.replace(other, "") + ("." if point else "") + rest) * multiple
    except ValueError:
        raise cell.error(f"is not a number with {mark!r} before its decimals, as in the other rows") from None
    if not 0 <= value <= MAX_VALUE:
        raise cell.error("is negative, which traffic cannot be" if value < 0 else f"is over {MAX_VALUE:g}, the limit")
    return value


def read_times(cells: Sequence[Cell], notes: list[str]) -> list[float]:
    """Unix seconds. A time with no zone is taken as UTC."""
    if is_number(cells[0].text) and not all(_COMPACT.fullmatch(cell.text) for cell in cells):
        return _counted_times(cells, notes)
    open_order = any(not _YEAR_FIRST.match(cell.text) and not cell.text.isdigit() for cell in cells)
    orders = (False, True) if open_order else (False,)
    readings = [_each(cells, partial(_date, day_first=order), "is not a time") for order in orders]
    # The wrong order makes months of days, which stretches the trace.
    times = min(readings, key=lambda reading: max(reading) - min(reading))
    if readings[0] != readings[-1]:
        order = "month" if times is readings[0] else "day"
        notes.append(f"Dates like {cells[0].text} were read with the {order} first.")
    return times


def _each(cells: Sequence[Cell], read: Callable[[str], float | None], cause: str) -> list[float]:
    times = []
    for cell in cells:
        if (time := read(cell.text)) is None:
            raise cell.error(f"{cause}; write it like 2024-07-01T12:00:00Z, or in Unix seconds")
        times.append(time)
    return times


def _counted_times(cells: Sequence[Cell], notes: list[str]) -> list[float]:
    def count(text: str) -> float | None:
        with suppress(ValueError):
            number = float(text.replace(",", "" if _GROUPED.fullmatch(text) else ".").translate(_SPACERS))
            return number if 0 <= number < 1e20 else None
        return None

    counts = _each(cells, count, "is not a time like those above it")
    in_days = min(counts) > _SPREADSHEET_DAYS and max(counts) < 80000
    if in_days and any(0 < abs(later - earlier) < 1 for earlier, later in pairwise(counts)):
        notes.append(f"Times like {cells[0].text} were read as a spreadsheet's days.")
        return [float(round((days - _SPREADSHEET_DAYS) * 86400)) for days in counts]
    # Seconds pass 1e11 in the year 5138, and milliseconds did in 1973; so on for micro- and nanoseconds.
    return [number / next(unit for unit in (1, 1e3, 1e6, 1e9) if number < 1e11 * unit) for number in counts]


def _date(text: str, day_first: bool) -> float | None:
    if len(text) > _LONGEST_CELL or (text.isdigit() and not _COMPACT.fullmatch(text)):
        return None
    try:
        try:
            if text.isdigit():
                raise ValueError  # fromisoformat takes the ninth digit for a separator
            found = datetime.fromisoformat(text)
        except ValueError:
            no_year = datetime(4, 1, 1)  # noqa: DTZ001
            day_first = day_first and not _YEAR_FIRST.match(text)
            found = parser.parse(text, default=no_year, dayfirst=day_first, tzinfos=lambda _, offset: offset or 0)
        time = (found if found.tzinfo else found.replace(tzinfo=UTC)).timestamp()
    except (ArithmeticError, ValueError):
        return None
    return time if 0 <= time <= _LAST_TIME else None
