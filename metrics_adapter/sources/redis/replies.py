"""What Redis' replies mean. They are as RESP2 gives them: integers, bytes, None and lists."""

import re
from typing import NamedTuple, TypeVar

from weir_core.errors import TransientError

T = TypeVar("T")

Address = tuple[str, int]

_HOST = re.compile(r"[-A-Za-z0-9_.:]{1,253}")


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


def pending_count(reply: object) -> int:
    """From XPENDING."""
    match reply:
        case [int(count), *_]:
            return count
    raise bad_response()


def find_group(reply: object, name: str) -> Group | None:
    """From XINFO GROUPS."""
    for entry in expect(list, reply):
        flat = expect(list, entry)
        fields = {expect(bytes, key): value for key, value in zip(flat[::2], flat[1::2], strict=False)}
        if expect(bytes, fields.get(b"name")) != name.encode():
            continue
        if b"lag" not in fields:
            raise TransientError("Unsupported", "a group's lag needs Redis 7 or later; set count: Pending")
        lag = fields[b"lag"]
        return Group(expect(int, fields.get(b"pending")), None if lag is None else expect(int, lag))
    return None
