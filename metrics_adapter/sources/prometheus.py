"""Prometheus instant queries."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Series
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.ranges import PrometheusClient, ask, is_partial
from weir_core.resources.queries import PrometheusQuery

T = TypeVar("T")

MAX_SERIES = 2000

_PATH = "/api/v1/query"
_LARGE_REPLY = 16 << 10


def _series(item: Any) -> Series:
    labels, (_, number) = item["metric"], item["value"]
    if {type(number), *map(type, labels.values())} != {str}:
        raise TypeError
    return Series(labels, float(number))


def series_of(document: Any, limit: int) -> list[Series] | Failure:
    """The series in the body of a successful reply. A scalar is one with no labels."""
    try:
        if document["status"] != "success":
            return Failure("QueryFailed", "Prometheus reports that the query failed")
        if is_partial(document):
            return Failure("PartialResponse", "the result came with a warning, so part of it may be missing")
        kind, result = document["data"]["resultType"], document["data"]["result"]
        result = [] if result is None else result  # Go may encode an empty list as null
        if not isinstance(result, list):
            raise TypeError
        if kind == "scalar":
            result = [{"metric": {}, "value": result}]
        elif kind != "vector" or any("histogram" in item for item in result):
            return Failure("WrongResultType", "the query must give an instant vector of plain numbers, or a scalar")
        if len(result) > limit:
            return Failure("TooManySeries", f"the query gives over {limit} series, the limit; wrap it in sum()")
        return [_series(item) for item in result]
    except (AttributeError, LookupError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of Prometheus' query API; check the URL")


def interpret(document: Any, query: PrometheusQuery, started: float) -> Result:
    """Turn the body of a successful reply into a result."""
    series = series_of(document, MAX_SERIES)
    if isinstance(series, Failure):
        return series
    if not series and query.on_empty == "Error":
        return Failure("EmptyResult", "the query gives no series; mend it, or set onEmpty: Zero if that means no work")
    if any(math.isnan(part.value) for part in series):
        if query.on_nan == "Error":
            return Failure("NotANumber", "the query gives NaN; mend it, or set onNaN: Zero if that means no work")
        series = [part._replace(value=0.0) if math.isnan(part.value) else part for part in series]
    return Sample(sum(part.value for part in series), started, tuple(series))


async def _then_rest(work: Callable[[], T]) -> T:
    """Leave the event loop to others for as long as `work` held it."""
    began = time.monotonic()
    try:
        return work()
    finally:
        await asyncio.sleep(time.monotonic() - began)


def open_client(endpoint: Endpoint, policy: AddressPolicy) -> PrometheusClient:
    return PrometheusClient(endpoint, policy)


class PrometheusSource(PolledSource[PrometheusQuery]):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        super().__init__()
        self._http = open_client(endpoint, policy)
        self._decoding = asyncio.Lock()

    async def read(self, query: PrometheusQuery, timeout: float) -> Result:
        started = time.monotonic()
        reply = await ask(self._http, _PATH, {"query": query.query}, timeout)
        # The API writes its values as text. Its only bare numbers are timestamps, which need no decoding.
        if len(reply.body) < _LARGE_REPLY:
            return interpret(reply.json(number=str), query, started)
        async with self._decoding:  # one at a time, so that one server cannot take the whole event loop
            document = await _then_rest(lambda: reply.json(number=str))
            return await _then_rest(lambda: interpret(document, query, started))

    async def close(self) -> None:
        await super().close()
        await self._http.close()


class PrometheusDriver(Driver[PrometheusQuery]):
    trial_query = PrometheusQuery(query="vector(1)")

    def open(self, endpoint: Endpoint) -> PrometheusSource:
        return PrometheusSource(endpoint, self.policy)
