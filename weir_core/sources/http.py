"""Any HTTP endpoint that answers with a number."""

import re
from typing import Annotated, Literal
from urllib.parse import unquote

from weir_core.locations import parse_path, parse_series
from weir_core.resources.access import HttpSystem
from weir_core.resources.base import Field, FieldError, Model
from weir_core.resources.values import Value


class QueryParameter(Value):
    name: Annotated[str, Field(pattern=r"^[-A-Za-z0-9_.]+$", max_length=128)]
    """The parameter's name."""


class HttpEndpoint(HttpSystem):
    query_parameters: Annotated[tuple[QueryParameter, ...], Field(max_length=8)] = ()
    """Added to the query of every request, such as an API key. A signal cannot set them."""


def climbs(path: str) -> bool:
    """Whether any server or proxy could read a segment as `..`, however often it decodes it."""
    while (decoded := unquote(path)) != path:
        path = decoded
    return any(re.match(r"\s*\.\.[.\s]*($|[;?#\x00])", segment) for segment in re.split(r"[/\\]", path))


class HttpQuery(Model):
    path: Annotated[str, Field(pattern=r"^[/?][^\s#]*$", max_length=2048)] | None = None
    """What follows the Connection's URL, like `/stats?queue=orders`. It cannot hold `..`."""
    format: Literal["JSON", "YAML", "Prometheus"] = "JSON"
    """What the endpoint answers."""
    value_location: Annotated[str, Field(min_length=1, max_length=512)]
    """Where the number is: `queues.0.length` in JSON or YAML, `jobs{queue="orders"}` in Prometheus text."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What it means when the answer has nothing, or null, at that place."""

    def check(self) -> None:
        if climbs((self.path or "").partition("?")[0]):
            raise FieldError("path", "must stay under the Connection's URL, so it cannot hold ..")
        try:
            (parse_series if self.format == "Prometheus" else parse_path)(self.value_location)
        except ValueError as error:
            raise FieldError("valueLocation", str(error)) from None
