"""Prometheus range queries."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from weir_core.endpoint import Endpoint
from weir_core.errors import InvalidError, TransientError
from weir_core.logins.oauth import basic_authorization
from weir_core.net.addresses import DENIED_BY_DEFAULT, AddressPolicy
from weir_core.prometheus import PrometheusClient, QueryApi, reading_answer, whole_result
from weir_core.resources.connection import ConnectionSpec

STEPS_A_REQUEST = 11_000
"""Prometheus refuses more."""
MAX_POINTS = 1_000_000

_FEWEST_STEPS = 100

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


def parse_range(document: Any) -> list[RangeSeries]:
    """The series in the decoded body of a range query's reply."""
    with reading_answer("range query API"):
        kind, result = whole_result(document)
        if kind != "matrix" or any("histograms" in item for item in result):
            raise TransientError("WrongResultType", "the result must be that of a range query, in plain numbers")
        return [_series(item) for item in result]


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


async def query_range(
    http: QueryApi, query: str, span: Span, *, timeout: float, max_points: int = MAX_POINTS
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
    http: QueryApi,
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
            piece = parse_range((await http.ask("query_range", fields, timeout)).json())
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


def endpoint_of(url: str, headers: Mapping[str, str] | None) -> Endpoint:
    """`user:password@` in the URL is a basic login."""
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
    return Endpoint(spec, {}, shared=True)


def command_line_client(endpoint: Endpoint) -> PrometheusClient:
    """Its user may reach any address."""
    return PrometheusClient(endpoint.under(AddressPolicy.parse(allow=DENIED_BY_DEFAULT)))


async def query_url(
    url: str, query: str, span: Span, *, headers: Mapping[str, str] | None = None, timeout: float = 120.0
) -> list[RangeSeries]:
    http = command_line_client(endpoint_of(url, headers))
    try:
        return await query_range(http, query, span, timeout=timeout)
    finally:
        await http.close()
