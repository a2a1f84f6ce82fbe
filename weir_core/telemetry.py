"""Weir's own Prometheus metrics."""

from array import array
from collections.abc import Sequence

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from weir_core.pacing import paced

__all__ = ["CONTENT_TYPE", "Counter", "Gauge", "GaugeSeries", "Histogram", "render_registered"]

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_CHUNK = 50

disable_created_metrics()  # type: ignore[no-untyped-call]


def render_registered() -> bytes:
    return generate_latest()


class _Chunk:
    def __init__(self, family: Metric) -> None:
        self._family = family

    def collect(self) -> list[Metric]:
        return [self._family]


class GaugeSeries:
    """One gauge's thousands of series, held compactly, and rendered a few at a time so that requests get a turn."""

    def __init__(self, name: str, description: str, label_names: Sequence[str]) -> None:
        self._head = (name, description)
        self._label_names = label_names
        self._labels: list[Sequence[str]] = []
        self._values = array("d")

    def add(self, labels: Sequence[str], value: float | None) -> None:
        if value is not None:
            self._labels.append(labels)
            self._values.append(value)

    async def render(self, page: bytearray) -> None:
        async for start in paced(range(0, len(self._labels), _CHUNK)):
            family, end = GaugeMetricFamily(*self._head, labels=self._label_names), start + _CHUNK
            for labels, value in zip(self._labels[start:end], self._values[start:end], strict=True):
                family.add_metric(labels, value)
            text = generate_latest(_Chunk(family))
            page += text.split(b"\n", 2)[2] if start else text  # HELP and TYPE may stand only once
