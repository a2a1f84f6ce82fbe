"""How many entries of a stream a consumer group has not been given.

Redis' own `lag` is missing before Redis 7, null after a deletion or for a group that was made at `$`, and on Redis 7.0
too high for good once entries were trimmed unread. So wherever it could be wrong, the entries are counted.
"""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from metrics_adapter.sources.base import Note
from metrics_adapter.sources.redis.replies import Group, entry_sizes, expect
from weir_core.errors import TransientError

Call = Callable[..., Awaitable[object]]

MAX_COUNTED = 10_000
MAX_CHECKED = 1_000
"""Where Redis gives a lag. Past this many, that lag is taken."""
_MAX_BYTES = 4 << 20
_PAGE_ENTRIES = 250
_PAGE_BYTES = 128 << 10
_UNCHECKED = {
    "AccessDenied": Note("LagUnchecked", "the unread entries cannot be counted; allow the user +xrange"),
    "ResponseTooLarge": Note("LagUnchecked", "the unread entries cannot be counted, since they are too large"),
}


class Unread(NamedTuple):
    entries: int
    at_least: bool = False
    notes: tuple[Note, ...] = ()


async def count_unread(call: Call, key: str, group: Group, most: int) -> Unread:
    """It stops counting at `most`. Raises TransientError."""
    if group.lag == 0:
        return Unread(0)
    length = expect(int, await call("XLEN", key))
    lag = None if group.lag is None else min(group.lag, length)
    if not length or (group.lag and group.read is not None and group.read + group.lag == length):  # none was removed
        return Unread(lag or 0)
    most = most if lag is None else min(most, MAX_CHECKED)
    counted = size = 0
    notes: tuple[Note, ...] = ()
    last, page = group.last_delivered, 1
    try:
        if not entry_sizes(await call("XRANGE", key, "-", _text(last), "COUNT", "1")):
            return Unread(length)
        while counted < most and size < _MAX_BYTES:
            sizes = entry_sizes(await call("XRANGE", key, _text(last + 1), "+", "COUNT", str(page)))
            counted, size = counted + len(sizes), size + sum(sizes.values())
            if len(sizes) < page:
                return Unread(counted)
            last = max(sizes)
            page = max(1, min(_PAGE_ENTRIES, 10 * page, _PAGE_BYTES // max(sizes.values()), most - counted))
    except TransientError as error:
        if error.reason not in _UNCHECKED:
            raise
        notes = (_UNCHECKED[error.reason],)
    return Unread(max(counted, lag or 0), lag is None, notes)


def _text(entry_id: int) -> str:
    return "{}-{}".format(*divmod(entry_id, 1 << 64))
