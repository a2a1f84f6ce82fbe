"""The resource metrics API, metrics.k8s.io. Imported only by an adapter that has rules."""

import time

from fastapi import FastAPI, Request, Response

from metrics_adapter.api.requests import check_request, field_filter, selector
from metrics_adapter.api.responses import (
    USAGE,
    json_response,
    metric_list,
)
from metrics_adapter.rules.objects import ObjectLabels
from metrics_adapter.rules.resources import NODES, PODS, Resource
from metrics_adapter.rules.service import Rules
from metrics_adapter.rules.usage import Usage, usage_of
from metrics_adapter.status import StatusError
from weir_core.duration import format_duration, format_time
from weir_core.kube.kinds import Document, Key
from weir_core.selectors import Selector
from weir_core.tasks import in_batches

_RUNNING = "status.phase=Running"
_NAMESPACES_AT_ONCE = 4


def add_routes(app: FastAPI, rules: Rules) -> None:
    async def items(request: Request, resource: Resource) -> list[Document]:
        check_request(request)
        namespace, name = request.path_params.get("namespace", ""), request.path_params.get("name")
        if namespace:
            rules.check_namespace(namespace)
        labels, wanted = Selector() if name else selector(request, "labelSelector"), field_filter(request)
        matching = await rules.objects.matching(resource, namespace, labels, _RUNNING if resource == PODS else "")
        common = {"timestamp": format_time(time.time()), "window": format_duration(rules.relister.rules.window)}

        async def of_namespace(each: str) -> list[Document]:
            names = [one for one in matching[each] if name in (None, one) and wanted(Key(each, one))]
            found = await usage_of(rules, resource, each, names) if names else {}
            return [_item(Key(each, one), matching[each][one], usage, common) for one, usage in found.items()]

        parts = await in_batches(of_namespace, list(matching), _NAMESPACES_AT_ONCE)
        return [item for part in parts for item in part]

    def add(resource: Resource, kind: str, *scopes: str) -> None:
        async def listed(request: Request) -> Response:
            return metric_list(f"{kind}List", USAGE, await items(request, resource))

        async def single(request: Request) -> Response:
            if found := await items(request, resource):
                return json_response({"kind": kind, "apiVersion": USAGE} | found[0])
            cause = "it is not running, or Prometheus lacks a usable CPU or memory sample for it"
            raise StatusError(404, f"{resource.singular} {request.path_params['name']} has no usage: {cause}")

        for scope in scopes:
            app.add_route(f"/apis/{USAGE}{scope}/{resource}", listed)
        app.add_route(f"/apis/{USAGE}{scopes[-1]}/{resource}/{{name}}", single)

    add(PODS, "PodMetrics", "", "/namespaces/{namespace}")
    add(NODES, "NodeMetrics", "")


def _item(key: Key, labels: ObjectLabels, usage: Usage, common: dict[str, str]) -> Document:
    metadata = {"name": key.name, "labels": labels, "creationTimestamp": common["timestamp"]}
    if not key.namespace:
        return {"metadata": metadata, **common, "usage": usage[""]}
    containers = [{"name": name, "usage": usage[name]} for name in sorted(usage)]
    return {"metadata": metadata | {"namespace": key.namespace}, **common, "containers": containers}
