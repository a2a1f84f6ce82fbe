"""The series in a trace's file: a CSV, or a saved reply of Prometheus' range API."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import BinaryIO

from weir_cli.simulate.cells import is_date, is_number, read_times, read_values
from weir_cli.simulate.traces import Trace, from_series, invalid
from weir_core.ranges import Point, RangeSeries, parse_range

MAX_BYTES = 32 * 2**20
MAX_ROWS = 250_000

_HEAD = 30  # the data must begin within so many rows
_TIME_NAMES = ("_time", "time", "timestamp", "@timestamp", "datetime", "ts", "ds", "date")
_LESS = "the limit; take fewer days or a longer step"


def read_file(name: str, column: str | None, decimal: str | None, *, add: bool) -> Trace:
    """`-` is standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return read_trace(file, column, decimal, add=add)
    except OSError as error:
        raise invalid(f"cannot read {name}: {error.strerror}") from None


def read_trace(file: BinaryIO, column: str | None = None, decimal: str | None = None, *, add: bool = False) -> Trace:
    """`column` is the values' header or number, `decimal` their decimal mark, and `add` sums all columns of numbers."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise invalid(f"the trace is over {MAX_BYTES // 2**20} MiB, {_LESS}")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise invalid("the trace is not UTF-8 text; save or unpack it as CSV in UTF-8") from None
    return _from_json(text) if text.lstrip()[:1] in ("{", "[") else _from_csv(text, column, decimal, add)


def _from_json(text: str) -> Trace:
    if text.count("[") - text.count('"values"') > MAX_ROWS + 2:  # decoding takes twenty times the text's size
        raise invalid(f"the trace has over {MAX_ROWS:,} points, {_LESS}")
    try:
        saved = json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        raise invalid("the saved reply is not valid JSON") from None
    if isinstance(saved, list):  # from `jq .data.result`
        saved = {"resultType": "matrix", "result": saved}
    if "result" in saved:
        saved = {"status": "success", "data": saved}
    if saved.get("status") == "error":
        raise invalid(f"the saved reply is Prometheus' error: {str(saved.get('error'))[:300]}")
    return from_series(parse_range(saved))


def _from_csv(text: str, column: str | None, decimal: str | None, add: bool) -> Trace:
    delimiter, header, rows = _table(text)
    names, sample = [name.lower() for name in header], next(iter(rows.values()))
    named = [names.index(name) for name in _TIME_NAMES if name in names]
    dated = [index for index, cell in enumerate(sample) if is_date(cell)]
    when = (named or dated or [0])[:1]
    for date, clock in pairwise(range(len(sample))):
        if when[0] in (date, clock) and date in dated and ":" in sample[clock][:3]:
            when = [date, clock]
    others = {i: {n: row[i] for n, row in rows.items()} for i, name in enumerate(header) if name and i not in when}
    numeric = [i for i, cells in others.items() if any(map(is_number, islice(filter(None, cells.values()), 1000)))]
    chosen = numeric if add else _value_column(header, numeric or list(others), column)
    # In a long table, the columns whose cells repeat tell the series apart.
    labels = [i for i in others if i not in chosen and 1 < len(set(others[i].values())) <= (len(rows) + 1) / 2]
    if any(names[index] in ("_field", "_measurement") for index in labels):
        raise invalid("the trace has several of InfluxDB's fields or measurements; filter the query for one")
    notes: list[str] = []
    times = read_times({line: " ".join([row[index] for index in when]) for line, row in rows.items()}, notes)
    found: dict[tuple[int | str, ...], list[Point]] = {}
    for index in chosen:
        values = read_values(others[index], delimiter, decimal, notes)
        for row, point in zip(rows.values(), zip(times, values, strict=True), strict=True):
            found.setdefault((index, *[row[label] for label in labels]), []).append(point)
    apart = f" (by {', '.join(repr(header[index][:40]) for index in labels[:5])})" if labels else ""
    return from_series([RangeSeries({}, points) for points in found.values()], notes, apart)


def _table(text: str) -> tuple[str, list[str], dict[int, list[str]]]:
    """The delimiter, the header, and the rows by their line, all as wide as the header."""
    for delimiter in "\t;|,":  # a comma comes last, since it may be a decimal mark
        head = list(islice(_rows(text[:1_000_000], delimiter), _HEAD))
        first = next((index for index, (_, cells) in enumerate(head) if _is_data(cells)), None)
        if first is not None:
            break
    else:
        found = f"line {head[:2][-1][0]} is {','.join(head[:2][-1][1])[:60]!r}" if head else "it is empty"
        raise invalid(f"the trace must have rows like 2024-07-01T12:00:00Z,1500, but {found}")
    header = [str(number + 1) for number in range(len(head[first][1]))]
    while first and (is_date(head[first - 1][1][0]) or is_number(head[first - 1][1][0])):  # a row with no value
        first -= 1
    if above := [cells for _, cells in head[:first] if len(cells) > 1]:
        header = ([cells for cells in above if _is_header(cells)] or above)[-1]
    rows = {}
    for line, cells in islice(_rows(text, delimiter), first, None):
        if len(cells) > len(header):
            raise invalid(f"line {line} has {len(cells)} fields, not {len(header)}; quote a value with {delimiter!r}")
        if cells not in above:
            rows[line] = cells + [""] * (len(header) - len(cells))
        if len(rows) > MAX_ROWS or len(rows) * len(header) > MAX_BYTES // 4:
            raise invalid(f"the trace has over {len(rows) - 1:,} rows, {_LESS}")
    return delimiter, header, rows


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Without blank rows, comments and trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (cells[0].startswith("#") and len(cells[0]) > 1):
                yield reader.line_num, cells
    except csv.Error:
        raise invalid(f"line {reader.line_num}: a field is too long; is a quote left open?") from None


def _is_header(cells: list[str]) -> bool:
    return any(cell.lower() in _TIME_NAMES for cell in cells)


def _is_data(cells: list[str]) -> bool:
    return not _is_header(cells) and sum(map(is_number, cells[:100])) + any(map(is_date, cells[:100])) > 1


def _value_column(header: list[str], candidates: list[int], wanted: str | None) -> list[int]:
    names = {str(i + 1): i for i in candidates} | {header[i].lower(): i for i in reversed(candidates)}
    for name in [wanted.lower()] if wanted else ["value", "_value"]:
        if name in names:
            return [names[name]]
    offered = ", ".join(repr(header[index][:40]) for index in candidates[:10])
    if wanted:
        raise invalid(f"--column: there is no column of values {wanted!r}; the trace has {offered or 'none'}")
    if len(candidates) > 1:
        raise invalid(f"the trace has several columns of numbers ({offered}); give --sum for their total, or --column")
    return candidates
