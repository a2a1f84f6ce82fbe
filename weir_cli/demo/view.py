"""Shows the demo: a live chart on a terminal, plain lines anywhere else."""

import io
import math
import re
from collections.abc import Iterable, Sequence

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from weir_cli.demo.story import CONNECTOR, DEPLOYMENT, MAX_REPLICAS, Course, Sample, Wave

_BLOCKS = " ▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 24
_USUAL_SECONDS = 100
_PICTURE_WIDTH = _LABEL_WIDTH + 4 + _USUAL_SECONDS
_FOLLOWERS = {
    CONNECTOR: ("Connector", "running tasks", "magenta"),
    DEPLOYMENT: ("Deployment", "ready replicas", "green"),
}


def show(samples: Iterable[Sample], wave: Wave, console: Console | None = None) -> list[Sample]:
    """Display samples as they come, and return them all."""
    console = console or Console(highlight=False, markup=False)
    seen: list[Sample] = []
    if console.is_terminal and not console.is_dumb_terminal:
        with Live(console=console, auto_refresh=False) as live:
            for sample in samples:
                seen.append(sample)
                live.update(_dashboard(seen, wave, console.width - _LABEL_WIDTH - 4), refresh=True)
        return seen
    console.print("time  records/s | connector: lag  tasks | Deployment: lag  replicas", soft_wrap=True)
    for sample in samples:
        if len(seen) % 5 == 0 or _counts(sample) != _counts(seen[-1]):
            console.print(_line(sample), soft_wrap=True)
        seen.append(sample)
    return seen


def picture(samples: Sequence[Sample], wave: Wave) -> str:
    """The last frame, as an SVG that fetches no font."""
    console = Console(record=True, width=_PICTURE_WIDTH, file=io.StringIO(), force_terminal=True)
    console.print(_dashboard(samples, wave, console.width - _LABEL_WIDTH - 4))
    # Without xml:space, some viewers drop the blanks that a row of a chart starts with.
    svg = console.export_svg(title="weir demo").replace("<svg ", '<svg xml:space="preserve" ', 1)
    return re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)


def summary(samples: Sequence[Sample]) -> list[str]:
    lines = []
    for name, (kind, unit, _) in _FOLLOWERS.items():
        course = Course.of(name, samples)
        verdict = "rose and fell" if course.rose_and_fell else "DID NOT FALL BACK" if course.rose else "DID NOT RISE"
        peak_lag = max(sample.followers[name].lag or 0 for sample in samples)
        counts = f"{course.first} -> {course.peak} -> {course.last}"
        lines.append(f"{kind} {name}: {unit} {verdict}, {counts}; the lag peaked at {peak_lag:,.0f} records.")
    return lines


def _counts(sample: Sample) -> list[int]:
    return [follower.replicas for follower in sample.followers.values()]


def _lag(lag: float | None) -> str:
    return "unknown" if lag is None else f"{lag:,.0f}"


def _problems(sample: Sample) -> list[str]:
    return [f"{name}: {follower.problem}" for name, follower in sample.followers.items() if follower.problem]


def _line(sample: Sample) -> str:
    sink, consumers = sample.followers[CONNECTOR], sample.followers[DEPLOYMENT]
    numbers = (
        f"{sample.seconds:3.0f}s  {sample.traffic:9.0f} | {_lag(sink.lag):>14}  {sink.replicas:5} | "
        f"{_lag(consumers.lag):>15}  {consumers.replicas:8}"
    )
    return "  ".join([numbers, *_problems(sample)])


def _dashboard(samples: Sequence[Sample], wave: Wave, width: int) -> RenderableType:
    latest = samples[-1]
    # The same stride for the whole of a usual run, so that the picture does not jump.
    shown = samples[:: math.ceil(max(len(samples), _USUAL_SECONDS) / max(width, 1))]
    traffic = _chart([sample.traffic for sample in shown], wave.peak, 3, "cyan")
    panels = [_panel(f"Traffic into Kafka, at {latest.seconds:.0f} s", (f"{latest.traffic:.0f} records/s", traffic))]
    for name, (kind, unit, colour) in _FOLLOWERS.items():
        now, history = latest.followers[name], [sample.followers[name] for sample in shown]
        lags = [follower.lag or 0 for follower in history]
        counts = [follower.replicas for follower in history]
        panels.append(
            _panel(
                f"{kind} {name}",
                (f"lag {_lag(now.lag)}", _chart(lags, max(2000, *lags), 2, "yellow")),
                (f"{unit}: {now.replicas}", _chart(counts, MAX_REPLICAS, 3, colour)),
            )
        )
    return Group(*panels, *(Text(problem, "red") for problem in _problems(latest)))


def _panel(title: str, *rows: tuple[str, Text]) -> Panel:
    table = Table.grid()
    table.add_column(width=_LABEL_WIDTH, style="bold", vertical="bottom")
    table.add_column(no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return Panel(table, title=title, title_align="left")


def _chart(values: Sequence[float], top: float, height: int, colour: str) -> Text:
    eighths = [math.ceil(value / top * height * 8) for value in values]
    rows = ("".join(_BLOCKS[min(max(level - 8 * row, 0), 8)] for level in eighths) for row in reversed(range(height)))
    return Text("\n".join(rows), colour)
