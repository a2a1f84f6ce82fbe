"""A source's status, in the fields and with the reasons that KEDA writes. Pure."""

import json

from controller.keda.objects import SCALED_JOB, SCALERS, Owned, Progress, Source
from controller.keda.plan import is_on, pause_of
from controller.runtime.conditions import Finding
from controller.runtime.pause import read_pause
from weir_core.duration import format_time
from weir_core.kube.kinds import Document
from weir_core.text import printable

_ONLY_KEDAS = ("health", "triggersActivity", "externalMetricNames", "resourceMetricNames", "compositeScalerName")
_UNKNOWN = Finding("Unknown", "UnknownState", "no signal has been read")


def status_changes(source: Source, scaler: Owned | None, fault: str, now: float) -> Document:
    """A merge patch. It is empty if nothing differs, or the scaler has yet to report on its spec."""
    progress, spec = (scaler.progress, scaler.spec) if scaler else (Progress({}), {})
    ready = _ready(source, progress, fault, falls_back=progress.fallback and "fallback" in spec)
    if ready is None:
        return {}
    findings = {"Ready": ready, "Active": _active(progress, idles="idle" in spec)}
    if source.kind != SCALED_JOB:
        findings["Fallback"] = (
            Finding("True", "FallbackExists", "a trigger is failing, and the fallback is in force")
            if progress.fallback and "fallback" in spec
            else Finding("False", "NoFallbackFound", "no fallback is in force")
        )
    findings["Paused"] = _paused(source)
    status: Document = dict.fromkeys(_ONLY_KEDAS) | _columns(source) | {"conditions": conditions_of(findings)}
    if source.kind != SCALED_JOB:
        status |= _of_workload(source, progress, spec)
    changes = {key: value for key, value in status.items() if value != source.status.get(key)}
    # If KEDA comes back, it counts its cooldown from this.
    if holds(source, "Active") != (findings["Active"].status == "True"):
        changes["lastActiveTime"] = format_time(now)
    return changes


def conditions_of(findings: dict[str, Finding]) -> list[Document]:
    return [
        {"type": kind, "status": status, "reason": reason, "message": printable(message.replace("\n", "; "))}
        for kind, (status, reason, message) in findings.items()
    ]


def condition(status: Document, kind: str) -> Document:
    return next((each for each in status.get("conditions") or () if each.get("type") == kind), {})


def holds(source: Source, kind: str) -> bool:
    return condition(source.status, kind).get("status") == "True"


def _ready(source: Source, progress: Progress, fault: str, *, falls_back: bool) -> Finding | None:
    failed, scaler = f"{source.kind.name}CheckFailed", f"{SCALERS[source.kind].name} {source.key.name}"
    if fault:
        return Finding("False", failed, fault)
    own, signals = progress.findings.get("Ready"), progress.findings.get("SignalsHealthy")
    if own is None or own.status == "Unknown":
        return None
    if own.status == "False":
        return Finding("False", failed, f"{scaler} says {own.reason}: {own.message}")
    if signals and signals.status == "False" and not falls_back:
        message = f"{scaler} says {signals.reason}: {signals.message}"
        if signals.reason == "AddressDenied":
            message += "; see also the chart's keda.trustedNamespaces"
        partly = progress.findings.get("Active", _UNKNOWN).reason == "SignalAwake"
        return (
            Finding("Unknown", "PartialTriggerError", message) if partly else Finding("False", "TriggerError", message)
        )
    return Finding("True", f"{source.kind.name}Ready", f"Weir runs it as {scaler}")


def _active(progress: Progress, *, idles: bool) -> Finding:
    status, reason, message = progress.findings.get("Active", _UNKNOWN)
    resting = "ScalerCooldown" if idles and reason == "Quiet" else "ScalerNotActive"
    return Finding(status, {"True": "ScalerActive", "False": resting}.get(status, _UNKNOWN.reason), message)


def _paused(source: Source) -> Finding:
    kind = source.kind.name
    if read_pause(pause_of(source), connector=False) or is_on(source, "-scale-in") or is_on(source, "-scale-out"):
        return Finding("True", f"{kind}Paused", f"{kind} is paused")
    return Finding("False", f"{kind}Unpaused", "it has no pause annotation")


def _of_workload(source: Source, progress: Progress, spec: Document) -> Document:
    target = spec.get("scaleTargetRef")
    pause = read_pause(pause_of(source), connector=False)
    status: Document = {"pausedReplicaCount": pause and pause.replicas}
    if target:
        status |= {"scaleTargetKind": f"{target['apiVersion']}.{target['kind']}"}
    if progress.findings.get("Ready", _UNKNOWN).reason == "HPAInPlace":
        status |= {"hpaName": progress.hpa_name}
        status |= {"originalReplicaCount": source.status.get("originalReplicaCount", progress.original_replicas)}
    return status


def _columns(source: Source) -> dict[str, str]:
    """For `kubectl get`. The spec may be anything."""
    spec = json.loads(source.spec)
    listed = spec.get("triggers") if isinstance(spec, dict) else None
    triggers = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    references = [ref for each in triggers if isinstance(ref := each.get("authenticationRef"), dict)]
    return {
        "triggersTypes": ",".join(dict.fromkeys(str(each.get("type", "")) for each in triggers)),
        "authenticationsTypes": ",".join(dict.fromkeys(str(ref.get("name", "")) for ref in references)),
    }
