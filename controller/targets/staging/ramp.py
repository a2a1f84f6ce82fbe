"""One look at a staged change: how far the workload follows the HPA's wish just now. Pure."""

import math
from dataclasses import dataclass

from controller.runtime.clock import Clock
from controller.runtime.conditions import Cause, Finding
from controller.targets.decision import Plan, Situation
from controller.targets.pod_order import Moves, PodOrder, arrange
from controller.targets.staging.guards import check_guards
from weir_core.duration import format_duration
from weir_core.resources.staging import Pace, Staging, StagingStatus

_ON_TIME = 0.25
"""A step this soon after it was due counts as taken then, or rounding would add a second to every interval."""
_AT_ONCE = Staging.model_construct()
"""Under `busy` alone there are no steps, cutoff or guards."""
_ROLLOUT = Cause("RolloutInProgress", "no pod is cut off or removed until the rollout has ended")
_UNKNOWN = Cause("SignalUnknown", "no step down is taken while a signal is unknown; see SignalsHealthy")
_OUTAGE = Cause("OutageHold", "no step down is taken for one scale-down window after a signal was unknown")
_HANDOVER = Cause("Handover", "no step down is taken for one scale-down window after a takeover or a pause")


@dataclass(frozen=True)
class Stage:
    moves: Moves
    progress: StagingStatus
    finding: Finding
    recheck_at: float
    rolled_back_by: str = ""


def next_stage(
    situation: Situation, plan: Plan, wish: int, order: PodOrder, before: StagingStatus, now: float, fewest: int = 0
) -> Stage:
    """`wish` is the proxy's count. `fewest` is the count that busy pods need."""
    staging, clock = situation.spec.staging or _AT_ONCE, Clock(now)
    guarded = check_guards(staging.guards, before.breaches or (), situation.signals, clock)
    if situation.pause:
        count = order.replicas if situation.pause.replicas is None else max(situation.pause.replicas, fewest)
        progress = StagingStatus(in_service=count, breaches=guarded.breaches or None)
        finding = Finding("False", "Paused", "nothing is staged during a pause, and no pod is cut off")
        return Stage(Moves(count, count, order.cut), progress, finding, clock.next)

    if plan.ceiling.reason != "Idle":  # the HPA brings the proxy under a new ceiling only at its next sync
        wish = min(wish, max(plan.ceiling.replicas, order.in_service))
    wish, doubt = _doubted(situation, plan, wish, order.in_service)
    # Pods that are still running come back at once, and so does a workload at zero, as far as its floor.
    start = max(order.in_service, min(wish, order.replicas or max(1, plan.floor.replicas)))
    rolled_back_by = ""
    if guarded.roll_back and order.replicas:
        most = max(situation.spec.max_replicas, plan.ceiling.replicas)  # a schedule can raise the ceiling
        back = max(order.replicas, min(before.rollback_replicas or 0, most))
        start, rolled_back_by = max(start, back), guarded.roll_back if back > start else ""
    rising = wish > start
    # While the adapter catches up with an edit every guard is unknown, which is no fault of theirs.
    first, second = (guarded.down, doubt) if situation.signals.fresh else (doubt, guarded.down)
    hold = guarded.up if rising else first or second or (_ROLLOUT if order.rolling else None)
    reach = wish if not hold else max(start, min(wish, plan.floor.replicas)) if rising else start
    origin = before.from_replicas
    if origin is None or wish != before.to_replicas or not min(origin, wish) <= start <= max(origin, wish):
        origin = start
    pace, last = (staging.scale_up, before.last_step_up) if rising else (staging.scale_down, before.last_step_down)
    target = _stepped(start, reach, abs(wish - origin), pace, last, now)
    observation = staging.cutoff.observation if staging.cutoff else 0.0
    moves = arrange(order, target, observation, now, held=hold is not None, fewest=fewest)
    if pace and target != start and (rising or moves.in_service < start):
        due = math.ceil(last + pace.interval) if last else 0
        last = due if 0 <= now - due < _ON_TIME else math.ceil(now)

    times = {"last_step_up": before.last_step_up, "last_step_down": before.last_step_down}
    times["last_step_up" if rising else "last_step_down"] = last
    ended = pace is None or last is None or clock.reached(last + pace.interval)
    # The effect of the last step down may yet breach a guard, so that change stays open for one more interval.
    fell = moves.in_service < max(before.rollback_replicas or 0, start)
    watched = bool(staging.guards and moves.replicas) and fell and not (rising or ended)
    changing = moves.in_service != wish or moves.replicas != wish or watched
    if moves.next_removal:
        clock.reached(moves.next_removal)
    progress = StagingStatus(
        in_service=moves.in_service,
        cut_off=moves.replicas - moves.in_service or None,
        from_replicas=origin if changing else None,
        to_replicas=wish if changing else None,
        rollback_replicas=max(before.rollback_replicas or 0, start) if changing and not rising else None,
        next_step=math.ceil(last + pace.interval) if pace and last and not ended and moves.in_service != wish else None,
        next_removal=moves.next_removal,
        breaches=guarded.breaches or None,
        **times,
    )
    return Stage(moves, progress, _finding(staging, order, progress, hold), clock.next, rolled_back_by)


