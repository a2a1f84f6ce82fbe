"""Figures, their targets, and the table that shows them."""

import operator
from dataclasses import dataclass

_TESTS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Row:
    what: str
    figure: float
    unit: str = ""
    baseline: float | None = None
    target: tuple[str, float] | None = None
    """One of <, <= and >=, and a bound in the figure's unit."""
    note: str = ""
    grows: bool = False
    """It is a cost that may grow no faster than the number of Autoscalers."""

    @property
    def missed(self):
        return self.target is not None and not _TESTS[self.target[0]](self.figure, self.target[1])

    def cells(self):
        return [
            self.what,
            _amount(self.figure, self.unit),
            "" if self.baseline is None else _amount(self.baseline, self.unit),
            f"{self.figure / self.baseline:.2f}" if self.baseline else "",
            f"{self.target[0]} {_amount(self.target[1], self.unit)}" if self.target else "",
            "MISSED" if self.missed else "met" if self.target else "",
            self.note,
        ]


def growth(usual, large, work):
    """Each cost at the large size, with the usual size as its baseline."""
    before = {row.what: row.figure for row in usual if row.grows}
    return [
        Row(row.what, row.figure, row.unit, before[row.what], ("<=", work * before[row.what]))
        for row in large
        if row.what in before
    ]


def table(title, rows):
    """As Markdown that is also readable in a terminal."""
    lines = [["What", "Figure", "Baseline", "Ratio", "Target", "Result", "Note"], *(row.cells() for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    text = ("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
    return "\n".join([f"\n{title}\n", *text])


def _amount(value, unit):
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()
