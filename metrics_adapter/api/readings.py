"""The Readings API."""

from collections.abc import AsyncIterator

from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse

from metrics_adapter.api.requests import check_request, field_filter, json_response, parameter, selector
from metrics_adapter.catalog.catalog import Catalog, Entry
from metrics_adapter.readings.readings import Readings
from metrics_adapter.readings.values import Lookup
from metrics_adapter.status import JSON, StatusError, encode
from weir_core.kube.kinds import READING, Document, Key
from weir_core.pacing import paced

_COLUMNS = [
    {"name": name, "type": "string", "format": "name" if name == "Name" else "", "description": text, "priority": wide}
    for name, text, wide in (
        ("Name", "The Autoscaler.", 0),
        ("Signals", "Each signal's value, or why it has none.", 0),
        ("Wish", "The largest wish, before any limit.", 0),
        ("Granted", "That wish within the bounds.", 0),
        ("Replicas", "The target's count.", 0),
        ("Limit", "What limits the wish.", 0),
        ("Error", "Why a signal has no value.", 1),
    )
]
_READINGS_A_PIECE = 20
_LIST = f'"kind":"ReadingList","apiVersion":"{READING.api_version}"'
_TABLE = f'"kind":"Table","apiVersion":"meta.k8s.io/v1","metadata":{{}},"columnDefinitions":{encode(_COLUMNS)}'


def add_routes(app: FastAPI, readings: Readings, catalog: Catalog, lookup: Lookup) -> None:
    async def listed(request: Request) -> Response:
        check_request(request)
        lookup.require_synced()
        namespace = request.path_params.get("namespace", "")
        if parameter(request, "view") == "summary":
            items, version = await readings.summaries(namespace)
            rest = "" if version == parameter(request, "known") else f',"items":[{items}]'
            return Response(f'{{{_LIST},"metadata":{{"resourceVersion":"{version}"}}{rest}}}', media_type=JSON)
        entries = _selected(request, catalog, namespace)
        return StreamingResponse(_pieces(readings, entries, _wants_table(request)), media_type=JSON)

    async def single(request: Request) -> Response:
        check_request(request)
        lookup.require_synced()
        key = Key(request.path_params["namespace"], request.path_params["name"])
        entry = catalog.autoscalers.get(key)
        if entry is None:
            raise StatusError(404, f"there is no Autoscaler {key}, and so no Reading")
        if _wants_table(request):
            return Response(f'{{{_TABLE},"rows":[{encode(_row(readings.reading(entry)))}]}}', media_type=JSON)
        return json_response(await readings.detailed(entry))

    root = f"/apis/{READING.api_version}"
    app.add_route(f"{root}/readings", listed)
    app.add_route(f"{root}/namespaces/{{namespace}}/readings", listed)
    app.add_route(f"{root}/namespaces/{{namespace}}/readings/{{name}}", single)


async def _pieces(readings: Readings, entries: list[Entry], table: bool) -> AsyncIterator[str]:
    """A list is sent as it is made: thousands of Readings at once would take several times their size in memory."""
    yield f'{{{_TABLE},"rows":[' if table else f'{{{_LIST},"metadata":{{}},"items":['
    async for start in paced(range(0, len(entries), _READINGS_A_PIECE)):
        some = map(readings.reading, entries[start : start + _READINGS_A_PIECE])
        yield ("," if start else "") + ",".join(map(encode, map(_row, some) if table else some))
    yield "]}"


def _selected(request: Request, catalog: Catalog, namespace: str) -> list[Entry]:
    labels, wanted = selector(request, "labelSelector"), field_filter(request)
    keys = [key for key in catalog.autoscalers if namespace in ("", key.namespace) and wanted(key)]
    return [entry for key in sorted(keys) if labels.matches((entry := catalog.autoscalers[key]).stored.labels)]


def _wants_table(request: Request) -> bool:
    return "as=Table" in request.headers.get("accept", "").partition(",")[0]


def _row(reading: Document) -> Document:
    signals = [
        f"{s['name']}=<{s['error']['reason']}>"
        if "error" in s
        else f"{s['name']}={s['value']:.10g} {s['unit']}".strip()
        for s in reading["signals"]
    ]
    errors = [part["error"]["message"] for part in (reading, *reading["signals"]) if "error" in part]
    counts = [str(reading.get(name, "-")) for name in ("wish", "granted", "replicas", "limit")]
    return {
        "cells": [reading["metadata"]["name"], ", ".join(signals) or "-", *counts, errors[0] if errors else "-"],
        "object": {"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": reading["metadata"]},
    }