def proxy_count(situation: Situation, plan: Plan, replicas: int) -> int | None:
    """What the controller must write to the proxy itself, in place of `plan.replicas`."""
    if situation.pause and situation.pause.replicas is not None:
        return None if situation.count.current == situation.pause.replicas else situation.pause.replicas
    # Woken on its way to zero, the workload keeps what it has until the HPA, which was off, has looked.
    return max(plan.replicas, min(replicas, plan.ceiling.replicas)) if plan.replicas else plan.replicas


def _doubted(situation: Situation, plan: Plan, wish: int, in_service: int) -> tuple[int, Cause | None]:
    """A step down that is pending when a signal is lost waits too, except as far as a ceiling demands it."""
    signals, timers = situation.signals, plan.timers
    doubt = None
    if signals.summary.reason or not signals.fresh:
        doubt = _UNKNOWN
    elif timers.handover_until:
        doubt = _HANDOVER
    elif timers.hold_replicas and wish < timers.hold_replicas:
        doubt = _OUTAGE
    ceiling = plan.ceiling
    # Pods that were cut off for a ceiling may go too, once the HPA wants no fewer than it.
    if doubt and ceiling.reason != "Idle" and (in_service > ceiling.replicas or in_service == wish == ceiling.replicas):
        return ceiling.replicas, None
    return wish, doubt


def _stepped(start: int, reach: int, gap: int, pace: Pace | None, last: float | None, now: float) -> int:
    if pace is None:
        return reach
    if last is not None and now < last + pace.interval:
        return start
    step = max(1, -(-gap * pace.percent // 100))
    return min(max(reach, start - step), start + step)


def _finding(staging: Staging, order: PodOrder, progress: StagingStatus, hold: Cause | None) -> Finding:
    wish, count = progress.to_replicas, progress.in_service or 0
    if wish is None:
        return Finding("False", "Settled", "the workload has the count that the HPA wants")
    if hold and (wish != count or progress.cut_off):
        return Finding("True", hold.reason, f"the change to {wish} is held: {hold.message}")
    if wish == count or (order.one_by_one and progress.cut_off):
        if not progress.cut_off or not staging.cutoff:
            return Finding("True", "Observing", f"the count is {wish}, and the guards watch it for one more interval")
        wait = format_duration(staging.cutoff.observation)
        return Finding("True", "Observing", f"on the way to {wish}, each pod is removed {wait} after it was cut off")
    if wish < count and not order.settled and not progress.next_step:
        return Finding("True", "WaitingForPods", f"the change to {wish} waits for the workload's own controller")
    return Finding("True", "SteppingUp" if wish > count else "SteppingDown", f"from {progress.from_replicas} to {wish}")
