"""The rules' two requests to Prometheus."""

import asyncio
import math
import time
from functools import partial
from typing import Any, NamedTuple

from metrics_adapter.rules.access import Access, name_flags
from metrics_adapter.rules.series import SeriesReader
from metrics_adapter.sources.base import Series
from metrics_adapter.sources.prometheus import Dialect, series_of
from weir_core.cache import SharedCalls
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply
from weir_core.net.large_replies import decode, keeping_slot
from weir_core.prometheus import ask
from weir_core.telemetry import Counter

MAX_SERIES = 10_000

_LIST_TIMEOUT = 120.0
_AT_ONCE = 32
_MAX_WAITING = 2048
_OVERLOADED = ("Overloaded", f"{_MAX_WAITING} queries are waiting for Prometheus, the limit")
_LOOPBACK = AddressPolicy.parse(["127.0.0.0/8", "::1/128"]).allow

_QUERIES = Counter("weir_rules_queries", "Queries for rules: sent, or merged with one in flight.", ["outcome"])


class Answer(NamedTuple):
    series: list[Series]
    scalar: bool


class Prometheus:
    """Its methods raise TransientError."""

    def __init__(self, access: Access, policy: AddressPolicy, verb: str, timeout: float) -> None:
        self._access = access
        self._ask = partial(ask, longest_get=math.inf if verb == "GET" else 0, own_query=False)
        self._timeout = timeout
        # The address is the administrator's own, and often a sidecar's.
        self._http = HttpClient(AddressPolicy(policy.allow + _LOOPBACK, policy.deny), access.tls)
        self._dialect = Dialect()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._calls: SharedCalls[str, Answer] = SharedCalls(_MAX_WAITING, partial(TransientError, *_OVERLOADED))

    async def query(self, query: str) -> Answer:
        """Callers of the same query share one request, and its answer, which they must not change."""
        _QUERIES.labels("merged" if query in self._calls.running else "sent").inc()
        return await self._calls.call(query, partial(self._query, query))

    async def _query(self, query: str) -> Answer:
        try:
            async with asyncio.timeout(self._timeout), self._slots, keeping_slot():
                reply = await self._dialect.ask(
                    partial(self._ask, self._request, "query", timeout=self._timeout), query
                )
                return await decode(len(reply.body), lambda: _answer(reply))
        except TimeoutError:
            raise TransientError("Timeout", f"the server gave no answer within {self._timeout:g}s") from None

    async def series(self, selector: str, max_age: float) -> tuple[dict[str, frozenset[str]], bool]:
        """As `SeriesReader.finish`."""
        reader = SeriesReader()
        fields = {"match[]": selector, "start": f"{max(0, time.time() - max_age):.3f}"}
        await self._ask(partial(self._request, sink=reader.feed), "series", fields, _LIST_TIMEOUT)
        return reader.finish()

    async def _request(self, method: str, path: str, content_type: str = "", **options: Any) -> Reply:
        headers = await self._access.headers() | ({"Content-Type": content_type} if content_type else {})
        try:
            return await self._http.request(method, self._access.url + path, headers=headers, **options)
        except TransientError as error:
            raise TransientError(error.reason, name_flags(error.message)) from None

    async def close(self) -> None:
        for task in self._calls.running.values():
            task.cancel()
        await self._http.close()


def _answer(reply: Reply) -> Answer:
    document = reply.json(number=str)
    return Answer(series_of(document, MAX_SERIES), document["data"]["resultType"] == "scalar")
