"""LogQL metric queries, whose answers have the shape of Prometheus'."""

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.prometheus import MAX_SERIES, series_of
from metrics_adapter.sources.rest import RestSource, no_data
from weir_core.endpoint import Endpoint
from weir_core.sources.loki import LokiQuery

_FAILED = Failure("QueryFailed", "Loki refuses the query (HTTP 400); it must be a metric query within Loki's limits")


class LokiSource(RestSource[LokiQuery]):
    api = "Loki's query API"

    async def measure(self, query: LokiQuery, started: float, timeout: float) -> Result:
        asked = {"query": query.query}
        document = await self.ask("/loki/api/v1/query", timeout, parameters=asked, refusals={400: _FAILED})
        if series := series_of(document, MAX_SERIES):
            return Sample(sum(part.value for part in series), started, tuple(series))
        return no_data(query.on_empty, started, "the query gives no series")


class LokiDriver(Driver[LokiQuery]):
    trial_query = LokiQuery(query='sum(count_over_time({job="weir-doctor"}[1m]))', on_empty="Zero")

    def open(self, endpoint: Endpoint) -> LokiSource:
        return LokiSource(endpoint)
