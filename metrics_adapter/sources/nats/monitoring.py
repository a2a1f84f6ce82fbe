"""A consumer's backlog through the monitoring endpoint.

In a cluster only the consumer's leader has true counts, and each server reports only its own. So the leader is looked
for among the servers that the Connection's one knows, on the same monitoring port.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode, urlsplit

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.nats.consumers import NO_CONSUMER, NO_JETSTREAM, NO_STREAM, backlog
from metrics_adapter.sources.polling import PolledSource
from weir_core.cache import LRUCache
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.http_system import HttpSystemClient, base_url
from weir_core.net.http import HttpClient, Reply
from weir_core.net.large_replies import decode
from weir_core.net.resolving import bracketed
from weir_core.sources.nats import NatsMonitoring, NatsQuery

MAX_PEERS = 32

_MAX_REMEMBERED = 4096
_HOST = re.compile(r"[-A-Za-z0-9_.]{1,253}|[0-9A-Fa-f:.]{2,45}")
_NO_ACCOUNT = Failure("AccountNotFound", "the server has no such account with JetStream; check monitoring.account")
_NO_LEADER = Failure(
    "LeaderNotFound", "no server that Weir can reach on the monitoring port leads this consumer; use servers instead"
)
_BAD = Failure("BadResponse", "the answer is not that of NATS' monitoring endpoint; check the URL")
_LEAST_TELLING_FIRST = (_NO_ACCOUNT, NO_JETSTREAM, NO_STREAM, NO_CONSUMER)

Get = Callable[[str], Awaitable[Reply]]


def find_consumer(report: Any, account: str, query: NatsQuery) -> Any | Failure:
    """The consumer's part of a `/jsz` report."""
    if report.get("disabled"):
        return NO_JETSTREAM
    accounts = [each for each in report.get("account_details") or () if account in (each.get("id"), each["name"])]
    streams = [each for one in accounts for each in one.get("stream_detail") or () if each["name"] == query.stream]
    consumers = [each for one in streams for each in one.get("consumer_detail") or () if each["name"] == query.consumer]
    return consumers[0] if consumers else NO_CONSUMER if streams else NO_STREAM if accounts else _NO_ACCOUNT


def peer_hosts(server: Any, routes: Any) -> list[str]:
    """From `/varz` and `/routez`. Names come first, since a certificate may not hold addresses."""
    urls = [*(server.get("cluster", {}).get("urls") or ()), *(server.get("connect_urls") or ())]
    hosts = [url.rpartition(":")[0].strip("[]") for url in urls] + [route["ip"] for route in routes.get("routes") or ()]
    return [host for host in dict.fromkeys(hosts) if _HOST.fullmatch(host)][:MAX_PEERS]


async def _document(get: Get, path: str) -> Any:
    reply = await get(path)
    reply.raise_for_status()
    return await decode(len(reply.body), reply.json)


class MonitoringSource(PolledSource[NatsQuery]):
    def __init__(self, endpoint: Endpoint, system: NatsMonitoring) -> None:
        super().__init__(endpoint)
        self._account = system.account
        self._http = self.own(HttpSystemClient(endpoint, system))
        self._url = urlsplit(base_url(endpoint, system))
        # No login follows what a server advertises.
        self._peers = self.own(HttpClient(endpoint.policy, endpoint.tls_context(system.tls)))
        self._leaders: LRUCache[NatsQuery, str] = LRUCache(_MAX_REMEMBERED)

    async def read(self, query: NatsQuery, timeout: float) -> Result:
        started, own = time.monotonic(), partial(self._http.request, "GET", timeout=timeout)
        if leader := self._leaders.pop(query, None):
            _, result = await self._ask_peer(leader, query, started, timeout / 3)
            if isinstance(result, Sample):
                return self._found(leader, query, result)
        try:
            result, clustered = await self._ask(own, query, started)
            if isinstance(result, Sample) or not clustered:
                return result
            hosts = peer_hosts(await _document(own, "/varz"), await _document(own, "/routez"))
        except (AttributeError, LookupError, TypeError):
            return _BAD
        return await self._search(hosts, query, started, timeout / 2, result)

    async def _ask(self, get: Get, query: NatsQuery, started: float) -> tuple[Result, bool]:
        """One server's answer, and whether it is in a cluster."""
        report = await _document(get, f"/jsz?{urlencode({'acc': self._account, 'consumers': 'true'})}")
        identity, clustered = report["server_id"], bool(report.get("meta_cluster"))
        consumer = find_consumer(report, self._account, query)
        if isinstance(consumer, Failure):
            return consumer, clustered or consumer is NO_JETSTREAM
        if clustered:
            server = await _document(get, "/varz")  # behind a Service, this may come from another server
            if (server["server_id"], server["server_name"]) != (identity, consumer.get("cluster", {}).get("leader")):
                return _NO_LEADER, True
        return backlog(consumer, started), clustered

    async def _ask_peer(self, host: str, query: NatsQuery, started: float, timeout: float) -> tuple[str, Result]:
        url = self._url
        base = f"{url.scheme}://{bracketed(host)}{f':{url.port}' if url.port else ''}{url.path}"
        try:
            async with asyncio.timeout(timeout):
                result, _ = await self._ask(
                    lambda path: self._peers.request("GET", base + path, timeout=timeout), query, started
                )
        except TransientError as error:
            if error.reason in ("AddressDenied", "TLSFailed"):
                return host, Failure(error.reason, f"looking for the consumer's leader: {error.message}")
            return host, _NO_LEADER
        except (AttributeError, LookupError, TimeoutError, TypeError):
            return host, _NO_LEADER
        return host, result

    async def _search(self, hosts: list[str], query: NatsQuery, started: float, timeout: float, own: Failure) -> Result:
        failures = [own]
        asking = [asyncio.create_task(self._ask_peer(host, query, started, timeout)) for host in hosts]
        try:
            for answer in asyncio.as_completed(asking):
                host, result = await answer
                if isinstance(result, Sample):
                    return self._found(host, query, result)
                failures.append(result)
        finally:
            for task in asking:
                task.cancel()
        return max(failures, key=_weight)

    def _found(self, host: str, query: NatsQuery, sample: Sample) -> Sample:
        self._leaders[query] = host
        return sample


def _weight(failure: Failure) -> int:
    """A consumer is missing only if every server says so."""
    with suppress(ValueError):
        return (*_LEAST_TELLING_FIRST, _NO_LEADER).index(failure)
    return len(_LEAST_TELLING_FIRST) + 1
