"""Where a pod's reader may connect, and what it says of a pod that fails."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from metrics_adapter.sources.scrape.pod import Pod
from metrics_adapter.sources.scrape.reader import PodReader
from tests.metrics_adapter.sources.harness import LOOPBACK, Server, answer, until
from tests.support.team import closed_address
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.scrape import Scrape


@pytest.fixture
async def serve():
    servers = []

    async def start(handler):
        servers.append(Server(handler))
        await servers[-1].start("127.0.0.1")
        return servers[-1]

    yield start
    for server in servers:
        await server.close()


async def read(url, policy=LOOPBACK, services=None, host_network=False):
    port = int(url.rpartition(":")[2])
    pod = Pod("uid", "127.0.0.1", port, host_network, False, True, 0, 0.0, None)
    reader = PodReader(pod, Scrape(("jobs",), port), replace(policy, namespace="shop"), services or {})
    task = asyncio.create_task(reader.run(0))
    try:
        return await until(lambda: getattr(reader.last, "reason", "") != "Timeout" and reader.last)
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def test_a_redirect_stays_at_the_pods_port(serve):
    async def mounted(request):
        slash = web.Response(status=307, headers={"Location": "/metrics/"})
        return web.Response(text="jobs 4\n") if request.path == "/metrics/" else slash

    own = await serve(mounted)
    leaving = await serve(answer(302, headers={"Location": f"{own.url}/metrics/"}))

    assert (await read(leaving.url)).reason == "Redirected"
    assert own.requests == []
    assert (await read(own.url)).value == 4


async def test_an_address_that_is_denied_or_another_namespaces_is_not_asked(serve):
    server, foreign = await serve(answer(text="jobs 4\n")), {"127.0.0.1": ["bank"]}

    assert (await read(server.url, AddressPolicy())).reason == "AddressDenied"
    assert (await read(server.url, services=foreign)).reason == "AddressDenied"
    assert server.requests == []
    assert (await read(server.url, services={"127.0.0.1": ["shop"]})).value == 4
    assert (await read(server.url, services=foreign, host_network=True)).value == 4


async def test_a_failure_names_its_cure_and_quotes_no_reply(serve):
    assert "NetworkPolicy" in (await read(closed_address())).message
    for status, cure in ((404, "check path"), (401, "a scrape sends no login")):
        server = await serve(answer(status, text="canary"))
        assert (await read(server.url)).message.endswith(f"answered HTTP {status}; {cure}")
