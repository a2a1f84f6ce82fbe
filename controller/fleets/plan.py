"""One fleet's next step: what to record of each member, and then what to order of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from controller.fleets.grants import grant, larger
from controller.fleets.objects import FORGET, Action, Fleet, MemberView, Order, removes
from controller.fleets.placement import Division, in_force
from controller.runtime.conditions import Cause
from weir_core.resources.fleet import Allotment, Member, MemberStatus
from weir_core.resources.status import AutoscalerStatus, Condition
from weir_core.text import printable

PLACED = "Placed"
CONNECTING = Cause("Connecting", "it has not answered yet")
WAITING = Cause("WaitingForRoom", "it gets the rest of its share once the others have given that up")
LOWERING = Cause("Lowering", "its HPA or its count has yet to come down to its new share")
PLACING = Cause("Placing", "its controller has yet to take up its Autoscaler; if that lasts, run `weir doctor` there")
REMOVING = Cause("Removing", "its Autoscaler is being deleted")
DRAINING = Cause("Draining", f"its workload goes to zero before its share is given away; {FORGET} skips that")
STANDING_IN = Cause("WaitingForMembers", "it keeps running until a current member answers")

_MOST_CONDITIONS = 10
_LONGEST_TEXT = 500


class Plan(NamedTuple):
    members: tuple[MemberStatus, ...]
    """To be stored before any order is given, so that a new leader knows of all that may have been written."""
    orders: dict[str, Order]
    sharing: int
    """How many members the counts are split among."""


def decide(
    fleet: Fleet,
    members: Sequence[Member] | None,
    before: Sequence[MemberStatus],
    views: Mapping[str, MemberView],
    now: float,
) -> Plan:
    """With `members` None, as for a spec that is invalid, nothing is changed on any of them."""
    records = {}
    for record in _listed(members, before):
        seen = _seen(record, views.get(record.name), now)
        if seen.weight is not None or (seen.granted and not _forgotten(fleet, seen, views.get(seen.name))):
            records[seen.name] = seen
    patience = fleet.stored.spec.redistribute_after if members else None
    lost = {
        name
        for name, record in records.items()
        if patience is not None and record.unreachable_since is not None and now >= record.unreachable_since + patience
    }
    # A new leader takes back nothing that was given away, but gives no more until it has tried them itself.
    gone = lost & views.keys()
    weights = {member.name: member.weight for member in members or () if member.name not in lost}
    division = Division(fleet, weights) if weights else None
    same_spec = fleet.status.get("observedGeneration") == fleet.stored.generation
    placed = {record.name: record.granted for record in before if same_spec and record.state == PLACED}
    orders: dict[str, Order] = {}
    for name in sorted(records):
        record, view, due = records[name], views.get(name), None
        former = record.weight is None and members is not None
        orders[name] = _removal(fleet, name, weights, views) if former else Action.LOOK
        if division and name in weights:
            due = division.due(name)
            if view and view.reached and not view.foreign:
                others = [_used(other) for other in records.values() if other.name not in (name, *gone)]
                record = _granted(record, grant(due, record.granted, [*filter(None, others)], division.whole))
                if record.granted:
                    orders[name] = division.placement(name, record.granted)
        if members is not None or (view and view.fault):
            state, message = _state(record, view, orders[name], due, lost=name in lost)
            # A new leader has yet to hear that its first order is met, which changes nothing.
            if not (state == PLACING.reason and placed.get(name) == due and view and view.current):
                record = record.model_copy(update={"state": state, "message": printable(message) or None})
        records[name] = record
    return Plan(tuple(records[name] for name in sorted(records)), orders, len(weights))


def _listed(members: Sequence[Member] | None, before: Sequence[MemberStatus]) -> list[MemberStatus]:
    if members is None:
        return list(before)
    records = {record.name: record.model_copy(update={"weight": None}) for record in before}
    for member in members:
        record = records.get(member.name) or MemberStatus(name=member.name, kubeconfig=member.kubeconfig)
        records[member.name] = record.model_copy(update={"kubeconfig": member.kubeconfig, "weight": member.weight})
    return list(records.values())


def _removal(fleet: Fleet, name: str, current: Iterable[str], views: Mapping[str, MemberView]) -> Action:
    """Pods that a former member kept would come on top of the others' maxima. A deleted fleet has no maximum."""
    if fleet.stored.deleted or name in fleet.forgotten:
        return Action.REMOVE
    relieved = any(views[other].reached for other in current if other in views)
    return Action.DRAIN if relieved else Action.LOOK


def _forgotten(fleet: Fleet, record: MemberStatus, view: MemberView | None) -> bool:
    """The annotation may be left from an earlier time, so a member that answers is first asked to clean up."""
    # A deleted fleet's Secret may have gone just before it, so a failure from before the deletion proves nothing.
    tried = (record.unreachable_since is not None and not fleet.stored.deleted) or (view is not None and view.removing)
    return tried and record.name in fleet.forgotten


def _seen(record: MemberStatus, view: MemberView | None, now: float) -> MemberStatus:
    if view is None:
        return record
    if not view.reached:
        since = int(now) + 1 if record.unreachable_since is None else record.unreachable_since
        return record.model_copy(update={"unreachable_since": since})
    status = view.status or AutoscalerStatus()
    conditions = tuple(map(_shortened, status.conditions[:_MOST_CONDITIONS])) or None
    changes = {"unreachable_since": None, "replicas": status.replicas, "conditions": conditions}
    if removes(view.done):
        changes |= {"granted": None, "held": None}
    elif record.granted and in_force(view, record.granted):
        changes["held"] = None
    return record.model_copy(update=changes)


def _shortened(condition: Condition) -> Condition:
    """What the members say must fit in one object on the hub."""
    longest = {"type": 64, "reason": 64, "message": _LONGEST_TEXT}
    return condition.model_copy(
        update={name: printable(getattr(condition, name))[:most] for name, most in longest.items()}
    )


def _used(record: MemberStatus) -> Allotment | None:
    return record.held or record.granted


def _granted(record: MemberStatus, granted: Allotment | None) -> MemberStatus:
    used = _used(record)
    held = larger(used, granted) if used and granted else None
    return record.model_copy(update={"granted": granted, "held": None if held == granted else held})


def _state(record: MemberStatus, view: MemberView | None, order: Order, due: Allotment | None, *, lost: bool) -> Cause:
    leaving = REMOVING if order is Action.REMOVE else DRAINING if order is Action.DRAIN else STANDING_IN
    if view is None:  # after a restart, what was last said stands
        return leaving if removes(order) else Cause(record.state, record.message or _unheard(record))
    if fault := view.fault:
        more = "; its share has gone to the others" if lost else ""
        if removes(order):
            more += f"; if it is gone for good, annotate the fleet with {FORGET}={record.name}"
        return Cause(fault.reason, fault.message + more)
    if record.weight is None:
        return leaving
    if record.held:
        return LOWERING
    if record.granted != due:
        return WAITING
    return Cause(PLACED, "") if view.done == order and view.current else PLACING


def _unheard(record: MemberStatus) -> str:
    return CONNECTING.message if record.state == CONNECTING.reason else ""
