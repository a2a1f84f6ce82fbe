"""One number from an NRQL query, by NerdGraph."""

import re
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result
from metrics_adapter.sources.rest import RestSource
from metrics_adapter.sources.rows import Row, one_number
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.resources.access import HttpSystem
from weir_core.sources.new_relic import NewRelicQuery, NewRelicSystem

_GRAPHQL = "query($id: Int!, $nrql: Nrql!) { actor { account(id: $id) { nrql(query: $nrql) { results } } } }"
_TIMES = ("beginTimeSeconds", "endTimeSeconds", "inspectedCount", "timestamp")
_FAILED = Failure("QueryFailed", "New Relic refuses the query; check its syntax, and that the key may read the account")
_ERRORS = {
    "BAD_API_KEY": Failure("AuthenticationFailed", "New Relic refuses the key; check it, and the region in the URL"),
    "TIMEOUT": Failure("Timeout", "New Relic stopped the query at its time limit; make it faster"),
    "TOO_MANY_REQUESTS": Failure("RateLimited", "New Relic has too many requests; raise refreshInterval"),
}


def _flat(result: Any) -> Row:
    """`percentile()` and its like give an object, whose members become columns."""
    row: dict[str, object] = {}
    for name, cell in result.items():
        if isinstance(cell, dict):
            row |= {f"{name}.{member}": value for member, value in cell.items()}
        elif name not in _TIMES:
            row[name] = cell
    return row


def interpret(document: Any, query: NewRelicQuery, started: float) -> Result:
    """GraphQL reports an error with HTTP 200, perhaps beside a part of the data."""
    for error in document.get("errors") or ():
        about = error.get("extensions") or {}
        return _ERRORS.get(about.get("error_code", "")) or _ERRORS.get(about.get("errorClass", ""), _FAILED)
    results = document["data"]["actor"]["account"]["nrql"]["results"]
    return one_number([_flat(result) for result in results], query, started)


class NewRelicSource(RestSource[NewRelicQuery]):
    api = "New Relic's NerdGraph"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(NewRelicSystem)
        account = endpoint.text(system.account).strip()
        if not re.fullmatch("[0-9]{1,10}", account):
            raise WaitingError("InvalidConnection", "account must be the account's number")
        super().__init__(endpoint, system=HttpSystem(url=system.url, tls=system.tls))
        self._account, self._login = int(account), {"API-Key": endpoint.text(system.api_key).strip()}

    async def measure(self, query: NewRelicQuery, started: float, timeout: float) -> Result:
        body = {"query": _GRAPHQL, "variables": {"id": self._account, "nrql": query.query}}
        return interpret(await self.ask("/graphql", timeout, body=body, headers=self._login), query, started)


class NewRelicDriver(Driver[NewRelicQuery]):
    trial_query = NewRelicQuery(query="SELECT count(*) FROM WeirDoctor SINCE 1 minute ago", on_empty="Zero")

    def open(self, endpoint: Endpoint) -> NewRelicSource:
        return NewRelicSource(endpoint)
