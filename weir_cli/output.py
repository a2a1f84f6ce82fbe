"""How the commands print results and errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

import typer

from weir_core.errors import WeirError


class Output(StrEnum):
    TABLE = "table"
    JSON = "json"


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except WeirError as error:
        typer.echo(f"Error: {error.message} ({error.reason})", err=True)
        raise typer.Exit(1) from None
