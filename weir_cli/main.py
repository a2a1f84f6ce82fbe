"""The `weir` command."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from weir_cli.commands import demo, lag, sandbox, servers

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # a pretty traceback can show a variable that holds a password
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(lag.lag)
app.command(rich_help_panel="Servers")(servers.adapter)
app.command(rich_help_panel="Servers")(servers.controller)
app.add_typer(sandbox.app, name="sandbox")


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
