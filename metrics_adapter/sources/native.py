"""Native HPA metrics, measured as the HPA would. It cannot do so itself for a proxy, which has no pods."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Document
from weir_core.pods import is_ready
from weir_core.quantity import parse_quantity
from weir_core.resources.native import MetricIdentifier, NativeMetric, ObjectMetric

INTERVAL = 5.0


@dataclass(frozen=True)
class NativeQuery:
    namespace: str
    pod_selector: str
    metric: NativeMetric = field(compare=False)
    text: str
    """The metric as JSON, for hashing."""


def pod_average(values: Mapping[str, tuple[float, float]], missing: Mapping[str, float], target: float) -> float:
    """The weighted mean of (total, weight) by pod. As in the HPA, a pod with no value yet only damps the change."""
    total, weight = (sum(pair[index] for pair in values.values()) for index in (0, 1))
    unseen = sum(missing.values())
    if total / weight < target:
        return (total + target * unseen) / (weight + unseen)
    return max(target, total / (weight + unseen))


class NativeSource(PolledSource[NativeQuery]):
    def __init__(self, kube: Kube, discovery: Discovery) -> None:
        super().__init__(None)
        self._kube = kube
        self._discovery = discovery

    async def read(self, query: NativeQuery, timeout: float) -> Result:
        started, metric = time.monotonic(), query.metric
        if metric.of_pods:
            return Sample(await self._of_pods(query), started)
        if metric.object:
            items = await self._custom(query.namespace, await self._object_path(metric.object), metric.object.metric)
        else:
            assert metric.external is not None
            named = metric.external.metric
            path = f"/apis/external.metrics.k8s.io/v1beta1/namespaces/{query.namespace}/{_segment(named.name.lower())}"
            items = (await self._kube.get(path, {"labelSelector": _selector(named)})).get("items") or []
        if not items:
            return Failure("EmptyResult", "the metrics API gives no value for it")
        return Sample(sum(_number(item["value"]) for item in items), started)

    async def _of_pods(self, query: NativeQuery) -> float:
        selector = {"labelSelector": query.pod_selector}
        listed = await self._kube.get(kinds.POD.path(query.namespace), selector | {"resourceVersion": "0"})
        weights = {pod["metadata"]["name"]: _weight(pod, query.metric) for pod in listed["items"] if is_ready(pod)}
        if not weights:
            raise WaitingError("NoReadyPods", f"no ready pod in {query.namespace} matches {query.pod_selector}")
        totals = await self._pod_totals(query, selector)
        values = {name: (totals[name], weight) for name, weight in weights.items() if name in totals}
        if not values:
            raise WaitingError("EmptyResult", "the metrics API has no value for any of the ready pods")
        missing = {name: weight for name, weight in weights.items() if name not in totals}
        return pod_average(values, missing, float(query.metric.target.number))

    async def _pod_totals(self, query: NativeQuery, selector: dict[str, str]) -> dict[str, float]:
        if query.metric.pods:
            items = await self._custom(query.namespace, "pods/*", query.metric.pods.metric, selector)
            return {item["describedObject"]["name"]: _number(item["value"]) for item in items}
        totals, resource = {}, _resource(query.metric)
        for pod in (await self._kube.get(kinds.POD_METRICS.path(query.namespace), selector)).get("items") or ():
            usage = [part["usage"].get(resource) for part in _chosen(pod["containers"], query.metric)]
            if usage and None not in usage:
                totals[pod["metadata"]["name"]] = sum(map(_number, usage))
        return totals

    async def _object_path(self, metric: ObjectMetric) -> str:
        described = metric.described_object
        kind = await self._discovery.kind(described.api_version or "v1", described.kind)
        group = kind.api_version.rpartition("/")[0]
        if (group, kind.name) == ("", "Namespace"):
            return "metrics"
        return f"{kind.plural}.{group}".rstrip(".") + f"/{_segment(described.name)}"

    async def _custom(
        self, namespace: str, objects: str, named: MetricIdentifier, params: Mapping[str, str] | None = None
    ) -> list[Document]:
        version = await self._discovery.preferred_version("custom.metrics.k8s.io")
        path = f"/apis/{version}/namespaces/{namespace}/{objects}/{_segment(named.name)}"
        page = await self._kube.get(path, {**(params or {}), "metricLabelSelector": _selector(named)})
        return page.get("items") or []


def _weight(pod: Document, metric: NativeMetric) -> float:
    """What a pod's total is divided by: a hundredth of its requests for a utilization, else 1."""
    if metric.target.type != "Utilization":
        return 1.0
    spec, resource = pod["spec"], _resource(metric)
    sidecars = [part for part in spec.get("initContainers") or () if part.get("restartPolicy") == "Always"]
    whole = metric.resource and resource in spec.get("resources", {}).get("requests", {})
    parts = [spec] if whole else _chosen([*spec["containers"], *sidecars], metric)
    requests = [part.get("resources", {}).get("requests", {}).get(resource) for part in parts]
    if None in requests or not sum(map(_number, requests)):
        raise WaitingError("MissingRequest", f"a utilization needs a {resource} request on each container it covers")
    return sum(map(_number, requests)) / 100


def _resource(metric: NativeMetric) -> str:
    source = metric.resource or metric.container_resource
    return source.name if source else ""


def _chosen(containers: list[Document], metric: NativeMetric) -> list[Document]:
    only = metric.container_resource and metric.container_resource.container
    return [container for container in containers if only in (None, container["name"])]


def _selector(named: MetricIdentifier) -> str:
    return str(named.selector.compile()) if named.selector else ""


def _segment(text: str) -> str:
    return quote(text, safe="")


def _number(quantity: str | float) -> float:
    return float(parse_quantity(quantity))
