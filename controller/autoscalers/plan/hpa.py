"""The HPA that an Autoscaler should have, and the record on it of what must be undone."""

import json
from collections.abc import Sequence

from controller.autoscalers.plan.behavior import hpa_behavior
from controller.runtime.objects import LABELS, STAGED_TARGET, owner_reference
from controller.runtime.release import RELEASE, Release, Wake
from controller.targets.claims import scale_target
from controller.targets.decision import Plan, Situation
from weir_core.inputs import Input
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.quantity import format_quantity
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

# What the API server puts in place of no metrics. With equal bounds it has no effect.
_CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}


def desired_hpa(
    autoscaler: Stored[AutoscalerSpec], inputs: Sequence[Input], name: str, plan: Plan, metrics_api: str
) -> Document:
    spec, options = autoscaler.spec, autoscaler.spec.hpa
    metrics = [_metric(autoscaler, source, metrics_api) for source in inputs]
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


def with_release(hpa: Document, release: Release) -> Document:
    """With nothing to undo, the HPA keeps its owner, and garbage collection is enough."""
    metadata = dict(hpa["metadata"])
    metadata["annotations"] = {key: text for key, text in metadata["annotations"].items() if key != RELEASE}
    if release.wake or release.original:
        metadata["annotations"][RELEASE] = json.dumps(release.to_json(), sort_keys=True, separators=(",", ":"))
        del metadata["ownerReferences"]
    return hpa | {"metadata": metadata}


def wake_on_release(situation: Situation, plan: Plan, real: int, before: Release | None) -> Wake | None:
    """From before Weir takes a workload under its usual floor until it is back. `paused-replicas` is the user's own."""
    spec = situation.spec
    if spec.scale_target_ref is None or spec.mode == "Preview":
        return None
    if pause := situation.pause:
        kept = before.wake if before and pause.replicas is None else None
        return kept if kept and real < kept.replicas else None
    floor = max(1, spec.min_replicas)
    asleep = plan.ceiling.replicas < floor or not real or (real < floor and before and before.wake)
    return Wake(target=spec.scale_target_ref, replicas=floor) if asleep else None
