"""Any HTTP endpoint that answers with a number."""

import re
from typing import Annotated, Literal
from urllib.parse import unquote, unquote_plus, urlsplit

from weir_core.locations import escape_key, parse_path, parse_series
from weir_core.resources.access import HttpSystem
from weir_core.resources.base import Field, FieldError
from weir_core.resources.declaration import METADATA_AUTH, Declaration, Json, Mapped, Query, Trigger
from weir_core.resources.values import Value

_FORMATS = {"json": "JSON", "yaml": "YAML", "prometheus": "Prometheus"}
_SECRET_PARAMETER = re.compile(r"(?i)key|token|secret|pass|pwd|auth|sig|credential|jwt|session|^code$")


class QueryParameter(Value):
    name: Annotated[str, Field(pattern=r"^[-A-Za-z0-9_.]+$", max_length=128)]
    """The parameter's name."""


class HttpEndpoint(HttpSystem):
    """An endpoint that answers JSON, YAML or Prometheus text."""

    query_parameters: Annotated[tuple[QueryParameter, ...], Field(max_length=8)] = ()
    """Added to the query of every request, such as an API key. A signal cannot set them."""


def climbs(path: str) -> bool:
    """Whether any server or proxy could read a segment as `..`, however often it decodes it."""
    while (decoded := unquote(path)) != path:
        path = decoded
    return any(re.match(r"\s*\.\.[.\s]*($|[;?#\x00])", segment) for segment in re.split(r"[/\\]", path))


class HttpQuery(Query):
    """One number in an HTTP endpoint's answer."""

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


def map_trigger(trigger: Trigger) -> Mapped:
    if trigger.flag("aggregateFromKubeServiceEndpoints"):
        why = "Weir asks one URL, not each pod behind it; have Prometheus scrape the pods, and query that"
        trigger.refuse("aggregateFromKubeServiceEndpoints", why)
    trigger.drop("aggregationType", why="only one URL is asked")
    trigger.drop_timeout()
    path, parameters = _split_url(trigger)
    query = {"path": path or None, **_location(trigger)}
    modes = trigger.items("authModes", "authMode", order=METADATA_AUTH)
    in_query = "apiKey" in modes and trigger.text("method", order=METADATA_AUTH) == "query"
    if in_query:
        trigger.rewrite("method", "header")
    system = trigger.http_system("url")
    if in_query:
        name = trigger.text("keyParamName", order=METADATA_AUTH, default="api_key")
        parameters.append(system["headers"].pop() | {"name": name})
    system |= {"headers": system["headers"] or None, "queryParameters": parameters or None}
    return Mapped(system, query, trigger.threshold("targetValue"), trigger.number("activationTargetValue"))


def _split_url(trigger: Trigger) -> tuple[str, list[Json]]:
    """The origin goes to the Connection, with the parameters that look secret. The rest is the signal's path."""
    text, given = trigger.required("url"), trigger.find("url")
    assert given is not None
    try:
        url = urlsplit(text)
    except ValueError:
        trigger.refuse("url", "is not a URL")
    if url.scheme not in ("http", "https") or climbs(url.path):
        trigger.refuse("url", "must be an http or https URL with no .. in its path")
    if "@" in url.path + url.query + url.fragment and not re.fullmatch(r"(.*@)?(\[.*\]|[^:]*)(:[0-9]+)?", url.netloc):
        trigger.refuse("url", "is not a URL; percent-encode the password in it")
    plain, secret = [], []
    for pair in filter(None, url.query.split("&")):
        name, equals, value = map(unquote_plus, pair.partition("="))
        if equals and _SECRET_PARAMETER.search(name):
            secret.append({"name": name, **trigger.conceal(name, given, f"the parameter {name}", value)})
        else:
            plain.append(pair)
    trigger.rewrite("url", f"{url.scheme}://{url.netloc}")
    return (url.path + "?" * bool(plain) + "&".join(plain)).replace(" ", "%20"), secret


def _location(trigger: Trigger) -> Json:
    if trigger.text("format") == "xml":
        trigger.refuse("format", "Weir reads JSON, YAML and Prometheus text, not XML")
    kind, location = trigger.choice("format", among=tuple(_FORMATS)), trigger.required("valueLocation")
    if kind == "yaml":  # there KEDA knows only dots
        location = ".".join(map(escape_key, location.split(".")))
    try:
        (parse_series if kind == "prometheus" else parse_path)(location)
    except ValueError as error:
        trigger.refuse("valueLocation", str(error))
    if kind == "prometheus":
        note = "valueLocation must match one series: of several, KEDA takes the first, and Weir reports an error"
        trigger.note(note)
    return {"format": None if kind == "json" else _FORMATS[kind], "valueLocation": location}


SOURCE = Declaration(
    system=HttpEndpoint,
    query=HttpQuery,
    tested_against="A real HTTP server",
    confined=True,
    keda_types=("metrics-api",),
    map_trigger=map_trigger,
)
