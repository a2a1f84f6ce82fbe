"""Reading the answer of /api/v1/series as it arrives. The only module that imports ijson."""

import re
import sys

import ijson

from weir_core.errors import TransientError

MAX_NAMES = 50_000
MAX_LABELS = 1_000_000

_EDGE = 4096
_SUCCESS = re.compile(rb'"status"\s*:\s*"success"')
_PARTIAL = re.compile(rb'"warnings"\s*:\s*\[\s*"|"isPartial"\s*:\s*true')


class SeriesReader:
    """Keeps only which label names occur with which series names. Its methods raise TransientError."""

    def __init__(self) -> None:
        self._labels: dict[str, set[str]] = {}
        self._count = 0
        self._arrived = ijson.sendable_list()
        self._parser = ijson.items_coro(self._arrived, "data.item")
        self._head = self._tail = b""

    def feed(self, chunk: bytes) -> None:
        self._head += chunk[: _EDGE - len(self._head)]
        self._tail = (self._tail + chunk[-_EDGE:])[-_EDGE:]
        try:
            self._parser.send(chunk)
            for series in self._arrived:
                known = self._labels.setdefault(sys.intern(series.get("__name__", "")), set())
                if not known.issuperset(series):
                    self._count += len(series.keys() - known)
                    known.update(map(sys.intern, series))
        except (ijson.JSONError, AttributeError, TypeError, ValueError):
            raise _not_the_api() from None
        self._arrived.clear()
        if len(self._labels) > MAX_NAMES or self._count > MAX_LABELS:
            limits = f"{MAX_NAMES:,} series names or {MAX_LABELS:,} pairs of a name and a label"
            raise TransientError("TooManySeries", f"it finds over {limits}, the limit; narrow it")

    def finish(self) -> tuple[dict[str, frozenset[str]], bool]:
        """The listing, and whether the server says that it may be partial."""
        try:
            self._parser.close()
        except ijson.JSONError:
            raise _not_the_api() from None
        edges = self._head + self._tail
        if not _SUCCESS.search(edges):
            raise _not_the_api()
        shared: dict[frozenset[str], frozenset[str]] = {}
        listing = {name: shared.setdefault(each := frozenset(labels), each) for name, labels in self._labels.items()}
        return listing, bool(_PARTIAL.search(edges))


def _not_the_api() -> TransientError:
    return TransientError("BadResponse", "the answer is not that of Prometheus' series API; check --prometheus-url")
