"""Requests to Event Hubs' `$cbs` and `$management` nodes over AMQP 1.0, which the right to listen is enough for."""

import asyncio
import ssl
import struct
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from metrics_adapter.sources.azure_event_hubs.encoding import Decoder, Described, Symbol, encode
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import explain_os_error

MAX_REQUESTS = 2000
"""At once, and so the most partitions."""

_MAX_FRAME = 64 << 10
_MAX_RECEIVED = 2 << 20
_WINDOW = 2 * MAX_REQUESTS
_OPEN, _BEGIN, _ATTACH, _FLOW, _TRANSFER, _DISPOSITION, _DETACH, _END, _CLOSE = range(0x10, 0x19)
_ACCEPTED, _SOURCE, _TARGET = 0x24, 0x28, 0x29
_MECHANISMS, _SASL_INIT, _OUTCOME = 0x40, 0x41, 0x44
_PROPERTIES, _APPLICATION_PROPERTIES, _BODY = 0x73, 0x74, 0x77

_REFUSED = ("AuthenticationFailed", "authentication failed; check the login, which needs Listen, and the clock")
_NOT_FOUND = ("EventHubNotFound", "there is no such event hub; check eventHub, or the connection string's EntityPath")
_BUSY = ("Throttled", "Azure throttles the requests; raise refreshInterval")
_OTHER = ("UpstreamError", "Event Hubs refused the request")
_FAILURES: Mapping[object, tuple[str, str]] = {
    **dict.fromkeys((401, "amqp:unauthorized-access"), _REFUSED),
    **dict.fromkeys((404, "amqp:not-found"), _NOT_FOUND),
    **dict.fromkeys((429, 503, "com.microsoft:server-busy", "amqp:resource-limit-exceeded"), _BUSY),
}


@dataclass
class _Node:
    """A link for requests, and one for their replies."""

    handle: int
    reply_to: str = field(default_factory=lambda: uuid4().hex)
    remote_handle: int | None = None
    sent: int = 0
    may_send: int = 0


