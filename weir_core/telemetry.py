"""Weir's own Prometheus metrics, and the reading of others'."""

import re
from array import array
from collections.abc import Iterator, Sequence

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.parser import text_string_to_metric_families

from weir_core.errors import TransientError
from weir_core.pacing import paced

__all__ = ["CONTENT_TYPE", "Counter", "Gauge", "GaugeSeries", "Histogram", "read_series", "render_registered"]

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

MAX_METRIC_BYTES = 256 << 10

_CHUNK = 50
_LONGEST_LINE = 16 << 10

disable_created_metrics()  # type: ignore[no-untyped-call]


def render_registered() -> bytes:
    return generate_latest()


def read_series(page: str, name: str) -> Iterator[tuple[dict[str, str], float]]:
    """The labels and value of each series of one metric in Prometheus text. Raises ValueError and TransientError.

    The parser is slow, so it gets only that metric's lines, and the first, which shows if this is such text at all.
    """
    if first := re.search(r"(?m)^[ \t]*[^#\s].*", page):
        _read_line(first[0])
    size = 0
    for line in re.finditer(rf"(?m)^[ \t]*{re.escape(name)}[ \t{{].*", page):
        if (size := size + len(line[0])) > MAX_METRIC_BYTES:
            message = (
                f"the metric's series are over the limit of {MAX_METRIC_BYTES >> 10} KiB; have Prometheus read them"
            )
            raise TransientError("ResponseTooLarge", message)
        yield _read_line(line[0])


def _read_line(line: str) -> tuple[dict[str, str], float]:
    if len(line) > _LONGEST_LINE:
        raise ValueError("a line is too long")
    try:
        (family,) = text_string_to_metric_families(line)
        return family.samples[0].labels, float(family.samples[0].value)
    except (ArithmeticError, LookupError, ValueError):
        raise ValueError("a line is not a sample") from None


class _Chunk:
    def __init__(self, family: Metric) -> None:
        self._family = family

    def collect(self) -> list[Metric]:
        return [self._family]


class GaugeSeries:
    """One gauge's thousands of series, held compactly, and rendered a few at a time so that requests get a turn."""

    def __init__(self, name: str, description: str, label_names: Sequence[str]) -> None:
        self._head = (name, description)
        self._family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        self._label_names = label_names
        self._labels: list[Sequence[str]] = []
        self._values = array("d")

    def add(self, labels: Sequence[str], value: float | None) -> None:
        if value is not None:
            self._labels.append(labels)
            self._values.append(value)

    async def render(self, page: bytearray) -> None:
        async for start in paced(range(0, len(self._labels), _CHUNK)):
            family, end = self._family(*self._head, labels=self._label_names), start + _CHUNK
            for labels, value in zip(self._labels[start:end], self._values[start:end], strict=True):
                family.add_metric(labels, value)
            text = generate_latest(_Chunk(family))
            page += text.split(b"\n", 2)[2] if start else text  # HELP and TYPE may stand only once
