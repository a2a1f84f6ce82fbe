"""A ScaledObject as an Autoscaler."""

import math

from weir_core.duration import format_duration
from weir_core.keda import native
from weir_core.keda.connections import Use
from weir_core.keda.environment import Context, Environment
from weir_core.keda.fields import Field, Item, Report
from weir_core.keda.formulas import translate
from weir_core.keda.keda_objects import (
    PAUSED,
    connection_uses,
    is_on,
    labels_passed_on,
    report_other_annotations,
)
from weir_core.keda.max_delay import follow_max_delay
from weir_core.keda.output import carried, resource, scale_target
from weir_core.keda.triggers import POLLING_INTERVAL, Converted, convert_triggers, target_key
from weir_core.keda.waking import can_wake
from weir_core.kube import kinds
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.declaration import Json

_SPEC = (
    *("scaleTargetRef", "pollingInterval", "cooldownPeriod", "initialCooldownPeriod", "minReplicaCount"),
    *("maxReplicaCount", "idleReplicaCount", "fallback", "advanced", "triggers"),
)
_FORCED = "autoscaling.keda.sh/force-activation"
_TRANSFER = "scaledobject.keda.sh/transfer-hpa-ownership"
_EXCLUDED = "scaledobject.keda.sh/hpa-excluded-labels"
_ONE_WAY = {f"{PAUSED}-scale-in": "scaleDown", f"{PAUSED}-scale-out": "scaleUp"}
_ANNOTATIONS = (PAUSED, f"{PAUSED}-replicas", _FORCED, _TRANSFER, _EXCLUDED, *_ONE_WAY)
_HPA_SYNC = 15


def convert(item: Item, context: Context) -> tuple[Json, list[Use]]:
    report, spec = context.report, item["spec"]
    target, advanced, notes = spec["scaleTargetRef"], spec["advanced"], item["metadata"]["annotations"]
    report.others(spec, _SPEC)
    report.others(target, ("apiVersion", "kind", "name", "envSourceContainerName"))
    report.others(advanced, ("restoreToOriginalReplicaCount", "horizontalPodAutoscalerConfig", "scalingModifiers"))
    report.others(advanced["horizontalPodAutoscalerConfig"], ("name", "behavior"))
    report_other_annotations(item, _ANNOTATIONS, "Weir", report)

    environment = Environment(context, target, target["envSourceContainerName"].text())
    triggers = convert_triggers(spec, environment, for_formula=bool(advanced["scalingModifiers"]["formula"]))
    formula, triggers = _formula(advanced["scalingModifiers"], triggers, report)
    follow_max_delay(notes, triggers, report)
    signals, uses = [each.signal for each in triggers if each.signal], connection_uses(spec, triggers, report)
    least, most = spec["minReplicaCount"].integer(0), spec["maxReplicaCount"].integer(100)
    # A schedule's floor replaces the minimum, which KEDA's never lowers.
    schedules = [
        each.schedule | {"minReplicas": max(each.schedule["minReplicas"], least)} for each in triggers if each.schedule
    ]
    idle = _idle(item, least, triggers, report)
    if restore := advanced["restoreToOriginalReplicaCount"].flag():
        message = "turn it off before you delete the ScaledObject; Weir will restore the count that it finds itself"
        report.advise(advanced["restoreToOriginalReplicaCount"], message)

    labels, annotations = carried(item, "labels", report), carried(item, "annotations", report)
    converted = {
        "scaleTargetRef": scale_target(target, report),
        "minReplicas": least if idle else max(1, least),
        "maxReplicas": most,
        "idle": idle,
        "signals": signals or None,
        "formula": formula,
        "metrics": [each.metric for each in triggers if each.metric] or None,
        "behavior": _behavior(item, bool(idle) and not context.options.live, report) or None,
        "schedules": schedules or None,
        "fallback": _fallback(spec, bool(signals), report),
        "mode": "Preview" if context.options.preview else None,
        "hpa": _hpa(item, labels, annotations, context.options.adopt) or None,
        "restoreOnDelete": restore or None,
    }
    metadata = {"labels": labels, "annotations": annotations | _pause(notes)}
    return resource(item, kinds.AUTOSCALER, AutoscalerSpec, metadata, converted), uses


def _pause(notes: Field) -> dict[str, str]:
    count = notes[f"{PAUSED}-replicas"]
    if count.value is not None:
        return {"weir.dev/paused": "true", "weir.dev/paused-replicas": str(count.integer())}
    return {"weir.dev/paused": "true"} if is_on(notes[PAUSED]) else {}


