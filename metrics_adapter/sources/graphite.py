"""The latest point of one Graphite series."""

import math
import time
from typing import Any
from urllib.parse import urlencode

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http_system import HttpSystemClient
from weir_core.resources.sources.graphite import GraphiteQuery

DEFAULT_WINDOW = 300


def _latest(document: Any, query: GraphiteQuery, now: float) -> float | Failure:
    if not isinstance(document, list):
        raise TypeError
    if len(document) > 1:
        return Failure("TooManySeries", f"the query gives {len(document)} series, not one; wrap it in sumSeries()")
    if not document:
        return Failure("EmptyResult", "the query gives no series")
    points = document[0]["datapoints"]
    if not isinstance(points, list):
        raise TypeError
    for value, moment in reversed(points):
        if value is None:
            continue
        if not isinstance(value, float):
            raise TypeError
        step = points[1][1] - points[0][1] if len(points) > 1 else 0
        if query.max_age is not None and now - (moment + step) > query.max_age:
            return Failure("StaleResult", f"the latest point is older than maxAge, {query.max_age:g}s")
        return value
    return Failure("EmptyResult", "every point in the window is null")


def interpret(document: Any, query: GraphiteQuery, started: float, now: float) -> Result:
    """Turn the body of a successful reply into a result. `now` is by the wall clock, as Graphite's timestamps are."""
    try:
        found = _latest(document, query, now)
    except (LookupError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of Graphite's render API; check the URL")
    if not isinstance(found, Failure):
        return Sample(found, started)
    if found.reason == "TooManySeries":
        return found
    if query.on_empty == "Zero":
        return Sample(0.0, started)
    return Failure(found.reason, f"{found.message}; mend it, or set onEmpty: Zero if that means no work")


class GraphiteSource(PolledSource[GraphiteQuery]):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        super().__init__()
        assert endpoint.spec.graphite is not None
        self._http = HttpSystemClient(endpoint, endpoint.spec.graphite, policy)

    async def read(self, query: GraphiteQuery, timeout: float) -> Result:
        started, window = time.monotonic(), math.ceil(query.window or DEFAULT_WINDOW)
        asked = urlencode({"target": query.query, "from": f"-{window}s", "format": "json", "noCache": "true"})
        reply = await self._http.request("GET", f"/render?{asked}", timeout=timeout)
        if reply.status == 400:
            return Failure("QueryFailed", "Graphite refuses the query (HTTP 400); check its functions and syntax")
        reply.raise_for_status()
        return interpret(reply.json(), query, started, time.time())

    async def close(self) -> None:
        await super().close()
        await self._http.close()


class GraphiteDriver(Driver[GraphiteQuery]):
    trial_query = GraphiteQuery(query="weir.doctor", on_empty="Zero")

    def open(self, endpoint: Endpoint) -> GraphiteSource:
        return GraphiteSource(endpoint, self.policy)
