"""Weir's own Prometheus metrics."""

from collections.abc import Mapping, Sequence

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from weir_core.pacing import paced

__all__ = ["CONTENT_TYPE", "Counter", "Gauge", "Histogram", "render_gauge", "render_registered"]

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


async def render_gauge(name: str, description: str, samples: Sequence[tuple[Mapping[str, str], float]]) -> bytes:
    """Render one gauge a few series at a time, since thousands at once would hold up requests."""
    parts: list[bytes] = []
    async for start in paced(range(0, len(samples), _CHUNK)):
        family = GaugeMetricFamily(name, description)
        for labels, value in samples[start : start + _CHUNK]:
            family.add_sample(name, dict(labels), value)
        text = generate_latest(_Chunk(family))
        parts.append(text.split(b"\n", 2)[2] if parts else text)  # HELP and TYPE may stand only once
    return b"".join(parts)
