"""Prometheus instant queries."""

import math
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Series
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.http import Reply
from weir_core.net.large_replies import decode
from weir_core.prometheus import PrometheusClient, reading_answer, whole_result
from weir_core.sources.prometheus import PrometheusQuery

MAX_SERIES = 2000
_SCRAPE_INTERVAL = 15.0
"""A usual one. The query API does not tell."""

_EMPTY = Failure(
    "EmptyResult",
    "the query gives no series; mend it. If no series means no work, set onEmpty: Zero, unless the target's own pods "
    "export the metric: at zero replicas it could never wake them",
)


class Dialect:
    """Learns from its replies whether a server is VictoriaMetrics, which by default hides the last 30 s of samples.

    Only then is it sent `nocache`, since some other servers refuse a parameter that they do not know.
    """

    def __init__(self) -> None:
        self.victoria_metrics = False

    async def ask(self, send: Callable[[Mapping[str, str]], Awaitable[Reply]], query: str) -> Reply:
        if not self.victoria_metrics:
            reply = await send({"query": query})
            if "X-Server-Hostname" not in reply.headers and b'"stats":{"seriesFetched"' not in reply.body[-200:]:
                return reply
            self.victoria_metrics = True
        return await send({"query": query, "nocache": "1"})


def _series(item: Any) -> Series:
    labels, (_, number) = item["metric"], item["value"]
    if {type(number), *map(type, labels.values())} != {str}:
        raise TypeError
    return Series(labels, float(number))


def series_of(document: Any, limit: int) -> list[Series]:
    """The series in the body of a successful reply. A scalar is one with no labels. Raises TransientError."""
    with reading_answer("query API; check the URL"):
        kind, result = whole_result(document)
        if kind == "scalar":
            result = [{"metric": {}, "value": result}]
        elif kind != "vector" or any("histogram" in item for item in result):
            message = "the query must give an instant vector of plain numbers, or a scalar"
            raise TransientError("WrongResultType", message)
        if len(result) > limit:
            raise TransientError("TooManySeries", f"the query gives over {limit} series, the limit; wrap it in sum()")
        return [_series(item) for item in result]


def interpret(document: Any, query: PrometheusQuery, started: float, *, drops_nan: bool = False) -> Result:
    """Turn the body of a successful reply into a result. A server that `drops_nan` leaves such a series out."""
    series = series_of(document, MAX_SERIES)
    if not series and query.on_empty == "Error":
        was_nan = drops_nan and document.get("stats", {}).get("seriesFetched") != "0"
        return Sample(0.0, started) if was_nan and query.on_nan == "Zero" else _EMPTY
    if any(math.isnan(part.value) for part in series):
        if query.on_nan == "Error":
            return Failure("NotANumber", "the query gives NaN; mend it, or set onNaN: Zero if that means no work")
        series = [part._replace(value=0.0) if math.isnan(part.value) else part for part in series]
    return Sample(sum(part.value for part in series), started, tuple(series), empty=not series)


class PrometheusSource(PolledSource[PrometheusQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._http = self.own(PrometheusClient(endpoint))
        self._dialect = Dialect()

    async def read(self, query: PrometheusQuery, timeout: float) -> Result:
        depth = await self._ask(query, timeout)
        if query.of_arrivals is None or isinstance(depth, Failure):
            return depth
        try:
            rate = await self._ask(query.of_arrivals, timeout)
        except TransientError as error:
            rate = Failure(error.reason, error.message)
        if isinstance(rate, Sample) and not 0 <= rate.value < math.inf:
            rate = Failure("InvalidValue", "the value is negative or infinite")
        if isinstance(rate, Failure):
            return Failure(rate.reason, f"arrivalQuery: {rate.message}", awake=depth.value > 0)
        tally = Tally(depth.value, arrival_rate=rate.value, stale=_SCRAPE_INTERVAL)
        return replace(depth, tally=tally, flowing=rate.value > 0)

    async def _ask(self, query: PrometheusQuery, timeout: float) -> Result:
        started = time.monotonic()
        reply = await self._dialect.ask(lambda fields: self._http.ask("query", fields, timeout), query.query)
        drops_nan = self._dialect.victoria_metrics
        # The API writes its values as text. Its only bare numbers are timestamps, which need no decoding.
        return await decode(
            len(reply.body), lambda: interpret(reply.json(number=str), query, started, drops_nan=drops_nan)
        )


class PrometheusDriver(Driver[PrometheusQuery]):
    trial_query = PrometheusQuery(query="vector(1)")

    def open(self, endpoint: Endpoint) -> PrometheusSource:
        return PrometheusSource(endpoint)
