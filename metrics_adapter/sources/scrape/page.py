"""Finds a metric's lines in Prometheus text as it arrives. The rest of the page is neither decoded nor kept. Pure."""

import re

from weir_core.errors import TransientError
from weir_core.quantity import LARGEST_VALUE
from weir_core.sources.scrape import Scrape

MAX_PAGE_BYTES = 4 << 20
MAX_LINE_BYTES = 64 << 10
MAX_MENTIONS = 5000
"""Each line that holds the metric's name takes the event loop's time."""

_SERIES = re.compile(rb'(?:[ \t]*\{((?:[^"}]|"(?:\\.|[^"\\])*")*)\}[ \t]*|[ \t]+)([^\s{]+)')
_LABEL = re.compile(rb'\b(\w+)[ \t]*=[ \t]*"((?:\\.|[^"\\])*)"')
_TYPE = b"\n# TYPE "


def _escaped(value: str) -> bytes:
    return value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").encode()


class Page:
    """One reply of one pod. Both methods raise TransientError."""

    def __init__(self, scrape: Scrape) -> None:
        self._scrape = scrape
        self._wanted = [(name.encode(), _escaped(value)) for name, value in scrape.labels]
        self._rest = b"\n"
        self._size = self._mentions = 0
        self._sums: dict[str, float] = {}
        self._shown: set[str] = set()
        """The metrics that have a series, whatever its labels."""
        self._types: dict[str, bytes] = {}
        self._blank, self._has_prefix = True, False

    def feed(self, piece: bytes) -> None:
        self._size += len(piece)
        if self._size > MAX_PAGE_BYTES:
            raise TransientError("ResponseTooLarge", f"its page is over the limit of {MAX_PAGE_BYTES >> 20} MiB")
        text = self._rest + piece
        end = text.rfind(b"\n")
        self._rest = text[end:]
        if len(self._rest) > MAX_LINE_BYTES:
            raise TransientError("BadResponse", "its page is not Prometheus text; check port and path")
        self._blank = self._blank and text.isspace()
        self._has_prefix = self._has_prefix or self._scrape.lazy_prefix.encode() in text
        for metric in self._scrape.metrics:
            name, at = metric.encode(), 0
            while (at := text.find(name, at, end)) >= 0:
                line_end = text.find(b"\n", at)
                self._take(metric, text[max(0, at - len(_TYPE)) : at], text[at + len(name) : line_end])
                at = line_end

    def total(self) -> float:
        """Call it after the last piece."""
        self.feed(b"\n")
        return sum(map(self._value, self._scrape.metrics))

    def _take(self, metric: str, before: bytes, after: bytes) -> None:
        self._mentions += 1
        if self._mentions > MAX_MENTIONS:
            raise TransientError("TooManySeries", f"over {MAX_MENTIONS:,} lines of its page name {metric}")
        if after[:1] not in b" \t{":  # a longer name
            return
        if before == _TYPE:
            self._types[metric] = after.strip()
        if not before.endswith(b"\n"):
            return
        if not (series := _SERIES.match(after)):
            raise TransientError("BadResponse", f"a line of {metric} is not Prometheus text")
        self._shown.add(metric)
        labels = dict(_LABEL.findall(series[1] or b"")) if self._wanted else {}
        if all(labels.get(name, b"") == value for name, value in self._wanted):
            self._sums[metric] = self._sums.get(metric, 0.0) + _number(metric, series[2])

    def _value(self, metric: str) -> float:
        scrape, kind = self._scrape, self._types.get(metric)
        if kind in (b"histogram", b"summary") and not (metric in self._sums and self._wanted):
            cure = f"take the rate of {metric}_count" + ", or pick a quantile" * (kind == b"summary")
            raise TransientError("WrongMetricType", f"{metric} is a {kind.decode()}; {cure}")
        if kind == b"counter" and not scrape.rate:
            raise TransientError("WrongMetricType", f"{metric} is a counter, which never falls; set rate: true")
        if metric in self._sums:
            return self._sums[metric]
        if metric in self._shown:
            raise TransientError("MetricNotFound", f"no series of {metric} has the labels of matchLabels")
        # A metric with labels has no series until the server first sets one.
        if kind or (scrape.lazy_prefix and (self._blank or self._has_prefix)):
            return 0.0
        cure = f"the server needs {scrape.hint}" if scrape.hint else "check metric, port and path"
        raise TransientError("MetricNotFound", f"its page has no metric {metric}; {cure}")


def _number(metric: str, text: bytes) -> float:
    try:
        if 0 <= (value := float(text)) <= LARGEST_VALUE:
            return value
    except ValueError:
        pass
    raise TransientError("InvalidValue", f"a value of {metric} is negative, too large or not a number")
