"""`weir forecast`."""

import json
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from weir_cli import kubectl
from weir_cli.output import Output, exit_on_error
from weir_core.errors import InvalidError

if TYPE_CHECKING:
    from weir_cli.forecast.backtest import Outcome
    from weir_core.kube.client import Kube

_NO_EXTRA = (
    "forecasting needs the extra `forecast`; run: pip install 'weir-autoscaler[forecast]', "
    "or use the forecast image in a cluster"
)


def _cluster(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="For a signal in a cluster")


def _file(text: str, default: str | bool = False) -> Any:
    return typer.Option(help=text, show_default=default, rich_help_panel="For a trace")


def forecast(
    trace: Annotated[
        str | None, typer.Argument(help="A timestamp,value CSV or a saved Prometheus range; - is standard input.")
    ] = None,
    autoscaler: Annotated[str | None, _cluster("The Autoscaler.")] = None,
    signal: Annotated[str | None, _cluster("Its signal, if it has several.")] = None,
    namespace: Annotated[str | None, _cluster("The context's by default.", "--namespace", "-n")] = None,
    dry_run: Annotated[bool, _cluster("Write nothing. The signal needs no forecast field.", "--dry-run")] = False,
    context: Annotated[str | None, _cluster("The kubeconfig's context to use.")] = None,
    kubeconfig: Annotated[Path | None, _cluster("By default the pod's identity, else kubectl's.")] = None,
    history: Annotated[str | None, _file("How much of its end to fit.", "672h")] = None,
    horizon: Annotated[str | None, _file("How far to predict.", "6h")] = None,
    step: Annotated[str | None, _file("The time between two points.", "5m, or the trace's own if longer")] = None,
    column: Annotated[str | None, _file("The values' header or number.")] = None,
    add: Annotated[
        bool, typer.Option("--sum", help="Add up all columns of numbers.", rich_help_panel="For a trace")
    ] = False,
    decimal: Annotated[Literal[".", ","] | None, _file("The values' decimal mark.")] = None,
    output: Annotated[Output, typer.Option("--output", "-o", help="The format.")] = Output.TABLE,
) -> None:
    """Predict a trace, or predict a signal and publish that if it beats the naive seasonal forecast."""
    if (trace is None) == (autoscaler is None):
        raise typer.BadParameter("give either a TRACE or --autoscaler")
    fields = {"history": history, "horizon": horizon, "step": step}
    place = {"signal": signal, "namespace": namespace, "dry-run": dry_run, "context": context, "kubeconfig": kubeconfig}
    foreign = place if autoscaler is None else fields | {"column": column, "decimal": decimal, "sum": add}
    if stray := next((name for name, value in foreign.items() if value), None):
        other = "a TRACE" if autoscaler is None else "--autoscaler; a signal's settings are in its forecast field"
        raise typer.BadParameter(f"--{stray} does not go with {other}")
    if add and column:
        raise typer.BadParameter("--column does not go with --sum")
    if autoscaler == "":
        raise typer.BadParameter("--autoscaler is empty")
    with exit_on_error():
        if not find_spec("statsmodels"):
            raise InvalidError("ExtraMissing", _NO_EXTRA)
        if trace is not None:
            given = {name: text for name, text in fields.items() if text is not None}
            outcome = _of_trace(trace, column, decimal, add, given)
        else:
            assert autoscaler is not None
            work = partial(_of_signal, autoscaler, signal, dry_run)
            outcome = kubectl.run(work, kubeconfig, context, kubectl.bare(namespace), "weir-forecast")
    from weir_cli.forecast.views import to_json, to_text

    typer.echo(json.dumps(to_json(outcome), indent=2) if output is Output.JSON else to_text(outcome))


def _of_trace(name: str, column: str | None, decimal: str | None, add: bool, given: dict[str, str]) -> "Outcome":
    from weir_cli.simulate.reading import read_file

    trace = read_file(name, column, decimal, add=add)
    for note in trace.notes:
        if not note.startswith("Gaps were bridged"):  # a forecast fills them from the seasons instead
            typer.echo(f"Note: {note}", err=True)
    from weir_cli.forecast.offline import from_trace

    return from_trace(trace, given)


async def _of_signal(name: str, signal: str | None, dry_run: bool, kube: "Kube", namespace: str) -> "Outcome":
    from weir_cli.forecast.job import run
    from weir_core.kube.kinds import Key

    return await run(kube, Key(namespace, name), signal, time.time(), dry_run=dry_run)
