"""One number from InfluxDB, by the HTTP API of the query's language."""

import csv
import io
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result
from metrics_adapter.sources.rest import RestSource
from metrics_adapter.sources.rows import Row, one_number
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.large_replies import decode
from weir_core.sources.influxdb import InfluxdbQuery, InfluxdbSystem

_FAILED = Failure("QueryFailed", "InfluxDB refuses the query; check its syntax, and the database or the organization")
_MISSING = Failure("NotFound", "the server has no such organization, bucket or database, or lacks the query's language")
_REFUSALS = {400: _FAILED, 404: _MISSING, 422: _FAILED}
_FLUX_NUMBERS = ("double", "long", "unsignedLong")


def flux_rows(body: bytes) -> list[Row]:
    """From CSV in which each table begins with its types and its names. A query that fails late ends in an error."""
    rows: list[Row] = []
    types: list[str] = []
    try:
        lines = filter(None, list(csv.reader(io.StringIO(body.decode(), newline=""))))
    except csv.Error:
        raise ValueError from None
    for line in lines:
        if line[0] == "#datatype":
            types, names = line, next(lines, [])
            if names[1:] == ["error", "reference"]:
                raise TransientError(_FAILED.reason, _FAILED.message)
        elif types:
            cells = zip(names, types, line, strict=True)
            rows.append({name: _flux_value(kind, text) for name, kind, text in cells})
        else:
            raise ValueError
    return rows


def _flux_value(kind: str, text: str) -> object:
    return (float(text) if text else None) if kind in _FLUX_NUMBERS else text


def influxql_rows(document: Any) -> list[Row]:
    if "error" in document or "error" in document["results"][0]:
        raise TransientError(_FAILED.reason, _FAILED.message)
    (result,) = document["results"]
    tables = result.get("series", [])
    if any(part.get("partial") for part in (result, *tables)):
        raise TransientError("PartialResponse", "InfluxDB cut the result short; aggregate it")
    return [dict(zip(table["columns"], row, strict=True)) for table in tables for row in table.get("values", ())]


def sql_rows(document: Any, column: str | None) -> list[Row]:
    """The server leaves a null out of its row."""
    if not isinstance(document, list):
        raise TypeError
    names = dict.fromkeys(name for row in document for name in row.keys())  # noqa: SIM118
    return [(names or {column or "": None}) | row for row in document]


class InfluxdbSource(RestSource[InfluxdbQuery]):
    api = "InfluxDB's query API"

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(InfluxdbSystem)
        token, self._organization, self._database = (
            (endpoint.optional_text(part) or "").strip()
            for part in (system.token, system.organization, system.database)
        )
        self._login = {"Authorization": f"Token {token}"} if token else {}

    async def measure(self, query: InfluxdbQuery, started: float, timeout: float) -> Result:
        common: dict[str, Any] = {"headers": self._login, "refusals": _REFUSALS}
        if query.language == "Flux":
            body = {"query": query.query, "dialect": {"annotations": ["datatype"]}}
            where = {"org": self._organization}
            reply = await self.request("/api/v2/query", timeout, parameters=where, body=body, **common)
            rows = await decode(len(reply.body), lambda: flux_rows(reply.body))
            return one_number(rows, query.model_copy(update={"column": query.column or "_value"}), started)
        asked = {"db": self._database, "q": query.query}
        if query.language == "SQL":
            document = await self.ask("/api/v3/query_sql", timeout, body=asked | {"format": "json"}, **common)
            return one_number(sql_rows(document, query.column), query, started)
        return one_number(influxql_rows(await self.ask("/query", timeout, parameters=asked, **common)), query, started)


class InfluxdbDriver(Driver[InfluxdbQuery]):
    trial_query = InfluxdbQuery(query="SELECT last(value) FROM weir_doctor", language="InfluxQL", on_empty="Zero")
    harmless_in_trial = ("QueryFailed",)  # a Connection for Flux has no database

    def open(self, endpoint: Endpoint) -> InfluxdbSource:
        return InfluxdbSource(endpoint)
