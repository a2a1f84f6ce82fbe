"""An Autoscaler's conditions. A message holds no live value, so it changes only when its cause does."""

from controller.runtime.conditions import Cause, Finding
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS
from controller.runtime.signals import ACTIVE_AWAKE, ACTIVE_UNKNOWN, VANISHED, vanished_signal
from controller.targets.decision import Plan, Situation
from weir_core.duration import format_duration
from weir_core.resources.autoscaler import AutoscalerSpec


def ready(situation: Situation, hpa_name: str, lacks_tolerance: bool = False) -> Finding:
    if situation.pause and situation.pause.fault:
        return Finding("False", "InvalidAnnotation", f"{situation.pause.fault}; the count is held meanwhile")
    note = "; behavior's tolerance is left out, since this cluster does not take it" if lacks_tolerance else ""
    if situation.spec.mode == "Preview":
        return Finding("True", "Previewing", f"status.recommendation has the count that Weir would set{note}")
    return Finding("True", "HPAInPlace", f"HPA {hpa_name} scales the target{note}")


def active(situation: Situation, plan: Plan) -> Finding:
    spec = situation.spec
    if plan.awake:
        return ACTIVE_AWAKE
    if plan.windows[0]:
        return Finding("True", "Schedule", f"schedule {plan.windows[0]} is open")
    if plan.timers.fallback:
        return Finding("True", "Fallback", "a signal is unknown, and the fallback is in force")
    if situation.signals.summary.reason:
        return ACTIVE_UNKNOWN
    if vanished := vanished_signal(situation.signals, plan.timers):
        return Finding("Unknown", VANISHED, f"signal {vanished} went with the pods; see SignalsHealthy")
    if plan.timers.idle:
        return Finding("False", "Idle", "no signal is awake, and the target is idle")
    if not spec.signals and not (plan.timers.quiet_since and (spec.idle or not spec.min_replicas)):
        return Finding("True", "NoSignals", "there is no signal that could let the target rest")
    soon = f"; the target idles after {format_duration(spec.idle.after)} of that" if spec.idle else ""
    return Finding("False", "Quiet", f"no signal is awake{soon}")


def scaling_limited(situation: Situation, plan: Plan, trouble: Cause | None) -> Finding:
    """`trouble` is what keeps a decision from being carried out."""
    held = situation.count.held
    cause = held[1] if held else _paused(situation) or trouble or _by_floor(situation, plan)
    cause = cause or _by_ceiling(situation, plan)
    return Finding("True", *cause) if cause else Finding("False", "WithinBounds", "the HPA gets the count it wants")


def _paused(situation: Situation) -> Cause | None:
    if situation.pause is None:
        return None
    if situation.pause.replicas is None:
        return Cause("Paused", f"the count is held; remove the annotation {PAUSED} to resume")
    return Cause("Paused", f"held at {situation.pause.replicas}; remove {PAUSED} and {PAUSED_REPLICAS} to resume")


def _by_floor(situation: Situation, plan: Plan) -> Cause | None:
    count, reason = plan.floor
    wish = situation.signals.summary.wish
    if plan.timers.fallback and count:
        spec = situation.spec
        floor = min(spec.fallback.replicas if spec.fallback else max(1, spec.min_replicas), count)
        return Cause("Fallback", f"a signal is unknown, so the floor is at least {floor}; see SignalsHealthy")
    if reason == "OutageHold":
        return Cause(reason, f"the floor is {count} until one scale-down window after every signal is known again")
    if reason == "ScheduleEnded" and (wish or 0) < count:
        return Cause(reason, f"the floor is {count} until one scale-down window after the end of its schedule")
    if plan.timers.handover_until and wish is not None and wish < situation.count.current > count:
        return Cause("Handover", "the count does not fall for one scale-down window after an adoption or a pause")
    if reason == "Schedule" and plan.windows[0] and wish is not None and wish < count:
        return Cause(reason, f"schedule {plan.windows[0]} sets a floor of {count}")
    return None


def _by_ceiling(situation: Situation, plan: Plan) -> Cause | None:
    count, reason = plan.ceiling
    summary = situation.signals.summary
    if reason == "TaskLimit":
        return Cause(reason, f"the connector starts fewer tasks than its tasks.max of {count}, so that is not raised")
    if reason != "Idle" and ((summary.wish or 0) > count or not count):
        return Cause(reason, _ceiling_message(situation.spec, plan))
    if summary.stop:
        return Cause(*summary.stop)
    if summary.capped:
        message = f"signal {summary.capped} asks for more consumers than it has partitions; add some, or set "
        return Cause("PartitionLimit", message + "allowIdleConsumers")
    return None


def _ceiling_message(spec: AutoscalerSpec, plan: Plan) -> str:
    count, reason = plan.ceiling
    if reason == "Schedule":
        return f"schedule {plan.windows[1]} sets a ceiling of {count}"
    if reason == "PartitionLimit":
        return f"the partitions give work to no more than {count} replicas; add some, or set allowIdleConsumers"
    return f"the signals ask for more than maxReplicas, {spec.max_replicas}; raise it if the workload can use more"
