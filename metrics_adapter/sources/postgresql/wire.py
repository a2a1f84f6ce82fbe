"""A guarded connection for asyncpg, which takes neither a socket nor a limit on what it reads."""

import asyncio
import socket
import ssl
import struct
from collections.abc import Callable
from typing import Any, cast

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, no_tls, too_large, vet_scram
from weir_core.errors import TransientError

_SSL_REQUEST = struct.pack("!ii", 8, 80877103)


def not_postgresql() -> TransientError:
    return TransientError("BadResponse", "the answer is not PostgreSQL's; check the host and the port")


class Meter(asyncio.Protocol):
    """Stands before asyncpg's protocol, and cuts the connection once a server has sent too much."""

    def __init__(self) -> None:
        self.inner = asyncio.Protocol()
        self.fault: TransientError | None = None
        self._transport: asyncio.Transport | None = None
        self._left = MAX_REPLY_BYTES
        self._login: bytes | None = b""

    def reset(self) -> None:
        """A query begins."""
        self._left, self._login = MAX_REPLY_BYTES, None

    def abort(self) -> None:
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.inner.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self._left -= len(data)
        try:
            if self._left < 0:
                raise too_large()
            if self._login is not None:
                self._login += data
                if self._login[:1] not in b"REv":
                    raise not_postgresql()
                vet_scram(self._login)
        except TransientError as fault:
            self.fault = fault
            self.abort()
        else:
            self.inner.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        self.inner.connection_lost(exc)


async def agree_on_tls(connection: socket.socket, required: bool) -> bool:
    """Reads one byte alone, so that nothing that is sent before the handshake can pass for protected."""
    loop = asyncio.get_running_loop()
    await loop.sock_sendall(connection, _SSL_REQUEST)
    answer = await loop.sock_recv(connection, 1)
    if answer in (b"", b"E"):
        raise ConnectionError
    if answer not in (b"S", b"N"):
        raise not_postgresql()
    if answer == b"N" and required:
        raise no_tls()
    return answer == b"S"


class OneSocketLoop:
    """The event loop as asyncpg sees it: the only connection that it can make is the one that passed the policy."""

    def __init__(self, connection: socket.socket, tls: ssl.SSLContext | None, host: str, meter: Meter) -> None:
        self._loop = asyncio.get_running_loop()
        self._unused = [connection]
        self._tls, self._host, self._meter = tls, host, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loop, name)

    async def create_connection(self, factory: Callable[[], asyncio.Protocol], *_: object) -> tuple[object, object]:
        if not self._unused:  # a request to cancel a query, which statement_timeout ends anyway
            raise ConnectionError
        self._meter.inner = factory()
        transport, _meter = await self._loop.create_connection(
            lambda: self._meter,
            sock=self._unused.pop(),
            ssl=self._tls,
            server_hostname=self._host if self._tls else None,
        )
        return transport, self._meter.inner
