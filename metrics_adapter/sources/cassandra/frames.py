"""The few messages of CQL's native protocol, version 4, that a login and a query need. It does no I/O."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from metrics_adapter.sources.databases.sql import Rows, not_one_number
from weir_core.errors import TransientError

HEADER = struct.Struct(">BBhBI")
"""Version, flags, stream, opcode, and the length of the body."""
ERROR, STARTUP, READY, AUTHENTICATE, QUERY, RESULT, AUTH_RESPONSE, AUTH_SUCCESS = 0, 1, 2, 3, 7, 8, 15, 16

_VERSION = 4
_PAGE_SIZE = 5000
"""The usual one. The server also counts in pages of this size, so a small one would slow COUNT down."""
_CONSISTENCY = {
    "ONE": 1,
    "TWO": 2,
    "THREE": 3,
    "QUORUM": 4,
    "ALL": 5,
    "LOCAL_QUORUM": 6,
    "EACH_QUORUM": 7,
    "LOCAL_ONE": 10,
}
_ERRORS = {
    0x000A: ("Unsupported", "the server does not speak version 4 of the CQL protocol"),
    0x0100: ("AuthenticationFailed", "authentication failed; check the role and its password"),
    0x1000: ("UpstreamError", "too few replicas are up for the Connection's consistency"),
    0x1001: ("UpstreamError", "the node is overloaded"),
    0x1200: ("Timeout", "the replicas did not answer in time; have the query read fewer rows"),
    0x1300: ("QueryFailed", "a replica failed to read, as it does when a query meets too many tombstones"),
    0x2000: ("QueryFailed", "the query has a syntax error"),
    0x2100: ("AccessDenied", "the role may not read this; grant it SELECT"),
    0x2200: ("QueryFailed", "the query is invalid; check its keyspace, table and columns, and ALLOW FILTERING"),
}


def not_cql() -> TransientError:
    return TransientError("BadResponse", "the answer is not Cassandra's; check the address, and whether it wants TLS")


def _integer(data: bytes) -> int:
    return int.from_bytes(data, signed=True)


_NUMBERS: dict[int, Callable[[bytes], object]] = {
    **dict.fromkeys((0x02, 0x05, 0x09, 0x13, 0x14), _integer),  # bigint, counter, int, smallint, tinyint
    0x0E: lambda data: float(_integer(data)),  # varint
    0x06: lambda data: _integer(data[4:]) * 10.0 ** -_integer(data[:4]),  # decimal
    0x07: lambda data: struct.unpack(">d", data)[0],
    0x08: lambda data: struct.unpack(">f", data)[0],
    **dict.fromkeys((0x01, 0x0D), bytes.decode),  # ascii and text, which may hold a number
}


def _sized(data: bytes, width: int = 4) -> bytes:
    return len(data).to_bytes(width) + data


def _frame(opcode: int, body: bytes) -> bytes:
    return HEADER.pack(_VERSION, 0, 0, opcode, len(body)) + body


def startup() -> bytes:
    return _frame(STARTUP, b"\0\1" + _sized(b"CQL_VERSION", 2) + _sized(b"3.0.0", 2))


def credentials(username: str, password: str) -> bytes:
    return _frame(AUTH_RESPONSE, _sized(f"\0{username}\0{password}".encode()))


def query(text: str, consistency: str, position: bytes | None = None) -> bytes:
    """`position` is where the page before ended."""
    options = struct.pack(">HBi", _CONSISTENCY[consistency], 0x0C if position else 0x04, _PAGE_SIZE)
    return _frame(QUERY, _sized(text.encode()) + options + (_sized(position) if position else b""))


class Body:
    """A reply's body, read from its start. Every method raises TransientError."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._data):
            raise not_cql()
        return self._data[self._at - count : self._at]

    def short(self) -> int:
        return int.from_bytes(self.take(2))

    def integer(self) -> int:
        return _integer(self.take(4))

    def string(self) -> bytes:
        return self.take(self.short())

    def value(self) -> bytes | None:
        return None if (size := self.integer()) < 0 else self.take(size)


def open_reply(flags: int, opcode: int, data: bytes) -> Body:
    """The body after its preamble. Raises TransientError, also for the server's own errors."""
    body = Body(data)
    body.take(16 if flags & 0x02 else 0)  # a tracing id
    for _ in range(body.short() if flags & 0x08 else 0):  # warnings
        body.string()
    for _ in range(body.short() if flags & 0x04 else 0):  # a custom payload
        body.string()
        body.value()
    if opcode == ERROR:
        code = body.integer()
        raise TransientError(*_ERRORS.get(code, ("UpstreamError", f"the server reports the error {code:#06x}")))
    return body


class Page(NamedTuple):
    rows: Rows
    """The first two."""
    position: bytes | None
    """None on the last page."""


def read_page(body: Body) -> Page:
    """Raises TransientError."""
    if body.integer() != 2:
        raise not_one_number("no table")
    flags, columns = body.integer(), body.integer()
    if columns != 1:
        raise not_one_number(f"{columns} columns")
    position = body.value() if flags & 0x02 else None
    for _ in ("keyspace", "table", "column"):
        body.string()
    if not (convert := _NUMBERS.get(body.short())):
        raise not_one_number("another type")
    values = [body.value() for _ in range(min(body.integer(), 2))]
    try:
        return Page([(convert(value) if value else None,) for value in values], position)
    except (OverflowError, ValueError, struct.error):
        raise not_one_number("a value that is not a number") from None
