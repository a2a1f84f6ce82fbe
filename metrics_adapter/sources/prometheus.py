"""Prometheus instant queries."""

import math
import time
from typing import Any
from urllib.parse import urlencode

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Series
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http_system import HttpSystemClient
from weir_core.resources.queries import PrometheusQuery

MAX_SERIES = 2000

_PATH = "/api/v1/query"
_LONGEST_GET = 2000
_REFUSALS = {
    400: "Prometheus cannot parse the query (HTTP 400); try it in Prometheus' own UI",
    422: "Prometheus cannot run the query (HTTP 422); try it in Prometheus' own UI",
}


def interpret(document: Any, query: PrometheusQuery, started: float) -> Result:
    """Turn the body of a successful reply into a result."""
    try:
        if document["status"] != "success":
            return Failure("QueryFailed", "Prometheus reports that the query failed")
        # Prometheus 2 puts mere hints among the warnings. isPartial is VictoriaMetrics' flag.
        if document.get("isPartial") or any(not w.startswith("PromQL info") for w in document.get("warnings") or ()):
            return Failure("PartialResponse", "the result came with a warning, so part of it may be missing")
        kind, result = document["data"]["resultType"], document["data"]["result"] or []
        if kind == "scalar":
            result = [{"metric": {}, "value": result}]
        elif kind != "vector" or any("histogram" in item for item in result):
            return Failure("WrongResultType", "the query must give an instant vector of plain numbers, or a scalar")
        if len(result) > MAX_SERIES:
            return Failure("TooManySeries", f"the query gives over {MAX_SERIES} series, the limit; wrap it in sum()")
        series = [Series({k: str(v) for k, v in item["metric"].items()}, float(item["value"][1])) for item in result]
    except (AttributeError, LookupError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of Prometheus' query API; check the URL")
    if not series and query.on_empty == "Error":
        return Failure("EmptyResult", "the query gives no series; mend it, or set onEmpty: Zero if that means no work")
    if any(math.isnan(part.value) for part in series):
        if query.on_nan == "Error":
            return Failure("NotANumber", "the query gives NaN; mend it, or set onNaN: Zero if that means no work")
        series = [part._replace(value=0.0) if math.isnan(part.value) else part for part in series]
    return Sample(sum(part.value for part in series), started, tuple(series))


class PrometheusSource(PolledSource[PrometheusQuery]):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        super().__init__()
        assert endpoint.spec.prometheus is not None
        self._http = HttpSystemClient(endpoint, endpoint.spec.prometheus, policy)

    async def read(self, query: PrometheusQuery, timeout: float) -> Result:
        started = time.monotonic()
        form = urlencode({"query": query.query, "timeout": f"{timeout:g}"})
        if len(form) <= _LONGEST_GET:  # some authorizing proxies pass only GET
            reply = await self._http.request("GET", f"{_PATH}?{form}", timeout=timeout)
        else:
            kind = "application/x-www-form-urlencoded"
            reply = await self._http.request("POST", _PATH, timeout=timeout, body=form.encode(), content_type=kind)
        if reply.status in _REFUSALS:
            return Failure("QueryFailed", _REFUSALS[reply.status])
        reply.raise_for_status()
        return interpret(reply.json(), query, started)

    async def close(self) -> None:
        await super().close()
        await self._http.close()


class PrometheusDriver(Driver[PrometheusQuery]):
    def open(self, endpoint: Endpoint) -> PrometheusSource:
        return PrometheusSource(endpoint, self.policy)
