"""Discovery and OpenAPI. They are constant: if discovery fails, no namespace in the cluster can be deleted."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

from metrics_adapter import on_demand
from metrics_adapter.api import history
from metrics_adapter.api.metrics import CUSTOM, EXTERNAL
from metrics_adapter.api.requests import json_response
from metrics_adapter.status import StatusError
from weir_core.kube.kinds import READING, Document


def _resource(name: str, kind: str, **more: object) -> Document:
    return {"name": name, "singularName": "", "namespaced": True, "kind": kind, "verbs": ["get"], **more}


# Clients complain of an empty list, and a long one slows every kubectl. The HPA never reads it.
_RESOURCES = {
    EXTERNAL: _resource(on_demand.NAME, "ExternalMetricValueList"),
    **{version: _resource("autoscalers.weir.dev/signal", "MetricValueList") for version in CUSTOM},
    READING.api_version: _resource(READING.plural, READING.name, singularName="reading", verbs=["get", "list"]),
}
_SUBRESOURCES = {READING.api_version: [_resource(f"{READING.plural}/history", history.KIND)]}


def _groups() -> dict[str, Document]:
    groups: dict[str, Document] = {}
    for group_version in _RESOURCES:
        name, _, version = group_version.partition("/")
        entry = {"groupVersion": group_version, "version": version}
        groups.setdefault(name, {"name": name, "preferredVersion": entry, "versions": []})["versions"].append(entry)
    return groups


def _constant(document: Document) -> Callable[[Request], Awaitable[Response]]:
    async def route(_: Request) -> Response:
        return json_response(document)

    return route


async def _group_list(request: Request) -> Response:
    if "apidiscovery.k8s.io" in request.headers.get("accept", ""):
        # The one answer on which every version of the aggregator goes on to ask each group.
        raise StatusError(406, "aggregated discovery is not served")
    return json_response({"kind": "APIGroupList", "apiVersion": "v1", "groups": list(_groups().values())})


def add_routes(app: FastAPI) -> None:
    app.add_route("/apis", _group_list)
    for name, group in _groups().items():
        app.add_route(f"/apis/{name}", _constant({"kind": "APIGroup", "apiVersion": "v1"} | group))
    for version, resource in _RESOURCES.items():
        resources = [resource, *_SUBRESOURCES.get(version, ())]
        listing = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": version, "resources": resources}
        app.add_route(f"/apis/{version}", _constant(listing))
        app.add_route(f"/apis/{version}/", _constant(listing))
    swagger = {"swagger": "2.0", "info": {"title": "Weir", "version": "v1alpha1"}, "paths": {}, "definitions": {}}
    app.add_route("/openapi/v2", _constant(swagger))
    app.add_route("/openapi/v3", _constant({"paths": {}}))
