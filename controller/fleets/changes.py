"""A fleet's history: its members' entries, with the counts of the whole fleet. Pure."""

from collections.abc import Mapping, Sequence

from controller.fleets.objects import MemberView
from weir_core.resources import history
from weir_core.resources.fleet import FleetAutoscalerStatus, MemberStatus
from weir_core.resources.history import Change, after, appended, last_number
from weir_core.resources.status import AutoscalerStatus
from weir_core.text import printable

_LARGEST = 2**31 - 1
_LONGEST_TEXT = 128


def with_history(
    old: FleetAutoscalerStatus, new: FleetAutoscalerStatus, views: Mapping[str, MemberView], now: float
) -> FleetAutoscalerStatus:
    before = {member.name: member for member in old.members}
    members: list[MemberStatus] = []
    found: list[Change] = []
    for member in new.members:
        if (view := views.get(member.name)) and view.reached:
            status = view.status or AutoscalerStatus()
            count, last = status.recorded_replicas, last_number(status.history) or None
            found += _news(member, after(status.history, member.last_change or 0), count, now)
            members.append(member.model_copy(update={"recorded_replicas": count, "last_change": last}))
        else:
            members.append(member)
    for name in before.keys() - {member.name for member in members}:
        found += _news(before[name], (), None, now)
    total = sum(member.recorded_replicas or 0 for member in old.members)
    changes: list[Change] = []
    for change in sorted(found, key=lambda each: each.time):
        was, total = total, total + change.to_replicas - change.from_replicas
        # The counts that a new fleet finds are no changes.
        if change.reason != history.MEMBER_JOINED or old.history or changes:
            counts = {"from_replicas": min(max(was, 0), _LARGEST), "to_replicas": min(max(total, 0), _LARGEST)}
            changes.append(change.model_copy(update=counts))
    return new.model_copy(update={"members": tuple(members), "history": appended(old.history, changes)})


def _news(member: MemberStatus, entries: Sequence[Change], count: int | None, now: float) -> list[Change]:
    """In the member's own counts: the entries that the hub lacked, and one for whatever they leave unexplained."""
    known = member.recorded_replicas
    if known is None or count is None:
        entries = ()
    reached = (known or 0) + sum(each.to_replicas - each.from_replicas for each in entries)
    if reached != (count or 0):
        reason = history.MEMBER_JOINED if known is None else history.MEMBER_LEFT if count is None else history.UNKNOWN
        rest = Change(time=int(now), from_replicas=0, to_replicas=count or 0, reason=reason)
        entries = [*entries, rest.model_copy(update={"from_replicas": reached})]
    return [_shortened(each).model_copy(update={"member": member.name}) for each in entries]


def _shortened(change: Change) -> Change:
    """What the members say must fit in one object on the hub."""
    texts = {name: printable(value)[:_LONGEST_TEXT] for name, value in change if isinstance(value, str)}
    return change.model_copy(update=texts)
