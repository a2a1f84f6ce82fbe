import logging

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from tests.metrics_adapter.sources.harness import CANARY, Reader, Server, pytest_asyncio_loop_factories  # noqa: F401
from weir_cli.sandbox.prometheus import Prometheus


@pytest.fixture(scope="session")
def prometheus(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("prometheus")) as server:
        yield server


@pytest.fixture
async def serve():
    servers = []

    async def start(handler, host="127.0.0.1"):
        servers.append(server := Server(handler))
        await server.start(host)
        return server

    yield start
    for server in servers:
        await server.close()


@pytest.fixture
async def forward(prometheus):
    """The back half of a proxy: hands a request to the real Prometheus."""
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(10)) as session:

        async def handler(request):
            url = URL(prometheus.url + request.raw_path[request.raw_path.index("/api/") :], encoded=True)
            headers = {"Content-Type": request.content_type}
            async with session.request(request.method, url, data=await request.read(), headers=headers) as reply:
                return web.Response(status=reply.status, body=await reply.read())

        yield handler


@pytest.fixture
async def reader(serve, caplog):
    """It closes before the servers do, and fails a test whose log holds a secret or a reply."""
    for name in ("metrics_adapter", "weir_core"):
        caplog.set_level(logging.DEBUG, name)
    reader = Reader()
    yield reader
    await reader.probes.close()
    records = caplog.get_records("call")
    assert CANARY not in "".join(map(logging.Formatter().format, records))
    assert not [record for record in records if record.levelno >= logging.ERROR]
