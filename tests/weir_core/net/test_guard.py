"""The guarded event loop, against servers of the test's own on loopback."""

import asyncio
import contextvars
import socket
from contextlib import asynccontextmanager

import pytest

from tests.metrics_adapter.sources.harness import LOOPBACK, until
from weir_core.net.addresses import AddressPolicy
from weir_core.net.guard import guarded, limited
from weir_core.net.resolving import RefusedError

DEFAULT = AddressPolicy()


@asynccontextmanager
async def serving():
    """A server that answers each line with as many bytes as the line says. Gives its port and its clients."""
    clients = []

    async def answer(reader, writer):
        clients.append(writer)
        try:
            async for line in reader:
                writer.write(b"x" * int(line))
        except ConnectionError:
            pass
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], clients


async def by_name(port):
    (await asyncio.open_connection("localhost", port))[1].close()


async def by_socket(port):
    with socket.socket() as sock:
        sock.setblocking(False)
        await asyncio.get_running_loop().sock_connect(sock, ("127.0.0.1", port))


@pytest.mark.parametrize("connect", [by_name, by_socket])
async def test_a_task_keeps_the_policy_that_it_was_started_under_and_others_have_none(connect):
    async with serving() as (port, clients):
        with guarded(DEFAULT):
            denied = asyncio.create_task(connect(port))
        with pytest.raises(RefusedError, match="deny list"):
            await denied
        with guarded(LOOPBACK):
            await connect(port)
        await connect(port)
        await until(lambda: len(clients) >= 2)
        assert len(clients) == 2


async def test_a_task_in_an_empty_context_reaches_nothing():
    async with serving() as (port, _):
        with pytest.raises(RefusedError):
            await asyncio.create_task(by_name(port), context=contextvars.Context())


async def test_a_socket_that_was_connected_without_the_loop_is_not_used():
    async with serving() as (port, _):
        with guarded(DEFAULT), pytest.raises(RefusedError):
            await asyncio.open_connection(sock=socket.create_connection(("127.0.0.1", port)))


async def test_a_unix_socket_is_refused(tmp_path):
    with guarded(LOOPBACK), pytest.raises(RefusedError, match="Unix socket"):
        await asyncio.open_unix_connection(tmp_path / "socket")


def test_another_loop_is_an_error_and_not_a_way_out():
    async def read():
        with guarded(DEFAULT):
            pass

    with pytest.raises(RuntimeError, match="checks no address"):
        asyncio.run(read())


async def test_the_limit_is_on_each_reply():
    async with serving() as (port, _):
        with guarded(LOOPBACK), limited(1024):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for _ in range(3):
            writer.write(b"1024\n")
            assert len(await reader.readexactly(1024)) == 1024
        writer.write(b"1025\n")
        with pytest.raises(RefusedError, match="over the limit of 1 KiB"):
            await reader.readexactly(1025)
        assert writer.is_closing()
