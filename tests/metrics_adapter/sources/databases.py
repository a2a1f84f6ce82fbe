"""What the tests of PostgreSQL, MySQL and MongoDB share."""

import asyncio
import tracemalloc
from contextlib import asynccontextmanager

from metrics_adapter.sources.registry import load_driver
from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, Case, endpoint, secret
from tests.metrics_adapter.sources.harness import LOOPBACK
from weir_core.errors import WeirError
from weir_core.net.guard import guarded


class DatabaseCase(Case):
    def connection(self, host, port):
        login = {"username": {"value": "weir"}, "password": secret("password")}
        return {"host": host, "port": port, "database": "shop", **login}


def by_string(source, text, tls=None, **secrets):
    system = {"connectionString": secret("string")} | ({} if tls is None else {"tls": tls})
    return endpoint(source, system, {"string": text, "password": PASSWORD, **secrets})


def trusting(server, client=None):
    """The `tls` of a Connection, and its secrets."""
    tls = {"ca": {"value": server.authority.cert.read_text()}}
    if client is None:
        return {"tls": tls}
    pair = server.authority.issue(client)
    return {"tls": tls | {"cert": {"value": pair.cert.read_text()}, "key": secret("key")}, "key": pair.key.read_text()}


@asynccontextmanager
async def opened(where):
    """One source, as a function from a query to its value or `Reason: message`. A test may shorten the deadline."""
    source = load_driver(where.spec.system).open(where.under(LOOPBACK))

    async def read(query, timeout=15):
        try:
            with guarded(LOOPBACK):
                result = await source.read(query, timeout)
        except WeirError as error:
            result = error
        except TimeoutError:
            return "Timeout: Weir stopped waiting"
        assert CANARY not in getattr(result, "message", "")
        return result.value if hasattr(result, "value") else f"{result.reason}: {result.message}"

    try:
        yield read
    finally:
        await source.close()


async def with_peak(work):
    """Its result, and the most memory that Python took for it."""
    tracemalloc.start()
    try:
        return await work, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@asynccontextmanager
async def scripted(script):
    """The port of a loopback server that plays a fault which no real one has."""

    async def serve(reader, writer):
        try:
            await script(reader, writer)
        except (OSError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1]
