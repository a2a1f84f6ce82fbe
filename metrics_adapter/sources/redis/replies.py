"""A login, and what Redis' replies mean. They are as RESP2 gives them: integers, bytes, None and lists."""

import re
import ssl
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from weir_core.errors import TransientError

T = TypeVar("T")

Address = tuple[str, int]

_HOST = re.compile(r"[-A-Za-z0-9_.:]{1,253}")
_ENTRY_ID = re.compile(rb"([0-9]{1,20})-([0-9]{1,20})")
_FRAMING = 16
"""About how many bytes the protocol adds to each part of an entry."""


@dataclass(frozen=True)
class Access:
    tls: ssl.SSLContext | None
    username: str | None
    password: str | None = field(repr=False)
    database: int = 0


class Redirect(NamedTuple):
    """A cluster node's answer for a key that is elsewhere."""

    host: str
    """Empty for the host that was asked."""
    port: int
    once: bool
    """Whether the key's slot is still on its way there (ASK), or has arrived (MOVED)."""


class Group(NamedTuple):
    pending: int
    lag: int | None
    """None if Redis cannot tell."""
    read: int | None
    """How many entries Redis takes the group to have read, if it can tell."""
    last_delivered: int
    """An entry's id, with its two halves as one number."""


def bad_response() -> TransientError:
    return TransientError("BadResponse", "the answer is not that of Redis; check the address, and whether it needs tls")


def expect(kind: type[T], reply: object) -> T:
    if not isinstance(reply, kind):
        raise bad_response()
    return reply


def advertised(host: str, port: int) -> Address:
    if not _HOST.fullmatch(host):
        message = "the server advertises no usable host; check its announce and preferred-endpoint settings"
        raise TransientError("BadResponse", message)
    return host, port


def master_address(reply: object) -> Address:
    """From SENTINEL GET-MASTER-ADDR-BY-NAME."""
    match reply:
        case None:
            raise TransientError("MasterNotFound", "the sentinels monitor no such master; check sentinel.master")
        case [bytes(host), bytes(port)] if port.isdigit() and len(port) <= 5:
            return advertised(host.decode("ascii", "replace"), int(port))
    raise bad_response()


def _entry_id(reply: object) -> int:
    if not (found := _ENTRY_ID.fullmatch(expect(bytes, reply))):
        raise bad_response()
    return (int(found[1]) << 64) + int(found[2])


def entry_sizes(reply: object) -> dict[int, int]:
    """From XRANGE, the bytes of each entry by its id. Nothing of their content is kept."""
    sizes = {}
    for entry in expect(list, reply):
        match entry:
            case [name, list(parts)]:
                sizes[_entry_id(name)] = 2 * _FRAMING + sum(_FRAMING + len(expect(bytes, part)) for part in parts)
            case _:
                raise bad_response()
    return sizes


def fields_of(reply: object) -> dict[bytes, object]:
    """From XINFO, which gives names and values in turn."""
    flat = expect(list, reply)
    return {expect(bytes, key): value for key, value in zip(flat[::2], flat[1::2], strict=False)}


def find_group(reply: object, name: str) -> Group | None:
    """From XINFO GROUPS."""
    for fields in map(fields_of, expect(list, reply)):
        if expect(bytes, fields.get(b"name")) != name.encode():
            continue
        lag, read = (
            count if isinstance(count := fields.get(key), int) and count >= 0 else None
            for key in (b"lag", b"entries-read")
        )
        return Group(expect(int, fields.get(b"pending")), lag, read, _entry_id(fields.get(b"last-delivered-id")))
    return None
