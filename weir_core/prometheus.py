"""The one way to ask Prometheus. A failure is a WeirError that holds no part of the reply but what the parser says."""

import json
import math
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol
from urllib.parse import quote, urlencode

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.kube.client import ApiError, Kube
from weir_core.logins.aws_login import SigV4
from weir_core.logins.http_system import HttpSystemClient
from weir_core.net.http import Reply
from weir_core.sources.prometheus import PrometheusSystem

_LONGEST_GET = 2000
_TOO_LONG = (414, 431)
_FORM = "application/x-www-form-urlencoded"
_REFUSALS = {
    400: "Prometheus cannot parse the query (HTTP 400); try it in Prometheus' own UI",
    422: "Prometheus cannot run the query (HTTP 422); try it in Prometheus' own UI",
}
# How Prometheus and its kin, and VictoriaMetrics, tell of a query that does not parse.
_PARSE_ERROR = re.compile(
    r"([0-9]{1,5}:[0-9]{1,5}: )?parse error(:| at) |\w{1,30}: unexpected token |unparsed data|unsupported function "
)
_LONGEST_QUOTED = 300
_LONGEST_ERROR = 40_000


class QueryApi(Protocol):
    async def ask(self, api: str, fields: Mapping[str, str], timeout: float) -> Reply: ...


class PrometheusClient(HttpSystemClient):
    """For a Connection."""

    def __init__(self, endpoint: Endpoint) -> None:
        """Does no I/O. Raises WaitingError for settings that cannot be used."""
        system = endpoint.system(PrometheusSystem)
        super().__init__(endpoint, system, signer=SigV4(endpoint, system.aws, "aps") if system.aws else None)
        self._parameters = [(each.name, endpoint.text(each).strip()) for each in system.query_parameters]

    async def ask(self, api: str, fields: Mapping[str, str], timeout: float) -> Reply:
        return await ask(self.request, api, fields, timeout, parameters=self._parameters)


class ServiceProxy:
    """For a Service, through the API server's proxy at `path`."""

    def __init__(self, kube: Kube, path: str) -> None:
        self._kube = kube
        self._path = path

    async def ask(self, api: str, fields: Mapping[str, str], timeout: float) -> Reply:
        async def request(*_: str, timeout: float) -> Reply:
            try:  # Prometheus' own `timeout` is left out, since the API server reads a parameter of that name too
                document = await self._kube.get(f"{self._path}/api/v1/{api}", fields, timeout=timeout)
            except ApiError as error:
                if error.status in (403, 404):
                    message = f"the API server's proxy to Prometheus answered {error.status}"
                    cure = "it takes the Service and the right to get services/proxy; or give --prometheus URL"
                    raise TransientError("ProxyRefused", f"{message}; {cure}") from None
                return Reply(error.status, b"{}")
            return Reply(200, json.dumps(document).encode())

        return await ask(request, api, fields, timeout, longest_get=math.inf)


async def ask(
    request: Callable[..., Awaitable[Reply]],
    api: str,
    fields: Mapping[str, str],
    timeout: float,
    *,
    parameters: Sequence[tuple[str, str]] = (),
    longest_get: float = _LONGEST_GET,
    own_query: bool = True,
) -> Reply:
    """The successful reply of /api/v1/`api`. `request` is as `HttpSystemClient.request`.

    A parse error is quoted only for an `own_query`, which is one that the reader of the message wrote.
    """
    limit = {"timeout": f"{timeout:g}"} if "query" in fields else {}
    form = urlencode({**fields, **limit}, quote_via=quote)  # SigV4 has no `+`
    # In the URL of a POST too, since a proxy that authorizes by a parameter reads no body.
    fixed = urlencode([pair for pair in parameters if pair[0] not in fields], quote_via=quote)
    path, reply = f"/api/v1/{api}?{fixed}" if fixed else f"/api/v1/{api}", None
    if len(form) <= longest_get:  # some authorizing proxies pass only GET
        reply = await request("GET", f"{path}{'&' if fixed else '?'}{form}", timeout=timeout)
    if reply is None or reply.status in _TOO_LONG:
        reply = await request("POST", path, timeout=timeout, body=form.encode(), content_type=_FORM)
    if reply.status == 400 and not reply.body.lstrip().startswith(b"{"):  # as from a TLS port asked in plain HTTP
        message = "the request was refused (HTTP 400); check the URL's scheme and the headers"
        raise TransientError("BadResponse", message)
    if reply.status in _REFUSALS:
        raise TransientError("QueryFailed", (own_query and _parse_error(reply)) or _REFUSALS[reply.status])
    reply.raise_for_status()
    return reply


def _parse_error(reply: Reply) -> str:
    """The parser speaks only of the user's own query. Any other refusal may name series or servers."""
    try:
        found = _PARSE_ERROR.search(reply.json()["error"][:_LONGEST_ERROR])
    except (TransientError, LookupError, TypeError):
        return ""
    return f"the query does not parse: {found.string[found.start() :][:_LONGEST_QUOTED]}" if found else ""


@contextmanager
def reading_answer(api: str) -> Iterator[None]:
    """Around code that takes a decoded answer to have the API's shape."""
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise TransientError("BadResponse", f"the answer is not that of Prometheus' {api}") from None


def whole_result(document: Any) -> tuple[str, list[Any]]:
    """The type and the items of a query's result, unless a part may be missing. Call it within `reading_answer`."""
    if document["status"] != "success":
        raise TransientError("QueryFailed", "Prometheus reports that the query failed")
    # Prometheus 2 puts mere hints among the warnings. isPartial is VictoriaMetrics' flag.
    if document.get("isPartial") or any(not text.startswith("PromQL info") for text in document.get("warnings") or ()):
        raise TransientError("PartialResponse", "the result came with a warning, so part of it may be missing")
    kind, result = document["data"]["resultType"], document["data"]["result"]
    if not isinstance(result, list | None):  # Go may encode an empty list as null
        raise TypeError
    return kind, result or []
