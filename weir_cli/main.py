"""The `weir` command."""

import os
import shlex
import sys
from importlib.metadata import version
from importlib.util import find_spec
from typing import Annotated

import typer

from weir_cli.commands import lag, servers

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # a pretty traceback can show a variable that holds a password
    context_settings={"help_option_names": ["-h", "--help"]},
)
if find_spec("weir_cli.seeing"):  # the servers' images leave this and the sandbox out
    from weir_cli.commands import demo, sandbox, seeing

    for command in (seeing.explain, seeing.top, seeing.doctor, demo.demo):
        app.command()(command)
    app.add_typer(sandbox.app, name="sandbox")
    from weir_cli.commands import simulate

    app.command()(simulate.simulate)
    from weir_cli.commands import importing

    app.add_typer(importing.app, name="import")
    from weir_cli.commands import validate

    app.command()(validate.validate)
app.command()(lag.lag)
if find_spec("weir_cli.forecast"):  # of the images, only the forecast jobs have it
    from weir_cli.commands import forecast

    app.command()(forecast.forecast)
app.command(rich_help_panel="Servers")(servers.adapter)
app.command(rich_help_panel="Servers")(servers.controller)
app.command(rich_help_panel="Servers")(servers.uninstall)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"weir {version('weir-autoscaler')}")
        raise typer.Exit


@app.callback()
def _weir(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Autoscale Kafka consumers, Kafka Connect connectors and Prometheus workloads with the stock HPA."""


def main() -> None:
    app(servers.spell_out_switches(sys.argv[1:]), prog_name="weir")


def kubectl_plugin() -> None:
    app(servers.spell_out_switches(sys.argv[1:]), prog_name="kubectl weir", complete_var="_WEIR_COMPLETE")


def kubectl_completion() -> None:
    """kubectl passes the words so far, and reads one candidate a line and then a directive."""
    words = ["weir", *(sys.argv[1:] or [""])]
    os.environ.update(_WEIR_COMPLETE="complete_bash", COMP_WORDS=shlex.join(words), COMP_CWORD=str(len(words) - 1))
    try:
        app([], prog_name="weir")
    finally:
        print(":4")  # offer no file names
