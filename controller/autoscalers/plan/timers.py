"""An Autoscaler's timers. They live in its status in whole seconds, rounded so that none is ever cut short."""

import math
from typing import Any

from controller.autoscalers.plan.behavior import rules_to_idle, scale_down_window
from controller.autoscalers.plan.schedules import Scheduled
from controller.runtime.clock import Clock
from controller.targets.decision import Situation
from weir_core.inputs import only_kafka
from weir_core.resources.policies import Fallback, Idle
from weir_core.resources.status import ScheduleFloor, Timers
from weir_core.summary import NOT_FAILING

_HOLD_AFTER = 30
_WAKE = Fallback()

Changes = dict[str, Any]


def advance(situation: Situation, idle: Idle | None, windows: Scheduled, clock: Clock) -> tuple[Timers, bool]:
    """The new timers, and whether a signal counts as awake."""
    changes = _outage(situation, clock)
    changes |= _hold(situation, changes, clock) | _partitions(situation, windows.floor, clock)
    changes["schedule_floors"] = _schedule_floors(situation, windows, clock)
    # A signal stays awake for a moment, so that bursts do not each cost two writes of the status.
    linger = max(2.0, min(10.0, idle.after / 5)) if idle else 10.0
    awake = situation.signals.summary.awake or not clock.reached(situation.signals.last_awake + linger)
    if awake or changes["fallback"] or windows.keeps_awake:
        changes |= {"quiet_since": None, "idle": None}
    else:
        changes |= _quiet(situation, idle, linger, clock, floor_lasts=bool(changes["schedule_floors"]))
    changes["had_data"] = _had_data(situation) if changes["idle"] else None
    return situation.timers.model_copy(update=changes), awake


def _fallback(situation: Situation) -> Fallback | None:
    """Without one in the spec, only an idle workload needs one: any other is at its floor already."""
    given, timers = situation.spec.fallback, situation.timers
    if given:
        return given if given.replicas else None
    return _WAKE if timers.idle or timers.fallback or not situation.count.current else None


def _outage(situation: Situation, clock: Clock) -> Changes:
    signals, timers, fallback = situation.signals, situation.timers, _fallback(situation)
    reason = signals.summary.reason
    if not signals.fresh and not signals.summary.generation:  # nothing is known yet, as after a restart
        return {"unknown_since": timers.unknown_since, "fallback": timers.fallback if fallback else None}
    if not reason:
        return {"unknown_since": None, "failing_since": None, "fallback": None}
    # A silence counts from its start, unless that was spent Warming.
    began = math.ceil(clock.now if timers.unknown_since else signals.silent_since or clock.now)
    failing = reason not in NOT_FAILING
    failing_since = timers.failing_since or (began if failing else None)
    due = fallback and (timers.fallback or (failing_since and clock.reached(failing_since + fallback.after)))
    # An adapter that keeps crashing is Warming in between, so a failure is forgotten only once its time is up.
    if not failing and (due or not fallback):
        failing_since, due = None, fallback and timers.fallback
    return {"unknown_since": timers.unknown_since or began, "failing_since": failing_since, "fallback": due or None}


def _hold(situation: Situation, outage: Changes, clock: Clock) -> Changes:
    """Failed syncs leave the HPA's window empty, so it would obey the first low value after an outage."""
    timers, window = situation.timers, scale_down_window(situation.spec)
    handover_until = math.ceil(clock.now + window) if situation.handover and window else timers.handover_until
    changes = {"handover_until": None if clock.reached(handover_until or 0) else handover_until}
    unknown_since = outage["unknown_since"]
    if window and unknown_since and (outage["fallback"] or clock.reached(unknown_since + min(_HOLD_AFTER, window))):
        held = max(situation.count.current, situation.count.in_service)
        return changes | {"hold_replicas": held or None, "hold_until": None}
    if not timers.hold_replicas or unknown_since:
        return changes
    until = timers.hold_until or math.ceil(clock.now + window)
    return changes | ({"hold_replicas": None, "hold_until": None} if clock.reached(until) else {"hold_until": until})


