"""The newest point of a Pub/Sub metric in Cloud Monitoring."""

import time
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data, number
from weir_core.duration import format_time, parse_time
from weir_core.endpoint import Endpoint
from weir_core.logins.google import google_tokens
from weir_core.resources.access import HttpSystem
from weir_core.sources.gcp_pubsub import PubsubQuery, PubsubSystem

_PERIOD = 180
_LATENESS = 120
"""How long a period's data is given to arrive. A sum over one whose data is still arriving is too low."""
_MAX_PAGES = 20
_REDUCERS = {"Sum": "SUM", "Count": "SUM", "Mean": "MEAN", "Stddev": "STDDEV"}
_REDUCERS |= {f"P{rank}": f"PERCENTILE_{rank}" for rank in (50, 95, 99)}
_REFUSALS = {
    400: Failure("QueryFailed", "Google refuses the query; only a counter or a distribution takes an aggregation"),
    404: Failure("NotFound", "there is no such metric or project; check their names"),
}


def parameters_for(query: PubsubQuery, project: str, now: float) -> dict[str, str]:
    kind = "subscription" if query.subscription else "topic"
    terms = {
        "metric.type": f"pubsub.googleapis.com/{kind}/{query.metric}",
        "resource.labels.project_id": project,
        f"resource.labels.{kind}_id": query.subscription or query.topic,
    }
    end = now - _LATENESS if query.aggregation else now
    asked = {
        "filter": " AND ".join(f'{name} = "{text}"' for name, text in terms.items()),
        "interval.startTime": format_time(end - (query.window or 300)),
        "interval.endTime": format_time(end),
    }
    if query.aggregation:
        asked["aggregation.alignmentPeriod"] = f"{_PERIOD}s"
        asked["aggregation.perSeriesAligner"] = "ALIGN_DELTA"
        asked["aggregation.crossSeriesReducer"] = f"REDUCE_{_REDUCERS[query.aggregation]}"
    return asked


def _result(value: Any, query: PubsubQuery, started: float) -> Result:
    if (spread := value.get("distributionValue")) is None:
        if query.aggregation == "Count":
            return Failure("WrongResultType", "Count is for a distribution; use Sum for a counter")
        return Sample(number(value.get("int64Value", value.get("doubleValue"))), started)
    if not query.aggregation:
        return Failure("WrongResultType", "the metric is a distribution; set aggregation")
    count, mean = (number(spread.get(part, 0.0)) for part in ("count", "mean"))  # a zero is left out
    return Sample(count if query.aggregation == "Count" else count * mean, started)


class PubsubSource(RestSource[PubsubQuery]):
    api = "Cloud Monitoring"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(PubsubSystem)
        self._tokens = google_tokens(endpoint, system)
        super().__init__(endpoint, self._tokens, HttpSystem(url=system.url or "https://monitoring.googleapis.com"))

    async def measure(self, query: PubsubQuery, started: float, timeout: float) -> Result:
        project = query.project or await self._tokens.project()
        path, parameters = f"/v3/projects/{project}/timeSeries", parameters_for(query, project, time.time())
        labels, newest = set[str](), list[Any]()
        for _ in range(_MAX_PAGES):
            page = await self.ask(path, timeout, parameters=parameters, refusals=_REFUSALS)
            if page.get("executionErrors") or page.get("unreachable"):
                break
            for series in page.get("timeSeries", ()):  # one may go on over several pages
                labels.add(repr((series.get("metric"), series.get("resource"))))
                points = [*newest, *series.get("points", ())]
                newest = sorted(points, key=lambda point: parse_time(point["interval"]["endTime"]))[-1:]
            if len(labels) > 1:
                return Failure("TooManySeries", "the metric has several series; set aggregation")
            if not page.get("nextPageToken"):
                if not newest:
                    return no_data(query.on_empty, started, "the window has no data, as for a name that is misspelt")
                return _result(newest[0]["value"], query, started)
            parameters["pageToken"] = page["nextPageToken"]
        return Failure("PartialResponse", "Cloud Monitoring gave only a part of the result")


class PubsubDriver(Driver[PubsubQuery]):
    trial_query = PubsubQuery(subscription="weir-doctor", on_empty="Zero")

    def open(self, endpoint: Endpoint) -> PubsubSource:
        return PubsubSource(endpoint)
