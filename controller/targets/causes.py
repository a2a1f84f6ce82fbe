"""Why a count changed. Pure."""

from typing import NamedTuple

from controller.runtime.readings import Evidence, Measured
from controller.targets.decision import Bound, Plan, Situation
from weir_core.resources import history
from weir_core.resources.history import Change


class Grounds(NamedTuple):
    """What was in force when the count changed."""

    floor: Bound
    ceiling: Bound
    windows: tuple[str, str] = ("", "")
    awake: bool = False
    fallback: bool = False
    frozen: bool = False
    """The HPA may not move the count."""
    rests_at: int = -1
    """The count at which the target idles, if it may."""
    forecasts: tuple[str, ...] = ()
    ordered: int | None = None
    """The count of its proxy, if it has one."""

    @classmethod
    def of(cls, situation: Situation, plan: Plan) -> "Grounds":
        spec = situation.spec
        return cls(
            plan.floor,
            plan.ceiling,
            plan.windows,
            plan.awake,
            bool(plan.timers.fallback),
            "scaleUp" in plan.frozen,
            spec.idle.replicas if spec.idle else 0 if plan.timers.idle or not spec.min_replicas else -1,
            tuple(signal.forecast_name for signal in spec.signals if signal.forecast),
            situation.count.current if spec.proxied else None,
        )

    def within(self, count: int) -> int:
        return min(max(count, self.floor.replicas), self.ceiling.replicas)


def explain(time: float, old: int, new: int, goal: int, grounds: Grounds, evidence: Evidence) -> Change:
    """A change by the HPA or by the controller. `goal` is where it leads, if it is only a step on the way."""
    change = Change(time=int(time), from_replicas=old, to_replicas=new, reason=history.PAUSED)
    if history.PAUSED in (grounds.floor.reason, grounds.ceiling.reason):
        return change
    winner, forced = evidence.winner, _forced(old, goal, grounds)
    reason, by = forced or (history.SIGNAL, "")
    if reason == history.FALLBACK:
        winner = Measured(evidence.unknown)
    elif not forced and winner.wish is not None and (winner.wish - old) * (goal - old) <= 0:
        winner = Measured()  # the Reading has moved on since the HPA looked
    elif not forced and winner.signal in grounds.forecasts:
        reason, winner = history.FORECAST, winner._replace(target=None)
    elif not forced and evidence.probe and goal < old:
        reason = history.PROBE
    limit = "Staging" if new != goal else _limit(old, goal, winner.wish, grounds, evidence)
    if limit == reason or (forced and limit == "Behavior"):
        limit = None
    return change.model_copy(update={"reason": reason, "by": by or None, "limit": limit, **winner._asdict()})


def _forced(old: int, goal: int, grounds: Grounds) -> tuple[str, str] | None:
    """The bound that the count was outside of, and its schedule. The HPA then reads no metric."""
    floor, ceiling, (opens, closes) = grounds.floor, grounds.ceiling, grounds.windows
    if goal < old and (ceiling.reason == history.IDLE or goal >= ceiling.replicas or not goal):
        return ceiling.reason, (closes or opens) if ceiling.reason == history.SCHEDULE else ""
    if goal < old or (old and goal > floor.replicas):
        return None
    if floor.reason == "MinReplicas" and old <= grounds.rests_at and (grounds.awake or grounds.fallback):
        return history.WOKEN if grounds.awake else history.FALLBACK, ""
    return floor.reason, opens if floor.reason == history.SCHEDULE else ""


def _limit(old: int, goal: int, wish: int | None, grounds: Grounds, evidence: Evidence) -> str | None:
    if wish is None:
        return None
    if wish > goal >= grounds.ceiling.replicas:
        return grounds.ceiling.reason
    if wish < goal <= grounds.floor.replicas:
        return grounds.floor.reason
    if evidence.partition_limit and wish > goal >= evidence.partition_limit:
        return "PartitionLimit"
    if old < goal < wish or wish < goal < old:
        return "Behavior"
    return evidence.limit
