"""The external and custom metrics APIs."""

import time
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request, Response

from metrics_adapter.api.requests import check_request, json_response, selector
from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.readings.values import Lookup, NoSuchNameError, Values
from metrics_adapter.status import StatusError
from weir_core.duration import format_time
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.quantity import format_quantity
from weir_core.selectors import Selector

if TYPE_CHECKING:
    from metrics_adapter.api.rules import RuleRoutes

EXTERNAL = "external.metrics.k8s.io/v1beta1"
CUSTOM = ("custom.metrics.k8s.io/v1beta2", "custom.metrics.k8s.io/v1beta1")

_AUTOSCALERS = ("autoscalers.weir.dev", "autoscaler.weir.dev")


def add_routes(app: FastAPI, lookup: Lookup, catalog: Catalog, rules: "RuleRoutes | None") -> None:
    async def external(request: Request) -> Response:
        check_request(request)
        namespace, name = request.path_params["namespace"], request.path_params["metric"]
        try:
            values = await lookup.external(namespace, name, selector(request, "labelSelector"))
        except NoSuchNameError as error:
            if rules is None:
                raise
            return await rules.external(request, str(error))
        common = {"metricName": name, "timestamp": _timestamp(values)}
        items = [common | {"metricLabels": labels, "value": _quantity(value)} for labels, value in values.series]
        return metric_list("ExternalMetricValueList", EXTERNAL, items)

    async def custom(request: Request) -> Response:
        check_request(request)
        version, namespace, resource, name, signal = request.path_params.values()
        api_version = f"custom.metrics.k8s.io/{version}"
        if rules and (resource not in _AUTOSCALERS or "_" in signal):  # no signal's name has an underscore
            return await rules.custom(request)
        if api_version not in CUSTOM or resource not in _AUTOSCALERS:
            raise StatusError(404, f"Weir has no metric {signal!r} for {resource}; it serves {_AUTOSCALERS[0]}")
        series = selector(request, "metricLabelSelector")
        keys = _matching(catalog, namespace, selector(request, "labelSelector"), signal) if name == "*" else None
        items = [
            _custom_item(version, key, signal, series, await lookup.signal(key, signal, series))
            for key in ([Key(namespace, name)] if keys is None else keys)
        ]
        return metric_list("MetricValueList", api_version, items)

    # Plain routes, because FastAPI's parameter handling would take a third of a request's time.
    app.add_route(f"/apis/{EXTERNAL}/namespaces/{{namespace}}/{{metric}}", external)
    app.add_route("/apis/custom.metrics.k8s.io/{version}/namespaces/{namespace}/{resource}/{name}/{metric}", custom)


def _matching(catalog: Catalog, namespace: str, labels: Selector, signal: str) -> list[Key]:
    return sorted(
        key
        for key, entry in catalog.autoscalers.items()
        if key.namespace == namespace and labels.matches(entry.stored.labels)
        if entry.bound and not entry.combine and signal in entry.bound.bindings
    )


def _custom_item(version: str, key: Key, signal: str, series: Selector, values: Values) -> Document:
    kind = kinds.AUTOSCALER
    described = {"kind": kind.name, "apiVersion": kind.api_version, "namespace": key.namespace, "name": key.name}
    item = {"describedObject": described, "timestamp": _timestamp(values), "value": _quantity(values.series[0].value)}
    return item | metric_name(version, signal, series)


def metric_name(version: str, name: str, series: Selector) -> Document:
    """The part of a custom item in which the two versions differ."""
    if version == "v1beta1":
        return {"metricName": name, "selector": series.to_json()}
    return {"metric": {"name": name, "selector": series.to_json()}}


def metric_list(kind: str, api_version: str, items: list[Document]) -> Response:
    return json_response({"kind": kind, "apiVersion": api_version, "metadata": {}, "items": items})


def _timestamp(values: Values) -> str:
    return format_time(time.time() - (time.monotonic() - values.time))


def _quantity(value: float) -> str:
    try:
        return format_quantity(value)
    except ValueError as error:
        raise StatusError(503, str(error)) from None
