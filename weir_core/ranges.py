"""Prometheus range queries. A failure is a WeirError that holds no part of the reply but what the parser says."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode, urlsplit

from weir_core.endpoint import Endpoint
from weir_core.errors import InvalidError, TransientError
from weir_core.net.addresses import DENIED_BY_DEFAULT, AddressPolicy
from weir_core.net.aws_login import SigV4
from weir_core.net.http import Reply
from weir_core.net.http_system import HttpSystemClient
from weir_core.net.oauth import basic_authorization
from weir_core.resources.connection import ConnectionSpec

STEPS_A_REQUEST = 11_000
"""Prometheus refuses more."""
MAX_POINTS = 1_000_000

_PATH = "/api/v1/query_range"
_LONGEST_GET = 2000
_FEWEST_STEPS = 100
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

Point = tuple[float, float]
"""Seconds since the epoch, and a value."""


class RangeSeries(NamedTuple):
    labels: Mapping[str, str]
    points: list[Point]
    """A step with no sample has no point. A value may be NaN or infinite."""


@dataclass(frozen=True)
class Span:
    """The times `start`, `start + step`, ... up to `end`, in seconds. Prometheus keeps them to the millisecond."""

    start: float
    end: float
    step: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.start, self.end, self.step))) or self.step < 0.001:
            raise InvalidError("InvalidRange", "start and end must be finite, and step at least 1ms")
        if self.end < self.start:
            raise InvalidError("InvalidRange", "end is before start")

    @property
    def steps(self) -> int:
        return (round(self.end * 1000) - round(self.start * 1000)) // round(self.step * 1000) + 1

    def time(self, index: int) -> float:
        return (round(self.start * 1000) + index * round(self.step * 1000)) / 1000


class PrometheusClient(HttpSystemClient):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        """Does no I/O. Raises WaitingError for settings that cannot be used."""
        system = endpoint.spec.prometheus
        assert system is not None
        super().__init__(endpoint, system, policy, SigV4(endpoint, system.aws, "aps", policy) if system.aws else None)
        self.parameters = [(each.name, endpoint.text(each).strip()) for each in system.query_parameters]


def is_partial(document: Any) -> bool:
    """Prometheus 2 puts mere hints among the warnings. isPartial is VictoriaMetrics' flag."""
    warnings = document.get("warnings") or ()
    return bool(document.get("isPartial")) or any(not text.startswith("PromQL info") for text in warnings)


def parse_range(document: Any) -> list[RangeSeries]:
    """The series in the decoded body of a range query's reply."""
    try:
        if document["status"] != "success":
            raise TransientError("QueryFailed", "Prometheus reports that the query failed")
        if is_partial(document):
            raise TransientError("PartialResponse", "the result came with a warning, so part of it may be missing")
        kind, result = document["data"]["resultType"], document["data"]["result"]
        if not isinstance(result, list | None):  # Go may encode an empty list as null
            raise TypeError
        if kind != "matrix" or any("histograms" in item for item in result or ()):
            raise TransientError("WrongResultType", "the result must be that of a range query, in plain numbers")
        return [_series(item) for item in result or ()]
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise TransientError("BadResponse", "the answer is not that of Prometheus' range query API") from None


def _series(item: Any) -> RangeSeries:
    labels, points = item["metric"], [(float(time), float(value)) for time, value in item["values"]]
    if not all(isinstance(value, str) for value in labels.values()) or not all(math.isfinite(t) for t, _ in points):
        raise ValueError
    return RangeSeries(labels, points)


def total(series: Iterable[RangeSeries]) -> list[Point]:
    """At each time, the sum of the series that have a point then, as an instant query's series are summed."""
    sums: dict[float, float] = {}
    for one in series:
        for time, value in one.points:
            sums[time] = sums.get(time, 0.0) + value
    return sorted(sums.items())


