"""A JobScaler's conditions. Pure."""

from controller.jobs.history import FAILURES_TO_BACK_OFF, QUICK
from controller.jobs.plan import DOUBT, Plan, Situation
from controller.runtime.conditions import Finding
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS
from controller.runtime.signals import ACTIVE_AWAKE, ACTIVE_UNKNOWN, signals_healthy
from controller.runtime.status import EventType


def findings(situation: Situation, plan: Plan, refusal: Finding | None) -> dict[str, Finding]:
    found = {
        "Ready": _ready(situation, refusal),
        "SignalsHealthy": signals_healthy(situation.signals),
        "Active": _active(situation),
        "ScalingLimited": _limited(situation, plan),
    }
    sized = any(signal.sized for signal in situation.scaler.stored.spec.signals)
    return found | {"ObjectiveMet": _objective(situation, found["ScalingLimited"])} if sized else found


def event_for(kind: str, was: Finding | None, new: Finding) -> EventType | None:
    if _is_alarm(kind, new):
        return "Warning"
    limited = kind == "ScalingLimited" and new.status == "True" and new.reason != "SignalUnknown"
    recovered = was is not None and _is_alarm(kind, was) and new.status != "Unknown"
    return "Normal" if limited or recovered else None


def _is_alarm(kind: str, finding: Finding) -> bool:
    return (
        kind in ("Ready", "SignalsHealthy", "ObjectiveMet") and finding.status == "False"
    ) or finding.reason == "JobsFailing"


def _ready(situation: Situation, refusal: Finding | None) -> Finding:
    if (pause := situation.scaler.pause) and pause.fault:
        return Finding("False", "InvalidAnnotation", f"{pause.fault}; no Job is started meanwhile")
    return refusal or Finding("True", "Watching", "Jobs are started as the signals ask")


def _active(situation: Situation) -> Finding:
    if situation.signals.summary.awake:
        return ACTIVE_AWAKE
    if situation.signals.summary.reason:
        return ACTIVE_UNKNOWN
    return Finding("False", "Quiet", "no signal is awake")


def _objective(situation: Situation, limited: Finding) -> Finding:
    summary = situation.signals.summary
    if summary.delay_share is None or not situation.signals.fresh:
        return Finding("Unknown", "DelayUnknown", "the delay of a signal is not known; see SignalsHealthy")
    if summary.delay_share <= 1:
        return Finding("True", "WithinMaxDelay", "no item has waited longer than its signal's maxDelay")
    late = f"items of signal {summary.delay_signal} wait longer than its maxDelay"
    if limited.status == "True":
        return Finding("False", "AtMaximum", f"{late}: {limited.message}")
    if (jobs := [job for job in situation.jobs.values() if job.live]) and all(job.phase == "Pending" for job in jobs):
        return Finding("False", "PodsNotReady", f"{late}: no Job has a Ready pod")
    return Finding("False", "CatchingUp", f"{late}: the backlog is being worked off")


def _limited(situation: Situation, plan: Plan) -> Finding:
    most = situation.scaler.stored.spec.max_replicas
    if pause := situation.scaler.pause:
        notes = PAUSED if pause.replicas is None else f"{PAUSED} and {PAUSED_REPLICAS}, whose count is not for Jobs,"
        return Finding("True", "Paused", f"no Job is started; remove {notes} to resume")
    if situation.signals.summary.reason:
        return Finding("True", "SignalUnknown", "no Job is started while a signal is unknown; see SignalsHealthy")
    if situation.history.retry_at is not None:
        cause = f"{FAILURES_TO_BACK_OFF} Jobs in a row failed within {QUICK:g}s"
        return Finding("True", "JobsFailing", f"{cause}, so one at a time is tried, ever more rarely; see their logs")
    if plan.wanted <= plan.room:
        return Finding("False", "WithinBounds", "there is room for the Jobs that the signals ask for")
    if any(age > 0 for age in situation.unconfirmed.values()):
        message = f"the Jobs in status.unconfirmed may yet appear, and hold their places for up to {DOUBT:g}s"
        return Finding("True", "Unconfirmed", message)
    return Finding(
        "True", "MaxReplicas", f"the signals ask for more than maxReplicas, {most}; raise it if more can run"
    )