class Session:
    """Its methods raise TransientError, or whatever a reply of another shape causes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._nodes: dict[str, _Node] = {}
        self._replies: dict[str, dict[int, Any]] = {}
        self._unfinished = b""
        self._received = self._next_in = self._next_out = 0

    async def start(self, host: str) -> None:
        await self._greet(3)
        await self._until(_MECHANISMS)
        self._send(_SASL_INIT, [Symbol("ANONYMOUS"), b"anonymous", host])
        if (await self._until(_OUTCOME))[0]:
            raise TransientError(*_REFUSED)
        await self._greet(0)
        self._send(_OPEN, [uuid4().hex, host, _MAX_FRAME])
        self._send(_BEGIN, [None, 0, _WINDOW, _WINDOW])
        self._next_in = int((await self._until(_BEGIN))[1])

    async def ask(self, address: str, requests: Sequence[Mapping[str, str]], body: str | None = None) -> list[Any]:
        """The bodies of the replies, in the order of the requests."""
        node, names = self._nodes.get(address) or await self._attach(address), []
        for request in requests:
            while node.sent >= node.may_send:
                await self._receive()
            names.append(name := str(self._next_out))
            parts = {
                _PROPERTIES: [name, None, None, None, node.reply_to],
                _APPLICATION_PROPERTIES: request,
                _BODY: body,
            }
            message = b"".join(encode(Described(*part)) for part in parts.items())
            self._send(_TRANSFER, [node.handle, self._next_out, name.encode(), 0], message)
            node.sent, self._next_out = node.sent + 1, self._next_out + 1
        return [await self._reply_to(name) for name in names]

    async def _reply_to(self, name: str) -> Any:
        while name not in self._replies:
            await self._receive()
        reply = self._replies.pop(name)
        if (status := reply[_APPLICATION_PROPERTIES]["status-code"]) not in (200, 202):
            raise TransientError(*_FAILURES.get(status, _OTHER))
        return reply.get(_BODY)

    async def _attach(self, address: str) -> _Node:
        node = self._nodes[address] = _Node(2 * len(self._nodes))
        source, target = Described(_SOURCE, [node.reply_to]), Described(_TARGET, [address])
        self._send(_ATTACH, [address, node.handle, False, None, None, source, target, None, None, 0])
        source, target = Described(_SOURCE, [address]), Described(_TARGET, [node.reply_to])
        self._send(_ATTACH, [node.reply_to, node.handle + 1, True, None, None, source, target])
        while (attached := await self._until(_ATTACH))[0] != node.reply_to:
            pass
        delivered = int(attached[9] or 0)
        self._send(_FLOW, [self._next_in, _WINDOW, self._next_out, _WINDOW, node.handle + 1, delivered, _WINDOW])
        return node

    async def _greet(self, protocol: int) -> None:
        self._writer.write(header := b"AMQP" + bytes([protocol, 1, 0, 0]))
        if await self._reader.readexactly(len(header)) != header:
            raise ValueError

    def _send(self, code: int, fields: list[Any], payload: bytes = b"") -> None:
        body = encode(Described(code, fields)) + payload
        self._writer.write(struct.pack(">IBBH", 8 + len(body), 2, code == _SASL_INIT, 0) + body)

    async def _until(self, code: int) -> list[Any]:
        while (frame := await self._receive()).code != code:
            pass
        fields: list[Any] = frame.value
        return fields

    async def _receive(self) -> Described:
        """One frame, with None for the fields that it leaves out."""
        await asyncio.sleep(0)  # many may be waiting in the buffer
        size, offset = struct.unpack(">IB3x", await self._reader.readexactly(8))
        self._received += size
        if size > _MAX_FRAME or self._received > _MAX_RECEIVED:
            raise TransientError("ResponseTooLarge", "the answer is over the limit; check the address")
        decoder = Decoder((await self._reader.readexactly(size - 8))[4 * offset - 8 :])
        code, given = decoder.value() if decoder.rest else (None, ())
        fields = [*given, *[None] * 10]
        if code in (_DETACH, _END, _CLOSE):
            error = fields[2 if code == _DETACH else 0]
            raise TransientError(*_FAILURES.get(error and error.value[0], _OTHER))
        if code == _TRANSFER:
            self._take(fields, bytes(decoder.rest))
        for address, node in self._nodes.items():
            if code == _ATTACH and fields[0] == address:
                node.remote_handle = fields[1]
            elif code == _FLOW and fields[4] is not None and fields[4] == node.remote_handle:
                node.may_send = (fields[5] or 0) + (fields[6] or 0)
        return Described(code, fields)

    def _take(self, transfer: list[Any], payload: bytes) -> None:
        _, delivery, _, _, settled, more, *_ = transfer
        self._next_in, self._unfinished = self._next_in + 1, self._unfinished + payload
        if len(self._unfinished) > _MAX_FRAME:
            raise ValueError
        if delivery is not None and not settled:
            self._send(_DISPOSITION, [True, int(delivery), None, True, Described(_ACCEPTED, [])])
        if not more:
            decoder, sections, self._unfinished = Decoder(self._unfinished), dict[int, Any](), b""
            while decoder.rest:
                sections.update([decoder.value()])
            self._replies[sections[_PROPERTIES][5]] = sections

    def leave(self) -> None:
        self._send(_CLOSE, [])


@asynccontextmanager
async def session(address: str, tls: ssl.SSLContext | None) -> AsyncIterator[Session]:
    """One for each read, so that neither the connection nor its token has to be kept alive."""
    host, _, port = address.partition(":")
    try:
        with limited(_MAX_RECEIVED):
            reader, writer = await asyncio.open_connection(host, int(port or (5671 if tls else 5672)), ssl=tls)
        try:
            opened = Session(reader, writer)
            await opened.start(host)
            yield opened
            opened.leave()
        finally:
            writer.close()
    except asyncio.IncompleteReadError:
        raise explain_os_error(ConnectionError()) from None
    except OSError as error:
        raise explain_os_error(error) from None
