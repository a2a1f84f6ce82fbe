"""The latest point of a Datadog metric, from the API or from the Cluster Agent."""

import re
import time
from itertools import pairwise
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.combine import COMBINE
from metrics_adapter.sources.rest import LONGEST_PAUSE, RestSource, number
from metrics_adapter.sources.steps import last_whole_step
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.http import Reply, retry_after
from weir_core.quantity import parse_quantity
from weir_core.sources.datadog import DatadogQuery, DatadogSystem

DEFAULT_WINDOW = 90

_AGENT = "/apis/external.metrics.k8s.io/v1beta1"
_ADDS_UP = re.compile(r"\.as_(count|rate)\(|\.rollup\(\s*['\"]?(sum|count)")
_EMPTY = Failure("EmptyResult", "Datadog has no data for this; mend it, or set emptyValue: 0 if that means no work")
_FAILED = Failure("QueryFailed", "Datadog refuses the query; try it in Datadog's own UI")
_REFUSED = Failure("AuthenticationFailed", "Datadog refuses the keys; check them, their scopes and the site in the URL")


def _latest(points: Any, query: DatadogQuery, started: float, end: float) -> Sample | None:
    known = [place for place, (_, value) in enumerate(points) if value is not None]
    if not known or known[-1] < query.skip_points:
        return None
    if _ADDS_UP.search(query.query or "") and not query.skip_points:
        step = min((later[0] - earlier[0] for earlier, later in pairwise(points)), default=0)
        return last_whole_step([((points[at][0] + step) / 1000, number(points[at][1])) for at in known], end, started)
    value = points[known[-1] - query.skip_points][1]
    return None if value is None else Sample(number(value), started)


def interpret(document: Any, query: DatadogQuery, started: float, end: float) -> Result:
    """`end` is that of the window, by the wall clock."""
    if document["status"] != "ok":
        return _FAILED
    series = document.get("series") or []
    if len(series) > 1 and not query.aggregate:
        return Failure("TooManySeries", f"the query gives {len(series)} series, not one; set aggregate")
    found = [sample for each in series if (sample := _latest(each["pointlist"], query, started, end))]
    if not found:
        return _EMPTY
    value = COMBINE[query.aggregate or "Max"]([sample.value for sample in found])
    flowing, at_least = any(each.flowing for each in found), any(each.at_least for each in found)
    return Sample(value, started, flowing=flowing, at_least=at_least)


class DatadogSource(RestSource[DatadogQuery]):
    api = "Datadog's API or Cluster Agent"

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(DatadogSystem)
        keys = {"DD-API-KEY": system.api_key, "DD-APPLICATION-KEY": system.app_key}
        self._keys = {name: endpoint.text(key).strip() for name, key in keys.items() if key}

    def pause_after(self, reply: Reply, now: float) -> float:
        spent = reply.status == 429 or reply.headers.get("X-RateLimit-Remaining") == "0"
        reset = reply.headers.get("X-RateLimit-Reset", "") if spent else ""
        return max(retry_after(reset, now, LONGEST_PAUSE), super().pause_after(reply, now))

    async def measure(self, query: DatadogQuery, started: float, timeout: float) -> Result:
        try:
            found = await (self._ask_agent if query.datadog_metric else self._ask_api)(query, started, timeout)
        except TransientError as error:
            if error.reason != _EMPTY.reason:
                raise
            found = _EMPTY
        if found is _EMPTY and query.empty_value is not None:
            return Sample(float(query.empty_value), started, empty=True)
        return found

    async def _ask_api(self, query: DatadogQuery, started: float, timeout: float) -> Result:
        end = int(time.time() - (query.offset or 0))
        asked = {"from": end - int(query.window or DEFAULT_WINDOW), "to": end, "query": query.query}
        refusals = {400: _FAILED, 422: _EMPTY} | ({403: _REFUSED} if self._keys else {})
        document = await self.ask("/api/v1/query", timeout, parameters=asked, headers=self._keys, refusals=refusals)
        return interpret(document, query, started, end)

    async def _ask_agent(self, query: DatadogQuery, started: float, timeout: float) -> Result:
        namespace, name = (query.datadog_metric or "").split("/")
        path = f"{_AGENT}/namespaces/{namespace}/datadogmetric@{namespace}:{name}"
        items = (await self.ask(path, timeout, refusals={422: _EMPTY}))["items"]
        return Sample(float(parse_quantity(items[0]["value"])), started) if items else _EMPTY


class DatadogDriver(Driver[DatadogQuery]):
    trial_query = DatadogQuery(query="avg:weir.doctor{*}")
    harmless_in_trial = ("EmptyResult", "AccessDenied")  # the Cluster Agent knows the token, and has no such path

    def open(self, endpoint: Endpoint) -> DatadogSource:
        return DatadogSource(endpoint)
