"""The bounds within which the HPA decides, and the moves to and from zero that it cannot make."""

import math

from controller.autoscalers.plan.behavior import chosen_behavior, next_step_down, rules_to_idle
from controller.autoscalers.plan.schedules import Scheduled, scheduled
from controller.autoscalers.plan.timers import advance
from controller.runtime.clock import Clock
from controller.runtime.signals import GRACE
from controller.targets.decision import Bound, Plan, Situation
from weir_core.kube.kinds import Document
from weir_core.resources.policies import Idle
from weir_core.resources.status import Timers

_TO_ZERO = Idle()


def decide(situation: Situation, now: float) -> Plan:
    spec, current, clock = situation.spec, situation.count.current, Clock(now)
    windows = scheduled(spec, now)
    clock.reached(windows.changes_at)
    if situation.signals.silent_since is not None:
        clock.reached(situation.signals.silent_since + GRACE)
    idle = spec.idle or (_TO_ZERO if windows.floor == 0 and (spec.min_replicas == 0 or windows.floor_window) else None)
    timers, awake = advance(situation, idle, windows, clock)
    floor, ceiling = working = _working_bounds(situation, windows, timers, clock)
    frozen: tuple[str, ...] = ("scaleDown",) if timers.handover_until else ()
    if pinned := _pinned(situation):
        floor, ceiling, frozen = pinned, pinned, ()
    elif situation.pause:
        # Not pinned, so that whoever paused it can scale by hand.
        floor, ceiling = Bound(min(1, current), "Paused"), Bound(max(spec.max_replicas, current), "Paused")
        frozen = ("scaleUp", "scaleDown")
    elif idle and timers.idle and ceiling.replicas:
        floor, ceiling = _idle_bounds(situation, timers, min(idle.replicas, ceiling.replicas), working, clock)
    low, high = (floor, ceiling) if ceiling.replicas else working
    replicas = min(max(current, floor.replicas), ceiling.replicas)
    if replicas and not current:
        replicas = min(max(replicas, _first_step(situation)), ceiling.replicas)
    return Plan(
        floor,
        ceiling,
        (max(1, low.replicas), high.replicas or spec.max_replicas),
        frozen,
        replicas if (replicas == 0) != (current == 0) else None,
        timers,
        awake,
        (windows.floor_window if windows.floor else "", windows.ceiling_window),
        clock.next,
    )


def recommended(situation: Situation, plan: Plan) -> int:
    """With no HPA: the largest wish within the bounds, and no step down while a signal is unknown."""
    summary, current = situation.signals.summary, situation.count.current
    wish = summary.wish if summary.wish is not None and "scaleUp" not in plan.frozen else current
    if summary.reason or not situation.signals.fresh:
        wish = max(wish, current)
    return min(max(wish, plan.floor.replicas), plan.ceiling.replicas)


def _first_step(situation: Situation) -> int:
    """From zero, `maxDelay` cannot wait for the HPA to double its way up. A pace that the user has set is kept."""
    spec, signals = situation.spec, situation.signals
    paced = spec.staging or (spec.behavior and spec.behavior.scale_up)
    if paced or not signals.fresh or not any(signal.sized for signal in spec.signals):
        return 0
    wish = signals.summary.wish or 0
    return min(wish, signals.summary.partition_limit or wish)


def _working_bounds(situation: Situation, windows: Scheduled, timers: Timers, clock: Clock) -> tuple[Bound, Bound]:
    spec, current = situation.spec, situation.count.current
    ceiling = Bound(windows.ceiling, "Schedule" if windows.ceiling_window else "MaxReplicas")
    floor = Bound(max(1, windows.floor), "Schedule" if windows.floor_window else "MinReplicas")
    if (
        ended := min(current, max((each.replicas for each in timers.schedule_floors or ()), default=0))
    ) > floor.replicas:
        floor = Bound(ended, "ScheduleEnded")
    if timers.fallback and spec.fallback and spec.fallback.replicas >= floor.replicas:
        floor = Bound(spec.fallback.replicas, "Fallback")
    if timers.hold_replicas and timers.hold_replicas > floor.replicas:
        floor = Bound(timers.hold_replicas, "OutageHold")
    if situation.count.task_limit and situation.count.task_limit < ceiling.replicas:
        ceiling = Bound(situation.count.task_limit, "TaskLimit")
    floor = floor._replace(replicas=min(floor.replicas, ceiling.replicas))
    if timers.partition_limit and max(timers.partition_limit, floor.replicas) < ceiling.replicas:
        ceiling = Bound(max(timers.partition_limit, floor.replicas), "PartitionLimit")
    if spec.scaling_signals or spec.metrics or not ceiling.replicas:
        return floor, ceiling
    # With no metric the HPA would scale on CPU, so its bounds are equal, and it obeys those whatever `behavior` says.
    step = _step_down(situation, chosen_behavior(spec).get("scaleDown", {}), floor.replicas, clock)
    floor = floor._replace(replicas=min(step, ceiling.replicas))
    return floor, floor


def _pinned(situation: Situation) -> Bound | None:
    count, pause = situation.count, situation.pause
    if count.held:
        return Bound(count.held[0], count.held[1].reason)
    if pause and pause.replicas is not None:
        return Bound(pause.replicas, "Paused")
    if pause and count.configured:
        return Bound(count.configured, "Paused")
    return None


def _idle_bounds(
    situation: Situation, timers: Timers, idle: int, working: tuple[Bound, Bound], clock: Clock
) -> tuple[Bound, Bound]:
    """Both bounds step down together as `behavior` allows, because a signal that is not awake may still wish."""
    current, signals = situation.count.current, situation.signals
    floor, ceiling = working
    if current > idle and (
        signals.summary.reason or not signals.fresh or timers.hold_replicas or timers.handover_until
    ):
        return floor if floor.replicas <= current else Bound(current, "Idle"), ceiling
    pinned = Bound(min(_step_down(situation, rules_to_idle(situation.spec), idle, clock), ceiling.replicas), "Idle")
    return pinned, pinned


def _step_down(situation: Situation, rules: Document, goal: int, clock: Clock) -> int:
    """The count nearest to `goal` that scale-down `rules` allow now."""
    current = situation.count.current
    if current <= goal:
        return goal
    if situation.last_change < math.inf:
        for policy in rules.get("policies") or ():
            clock.reached(situation.last_change + policy["periodSeconds"])
    return max(goal, next_step_down(rules, current, clock.now - situation.last_change))
