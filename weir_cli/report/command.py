"""`weir report`."""

import asyncio
import json
import re
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from weir_cli import kubectl
from weir_cli.output import exit_on_error
from weir_cli.prometheus import Header, Url, connect
from weir_core.duration import format_time, parse_long_duration
from weir_core.errors import InvalidError
from weir_core.selectors import check_label_key
from weir_core.series import series_label

if TYPE_CHECKING:
    from weir_cli.report.usage import Usage
    from weir_core.kube.client import Kube

_MOST_DAYS = 400
_FORMATS = ("table", "json", "csv")


def _format(text: str) -> str:
    if (name := kubectl.bare(text)) not in _FORMATS:
        raise typer.BadParameter("give table, json or csv")
    return str(name)


def _moment(flag: str, text: str, base: float) -> float:
    """A duration counts back from `base`, and a time with no zone is in UTC."""
    with suppress(ValueError):
        return base - parse_long_duration(text)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise typer.BadParameter(
        f"{text[:40]!r} is no duration like 7d or 12h, and no time like 2030-01-31", param_hint=flag
    )


def period_of(since: str, until: str | None, now: float) -> tuple[float, float]:
    end = min(now, _moment("--until", until, now)) if until is not None else now
    start = _moment("--since", since, end)
    if not 0 < start < end:
        raise typer.BadParameter("it must be after 1970, and before --until and now", param_hint="--since")
    if end - start > _MOST_DAYS * 86_400:
        raise typer.BadParameter(f"the period can be at most {_MOST_DAYS} days", param_hint="--since")
    return start, end


def _step(text: str) -> int:
    with suppress(ValueError):
        if 1 <= (seconds := parse_long_duration(text)) <= 3600 and seconds == int(seconds):
            return int(seconds)
    raise typer.BadParameter("give whole seconds from 1s to 1h, like 1m")


def _by(text: str) -> str:
    try:
        return check_label_key(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}; give namespace, autoscaler, or a label like team") from None


def _matches(given: list[str]) -> dict[str, str]:
    found = [
        re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]*)=([^=\"].*|)", each) if each.isprintable() else None for each in given
    ]
    pairs = {each[1]: each[2] for each in found if each}
    if len(pairs) < len(given):
        raise typer.BadParameter("write it like cluster=prod, with no quotes, and each name once", param_hint="--match")
    if pairs.keys() & {"namespace", "exported_namespace", "__name__"}:
        raise typer.BadParameter("it cannot choose a metric or a namespace; -n does the latter", param_hint="--match")
    return pairs


def report(
    since: Annotated[str, typer.Option(help="The start: a time like 2030-01-01, or how long before the end.")] = "7d",
    until: Annotated[str | None, typer.Option(help="The end: a time, or how long ago.", show_default="now")] = None,
    by: Annotated[
        str, typer.Option(parser=_by, metavar="LABEL", help="namespace, autoscaler, or a label in monitoring.labels.")
    ] = "namespace",
    namespace: Annotated[
        str | None, typer.Option("--namespace", "-n", callback=kubectl.bare, help="Only this one. All by default.")
    ] = None,
    everywhere: kubectl.Everywhere = False,
    match: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Only series with this label, like cluster=prod.")
    ] = None,
    step: Annotated[
        int | None, typer.Option(parser=_step, metavar="DURATION", help="The resolution.", show_default="by the size")
    ] = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", callback=_format, autocompletion=lambda: _FORMATS, help="table, json or csv."),
    ] = "table",
    prometheus: Url = None,
    header: Header = None,
    context: kubectl.Context = None,
    kubeconfig: kubectl.Kubeconfig = None,
) -> None:
    """Show replica-hours, savings, missed objectives and rescales over a period, and what flaps or never moves."""
    from weir_cli.report import views
    from weir_cli.report.figures import BUILT_IN, report_of
    from weir_cli.report.queries import Reader, choose_period

    (start, end), equal = period_of(since, until, time.time()), _matches(match or [])
    where, label = "" if everywhere else namespace or "", "" if by in BUILT_IN else series_label(by)
    if not where.isprintable():
        raise typer.BadParameter("it is no namespace's name", param_hint="--namespace")

    async def read(kube: "Kube | None" = None, _: str = "") -> "Usage":
        async with connect(prometheus, header, kube) as server:
            reader = Reader(server, where, equal, label)
            size = await reader.survey(start, end)
            try:
                return await reader.usage(choose_period(start, end, size, step), size, _progress)
            finally:
                _progress(None)

    with exit_on_error():
        usage = asyncio.run(read()) if prometheus else kubectl.run(read, kubeconfig, context, None)
        if not usage.covered:
            place = f"{f' in namespace {where}' if where else ''}{' with that --match' if equal else ''}"
            message = f"Prometheus has no Autoscaler{place} from {format_time(start)} to {format_time(end)}"
            raise InvalidError("NoData", f"{message}; check that it scrapes Weir's adapter (serviceMonitor.enabled)")
        if label and not any(part.label for part in usage.parts):
            cure = f"label the Autoscalers, and list {by} in the chart value monitoring.labels; it counts from then on"
            raise InvalidError("NoSuchLabel", f"no series of the period has {label}; {cure}")
    document = report_of(usage, by)
    if output == "json":
        typer.echo(json.dumps(document, indent=2))
    elif output == "table":
        typer.echo(views.to_text(document))
    else:
        typer.echo(views.to_csv(document))
        if remarks := views.remarks(document):
            typer.echo(remarks, err=True)


def _progress(share: float | None) -> None:
    """None clears the line."""
    if sys.stderr.isatty():
        typer.echo(f"\r{'' if share is None else f'Reading Prometheus: {share:.0%}':<30}\r", err=True, nl=False)
