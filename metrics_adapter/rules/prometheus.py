"""The rules' two requests to Prometheus."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import quote, urlencode

from metrics_adapter.rules.access import Access, name_flags
from metrics_adapter.rules.series import SeriesReader
from metrics_adapter.sources.base import Failure, Series
from metrics_adapter.sources.prometheus import Dialect, series_of
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply
from weir_core.net.large_replies import decode, keeping_slot
from weir_core.telemetry import Counter

MAX_SERIES = 10_000

_LIST_TIMEOUT = 120.0
_AT_ONCE = 32
_MAX_WAITING = 2048
_TOO_LONG = (414, 431)
_LOOPBACK = AddressPolicy.parse(["127.0.0.0/8", "::1/128"]).allow

_QUERIES = Counter("weir_rules_queries", "Queries for rules: sent, or merged with one in flight.", ["outcome"])


class Answer(NamedTuple):
    series: list[Series]
    scalar: bool


class Prometheus:
    """Its methods raise TransientError."""

    def __init__(self, access: Access, policy: AddressPolicy, verb: str, timeout: float) -> None:
        self._access = access
        self._verb = verb
        self._timeout = timeout
        # The address is the administrator's own, and often a sidecar's.
        self._http = HttpClient(AddressPolicy(policy.allow + _LOOPBACK, policy.deny), access.tls)
        self._dialect = Dialect()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._in_flight: dict[str, asyncio.Task[Answer | Failure]] = {}

    async def query(self, query: str) -> Answer:
        """Callers of the same query share one request, and its answer, which they must not change."""
        task = self._in_flight.get(query)
        _QUERIES.labels("merged" if task else "sent").inc()
        if task is None:
            if len(self._in_flight) >= _MAX_WAITING:
                raise TransientError("Overloaded", f"{_MAX_WAITING} queries are waiting for Prometheus, the limit")
            task = self._in_flight[query] = asyncio.create_task(self._query(query))
        answer = await asyncio.shield(task)
        if isinstance(answer, Failure):
            raise TransientError(answer.reason, answer.message)
        return answer

    async def _query(self, query: str) -> Answer | Failure:
        try:
            async with asyncio.timeout(self._timeout), self._slots, keeping_slot():
                reply = await self._dialect.ask(self._ask_instant, query)
                return await decode(len(reply.body), lambda: _answer(reply))
        except TimeoutError:
            return Failure("Timeout", f"the server gave no answer within {self._timeout:g}s")
        except TransientError as error:
            return Failure(error.reason, error.message)
        finally:
            del self._in_flight[query]

    async def _ask_instant(self, fields: Mapping[str, str]) -> Reply:
        return await self._ask("query", {**fields, "timeout": f"{self._timeout:g}"}, self._timeout)

    async def series(self, selector: str, max_age: float) -> tuple[dict[str, frozenset[str]], bool]:
        """As `SeriesReader.finish`."""
        reader = SeriesReader()
        fields = {"match[]": selector, "start": f"{max(0, time.time() - max_age):.3f}"}
        await self._ask("series", fields, _LIST_TIMEOUT, reader.feed)
        return reader.finish()

    async def _ask(
        self, endpoint: str, fields: Mapping[str, str], timeout: float, sink: Callable[[bytes], None] | None = None
    ) -> Reply:
        url, form = f"{self._access.url}/api/v1/{endpoint}", urlencode(fields, quote_via=quote)
        headers, reply = await self._access.headers(), None
        try:
            if self._verb == "GET":
                reply = await self._http.request("GET", f"{url}?{form}", timeout=timeout, headers=headers, sink=sink)
            if reply is None or reply.status in _TOO_LONG:
                headers = headers | {"Content-Type": "application/x-www-form-urlencoded"}
                body = form.encode()
                reply = await self._http.request("POST", url, timeout=timeout, headers=headers, body=body, sink=sink)
        except TransientError as error:
            raise TransientError(error.reason, name_flags(error.message)) from None
        _raise_for_refusal(reply)
        return reply

    async def close(self) -> None:
        for task in list(self._in_flight.values()):
            task.cancel()
        await self._http.close()


def _answer(reply: Reply) -> Answer | Failure:
    document = reply.json(number=str)
    series = series_of(document, MAX_SERIES)
    return series if isinstance(series, Failure) else Answer(series, document["data"]["resultType"] == "scalar")


def _raise_for_refusal(reply: Reply) -> None:
    if reply.status in (400, 422) and reply.body.lstrip().startswith(b"{"):
        verb = "parse" if reply.status == 400 else "run"
        raise TransientError("QueryFailed", f"Prometheus cannot {verb} the query (HTTP {reply.status})")
    reply.raise_for_status()
