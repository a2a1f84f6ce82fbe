"""Prometheus instant queries."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Series
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.net.aws import SigV4
from weir_core.net.http_system import HttpSystemClient
from weir_core.resources.queries import PrometheusQuery

T = TypeVar("T")

MAX_SERIES = 2000

_PATH = "/api/v1/query"
_LONGEST_GET = 2000
_LARGE_REPLY = 16 << 10
_REFUSALS = {
    400: "Prometheus cannot parse the query (HTTP 400); try it in Prometheus' own UI",
    422: "Prometheus cannot run the query (HTTP 422); try it in Prometheus' own UI",
}


def _series(item: Any) -> Series:
    labels, (_, number) = item["metric"], item["value"]
    if {type(number), *map(type, labels.values())} != {str}:
        raise TypeError
    return Series(labels, float(number))


def interpret(document: Any, query: PrometheusQuery, started: float) -> Result:
    """Turn the body of a successful reply into a result."""
    try:
        if document["status"] != "success":
            return Failure("QueryFailed", "Prometheus reports that the query failed")
        # Prometheus 2 puts mere hints among the warnings. isPartial is VictoriaMetrics' flag.
        if document.get("isPartial") or any(not w.startswith("PromQL info") for w in document.get("warnings") or ()):
            return Failure("PartialResponse", "the result came with a warning, so part of it may be missing")
        kind, result = document["data"]["resultType"], document["data"]["result"]
        result = [] if result is None else result  # Go may encode an empty list as null
        if not isinstance(result, list):
            raise TypeError
        if kind == "scalar":
            result = [{"metric": {}, "value": result}]
        elif kind != "vector" or any("histogram" in item for item in result):
            return Failure("WrongResultType", "the query must give an instant vector of plain numbers, or a scalar")
        if len(result) > MAX_SERIES:
            return Failure("TooManySeries", f"the query gives over {MAX_SERIES} series, the limit; wrap it in sum()")
        series = [_series(item) for item in result]
    except (AttributeError, LookupError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of Prometheus' query API; check the URL")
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


class PrometheusSource(PolledSource[PrometheusQuery]):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        super().__init__()
        system = endpoint.spec.prometheus
        assert system is not None
        signer = SigV4(endpoint, system.aws, "aps") if system.aws else None
        self._http = HttpSystemClient(endpoint, system, policy, signer)
        self._decoding = asyncio.Lock()

    async def read(self, query: PrometheusQuery, timeout: float) -> Result:
        started = time.monotonic()
        form = urlencode({"query": query.query, "timeout": f"{timeout:g}"}, quote_via=quote)  # SigV4 has no `+`
        if len(form) <= _LONGEST_GET:  # some authorizing proxies pass only GET
            reply = await self._http.request("GET", f"{_PATH}?{form}", timeout=timeout)
        else:
            kind = "application/x-www-form-urlencoded"
            reply = await self._http.request("POST", _PATH, timeout=timeout, body=form.encode(), content_type=kind)
        if reply.status == 400 and not reply.body.lstrip().startswith(b"{"):  # as from a TLS port asked in plain HTTP
            return Failure("BadResponse", "the request was refused (HTTP 400); check the URL's scheme and the headers")
        if reply.status in _REFUSALS:
            return Failure("QueryFailed", _REFUSALS[reply.status])
        reply.raise_for_status()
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
