"""A fleet's status, from its members'."""

from collections.abc import Sequence

from controller.fleets.objects import Fleet
from controller.fleets.plan import CONNECTING, LOWERING, PLACED, PLACING, REMOVING, WAITING, Plan
from controller.runtime.conditions import Cause, Finding, merged
from controller.runtime.status import EventType
from weir_core.resources.fleet import FleetAutoscalerStatus, MemberStatus

_MOVING = {cause.reason for cause in (CONNECTING, LOWERING, PLACING, REMOVING, WAITING)}
_NAMED = 3


def status_of(
    fleet: Fleet, plan: Plan, refusal: Cause | None, old: FleetAutoscalerStatus, now: float
) -> FleetAutoscalerStatus:
    """`refusal` is why the members are not known."""
    members = [member for member in plan.members if member.weight is not None]
    findings = {
        "Ready": Finding("False", *refusal) if refusal else _ready(members),
        "MembersReachable": _reachable(plan.members),
        "Balanced": Finding("Unknown", refusal.reason, "see Ready") if refusal else _balanced(plan.members),
        "SignalsHealthy": _gathered(members, "SignalsHealthy", Cause("AllKnown", "every member's signals have values")),
    }
    if fleet.stored.deleted:
        findings["Ready"] = Finding("False", "Deleting", "the members' Autoscalers are being deleted; see Balanced")
    counts = [member.replicas for member in plan.members]
    return FleetAutoscalerStatus(
        observed_generation=fleet.stored.generation,
        replicas=min(sum(filter(None, counts)), 2**31 - 1) if counts and None not in counts else None,
        min_replicas=max(fleet.stored.spec.template.min_replicas, plan.sharing) if plan.sharing else old.min_replicas,
        placed=f"{sum(member.state == PLACED for member in members)}/{len(members)}",
        members=plan.members,
        conditions=tuple(merged(old.conditions, findings, fleet.stored.generation, now)),
    )


def event_for(kind: str, was: Finding | None, new: Finding) -> EventType | None:
    if kind not in ("Ready", "MembersReachable"):
        return None
    if new.status == "False":
        return "Warning"
    return "Normal" if was and (was.status, new.status) == ("False", "True") else None


def _about(members: Sequence[MemberStatus]) -> str:
    more = f"; and {len(members) - _NAMED} more" if len(members) > _NAMED else ""
    return "; ".join(f"member {member.name}: {member.message}" for member in members[:_NAMED]) + more


def _ready(members: Sequence[MemberStatus]) -> Finding:
    if faulty := [member for member in members if member.state not in (PLACED, *_MOVING)]:
        return Finding("False", faulty[0].state, _about(faulty))
    return _gathered(members, "Ready", Cause("MembersReady", "every member has its Autoscaler, and that is Ready"))


def _reachable(members: Sequence[MemberStatus]) -> Finding:
    if away := [member for member in members if member.unreachable_since is not None]:
        return Finding("False", away[0].state, _about(away))
    if new := [member for member in members if member.state == CONNECTING.reason]:
        return Finding("Unknown", CONNECTING.reason, _about(new))
    return Finding("True", "AllReachable", "every member answers")


def _balanced(members: Sequence[MemberStatus]) -> Finding:
    # Those that wait come last: the cause is with another.
    unsettled = sorted((m for m in members if m.state != PLACED), key=lambda member: member.state == WAITING.reason)
    if unsettled:
        return Finding("False", unsettled[0].state, _about(unsettled))
    return Finding("True", "SharesInForce", "every member has its share")


def _gathered(members: Sequence[MemberStatus], kind: str, well: Cause) -> Finding:
    """The worst of the members' conditions of this type."""
    findings = []
    for member in members:
        own = next((condition for condition in member.conditions or () if condition.type == kind), None)
        if own is None or member.unreachable_since is not None:
            cause = member.message or "it has not reported yet"
            findings.append(Finding("Unknown", "MemberUnknown", f"member {member.name}: {cause}"))
        elif own.status != "True":
            findings.append(Finding(own.status, own.reason, f"member {member.name}: {own.message}"))
    if not members:
        return Finding("Unknown", "NoMembers", "there is no member")
    return min(findings, key=lambda finding: finding.status != "False", default=Finding("True", *well))
