"""Count the work in raw record batches, from their headers. Pure; no key or value is ever decoded."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

_HEADER = struct.Struct(">qiibIhiqqqhii")
_LENGTH_ENDS = 12
_COMPRESSED, _APPEND_TIME, _TRANSACTIONAL, _CONTROL, _DELETE_HORIZON = 0x07, 0x08, 0x10, 0x20, 0x40


class Scan(NamedTuple):
    """What lies between a consumer's position and `upto`."""

    upto: int
    records: int = 0
    """Those that the consumer would be handed."""
    oldest: float | None = None
    """The Unix time of the first of them, if it has one."""
    transactional: bool = False
    gaps: bool = False
    """Offsets are missing, as after compaction."""


def extend(scan: Scan, data: bytes, aborted: Iterable[tuple[int, int]], end: int) -> Scan:
    """Carry `scan` on through batches fetched from `scan.upto`, as far as `end`.

    `aborted` holds the first offset and the producer of each transaction that the consumer would skip.
    """
    upto, records, oldest, transactional, gaps = scan
    coming = sorted(aborted, reverse=True)
    skipped: set[int] = set()
    at = 0
    while at + _HEADER.size <= len(data):
        base, length, _, magic, _, flags, span, first_time, last_time, producer, *_, count = _HEADER.unpack_from(
            data, at
        )
        last, following = base + span, at + _LENGTH_ENDS + length
        if magic != 2 or following < at + _HEADER.size or span < 0 or last >= end:
            break
        while coming and coming[-1][0] <= last:
            skipped.add(coming.pop()[1])
        if last >= upto:
            gaps = gaps or base > upto or count <= span
            transactional = transactional or bool(flags & _TRANSACTIONAL)
            if not flags & _CONTROL and not (flags & _TRANSACTIONAL and producer in skipped) and count > 0:
                if not records:
                    stamp = last_time
                    if not flags & (_APPEND_TIME | _DELETE_HORIZON) and first_time >= 0:
                        body = b"" if flags & _COMPRESSED else data[at + _HEADER.size : following]
                        stamp = first_time + _time_delta(body, upto - base)
                    oldest = stamp / 1000 if stamp > 0 else None
                records += min(count, last - max(base, upto) + 1)
            upto = last + 1
        if flags & _CONTROL:
            skipped.discard(producer)
        at = following
    return Scan(upto, records, oldest, transactional, gaps)


def _time_delta(body: bytes, offset_delta: int) -> int:
    """How much later than its batch the first record from `offset_delta` on is; 0 if `body` does not show it."""
    at = 0
    try:
        while True:
            length, start = _varint(body, at)
            delta, at = _varint(body, start + 1)
            if _varint(body, at)[0] >= offset_delta:
                return delta
            at = start + max(length, 1)
    except IndexError:
        return 0


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return (value >> 1) ^ -(value & 1), at
    raise IndexError
