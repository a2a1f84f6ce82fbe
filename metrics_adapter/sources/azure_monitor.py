"""The newest whole minute of a resource's metric in Azure Monitor."""

import time
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data, number, segment
from weir_core.duration import format_time, parse_time
from weir_core.endpoint import Endpoint
from weir_core.logins.entra import EntraTokens
from weir_core.resources.access import HttpSystem
from weir_core.sources.azure_monitor import MonitorQuery, MonitorSystem

_REFUSALS = {
    400: Failure("QueryFailed", "Azure refuses the query; check metric, metricNamespace, aggregation and filter"),
    404: Failure("NotFound", "there is no such resource or subscription; check resourceId"),
}


def parameters_for(query: MonitorQuery, now: float) -> dict[str, str]:
    """The span ends on a whole minute, since a total over one whose data is still arriving is too low."""
    end = (now - (60 if query.offset is None else query.offset)) // 60 * 60
    asked = {
        "api-version": "2018-01-01",
        "metricnames": query.metric,
        "metricnamespace": query.metric_namespace,
        "aggregation": query.aggregation,
        "$filter": query.filter,
        "timespan": f"{format_time(end - (query.window or 300) // 60 * 60)}/{format_time(end)}",
    }
    return {name: text for name, text in asked.items() if text}


def _newest(reply: Any, query: MonitorQuery, started: float) -> Result:
    (metric,) = reply["value"]
    if metric.get("errorCode", "Success") != "Success":
        return Failure("PartialResponse", "Azure reports that it could not read all of the metric")
    if len(metric["timeseries"]) > 1:
        return Failure("TooManySeries", "the filter gives several series; name one value for each dimension in it")
    field = query.aggregation.lower()
    points = [
        (parse_time(point["timeStamp"]), number(point[field]))
        for series in metric["timeseries"]
        for point in series.get("data") or ()
        if point.get(field) is not None
    ]
    return Sample(max(points)[1], started) if points else no_data(query.on_empty, started, "the window has no data")


class MonitorSource(RestSource[MonitorQuery]):
    api = "Azure Monitor"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(MonitorSystem)
        url = (system.url or "https://management.azure.com").rstrip("/")
        super().__init__(endpoint, EntraTokens(endpoint, system.entra, url), HttpSystem(url=url))

    async def measure(self, query: MonitorQuery, started: float, timeout: float) -> Result:
        resource = "/".join(map(segment, query.resource_id.split("/")[1:]))
        path, parameters = f"/{resource}/providers/Microsoft.Insights/metrics", parameters_for(query, time.time())
        return _newest(await self.ask(path, timeout, parameters=parameters, refusals=_REFUSALS), query, started)


class MonitorDriver(Driver[MonitorQuery]):
    trial_query = MonitorQuery(resource_id="/subscriptions/00000000-0000-0000-0000-000000000000", metric="weir-doctor")
    harmless_in_trial = ("AccessDenied", "QueryFailed", "NotFound")

    def open(self, endpoint: Endpoint) -> MonitorSource:
        return MonitorSource(endpoint)
