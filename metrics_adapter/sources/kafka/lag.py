"""The arithmetic of lag. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from metrics_adapter.sources.kafka.batches import Scan
from weir_core.errors import InvalidError

NO_COMMIT = -1


class Row(NamedTuple):
    """One partition, as one group sees it."""

    partition: int
    committed: int
    start: int
    end: int
    """The readable end: the last stable offset under read_committed."""
    held: int
    """Offsets past `end` that an open transaction holds back."""
    position: int
    """Where the consumer would read next."""
    lag: int
    scan: Scan | None


def scan_key(partition: int, position: int) -> int:
    """One number, which takes less than half the memory of a pair."""
    return position << 20 | partition


def measure(
    partitions: Iterable[int],
    commits: Mapping[int, int],
    starts: Sequence[int],
    ends: Sequence[int],
    watermarks: Sequence[int],
    scans: Mapping[int, Scan],
    earliest: bool,
) -> list[Row]:
    """The rows of one topic. `scans` are by `scan_key`; offsets that none covers count as records."""
    rows = []
    for index in partitions:
        committed, start, end = commits.get(index, NO_COMMIT), starts[index], ends[index]
        position = committed
        if committed < start:
            position = start if earliest or committed != NO_COMMIT else end
        lag, scan = 0, None
        if position < end:
            lag, scan = end - position, scans.get(scan_key(index, position))
            if scan:
                lag = min(lag, scan.records + end - scan.upto if scan.upto < end else scan.records)
        held = watermarks[index] - end
        # This runs 50,000 times a sweep, and a NamedTuple's own constructor takes twice as long.
        rows.append(tuple.__new__(Row, (index, committed, start, end, held if held > 0 else 0, position, lag, scan)))
    return rows


def parse_ranges(text: str) -> tuple[range, ...]:
    """Read a list like `0,3,8-11`. Raises InvalidError."""
    ranges = []
    for part in text.split(","):
        low, dash, high = part.strip().partition("-")
        if not low.isdecimal() or (dash and not high.isdecimal()) or int(high or low) < int(low):
            raise InvalidError("InvalidQuery", "partitions must be numbers and rising ranges, like 0,3,8-11")
        ranges.append(range(int(low), int(high or low) + 1))
    return tuple(ranges)


def select(count: int, ranges: Sequence[range] | None) -> Sequence[int]:
    """Those of a topic's `count` partitions that lie in `ranges`."""
    if ranges is None:
        return range(count)
    return sorted({index for part in ranges for index in range(part.start, min(part.stop, count))})


def useful_consumers(counts: Sequence[int], assignor: str) -> int:
    """How many members get a partition. `range` deals each topic out from the first member again."""
    return max(counts) if assignor == "range" else sum(counts)
