"""The forms in which the routes answer."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import TypeVar

from fastapi import Response
from fastapi.responses import StreamingResponse

from metrics_adapter.status import JSON, encode
from weir_core.kube.kinds import Document
from weir_core.pacing import paced
from weir_core.selectors import Selector

T = TypeVar("T")

EXTERNAL = "external.metrics.k8s.io/v1beta1"
CUSTOM = ("custom.metrics.k8s.io/v1beta2", "custom.metrics.k8s.io/v1beta1")
USAGE = "metrics.k8s.io/v1beta1"
HISTORY_KIND = "ReadingHistory"


def json_response(document: object) -> Response:
    return Response(encode(document), media_type=JSON)


def streamed(head: Document, field: str, items: Sequence[T], show: Callable[[T], Document], at_once: int) -> Response:
    """A list is sent as it is made, since thousands of items at once would take several times their size in memory."""

    async def pieces() -> AsyncIterator[str]:
        yield f'{encode(head)[:-1]},"{field}":['
        async for start in paced(range(0, len(items), at_once)):
            yield ("," if start else "") + encode([show(item) for item in items[start : start + at_once]])[1:-1]
        yield "]}"

    return StreamingResponse(pieces(), media_type=JSON)


def metric_list(kind: str, api_version: str, items: list[Document]) -> Response:
    return json_response({"kind": kind, "apiVersion": api_version, "metadata": {}, "items": items})


def metric_name(version: str, name: str, series: Selector) -> Document:
    """The part of a custom item in which the two versions differ."""
    if version == "v1beta1":
        return {"metricName": name, "selector": series.to_json()}
    return {"metric": {"name": name, "selector": series.to_json()}}
