"""A comparison as one HTML page that needs no network and runs no script."""

from collections.abc import Iterable
from html import escape

from weir_cli.simulate.comparison import COLUMNS, Comparison
from weir_cli.simulate.engine import waits
from weir_cli.simulate.plots import Line, plot

_COLORS = ("#0072b2", "#d55e00", "#009e73")
_GREY = "#cfd4d9"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .35em .7em; border-bottom: 1px solid #ddd; text-align: right }
th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left }
h2 { font-size: 1.1em; margin: 1.6em 0 .3em }
svg { display: block; width: 100% }
"""  # noqa: E501


def render(comparison: Comparison, source: str) -> str:
    rates, settings = comparison.rates, comparison.settings

    def drawn(title: str, top: float, height: int, *lines: Line) -> str:
        return plot(title, lines, comparison.start, comparison.seconds, top, height)

    work = Line([rate / settings.throughput for rate in rates], _GREY, filled=True)
    most = max(4, *(max(outcome.result.replicas) for outcome in comparison.outcomes))
    limit = Line([settings.max_delay], "#222")
    title = escape(f"weir simulate: {source}")
    parts = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
        f"<table><tr>{_tags('th', COLUMNS)}</tr>",
        *(f"<tr>{_tags('td', row)}</tr>" for row in comparison.rows()),
        f"</table><ul>{_tags('li', [*comparison.assumptions(), *comparison.notes])}</ul><h2>Traffic</h2>",
        drawn("Records a second; times are UTC", max(*rates, 1e-3), 170, Line(rates, "#555")),
    ]
    for (name, setting, _, result), color in zip(comparison.outcomes, _COLORS, strict=True):
        ages = waits(rates, result, settings)
        wait = f"Wait of the oldest record, in seconds; late above the black line; longest {max(ages):,.0f}"
        parts += [
            f'<h2 style="color: {color}">{escape(f"{name}: {setting}")}</h2>',
            drawn("Replicas; grey is the work itself", most, 220, work, Line(result.replicas, color)),
            drawn(wait, 2 * settings.max_delay, 140, Line(ages, color), limit),
        ]
    return "\n".join([*parts, "</body></html>\n"])


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
