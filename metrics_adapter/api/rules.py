"""What rules add to the custom and external metrics APIs. Imported only by an adapter that has rules."""

import time

from fastapi import FastAPI, Request, Response

from metrics_adapter.api import discovery, usage
from metrics_adapter.api.requests import check_request, selector
from metrics_adapter.api.responses import (
    CUSTOM,
    EXTERNAL,
    metric_list,
    metric_name,
)
from metrics_adapter.rules.service import CustomRequest, Rules
from metrics_adapter.status import StatusError
from weir_core.duration import format_time
from weir_core.kube.kinds import Document

_ROOT = "/apis/custom.metrics.k8s.io/{version}"


class RuleRoutes:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def add_to(self, app: FastAPI) -> None:
        """The route of namespaced objects is in `metrics`, which calls `custom`."""
        app.add_route(f"{_ROOT}/namespaces/{{name}}/metrics/{{metric}}", self.custom)
        app.add_route(f"{_ROOT}/{{resource}}/{{name}}/{{metric}}", self.custom)
        usage.add_routes(app, self._rules)

    async def custom(self, request: Request) -> Response:
        check_request(request)
        path = request.path_params
        version, namespace, metric = path["version"], path.get("namespace", ""), path["metric"]
        api_version = f"custom.metrics.k8s.io/{version}"
        if api_version not in CUSTOM:
            raise StatusError(404, f"Weir does not serve {api_version}")
        objects, series = selector(request, "labelSelector"), selector(request, "metricLabelSelector")
        asked = CustomRequest(namespace, path.get("resource", "namespaces"), path["name"], metric, objects, series)
        resource, values = await self._rules.custom(asked)
        described = {"kind": resource.kind.name, "apiVersion": resource.kind.api_version}
        described |= {"namespace": namespace} if namespace else {}
        common = {"timestamp": format_time(time.time())} | metric_name(version, metric, series)
        items = [
            {"describedObject": {**described, "name": name}, **common, "value": value} for name, value in values.items()
        ]
        return metric_list("MetricValueList", api_version, items)

    async def external(self, request: Request, otherwise: str) -> Response:
        namespace, name = request.path_params["namespace"], request.path_params["metric"]
        values = await self._rules.external(namespace, name, selector(request, "labelSelector"), otherwise)
        common = {"metricName": name, "timestamp": format_time(time.time())}
        items = [common | {"metricLabels": labels, "value": value} for labels, value in values]
        return metric_list("ExternalMetricValueList", EXTERNAL, items)

    def offered(self, api_version: str) -> list[Document]:
        """For discovery: what the last relist found, which outlasts an outage of Prometheus."""
        index = self._rules.relister.index
        if api_version == EXTERNAL:
            names = sorted(name for spellings in index.external.values() for name in spellings)
            return [discovery.resource(name, "ExternalMetricValueList") for name in names]
        if api_version in CUSTOM:
            return [
                discovery.resource(f"{resource}/{name}", "MetricValueList", namespaced=resource.kind.namespaced)
                for resource in sorted(index.custom, key=str)
                for name in sorted(index.custom[resource])
            ]
        return []
