"""A trace from a file's bytes: a CSV, or a saved reply of Prometheus' range API."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean, median
from typing import BinaryIO, NamedTuple

from weir_cli.simulate.cells import MAX_VALUE, Cell, is_date, is_number, read_times, read_values
from weir_cli.simulate.traces import Trace
from weir_core.duration import format_duration, format_time
from weir_core.errors import InvalidError
from weir_core.ranges import RangeSeries, parse_saved, total

MAX_BYTES = 32 * 2**20
MAX_ROWS = 250_000

_HEAD = 30  # the data must begin within so many rows
_TIME_NAMES = {"time", "timestamp", "date", "datetime", "ts", "ds", "_time", "@timestamp"}
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def at(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def _invalid(message: str) -> InvalidError:
    return InvalidError("InvalidTrace", message)


def read_trace(file: BinaryIO, column: str | None = None, decimal: str | None = None) -> Trace:
    """`column` is the values' header or number, and `decimal` their decimal mark, where the file leaves that open."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _invalid(f"the trace is over {MAX_BYTES // 2**20} MiB, the limit; take fewer days or a longer step")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise _invalid("this is a workbook or an archive; save or unpack it as CSV")
    text = data.decode(json.detect_encoding(data), errors="replace")
    return from_series(parse_saved(text)) if text.lstrip().startswith("{") else _from_csv(text, column, decimal)


def from_series(series: list[RangeSeries]) -> Trace:
    if not series:
        raise _invalid("the query gave no series; check it and the range in Prometheus' own UI")
    points = total(series)
    for time, value in points:
        if value < 0 or value > MAX_VALUE or not 0 <= time < 1e11:
            raise _invalid(f"the sample at {time:.0f} is {value:g}; traffic is from 0 to {MAX_VALUE:g}, since 1970")
    notes = [f"The {len(series):,} series were summed."] if len(series) > 1 else []
    return _tidy(((time, None if math.isnan(value) else value) for time, value in points), notes)


def _from_csv(text: str, column: str | None, decimal: str | None) -> Trace:
    # Of the delimiters that give a row of data, a comma comes last, since it may be a decimal mark.
    for delimiter in "\t;|,":
        rows = _rows(text, delimiter, _HEAD)
        first = next((index for index, row in enumerate(rows) if _is_data(row)), None)
        if first is not None:
            break
    else:
        found = f"line {rows[:2][-1].line} is {','.join(rows[:2][-1].cells)[:60]!r}" if rows else "it is empty"
        raise _invalid(f"the trace must have rows like 2024-07-01T12:00:00Z,1500, but {found}")
    rows, sample = _rows(text, delimiter, MAX_ROWS + _HEAD), rows[first]
    while first and _is_damaged_data(rows[first - 1]):
        first -= 1
    header = rows[first - 1].cells if first and len(rows[first - 1].cells) > 1 else []
    rows = [row for row in rows[first:] if row.cells != header]
    if len(rows) > MAX_ROWS:
        raise _invalid(f"the trace has over {MAX_ROWS:,} rows, the limit; take fewer days or a longer step")
    when = _time_columns(header, sample)
    index = _value_column(header, rows, when, column)
    width = max(len(header) or len(sample.cells), index + 1)
    for row in rows:
        if len(row.cells) > width:
            cause = f"{len(row.cells)} fields, not {width}; quote a value that has {delimiter!r} in it"
            raise _invalid(f"line {row.line} has {cause}")
    notes: list[str] = []
    times = read_times([Cell(row.line, " ".join(map(row.at, when))) for row in rows], notes)
    values = read_values([Cell(row.line, row.at(index)) for row in rows], delimiter, decimal, notes)
    return _tidy(zip(times, values, strict=True), notes)


