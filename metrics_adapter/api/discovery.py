"""Discovery and OpenAPI. They ask no one: if discovery fails, no namespace in the cluster can be deleted."""

from collections.abc import Awaitable, Callable, Iterable

from fastapi import FastAPI, Request, Response

from metrics_adapter.api.responses import (
    CUSTOM,
    EXTERNAL,
    HISTORY_KIND,
    USAGE,
    json_response,
)
from metrics_adapter.catalog import on_demand
from metrics_adapter.status import StatusError
from weir_core.kube.kinds import READING, Document

Route = Callable[[Request], Awaitable[Response]]
Offered = Callable[[str], list[Document]]
"""What rules add to a group's version."""


def resource(name: str, kind: str, **more: object) -> Document:
    return {"name": name, "singularName": "", "namespaced": True, "kind": kind, "verbs": ["get"], **more}


# Clients complain of an empty list, and a long one slows every kubectl. The HPA never reads it.
_RESOURCES = {
    EXTERNAL: [resource(on_demand.NAME, "ExternalMetricValueList")],
    **{version: [resource("autoscalers.weir.dev/signal", "MetricValueList")] for version in CUSTOM},
    READING.api_version: [
        resource(READING.plural, READING.name, singularName="reading", verbs=["get", "list"]),
        resource(f"{READING.plural}/history", HISTORY_KIND),
    ],
}
# Listed even when the rules have no resourceRules, so that an edit cannot make the APIService unavailable.
_USAGE_RESOURCES = [
    resource("nodes", "NodeMetrics", namespaced=False, verbs=["get", "list"]),
    resource("pods", "PodMetrics", verbs=["get", "list"]),
]


def _groups(group_versions: Iterable[str]) -> dict[str, Document]:
    groups: dict[str, Document] = {}
    for group_version in group_versions:
        name, _, version = group_version.partition("/")
        entry = {"groupVersion": group_version, "version": version}
        groups.setdefault(name, {"name": name, "preferredVersion": entry, "versions": []})["versions"].append(entry)
    return groups


def _constant(document: Document) -> Route:
    async def route(_: Request) -> Response:
        return json_response(document)

    return route


def _listing(version: str, own: list[Document], offered: Offered | None) -> Route:
    async def route(_: Request) -> Response:
        resources = {entry["name"]: entry for entry in (*own, *(offered(version) if offered else ()))}
        head = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": version}
        return json_response(head | {"resources": list(resources.values())})

    return route


def add_routes(app: FastAPI, offered: Offered | None) -> None:
    served = _RESOURCES | ({USAGE: _USAGE_RESOURCES} if offered else {})
    groups = _groups(served)

    async def group_list(request: Request) -> Response:
        if "apidiscovery.k8s.io" in request.headers.get("accept", ""):
            # The one answer on which every version of the aggregator goes on to ask each group.
            raise StatusError(406, "aggregated discovery is not served")
        return json_response({"kind": "APIGroupList", "apiVersion": "v1", "groups": list(groups.values())})

    app.add_route("/apis", group_list)
    for name, group in groups.items():
        app.add_route(f"/apis/{name}", _constant({"kind": "APIGroup", "apiVersion": "v1"} | group))
    for version, own in served.items():
        app.add_route(f"/apis/{version}", _listing(version, own, offered))
        app.add_route(f"/apis/{version}/", _listing(version, own, offered))
    swagger = {"swagger": "2.0", "info": {"title": "Weir", "version": "v1alpha1"}, "paths": {}, "definitions": {}}
    app.add_route("/openapi/v2", _constant(swagger))
    app.add_route("/openapi/v3", _constant({"paths": {}}))
