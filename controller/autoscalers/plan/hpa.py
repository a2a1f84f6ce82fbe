"""The HPA that an Autoscaler should have."""

import json
from typing import Any

from controller.autoscalers.plan.behavior import hpa_behavior
from controller.autoscalers.plan.bounds import Plan
from weir_core.inputs import Input, inputs_of
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.quantity import format_quantity, parse_quantity
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

LABELS = {"app.kubernetes.io/managed-by": "weir"}
STAGED_TARGET = "weir.dev/staged-target"
"""On an HPA that drives a proxy, the workload that it holds through it, as GROUP/KIND/NAME."""

# What the API server puts in place of no metrics. With equal bounds it has no effect.
_CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}


def owner_reference(autoscaler: Stored[AutoscalerSpec]) -> Document:
    kind = kinds.AUTOSCALER
    identity = {"apiVersion": kind.api_version, "kind": kind.name, "name": autoscaler.key.name, "uid": autoscaler.uid}
    return identity | {"controller": True, "blockOwnerDeletion": True}


def scale_target(autoscaler: Stored[AutoscalerSpec]) -> Document:
    spec, proxy = autoscaler.spec, kinds.SCALE_PROXY
    if spec.proxied or spec.scale_target_ref is None:
        return {"apiVersion": proxy.api_version, "kind": proxy.name, "name": autoscaler.key.name}
    return spec.scale_target_ref.to_json()


def held_target(autoscaler: Stored[AutoscalerSpec]) -> Document:
    """What no other HPA may scale."""
    spec = autoscaler.spec
    return spec.scale_target_ref.to_json() if spec.staged and spec.scale_target_ref else scale_target(autoscaler)


def desired_hpa(autoscaler: Stored[AutoscalerSpec], name: str, plan: Plan, metrics_api: str) -> Document:
    spec, options = autoscaler.spec, autoscaler.spec.hpa
    metrics = [_metric(autoscaler, source, metrics_api) for source in inputs_of(spec)]
    if not spec.proxied:
        metrics += [metric.to_json() for metric in spec.metrics]
    body = {
        "scaleTargetRef": scale_target(autoscaler),
        "minReplicas": plan.hpa_bounds[0],
        "maxReplicas": plan.hpa_bounds[1],
        "metrics": metrics or [_CPU],
    }
    if behavior := hpa_behavior(spec, plan.frozen):
        body["behavior"] = behavior
    annotations = (options and options.annotations) or {}
    if spec.staged and (ref := spec.scale_target_ref):
        annotations = annotations | {STAGED_TARGET: f"{ref.api_version.rpartition('/')[0]}/{ref.kind}/{ref.name}"}
    document = kinds.HPA.document(
        Key(autoscaler.key.namespace, name),
        labels=LABELS | ((options and options.labels) or {}),
        annotations=annotations,
        ownerReferences=[owner_reference(autoscaler)],
    )
    return document | {"spec": body}


def _metric(autoscaler: Stored[AutoscalerSpec], source: Input, metrics_api: str) -> Document:
    if source.native and source.per_replica:
        return source.native.to_json()
    written = source.served_against(proxied=autoscaler.spec.proxied).in_thousandths()
    number, selector = format_quantity(written.number), {"matchLabels": written.labels}
    if written.per_replica:
        target = {"type": "AverageValue", "averageValue": number}
    else:
        target = {"type": "Value", "value": number}
    if metrics_api == "external":
        named = {"name": f"{autoscaler.key.name}.{source.name}", "selector": selector}
        return {"type": "External", "external": {"metric": named, "target": target}}
    described = {"apiVersion": kinds.AUTOSCALER.api_version, "kind": "Autoscaler", "name": autoscaler.key.name}
    named = {"name": source.name, "selector": selector}
    return {"type": "Object", "object": {"describedObject": described, "metric": named, "target": target}}


def canonical(spec: Document) -> str:
    """Equal for two HPA specs that mean the same, however the API server has rewritten one."""
    plain = _plain(spec, "")
    plain["metrics"] = sorted(json.dumps(metric, sort_keys=True) for metric in plain.get("metrics", ()))
    return json.dumps(plain, sort_keys=True, separators=(",", ":"))


def _plain(node: Any, parent: str) -> Any:
    if isinstance(node, list):
        return [_plain(child, parent) for child in node]
    if not isinstance(node, dict) or parent == "matchLabels":
        return node
    plain = {
        key: _by_value(child)
        if key == "tolerance" or (parent == "target" and key in ("value", "averageValue"))
        else _plain(child, key)
        for key, child in node.items()
        if child is not None
    }
    return {key: child for key, child in plain.items() if child not in ([], {})}


def _by_value(quantity: str | float) -> str:
    try:
        return str(parse_quantity(quantity).normalize())
    except ValueError:  # Kubernetes takes larger exponents than Weir does, and this may be anyone's HPA
        return str(quantity)
