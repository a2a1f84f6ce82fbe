"""`weir simulate`."""

import json
import math
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from weir_cli.output import Output, exit_on_error
from weir_cli.prometheus import read_headers
from weir_core.duration import parse_duration
from weir_core.errors import InvalidError

if TYPE_CHECKING:
    from weir_cli.simulate.engine import Settings
    from weir_cli.simulate.traces import Trace

_DEFAULT_REPORT = Path("weir-simulate.html")
_DAY = 86400
_GROUP = "Your consumers (not with --benchmark)"
_MOST_DAYS = 31
_MOST_PARTITIONS = 1000


def _duration(text: str) -> float:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    if seconds > _DAY:
        raise typer.BadParameter("the most is 24h")
    return seconds


def _period(text: str) -> float:
    if (seconds := _duration(text)) < 1:
        raise typer.BadParameter("the least is 1s")
    return seconds


def _positive(text: str) -> float:
    try:
        if 1e-6 <= float(text) <= 1e15:
            return float(text)
    except ValueError:
        pass
    raise typer.BadParameter(f"{text[:40]!r} is not a number from 0.000001 to 1e15")


def _moment(text: str) -> float:
    from weir_cli.simulate.cells import read_times

    try:
        return read_times({1: text}, [])[0]
    except InvalidError:
        raise typer.BadParameter("write it like 2024-07-01T12:00:00Z, or in Unix seconds") from None


_METAVARS = {_duration: "DURATION", _period: "DURATION", _positive: "NUMBER", _moment: "TIME"}


def _option(panel: str, text: str, default: str = "", **more: Any) -> Any:
    if "parser" in more:
        more["metavar"] = _METAVARS[more["parser"]]
    return typer.Option(help=text, rich_help_panel=panel, show_default=default or False, **more)


def _traffic(text: str, default: str = "", **more: Any) -> Any:
    return _option("The trace", text, default, **more)


def _group(text: str, default: str, **more: Any) -> Any:
    return _option(_GROUP, text, default, **more)


def _rival(text: str, default: str, **more: Any) -> Any:
    return _option("What maxDelay is compared with", text, default, **more)


_COUNT = {"min": 1, "max": _MOST_PARTITIONS}


def simulate(
    trace: Annotated[
        str,
        typer.Argument(
            metavar="TRACE",
            help="A timestamp,value CSV or a saved Prometheus range reply; - is standard input. "
            "With --prometheus, a query.",
        ),
    ],
    benchmark: Annotated[bool, typer.Option("--benchmark", help="Use the sizing benchmark's settings.")] = False,
    output: Annotated[Output, typer.Option("--output", "-o", help="The format.")] = Output.TABLE,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, show_default=str(_DEFAULT_REPORT), help="Where the HTML report goes.")
    ] = None,
    no_report: Annotated[bool, typer.Option("--no-report", help="Write no HTML report.")] = False,
    per: Annotated[float | None, _traffic("A value counts the records in this long.", "1s", parser=_period)] = None,
    days: Annotated[float | None, _traffic("How much to replay, from the start.", "7", parser=_positive)] = None,
    column: Annotated[str | None, _traffic("The values' header, or their column's number.")] = None,
    add: Annotated[
        bool, typer.Option("--sum", help="Add up all columns of numbers.", rich_help_panel="The trace")
    ] = False,
    decimal: Annotated[Literal[".", ","] | None, _traffic("The values' decimal mark.")] = None,
    prometheus: Annotated[str | None, _traffic("Ask this Prometheus for TRACE.", metavar="URL")] = None,
    header: Annotated[
        list[str] | None, _traffic("A header for Prometheus, or @FILE with one a line.", metavar="'NAME: VALUE'")
    ] = None,
    start: Annotated[float | None, _traffic("Of the query's range.", "--days before the end", parser=_moment)] = None,
    end: Annotated[float | None, _traffic("Of the query's range.", "now", parser=_moment)] = None,
    step: Annotated[float | None, _traffic("Of the query's range.", "1m", parser=_period)] = None,
    max_delay: Annotated[float | None, _group("A record is late after this.", "60s", parser=_period)] = None,
    replica_throughput: Annotated[
        float | None, _group("Records a second that one replica handles.", "from the trace", parser=_positive)
    ] = None,
    partitions: Annotated[int | None, _group("The topic's; traffic is even over them.", "48", **_COUNT)] = None,
    queue: Annotated[
        bool, typer.Option("--queue", help="A queue with no partitions, like RabbitMQ's.", rich_help_panel=_GROUP)
    ] = False,
    min_replicas: Annotated[int | None, _group("The HPA's minimum.", "1", **_COUNT)] = None,
    max_replicas: Annotated[int | None, _group("The HPA's maximum.", "the partitions", **_COUNT)] = None,
    start_time: Annotated[float | None, _group("Until a new replica joins.", "30s", parser=_duration)] = None,
    pause: Annotated[float | None, _group("How long a rebalance stops the group.", "5s", parser=_duration)] = None,
    commit_interval: Annotated[float | None, _group("The time between commits.", "5s", parser=_period)] = None,
    threshold: Annotated[float | None, _rival("Records of lag a replica.", "the best", parser=_positive)] = None,
    window: Annotated[float | None, _rival("The threshold's scale-down window.", "5m", parser=_duration)] = None,
    fixed: Annotated[int | None, _rival("A fixed count of replicas.", "the best", **_COUNT)] = None,
) -> None:
    """Replay a trace of traffic under maxDelay, a lag threshold and a fixed count, and compare them."""
    group = {
        "max_delay": max_delay,
        "replica_throughput": replica_throughput,
        "partitions": partitions,
        "min_replicas": min_replicas,
        "max_replicas": max_replicas,
        "start_time": start_time,
        "pause": pause,
        "commit_interval": commit_interval,
        "queue": queue or None,
    }
    _refuse(queue, "--queue", partitions=partitions, pause=pause, commit_interval=commit_interval)
    _refuse(benchmark, "--benchmark, which has its own settings", **group, per=per, days=days)
    _refuse(prometheus is None, "a file; it needs --prometheus", header=header, start=start, end=end, step=step)
    _refuse(prometheus is not None, "--prometheus", column=column, decimal=decimal, sum=add or None)
    _refuse(add, "--sum", column=column)
    _refuse(no_report, "--no-report", report=report)
    _require((days or 0) <= _MOST_DAYS, f"--days can be at most {_MOST_DAYS}")
    _require((window or 0) <= 3600, "--window can be at most 1h, as in an HPA")
    most = (max_replicas or 48) if queue else min(max_replicas or _MOST_PARTITIONS, partitions or 48)
    _require((min_replicas or 1) <= most, f"--min-replicas is over --max-replicas or --partitions ({most})")
    seconds = (days or 7) * _DAY

    from rich.console import Console

    from weir_cli.simulate.comparison import compare
    from weir_cli.simulate.reading import read_file
    from weir_cli.simulate.report import render

    with exit_on_error():
        if prometheus is None:
            found = read_file(trace, column, decimal, add=add)
        else:
            end = time.time() // 60 * 60 if end is None else end
            start = end - seconds if start is None else start
            headers = read_headers(header or [])
            found = _ask(prometheus, trace, headers, start, min(end, start + _MOST_DAYS * _DAY), step)
        given = {name: value for name, value in group.items() if value is not None} | {"max_replicas": most}
        rates, settings, notes = _traffic_and_settings(found, benchmark, given, per, seconds)
        whole = None if window is None else round(window)
        with Console(stderr=True).status("Replaying") if sys.stderr.isatty() else nullcontext():
            result = compare(found.times[0], rates, settings, notes, threshold=threshold, window=whole, count=fixed)
    typer.echo(json.dumps(result.to_json(), indent=2) if output is Output.JSON else result.to_text())
    if not no_report:
        source = trace if prometheus else "standard input" if trace == "-" else Path(trace).name
        _write(report, render(result, source), trace)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise typer.BadParameter(message)


