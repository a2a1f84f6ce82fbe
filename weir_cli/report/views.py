"""The report as a table and as CSV. Names come from Prometheus, so they may hold anything."""

import csv
import io
import re

from weir_core.duration import format_duration
from weir_core.kube.kinds import Document
from weir_core.text import printable

_MOST_FINDINGS = 20
_HEADERS = ("AUTOSCALERS", "DATA", "REPLICA-HOURS", "AT-PEAK", "SAVING", "OVER-OBJECTIVE", "AT-MAXIMUM", "RESCALES")
_CONVERTED = re.compile(r"(?i)[^a-z]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]?[0-9]")
"""What a spreadsheet may take for a formula, a number, a truth value or a date."""


def _percent(share: float | None) -> str:
    """Only all is 100%, and only nothing is 0%."""
    if share is None:
        return "-"
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"


def _time(hours: float | None, share: float | None) -> str:
    if hours is None:
        return "-"
    seconds = hours * 3600
    return f"{format_duration(round(seconds) if hours < 1 else round(seconds / 60) * 60)} ({_percent(share)})"


def _cells(name: str, row: Document) -> list[str]:
    return [
        printable(name),
        f"{row['autoscalers']:,}",
        _percent(row["coverage"]),
        *(f"{row[field]:,.{1 if row[field] >= 1 else 2}f}" for field in ("replicaHours", "peakReplicaHours")),
        _percent(row["savedShare"]),
        _time(row["overObjectiveHours"], row["overObjectiveShare"]),
        _time(row["atMaximumHours"], row["atMaximumShare"]),
        "-" if row["rescales"] is None else f"{row['rescales']:,}",
    ]


def to_text(report: Document) -> str:
    rows = [[report["by"].upper(), *_HEADERS], *(_cells(row["name"] or "(none)", row) for row in report["groups"])]
    rows.append(_cells("(total)", report["total"]))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
    head = (
        f"From {report['start']} to {report['end']}, in steps of {format_duration(report['stepSeconds'])}. "
        f"{_percent(report['coverage'])} of that has data."
    )
    return "\n\n".join(filter(None, [head, "\n".join(table), remarks(report)]))


def remarks(report: Document) -> str:
    """The findings and the notes."""
    lines, findings = [], report["findings"]
    for kind in dict.fromkeys(each["kind"] for each in findings):
        own = [each for each in findings if each["kind"] == kind]
        for each in own[:_MOST_FINDINGS]:
            lines += [f"{kind}: {each['namespace']}/{each['autoscaler']}: {each['message']}.", f"  {each['advice']}"]
        if len(own) > _MOST_FINDINGS:
            lines.append(f"{kind}: {len(own) - _MOST_FINDINGS:,} more, which -o json lists.")
    return "\n".join(map(printable, [*lines, *(f"Note: {note}" for note in report["notes"])]))


def _as_text(text: str) -> str:
    text = printable(text)
    return f"'{text}" if _CONVERTED.match(text) else text


def to_csv(report: Document) -> str:
    """One row a group and no total, so that a column's sum is right."""
    sheet, fields = io.StringIO(), list(report["total"])
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow([_as_text(report["by"]), "start", "end", *fields])
    for row in report["groups"]:
        writer.writerow([_as_text(row["name"] or ""), report["start"], report["end"], *(row[name] for name in fields)])
    return sheet.getvalue().removesuffix("\n")