def _idle(item: Item, least: int, triggers: list[Converted], report: Report) -> Json | None:
    spec, forced = item["spec"], item["metadata"]["annotations"][_FORCED]
    resting = spec["idleReplicaCount"]
    if is_on(forced):
        report.advise(forced, "the Autoscaler has no idle and a minimum of at least 1; import it anew to undo that")
    if is_on(forced) or all(each.metric for each in triggers) or (least and not resting):
        for key in ("idleReplicaCount", "cooldownPeriod", "initialCooldownPeriod"):
            if spec[key]:
                report.note(spec[key], "dropped: this workload never idles, under KEDA either")
        return None
    if not resting.integer(0) and not can_wake(triggers, spec["scaleTargetRef"]["name"].required(), report):
        return None
    grace = spec["initialCooldownPeriod"].integer(0)
    # KEDA goes to zero in one step, unless scaling in is paused.
    slowed = spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"]["scaleDown"]
    paused = is_on(item["metadata"]["annotations"][f"{PAUSED}-scale-in"])
    return {
        "replicas": resting.integer(0),
        "after": format_duration(spec["cooldownPeriod"].integer(300)),
        "gracePeriod": format_duration(grace) if grace else None,
        "ignoreBehavior": True if slowed and not paused else None,
    }


def _behavior(item: Item, wakes: bool, report: Report) -> Json:
    """`wakes` is whether it would wake from zero while scaling out is paused. The controller sees to that itself."""
    behavior = native.behavior(item["spec"]["advanced"]["horizontalPodAutoscalerConfig"]["behavior"], report)
    for key, way in _ONE_WAY.items():
        if is_on(note := item["metadata"]["annotations"][key]):
            behavior.setdefault(way, {})["selectPolicy"] = "Disabled"
            report.advise(note, f"it is now behavior.{way}.selectPolicy; change that to resume")
            if wakes and way == "scaleUp":
                report.lose(note, "an awake signal still wakes the workload from zero")
    return behavior


def _hpa(item: Item, labels: dict[str, str], annotations: dict[str, str], adopt: bool) -> Json:
    notes, name = item["metadata"]["annotations"], item["spec"]["advanced"]["horizontalPodAutoscalerConfig"]["name"]
    options = {
        "name": name.text(f"keda-hpa-{item.name}" if adopt else ""),
        "adopt": adopt or notes[_TRANSFER].text() == "true",
        "labels": labels_passed_on(labels, notes[_EXCLUDED]),
        "annotations": annotations,
    }
    return {key: value for key, value in options.items() if value}


def _fallback(spec: Field, has_signals: bool, report: Report) -> Json | None:
    fallback = spec["fallback"]
    if not fallback:
        return None
    if not has_signals:
        report.note(fallback, "dropped: there is no signal that could fail")
        return None
    report.others(fallback, ("failureThreshold", "replicas", "behavior"))
    replicas, way = fallback["replicas"].integer(), fallback["behavior"].text("static")
    if way == "static":
        report.note(fallback["replicas"], "it is a floor: a higher count is held while a signal is unknown")
    elif way == "currentReplicas":
        replicas = 1  # Weir holds the count anyway, and KEDA's fallback wakes a workload
    elif way == "currentReplicasIfLower":
        report.lose(fallback["behavior"], "Weir never lowers the count while a signal is unknown; it holds it")
        replicas = min(replicas, 1)
    elif way == "scalingModifiers":
        report.lose(fallback["behavior"], "a formula is unknown while one of its signals is, and replicas is the floor")
    elif way != "currentReplicasIfHigher":
        fallback["behavior"].refuse("is not one of KEDA's fallback behaviours")
    # KEDA counts a failure for each of its polls and for each read by the HPA.
    polling = max(1, spec["pollingInterval"].integer(POLLING_INTERVAL))
    after = math.ceil((fallback["failureThreshold"].integer() + 1) * polling * _HPA_SYNC / (polling + _HPA_SYNC))
    return {"replicas": replicas, "after": format_duration(after)}


def _formula(modifiers: Field, triggers: list[Converted], report: Report) -> tuple[Json | None, list[Converted]]:
    """The formula, and the triggers that still count beside it."""
    if not modifiers:
        return None, triggers
    report.others(modifiers, ("formula", "target", "activationTarget", "metricType"))
    if not modifiers["formula"]:
        report.lose(modifiers, "it has no formula")
        return None, triggers
    names = {each.trigger["name"].text(): each.schedule or each.signal["name"] for each in triggers if not each.metric}
    try:
        expression, named = translate(modifiers["formula"].text(), names)
    except ValueError as error:
        modifiers["formula"].refuse(str(error))
    if all(isinstance(names[name], dict) for name in named) and named:  # a formula needs a signal
        return _formula(modifiers, [each.as_signal() for each in triggers], report)
    kept = []
    for each in triggers:
        if not each.metric and each.trigger["name"].text() in named:
            if each.schedule:  # it is in the expression now
                continue
            each.signal |= {"target": None, "activation": None}
        elif not each.metric:
            report.note(each.trigger, "dropped: the formula does not name it, so KEDA does not scale on it")
            continue
        kept.append(each)
    activation = modifiers["activationTarget"]
    return {
        "expression": expression,
        "target": {target_key(modifiers["metricType"]): modifiers["target"].quantity()},
        "activation": activation.quantity() or None if activation else None,
    }, kept
