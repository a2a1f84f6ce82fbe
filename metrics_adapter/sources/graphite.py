"""The latest whole point of one Graphite series."""

import math
import time
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data
from metrics_adapter.sources.steps import last_whole_step
from weir_core.endpoint import Endpoint
from weir_core.net.large_replies import decode
from weir_core.sources.graphite import GraphiteQuery

DEFAULT_WINDOW = 300


def _latest(document: Any, query: GraphiteQuery, started: float, now: float) -> Result:
    if not isinstance(document, list):
        raise TypeError
    if len(document) > 1:
        return Failure("TooManySeries", f"the query gives {len(document)} series, not one; wrap it in sumSeries()")
    if not document:
        return Failure("EmptyResult", "the query gives no series")
    points = document[0]["datapoints"]
    if not isinstance(points, list):
        raise TypeError
    step = points[1][1] - points[0][1] if len(points) > 1 else 0
    known = [(moment + step, value) for value, moment in points if value is not None]
    if not all(isinstance(value, float) for _, value in known):
        raise TypeError
    if not known:
        return Failure("EmptyResult", "every point in the window is null")
    if query.max_age is not None and now - known[-1][0] > query.max_age:
        return Failure("StaleResult", f"the latest point is older than maxAge, {query.max_age:g}s")
    return last_whole_step(known, now, started)


def interpret(document: Any, query: GraphiteQuery, started: float, now: float) -> Result:
    """Turn the body of a successful reply into a result. `now` is by the wall clock, as Graphite's timestamps are."""
    try:
        found = _latest(document, query, started, now)
    except (LookupError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of Graphite's render API; check the URL")
    if isinstance(found, Sample) or found.reason == "TooManySeries":
        return found
    return no_data(query.on_empty, started, found.message, found.reason)


class GraphiteSource(RestSource[GraphiteQuery]):
    api = "Graphite's render API"

    async def measure(self, query: GraphiteQuery, started: float, timeout: float) -> Result:
        window = math.ceil(query.window or DEFAULT_WINDOW)
        asked = {"target": query.query, "from": f"-{window}s", "format": "json", "noCache": "true"}
        refused = Failure("QueryFailed", "Graphite refuses the query (HTTP 400); check its functions and syntax")
        reply = await self.request("/render", timeout, parameters=asked, refusals={400: refused})
        return await decode(len(reply.body), lambda: interpret(reply.json(), query, started, time.time()))


class GraphiteDriver(Driver[GraphiteQuery]):
    trial_query = GraphiteQuery(query="weir.doctor", on_empty="Zero")

    def open(self, endpoint: Endpoint) -> GraphiteSource:
        return GraphiteSource(endpoint)