def _refuse(applies: bool, what: str, **flags: object) -> None:
    for name, value in flags.items():
        _require(not applies or value is None, f"--{name.replace('_', '-')} does not go with {what}")


def _ask(url: str, query: str, headers: dict[str, str], start: float, end: float, step: float | None) -> "Trace":
    import asyncio

    from weir_cli.simulate.traces import from_series
    from weir_core.ranges import Span, query_url

    return from_series(asyncio.run(query_url(url, query, Span(start, end, step or 60), headers=headers)))


def _traffic_and_settings(
    trace: "Trace", benchmark: bool, given: dict[str, Any], per: float | None, seconds: float
) -> tuple[list[float], "Settings", list[str]]:
    from weir_cli.simulate.engine import Settings
    from weir_cli.simulate.traces import PEAK_REPLICAS, benchmark_rates, interpolate, peak

    notes = list(trace.notes)
    if benchmark:
        notes.append(f"Traffic was scaled so that its 99th percentile needs {PEAK_REPLICAS} replicas.")
        return benchmark_rates(trace, Settings()), Settings(), notes
    rates = [rate / (per or 1) for rate in interpolate(trace, Settings.step, seconds)]
    if per is None:
        notes.append("Values were taken as records a second; if they are counts, give --per.")
    if trace.seconds > seconds:
        notes.append(f"The trace has {trace.seconds / _DAY:,.1f} days; --days replays up to {_MOST_DAYS}.")
    throughput = given.pop("replica_throughput", None)
    if throughput is None:
        needed = math.ceil(given["max_replicas"] / 3)
        throughput = peak(rates) / needed
        notes.append(f"Throughput is a guess, by which the 99th percentile needs {needed}; give --replica-throughput.")
    return rates, Settings(throughput=throughput, **given), notes


def _write(chosen: Path | None, page: str, trace: str) -> None:
    """Only a report that was asked for by name can fail the command."""
    path = chosen or _DEFAULT_REPORT
    try:
        if path.resolve() == Path(trace).resolve():
            raise OSError(0, "it is the trace")
        path.write_text(page, "utf-8", "replace")
    except OSError as error:
        typer.echo(f"{'Error' if chosen else 'Note'}: cannot write the report to {path}: {error.strerror}", err=True)
        raise typer.Exit(1 if chosen else 0) from None
    typer.echo(f"Report: {path}", err=True)
