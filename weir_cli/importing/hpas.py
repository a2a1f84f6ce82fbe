"""A plain HPA as an Autoscaler that adopts it."""

import json
from dataclasses import replace
from typing import Any

from weir_core.keda import native
from weir_core.keda.connections import Use
from weir_core.keda.environment import Context
from weir_core.keda.fields import Field, Item, Report
from weir_core.keda.output import carried, resource, scale_target
from weir_core.kube import kinds
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.declaration import Json

_ALPHA = "autoscaling.alpha.kubernetes.io/"
_FIELDS = {
    "autoscaling/v1": ("targetCPUUtilizationPercentage",),
    "autoscaling/v2beta1": ("metrics",),
    "autoscaling/v2beta2": ("metrics", "behavior"),
    "autoscaling/v2": ("metrics", "behavior"),
}
_KEDAS = "passed over: it is KEDA's; use weir import keda"
_WEIRS = "passed over: it is Weir's already"
_OWNERS = {"ScaledObject": _KEDAS, "keda-operator": _KEDAS, "Autoscaler": _WEIRS, "weir": _WEIRS}


def convert(item: Item, context: Context) -> tuple[Json, list[Use]] | None:
    report, spec, version = context.report, item["spec"], item["apiVersion"].text()
    owners = [each["kind"] for each in item["metadata"]["ownerReferences"].each()]
    for owner in (*owners, item["metadata"]["labels"]["app.kubernetes.io/managed-by"]):
        if owner.text() in _OWNERS:
            report.note(owner, _OWNERS[owner.text()])
            return None
    for owner in owners:
        report.lose(owner, "Weir adopts the HPA only once this owner has let go of it")
    if version not in _FIELDS:
        item["apiVersion"].refuse(f"must be one of {', '.join(_FIELDS)}")
    report.others(spec, ("scaleTargetRef", "minReplicas", "maxReplicas", *_FIELDS[version]))
    report.others(spec["scaleTargetRef"], ("apiVersion", "kind", "name"))
    if spec["minReplicas"].integer(1) == 0:
        cure = "to keep scaling to zero, turn the metric into a signal that reads its source, and set minReplicas: 0"
        report.lose(spec["minReplicas"], f"it becomes 1, since a native metric cannot wake a workload; {cure}")
    metadata = {part: carried(item, part, report) or None for part in ("labels", "annotations")}
    converted = {
        "scaleTargetRef": scale_target(spec["scaleTargetRef"], report),
        "minReplicas": max(1, spec["minReplicas"].integer(1)),
        "maxReplicas": spec["maxReplicas"].integer(),
        "metrics": _metrics(item, version, report),
        "behavior": _behavior(item, version, report) or None,
        "mode": "Preview" if context.options.preview else None,
        "hpa": {"name": item.name, "adopt": True, **metadata},
    }
    return resource(item, kinds.AUTOSCALER, AutoscalerSpec, metadata, converted), []


def _metrics(item: Item, version: str, report: Report) -> list[Json]:
    first = version == "autoscaling/v1"
    listed = _annotation(item, "metrics") if first else item["spec"]["metrics"]
    metrics = [native.metric(each, report, old="behavior" not in _FIELDS[version]) for each in listed.each()]
    cpu = item["spec"]["targetCPUUtilizationPercentage"]
    if (first and cpu) or not metrics:
        goal = {"type": "Utilization", "averageUtilization": cpu.integer(80) if first else 80}
        metrics.append(native.resource_metric("cpu", "", goal))
    return metrics


def _behavior(item: Item, version: str, report: Report) -> Json:
    if "behavior" in _FIELDS[version]:
        return native.behavior(item["spec"]["behavior"], report)
    written = _annotation(item, "behavior")
    rules = native.behavior(replace(written, value=_uncapitalized(written.value)), report)
    for way, name in (("scaleUp", "scale-up-tolerance"), ("scaleDown", "scale-down-tolerance")):
        if tolerance := item["metadata"]["annotations"][_ALPHA + name]:
            rules.setdefault(way, {})["tolerance"] = tolerance.quantity()
    return rules


def _annotation(item: Item, name: str) -> Field:
    field = item["metadata"]["annotations"][_ALPHA + name]
    try:
        return replace(field, value=json.loads(field.text("null")))
    except (ValueError, RecursionError):
        field.refuse("is not valid JSON")


def _uncapitalized(node: Any, depth: int = 4) -> Any:
    """The API server writes this annotation with Go's field names."""
    if isinstance(node, dict) and depth:
        return {key[:1].lower() + key[1:]: _uncapitalized(child, depth - 1) for key, child in node.items()}
    return [_uncapitalized(child, depth - 1) for child in node] if isinstance(node, list) and depth else node
