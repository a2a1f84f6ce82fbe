"""One number from a KQL query on a Log Analytics workspace."""

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data, number, segment
from weir_core.endpoint import Endpoint
from weir_core.logins.entra import EntraTokens
from weir_core.resources.access import HttpSystem
from weir_core.sources.azure_log_analytics import LogAnalyticsQuery, LogAnalyticsSystem

_NUMBERS = ("decimal", "int", "long", "real")
_REFUSALS = {
    400: Failure("QueryFailed", "Log Analytics cannot run the query; try it in the portal"),
    404: Failure("NotFound", "there is no such workspace; check workspaceId"),
}


class LogAnalyticsSource(RestSource[LogAnalyticsQuery]):
    api = "Azure Log Analytics"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(LogAnalyticsSystem)
        url = (system.url or "https://api.loganalytics.io").rstrip("/")
        super().__init__(endpoint, EntraTokens(endpoint, system.entra, url), HttpSystem(url=url))
        self._workspace = endpoint.text(system.workspace_id).strip()

    async def measure(self, query: LogAnalyticsQuery, started: float, timeout: float) -> Result:
        path, headers = f"/v1/workspaces/{segment(self._workspace)}/query", {"Cache-Control": "no-cache"}
        reply = await self.ask(path, timeout, body={"query": query.query}, headers=headers, refusals=_REFUSALS)
        if reply.get("error"):
            return Failure("PartialResponse", "Log Analytics reports that the result is incomplete; ask for less")
        rows = [row for table in reply["tables"] for row in table["rows"]]
        if len(reply["tables"]) > 1 or len(rows) > 1:
            return Failure("WrongResultType", "the query gives several rows or tables; end it with summarize or count")
        if not rows or rows[0][0] is None:
            return no_data(query.on_empty, started, "the query gives no row, or a null")
        if reply["tables"][0]["columns"][0]["type"] not in _NUMBERS:
            return Failure("WrongResultType", "the query's first column is not a number; use project to put one first")
        return Sample(number(rows[0][0]), started)


class LogAnalyticsDriver(Driver[LogAnalyticsQuery]):
    trial_query = LogAnalyticsQuery(query="print 0")

    def open(self, endpoint: Endpoint) -> LogAnalyticsSource:
        return LogAnalyticsSource(endpoint)
