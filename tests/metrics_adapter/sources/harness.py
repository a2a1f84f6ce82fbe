"""Endpoints, loopback servers and a reader that goes through Queries, as the adapter does."""

import asyncio
import time

from aiohttp import web

from metrics_adapter.catalog.queries import WARMING, Queries
from metrics_adapter.sources.base import Failure, Sample
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.net.guard import GuardedLoop
from weir_core.resources.connection import ConnectionSpec, values_in
from weir_core.sources.prometheus import PrometheusQuery

LOOPBACK = AddressPolicy.parse(["127.0.0.0/8", "::1/128"])
CANARY = "canary"
"""In every secret and every made-up reply. No message or log may hold it."""


def pytest_asyncio_loop_factories():
    """A conftest imports this, so that its tests run on the servers' event loop, which every source needs."""
    return {"guarded": GuardedLoop}


def secret(key):
    return {"secretKeyRef": {"name": "login", "key": key}}


def endpoint(url, secrets=None, *, shared=False, refresh="1s", namespace="", **settings):
    spec = ConnectionSpec.parse({"prometheus": {"url": url, **settings}, "refreshInterval": refresh})
    texts = {value: secrets[value.reference.key] for _, value in values_in(spec, "spec") if value.reference}
    return Endpoint(spec, texts, shared, namespace)


def scalar(value):
    return web.json_response({"status": "success", "data": {"resultType": "scalar", "result": [0, str(value)]}})


async def until(check, timeout=20):
    """`eventually`, for a test that shares its event loop with what it waits for."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, f"line {check.__code__.co_firstlineno} did not hold within {timeout} s"
        await asyncio.sleep(0.01)
    return result


def latest(probe):
    result = probe.result(time.monotonic())
    assert CANARY not in getattr(result, "message", "")
    return result


def outcome(probe):
    """The value, or the reason why there is none."""
    result = latest(probe)
    return result.value if isinstance(result, Sample) else result.reason


class Reader:
    def __init__(self, policy=LOOPBACK):
        self.probes = Queries(policy)

    def watch(self, where, query="1", **options):
        return self.probes.acquire(where, PrometheusQuery.parse({"query": query, **options}))

    async def read(self, where, query="1", **options):
        probe = self.watch(where, query, **options)
        try:
            await until(lambda: latest(probe) is not WARMING)
            return latest(probe)
        finally:
            self.probes.release(probe)

    async def outcome(self, where, query="1", **options):
        result = await self.read(where, query, **options)
        return result.reason if isinstance(result, Failure) else result.value


class Server:
    """Answers on loopback with `handler`, and keeps the requests."""

    def __init__(self, handler):
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self._handler = handler
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None, handler_cancellation=True))

    async def start(self, host):
        await self._runner.setup()
        await web.TCPSite(self._runner, host, 0).start()
        self.url = f"http://{host}:{self._runner.addresses[0][1]}"

    async def _handle(self, request):
        await request.read()
        self.requests.append(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return await self._handler(request)
        finally:
            self.in_flight -= 1

    async def close(self):
        await self._runner.cleanup()


async def never_answer(_):
    await asyncio.Event().wait()


def answer(status=200, **parts):
    async def handler(_):
        return web.Response(status=status, **parts)

    return handler