def _partitions(situation: Situation, floor: int, clock: Clock) -> Changes:
    """The HPA obeys a lowered maximum at once, so the limit falls only after a whole window of healthy Readings."""
    timers, summary = situation.timers, situation.signals.summary
    if not only_kafka(situation.spec):
        return {"partition_limit": None, "fewer_partitions_since": None}
    limit, since = timers.partition_limit, timers.fewer_partitions_since
    # A floor or a pause can take the count past the partitions, and the way back from there is no quicker.
    if limit and (needed := max(floor, situation.count.current if situation.handover else 0)) > limit:
        limit, since = needed, None
    if not situation.signals.fresh:
        return {"partition_limit": limit, "fewer_partitions_since": since}
    if summary.reason or summary.partition_limit is None:
        return {"partition_limit": limit, "fewer_partitions_since": None}
    wanted = max(summary.partition_limit, floor)
    limit, since = limit or situation.count.current, since or math.ceil(clock.now)
    if wanted >= limit or clock.reached(since + scale_down_window(situation.spec)):
        return {"partition_limit": wanted, "fewer_partitions_since": None}
    return {"partition_limit": limit, "fewer_partitions_since": since}


def _schedule_floors(situation: Situation, windows: Scheduled, clock: Clock) -> tuple[ScheduleFloor, ...] | None:
    """The HPA's window holds what the signals asked for and not its minimum, so it would not outlast a schedule."""
    floors = [ScheduleFloor(replicas=windows.floor)] if windows.keeps_awake else []
    window = scale_down_window(situation.spec)
    for floor in situation.timers.schedule_floors or ():
        until = floor.until or math.ceil(clock.now + window)
        if window and floor.replicas > (windows.floor if windows.keeps_awake else 0) and not clock.reached(until):
            floors.append(ScheduleFloor(replicas=floor.replicas, until=until))
    return tuple(floors) or None


def _had_data(situation: Situation) -> tuple[str, ...] | None:
    """A query that is empty whenever there is no work is empty before the pods go. The pods' own is not."""
    signals = situation.signals
    if not situation.count.current or not signals.fresh or signals.summary.reason:
        return situation.timers.had_data
    lenient = (signal.name for signal in situation.spec.signals if getattr(signal.query, "on_empty", "") == "Zero")
    return tuple(name for name in lenient if name not in signals.summary.empty) or None


def _quiet(situation: Situation, idle: Idle | None, linger: float, clock: Clock, *, floor_lasts: bool) -> Changes:
    signals, timers = situation.signals, situation.timers
    # A workload that is found at zero stays there until a signal wakes it.
    resting = bool(idle) and (bool(timers.idle) or situation.count.current == 0)
    if not signals.fresh:
        return {"idle": resting or None}
    if signals.summary.reason:
        return {"quiet_since": None, "idle": resting or None}
    just_closed = any(floor.until is None for floor in timers.schedule_floors or ())
    just_awake = clock.now - signals.last_awake < linger + 2 and timers.unknown_since is None and not just_closed
    since = timers.quiet_since or math.ceil(signals.last_awake if just_awake else clock.now)
    if signals.last_awake > since:  # it was awake while the controller was not looking
        since, resting = math.ceil(signals.last_awake), bool(idle) and situation.count.current == 0
    # With schedules alone there is nothing to wait for until one has closed.
    timed = bool(situation.spec.signals or timers.quiet_since or just_closed)
    if idle and not resting and (idle.ignore_behavior or not floor_lasts):
        window = rules_to_idle(situation.spec).get("stabilizationWindowSeconds", 0)
        waited = since + max(idle.after, window) if timed else 0
        resting = clock.reached(max(waited, situation.created + (idle.grace_period or 0)))
    return {"quiet_since": since if timed else None, "idle": resting or None}
