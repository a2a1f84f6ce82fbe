"""Whole messages of the TDS protocol over a socket, and the TLS whose handshake TDS 7 wraps in such messages."""

import asyncio
import ssl
import struct
from collections.abc import Awaitable, Callable

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES
from weir_core.errors import TransientError

NOT_TDS = ("BadResponse", "the answer is not that of SQL Server; check the host and the port")

_HEADER = struct.Struct(">BBHHBB")
_REPLY, _PRELOGIN, _LAST = 0x04, 0x12, 0x01
_PAYLOAD = 4096 - _HEADER.size
_ENCRYPTION, _END = 1, 0xFF
_ON, _NOT_SUPPORTED, _REQUIRED = 1, 2, 3


def _prelogin_packets(data: bytes) -> bytes:
    pieces = [data[start : start + _PAYLOAD] for start in range(0, len(data), _PAYLOAD)]
    return b"".join(
        _HEADER.pack(_PRELOGIN, count == len(pieces), _HEADER.size + len(piece), 0, count % 256, 0) + piece
        for count, piece in enumerate(pieces, 1)
    )


def _encryption(options: bytes) -> int:
    for place in range(0, len(options) - 5, 5):
        kind, start, _ = struct.unpack_from(">BHH", options, place)
        if kind == _ENCRYPTION and start < len(options):
            return options[int(start)]
        if kind == _END:
            break
    raise TransientError(*NOT_TDS)


async def _message(read: Callable[[int], Awaitable[bytes]]) -> list[bytes]:
    packets, size = [], 0
    while True:
        header = await read(_HEADER.size)
        kind, status, length, *_ = _HEADER.unpack(header)
        if kind not in (_REPLY, _PRELOGIN) or length < _HEADER.size:
            raise TransientError(*NOT_TDS)
        if (size := size + length) > MAX_REPLY_BYTES:
            raise TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_REPLY_BYTES >> 10} KiB")
        packets.append(header + await read(length - _HEADER.size))
        if status & _LAST:
            return packets


class Packets:
    """Its methods raise OSError, EOFError and TransientError. The caller sets a deadline."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls: ssl.SSLObject | None = None

    async def _payload(self) -> bytes:
        return b"".join(packet[_HEADER.size :] for packet in await _message(self._reader.readexactly))

    async def greet(self, host: str, context: ssl.SSLContext | None) -> bool:
        """Agree on TLS for the whole session, or on none. False if the server has none, and so will hang up."""
        version = bytes((1, 0, 0, 0, 0, 0))
        options = struct.pack(">BHHBHHB", 0, 11, len(version), _ENCRYPTION, 11 + len(version), 1, _END)
        self._writer.write(_prelogin_packets(options + version + bytes((_ON if context else _NOT_SUPPORTED,))))
        offered = _encryption(await self._payload()) in (_ON, _REQUIRED)
        if context is None:
            if offered:
                raise TransientError("TLSFailed", "the server takes only connections with TLS; do not disable encrypt")
            return True
        if offered:
            await self._shake_hands(context.wrap_bio(self._incoming, self._outgoing, server_hostname=host))
        return offered

    async def _shake_hands(self, tls: ssl.SSLObject) -> None:
        while self._tls is None:
            try:
                tls.do_handshake()
                self._tls = tls
            except ssl.SSLWantReadError:
                pass
            self._writer.write(_prelogin_packets(self._outgoing.read()))
            if self._tls is None:
                self._incoming.write(await self._payload())

    async def _read(self, size: int) -> bytes:
        if self._tls is None:
            return await self._reader.readexactly(size)
        data = b""
        while len(data) < size:
            try:
                if not (piece := self._tls.read(size - len(data))):
                    raise EOFError
                data += piece
            except ssl.SSLWantReadError:
                if not self._incoming.write(await self._reader.read(1 << 14)):
                    raise EOFError from None
        return data

    async def exchange(self, packets: list[bytes]) -> bytes:
        """Send one message, and return the packets of its answer."""
        for packet in packets:
            if self._tls:
                self._tls.write(packet)
            self._writer.write(self._outgoing.read() if self._tls else packet)
        return b"".join(await _message(self._read))

    def close(self) -> None:
        self._writer.transport.abort()
