"""One number in the answer of any HTTP endpoint."""

import re
import time
from functools import partial
from urllib.parse import quote, unquote_plus, urlencode

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.rest import no_data
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.locations import locate, parse_path, parse_series
from weir_core.logins.http_system import HttpSystemClient
from weir_core.net.http import Reply
from weir_core.net.large_replies import decode
from weir_core.quantity import parse_quantity
from weir_core.sources.http import HttpEndpoint, HttpQuery, climbs
from weir_core.telemetry import read_series

MAX_YAML_BYTES = 256 << 10

_COST = {"JSON": 1, "Prometheus": 8, "YAML": 64}
"""Of decoding a byte, about."""


def _wrong_format(query: HttpQuery) -> TransientError:
    return TransientError("WrongFormat", f"the answer cannot be read as {query.format}; check path and format")


def _yaml(body: bytes) -> object:
    from weir_core.documents import FileError, read_documents

    if len(body) > MAX_YAML_BYTES:
        raise TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_YAML_BYTES >> 10} KiB for YAML")
    try:
        documents = read_documents(body, "answer")
    except FileError:
        return None
    return documents[0].value if documents else None


def _in_document(reply: Reply, query: HttpQuery) -> object:
    try:
        document = reply.json() if query.format == "JSON" else _yaml(reply.body)
    except TransientError as error:
        raise _wrong_format(query) if error.reason == "BadResponse" else error from None
    if not isinstance(document, dict | list):  # an error page is a fine YAML string, and must not pass for empty
        raise _wrong_format(query)
    return locate(document, parse_path(query.value_location))


def _in_metrics(reply: Reply, query: HttpQuery) -> float | None:
    name, wanted = parse_series(query.value_location)
    try:
        series = read_series(reply.body.decode("utf-8-sig"), name)
        found = [value for labels, value in series if all(labels.get(key, "") == wanted[key] for key in wanted)]
    except ValueError:
        raise _wrong_format(query) from None
    if len(found) > 1:
        raise TransientError("TooManySeries", f"valueLocation matches {len(found)} series; add labels that pick one")
    return found[0] if found else None


def interpret(reply: Reply, query: HttpQuery, started: float) -> Result:
    """Turn a successful reply into a result. Raises TransientError."""
    found = _in_metrics(reply, query) if query.format == "Prometheus" else _in_document(reply, query)
    if found is None:
        return no_data(query.on_empty, started, "the answer has nothing at valueLocation")
    try:
        if isinstance(found, str | int | float) and not isinstance(found, bool):
            return Sample(float(parse_quantity(found) if isinstance(found, str) else found), started)
    except (OverflowError, ValueError):
        pass
    return Failure("NotANumber", "what the answer has at valueLocation is neither a number nor a quantity")


def request_path(path: str, fixed: list[tuple[str, str]]) -> str:
    """A signal's path, encoded, with the Connection's parameters. Raises TransientError."""
    path = quote(path, safe="/?%:@!$&'()*+,;=[]")
    if not fixed:
        return path
    given = {unquote_plus(pair.partition("=")[0]).lower() for pair in re.split("[&;]", path.partition("?")[2])}
    for name, _ in fixed:
        if name.lower() in given:
            raise TransientError("InvalidQuery", f"the Connection sets the parameter {name}; take it out of path")
    return f"{path}{'&' if '?' in path else '?'}{urlencode(fixed)}"


def is_under(base: str, url: str) -> bool:
    """Whether a signal's own `path` could name `url`. Both are as they go on the wire."""
    rest = url.removeprefix(base)
    return url.startswith(base) and rest[:1] in "/?#" and not climbs(rest.partition("?")[0])


class HttpSource(PolledSource[HttpQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(HttpEndpoint)
        self._parameters = [(each.name, endpoint.text(each).strip()) for each in system.query_parameters]
        self._http = self.own(HttpSystemClient(endpoint, system))
        # The URL bounds what a signal may read with the Connection's login, and a redirect must not widen that.
        logins = (system.basic_auth, system.bearer_token, system.oauth, system.tls, system.headers, self._parameters)
        self._may_follow = partial(is_under, self._http.url) if any(logins) else None

    async def read(self, query: HttpQuery, timeout: float) -> Result:
        started = time.monotonic()
        path = request_path(query.path or "", self._parameters)
        reply = await self._http.request("GET", path, timeout=timeout, may_follow=self._may_follow)
        if reply.status == 404:
            return Failure("NotFound", "the server has nothing at this path (HTTP 404); check url and path")
        reply.raise_for_status()
        return await decode(len(reply.body) * _COST[query.format], partial(interpret, reply, query, started))


class HttpDriver(Driver[HttpQuery]):
    trial_query = HttpQuery(value_location="weir-doctor")
    harmless_in_trial = ("EmptyResult", "NotANumber", "NotFound", "ResponseTooLarge", "WrongFormat")

    def open(self, endpoint: Endpoint) -> HttpSource:
        return HttpSource(endpoint)
