"""A bound on the size of a reply, for any client library."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

from weir_core.net.resolving import RefusedError

Vet = Callable[[bytes], None]
"""Sees all that one connection receives, before the library does. Raises RefusedError to cut the connection."""

GOODBYE = 0.5
"""How long a server has to take its leave."""


class Meter(asyncio.Protocol):
    """Stands between a transport and a library's protocol, and passes for each to the other.

    A reply is all that a server sends between two writes. The library loses a connection that is cut with a
    RefusedError as the cause.
    """

    transport: Any

    def __init__(self, protocol: Any, max_reply: int, vet: Vet | None, on_cut: Callable[[OSError], None]) -> None:
        self._protocol, self._max_reply, self._vet, self._on_cut = protocol, max_reply, vet, on_cut
        self._received = 0
        self._refusal: RefusedError | None = None

    # As the transport sees it.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport
        self._protocol.connection_made(self)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._refusal:
            return
        try:
            if self._received > self._max_reply:
                raise RefusedError("ResponseTooLarge", f"the answer is over the limit of {self._max_reply >> 10} KiB")
            if self._vet:
                self._vet(data)
        except RefusedError as refusal:
            self._refusal = refusal
            self._on_cut(refusal)
            self.transport.abort()
        else:
            self._deliver(data)

    def _deliver(self, data: bytes) -> None:
        if not isinstance(self._protocol, asyncio.BufferedProtocol):
            self._protocol.data_received(data)
            return
        rest = memoryview(data)
        while rest and not self.transport.is_closing():
            buffer = memoryview(self._protocol.get_buffer(len(rest)))
            count = min(len(buffer), len(rest))
            buffer[:count], rest = rest[:count], rest[count:]
            self._protocol.buffer_updated(count)

    def eof_received(self) -> None:
        """The connection closes, since no client here has a use for half of one."""

    def connection_lost(self, error: Exception | None) -> None:
        self._protocol.connection_lost(self._refusal or error)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    # As the library sees it.

    def write(self, data: bytes) -> None:
        self._received = 0
        self.transport.write(data)

    def writelines(self, lines: Iterable[bytes]) -> None:
        self.write(b"".join(lines))

    def get_protocol(self) -> Any:
        return self._protocol

    def set_protocol(self, protocol: Any) -> None:
        self._protocol = protocol

    def close(self) -> None:
        """An orderly end, above all of TLS, would wait for a server that may be silent."""
        self.transport.close()
        asyncio.get_running_loop().call_later(GOODBYE, self.transport.abort)

    def __getattr__(self, name: str) -> Any:
        if name in ("transport", "get_buffer", "buffer_updated"):  # uvloop looks for the last two on a protocol
            raise AttributeError(name)
        return getattr(self.transport, name)