def _rows(text: str, delimiter: str, most: int) -> list[_Row]:
    """Without blank rows, comments and trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows: list[_Row] = []
    line = 1
    try:
        for fields in reader:
            cells = [field.strip().strip("'\ufeff\u200b\x1a") for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (cells[0].startswith("#") and len(cells[0]) > 1):
                rows.append(_Row(line, cells))
            if len(rows) > most:
                break
            line = reader.line_num + 1
    except csv.Error:
        if most > _HEAD:
            raise _invalid(f"line {line}: a field is too long; is a quote left open?") from None
    return rows


def _is_header(row: _Row) -> bool:
    return any(cell.lower() in _TIME_NAMES for cell in row.cells)


def _is_data(row: _Row) -> bool:
    cells = row.cells[:100]
    numbers = sum(map(is_number, cells))
    return not _is_header(row) and (numbers > 1 or (numbers == 1 and any(map(is_date, cells))))


def _is_damaged_data(row: _Row) -> bool:
    """It must not pass for a header or a title."""
    first = row.cells[0]
    return not _is_header(row) and (
        is_number(first) or (first[:1].isdigit() and (is_date(first) or is_number(row.at(1))))
    )


def _time_columns(header: list[str], sample: _Row) -> list[int]:
    """One column, or a date's and a clock's."""
    cells = list(enumerate(sample.cells))
    dates = [index for index, cell in cells if is_date(cell)]
    named = [index for index, name in enumerate(header) if name.lower() in _TIME_NAMES]
    unix = [index for index, cell in cells if re.fullmatch(r"[0-9]{10,}(\.[0-9]*)?", cell)]
    index = [*dates, *named, *unix, 0][0]
    return [index, index + 1] if _CLOCK.match(sample.at(index + 1)) else [index]


def _value_column(header: list[str], rows: list[_Row], when: list[int], wanted: str | None) -> int:
    names = [name.lower() for name in header]
    width = len(header) or max(len(row.cells) for row in rows[:_HEAD])
    others = [index for index in range(width) if index not in when and (not header or header[index])]
    numeric = [index for index in others if any(is_number(row.at(index)) for row in rows[:1000])]
    if wanted is None and not header:  # a stray field is that row's fault, not one more column
        numeric = [index for index in numeric if index < len(rows[0].cells)] or numeric
    offered = ", ".join(repr(header[index][:40]) if header else str(index + 1) for index in numeric[:10])
    if wanted is not None:
        if wanted.lower() in names:
            return names.index(wanted.lower())
        if wanted in (str(index + 1) for index in others):
            return int(wanted) - 1
        raise _invalid(f"--column: there is no column of values {wanted!r}; the trace has {offered or 'none'}")
    if "value" in names:
        return names.index("value")
    if len(numeric) > 1:
        raise _invalid(f"the trace has several columns of numbers ({offered}); choose one with --column")
    return [*numeric, *others, when[-1] + 1][0]


def _tidy(samples: Iterable[tuple[float, float | None]], notes: list[str]) -> Trace:
    """Sorts the samples, and says what was odd about them."""
    by_time: dict[float, set[float]] = {}
    missing = 0
    for time, value in samples:
        if value is None:
            missing += 1
        else:
            by_time.setdefault(time, set()).add(value)
    times = sorted(by_time)
    if mixed := [time for time in times if len(by_time[time]) > 1]:
        where = f"{len(mixed):,} of the times, first {format_time(mixed[0])}, have several values"
        if len(mixed) > len(times) / 2:
            raise _invalid(f"{where}; sum the series into one, or save the times in full")
        notes.append(f"{where}; their mean was taken.")
    if len(times) < 2:
        raise _invalid(f"the trace needs values at two times or more, and has {len(times)}")
    values = [fmean(by_time[time]) for time in times]
    if missing:
        notes.append(f"Samples with no value were left out: {missing:,}.")
    spaces = [later - earlier for earlier, later in pairwise(times)]
    usual = median(spaces)
    if gaps := [space for space in spaces if space > 3 * usual]:
        notes.append(f"Gaps were bridged with straight lines: {len(gaps):,}, the longest {format_duration(max(gaps))}.")
    if len(values) > 20 and values[0] < values[-1] and values == sorted(values):
        notes.append("The values never fall. If they are a counter's, give its rate instead.")
    return Trace(times, values, tuple(notes))