async def ask(http: PrometheusClient, path: str, fields: Mapping[str, str], timeout: float) -> Reply:
    """The successful reply to a request of the query API, instant or range."""
    form = urlencode({**fields, "timeout": f"{timeout:g}"}, quote_via=quote)  # SigV4 has no `+`
    # In the URL of a POST too, since a proxy that authorizes by a parameter reads no body.
    fixed = urlencode([pair for pair in http.parameters if pair[0] not in fields], quote_via=quote)
    target = f"{path}?{fixed}" if fixed else path
    if len(form) <= _LONGEST_GET:  # some authorizing proxies pass only GET
        reply = await http.request("GET", f"{target}{'&' if fixed else '?'}{form}", timeout=timeout)
    else:
        kind = "application/x-www-form-urlencoded"
        reply = await http.request("POST", target, timeout=timeout, body=form.encode(), content_type=kind)
    if reply.status == 400 and not reply.body.lstrip().startswith(b"{"):  # as from a TLS port asked in plain HTTP
        raise TransientError(
            "BadResponse", "the request was refused (HTTP 400); check the URL's scheme and the headers"
        )
    if reply.status in _REFUSALS:
        raise TransientError("QueryFailed", _parse_error(reply) or _REFUSALS[reply.status])
    reply.raise_for_status()
    return reply


def _parse_error(reply: Reply) -> str:
    """The parser speaks only of the user's own query. Any other refusal may name series or servers."""
    try:
        found = _PARSE_ERROR.search(reply.json()["error"][:_LONGEST_ERROR])
    except (TransientError, LookupError, TypeError):
        return ""
    return f"the query does not parse: {found.string[found.start() :][:_LONGEST_QUOTED]}" if found else ""


async def query_range(
    http: PrometheusClient, query: str, span: Span, *, timeout: float, max_points: int = MAX_POINTS
) -> list[RangeSeries]:
    """Ask in as many pieces as it takes, all within `timeout`. `max_points` counts those of every series."""
    found: dict[frozenset[tuple[str, str]], RangeSeries] = {}
    try:
        async with asyncio.timeout(timeout):
            async for piece in pieces(http, query, span, timeout=timeout, max_points=max_points):
                for labels, points in piece:
                    found.setdefault(frozenset(labels.items()), RangeSeries(labels, [])).points.extend(points)
    except TimeoutError:
        raise TransientError("Timeout", f"the server gave no whole answer within {timeout:g}s") from None
    return list(found.values())


async def pieces(
    http: PrometheusClient,
    query: str,
    span: Span,
    *,
    timeout: float,
    max_points: int = MAX_POINTS,
    size: int = STEPS_A_REQUEST,
) -> AsyncIterator[list[RangeSeries]]:
    """The result, oldest first, at most `size` steps at a time. `timeout` is for each request."""
    if span.steps > max_points:
        raise InvalidError("InvalidRange", f"the range has over {max_points:,} steps, the limit; take a longer step")
    done = points = 0
    while done < span.steps:
        size = min(size, span.steps - done)
        times = {"start": span.time(done), "end": span.time(done + size - 1), "step": span.step}
        fields = {"query": query} | {name: f"{seconds:.3f}" for name, seconds in times.items()}
        try:
            piece = parse_range((await ask(http, _PATH, fields, timeout)).json())
        except TransientError as error:
            if error.reason != "ResponseTooLarge":
                raise
            if size <= _FEWEST_STEPS:
                raise TransientError("TooManySeries", "the query gives too many series; wrap it in sum()") from None
            size = max(size // 4, _FEWEST_STEPS)
            continue
        points += sum(len(series.points) for series in piece)
        if points > max_points:
            message = f"the result has over {max_points:,} points, the limit; wrap the query in sum()"
            raise TransientError("TooManySeries", message)
        yield piece
        done += size


async def query_url(
    url: str, query: str, span: Span, *, headers: Mapping[str, str] | None = None, timeout: float = 120.0
) -> list[RangeSeries]:
    """For a command line, whose user may reach any address. `user:password@` in the URL is a basic login."""
    try:
        parts = urlsplit(url)
        login = parts.username and basic_authorization(unquote(parts.username), unquote(parts.password or ""))
        given = {**({"Authorization": login} if login else {}), **(headers or {})}
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        system = {"url": bare, "headers": [{"name": name, "value": value} for name, value in given.items()]}
        spec = ConnectionSpec.model_validate({"prometheus": system})
    except ValueError:
        message = "the URL must be like http://HOST:9090, with no query, and each header a valid one"
        raise InvalidError("InvalidConnection", message) from None
    policy = AddressPolicy.parse(allow=DENIED_BY_DEFAULT)
    http = PrometheusClient(Endpoint(spec, {}, shared=True), policy)
    try:
        return await query_range(http, query, span, timeout=timeout)
    finally:
        await http.close()
