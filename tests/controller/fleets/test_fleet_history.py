from controller.fleets.changes import with_history
from controller.fleets.objects import MemberView
from tests.controller.fleets.world import AWAY, World
from weir_core.resources.fleet import FleetAutoscalerStatus
from weir_core.resources.history import Change, appended
from weir_core.resources.status import AutoscalerStatus


def member(count, *entries):
    changes = [Change(time=time, from_replicas=old, to_replicas=new, reason=why) for time, old, new, why in entries]
    return MemberView(reached=True, status=AutoscalerStatus(recorded_replicas=count, history=appended((), changes)))


def test_a_fleet_has_each_members_change_once_with_the_counts_of_the_whole():
    status = World({"a": 1, "b": 1}).status

    def look(**views):
        nonlocal status
        new = status.model_copy(update={"members": tuple(each for each in status.members if each.name in views)})
        status = FleetAutoscalerStatus.parse(with_history(status, new, views, 50).to_json())
        return [(each.member, each.from_replicas, each.to_replicas, each.reason) for each in status.history or ()]

    a, b = [(1, 1, 2, "Signal")], [(11, 3, 6, "Schedule")]
    assert look(a=member(2, *a), b=member(3)) == []
    a += [(10, 2, 0, "Idle"), (12, 0, 2, "Woken")]
    both = [("a", 5, 3, "Idle"), ("b", 3, 6, "Schedule"), ("a", 6, 8, "Woken")]
    assert look(a=member(2, *a), b=member(6, *b)) == both
    assert look(a=member(2, *a), b=AWAY) == both
    assert look(a=member(2, *a), b=member(6, *b)) == both
    assert look(a=member(4, *a)) == [*both, ("a", 8, 10, "Unknown"), ("b", 10, 4, "MemberLeft")]
