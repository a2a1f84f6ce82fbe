"""Whether `maxDelay` is kept and why not, and the coarse delay in the status."""

import math
from typing import NamedTuple

from controller.runtime.clock import Clock
from controller.runtime.conditions import Cause, Finding
from controller.runtime.pause import PAUSED
from controller.runtime.signals import SignalState
from controller.targets.decision import Plan
from weir_core.delays import WELL_WITHIN, in_words
from weir_core.duration import format_duration
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import Delay
from weir_core.summary import Summary

OBJECTIVE_MET = "ObjectiveMet"

_RECOVERY = 20.0
"""How long no record must have been late for the objective to be met again."""
_SETTLING = 300.0
"""The same for a delay that stays just under the line, and for the status to show a shorter delay within it."""
_BETWEEN_WRITES = 30.0

_MET = Finding("True", "WithinMaxDelay", "no record has waited longer than its signal's maxDelay")
_UNKNOWN = Finding("Unknown", "DelayUnknown", "the delay of a signal is not known; see SignalsHealthy")
_CEILINGS = {
    "MaxReplicas": "the count is at maxReplicas, {count}; raise it if the workload can use more",
    "PartitionLimit": "the partitions give work to no more than {count} replicas; add some",
    "Schedule": "schedule {schedule} sets a ceiling of {count}",
    "TaskLimit": "the connector starts fewer tasks than its tasks.max of {count}",
    "Paused": f"the Autoscaler is paused; remove the annotation {PAUSED} to resume",
    "Idle": "the target is idle, since no signal is above its activation",
}


class Supply(NamedTuple):
    """What the target has to work with. It is empty when the target cannot be read."""

    plan: Plan | None = None
    replicas: int = 0
    lacks_pods: bool = False


class Recent(NamedTuple):
    """What the delay has lately been. Losing this only puts off the report of a recovery."""

    within_since: float = math.inf
    """Since when it has been within the objective."""
    lower_since: float = math.inf
    """Since when it has been under the one in the status."""
    peak: float = 0.0
    """The largest share since then."""


class Objective(NamedTuple):
    finding: Finding
    delay: Delay
    recent: Recent


def judge_objective(
    spec: AutoscalerSpec, signals: SignalState, supply: Supply, before: Objective | None, clock: Clock
) -> Objective | None:
    """None without a `maxDelay`."""
    goals, summary = spec.max_delays, signals.summary
    if not goals:
        return None
    if before and not signals.fresh:
        return before
    name, share = summary.delay_signal, summary.delay_share
    if share is None or name not in goals or not signals.fresh:
        name = next(iter(goals))
        return Objective(_UNKNOWN, Delay(signal=name, max_delay=format_duration(goals[name])), Recent())
    recent = before.recent if before else Recent()
    recent = recent._replace(within_since=math.inf if share > 1 else min(recent.within_since, clock.now))
    finding, max_delay = _MET, format_duration(goals[name])
    if share > 1:
        reason, why = _cause(summary, supply)
        finding = Finding("False", reason, f"records of signal {name} wait longer than {max_delay}: {why}")
    elif before and before.finding.status == "False":
        met = clock.reached(recent.within_since + (_RECOVERY if share <= WELL_WITHIN else _SETTLING))
        finding = _MET if met else before.finding
    if before and before.finding.status == finding.status and _is_current(before.delay, goals):
        due, recent = _share_to_show(share, before.delay, recent, clock)
        if due is None:
            return Objective(finding, before.delay, recent)
        share = due
    oldest = in_words(share, goals[name])
    delay = Delay(signal=name, max_delay=max_delay, oldest=oldest, share=share, time=int(clock.now))
    return Objective(finding, delay, Recent(recent.within_since))


def _is_current(shown: Delay, goals: dict[str, float]) -> bool:
    return shown.signal in goals and shown.max_delay == format_duration(goals[shown.signal])


def _share_to_show(share: float, shown: Delay, recent: Recent, clock: Clock) -> tuple[float | None, Recent]:
    """Within the objective the status holds the peak, so a delay that swings with each commit writes nothing."""
    old = shown.share or 0.0
    if share < old <= 1:
        recent = recent._replace(lower_since=min(recent.lower_since, clock.now), peak=max(recent.peak, share))
        return recent.peak if clock.reached(recent.lower_since + _SETTLING) else None, recent
    due = share != old and clock.reached((shown.time or 0) + _BETWEEN_WRITES)
    return share if due else None, Recent(recent.within_since)


def _cause(summary: Summary, supply: Supply) -> Cause:
    limit, message = summary.delay_limit or ("", "")
    if supply.lacks_pods:
        return Cause("PodsNotReady", "fewer replicas run than were asked for; see ReplicasReady")
    if limit in ("NoConsumers", "StuckRecord", "HotPartition"):
        return Cause(limit, message)
    if plan := supply.plan:
        count, reason = plan.ceiling
        if supply.replicas >= count or reason == "Paused":
            why = _CEILINGS.get(reason, "the count is held at {count}; see ScalingLimited")
            return Cause("AtMaximum", why.format(count=count, schedule=plan.windows[1]))
    if limit:
        return Cause("AtMaximum", message)
    if plan is None:
        return Cause("AtMaximum", "Weir cannot act on the target; see Ready")
    return Cause("CatchingUp", "the backlog is being worked off, and the count may still rise")
