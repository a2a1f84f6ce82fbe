import random
from dataclasses import replace
from fractions import Fraction

import pytest

from controller.fleets.karmada import members_of
from controller.fleets.objects import FORGET, Action, MemberView
from controller.fleets.placement import in_force
from controller.fleets.plan import decide
from controller.runtime.conditions import Cause
from tests.controller.fleets.world import World, fleet, reported, window
from weir_core.errors import WaitingError
from weir_core.resources.staging import StagingStatus


@pytest.fixture
def world():
    return World({"a": 2, "b": 1}).settle()


def used(world, amount):
    """Over all members, the more of what each is told and what it still follows."""
    told = world.written.items()
    return sum(max(amount(each.spec) for each in (new, world.running.get(name, new))) for name, new in told)


@pytest.mark.parametrize("seed", range(8))
def test_whatever_happens_in_whatever_order_the_parts_never_pass_the_whole_and_then_they_settle(seed):
    chance = random.Random(seed)
    maximum, night = chance.randint(4, 30), chance.randint(4, 40)

    def wish():
        weights = {name: chance.randint(1, 9) for name in chance.sample("abcd", chance.randint(1, 4))}
        return weights, maximum

    template = {"schedules": [window(maxReplicas=night)]}
    world = World(*wish(), **template)
    for _ in range(50):
        luck = chance.random()
        if luck < 0.15:
            world.want(*wish(), **template)
        elif luck < 0.2:
            world.restart()
        elif luck < 0.3:
            world.away = set(chance.sample("abcd", chance.randint(0, 1)))
        elif luck < 0.9:
            world.decide()
        for name in "abcd":
            if chance.random() < 0.3:
                world.take_up(name)
            if chance.random() < 0.7:
                world.visit(name)
        assert used(world, lambda spec: spec["maxReplicas"]) <= maximum
        assert used(world, lambda spec: spec["schedules"][0]["maxReplicas"]) <= night
        assert used(world, lambda spec: Fraction(spec["signals"][0].get("share", 1))) <= 1

    world.away = set()
    world.settle()
    assert world.states == {member.name: "Placed" for member in world.fleet.stored.spec.members}
    assert used(world, lambda spec: spec["maxReplicas"]) == world.status.replicas == maximum


def test_a_raising_waits_until_the_lowering_has_taken_effect_even_over_a_restart(world):
    world.want({"a": 1, "b": 2}).settle(slow="a").restart().settle(slow="a")
    assert (world.maxima, world.states) == ({"a": 4, "b": 4}, {"a": "Lowering", "b": "WaitingForRoom"})
    assert world.reasons["Balanced"] == "Lowering"

    assert world.settle().maxima == {"a": 4, "b": 8}


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (reported(4, 4), True),
        (reported(5, 4), False),
        (reported(8, 8, max_reason="Paused"), False),
        (reported(4, 8, "False", "HPARefused"), False),
        (reported(8, 8, "False", "TargetNotFound"), True),
        (reported(4, 4, "False", "ConnectionNotFound"), True),
        (reported(5, 4, "False", "ConnectionNotFound"), False),
        (reported(None, 4), False),
    ],
)
def test_a_share_is_in_force_once_the_hpa_and_the_count_are_within_it(world, status, expected):
    order = world.orders["b"]
    assert in_force(MemberView(True, status=status, current=True, done=order), order.allotment) == expected


@pytest.mark.parametrize(
    ("status", "staging", "expected"),
    [
        pytest.param(reported(3, 4), {"to_replicas": 8}, False, id="still rising to an old wish"),
        pytest.param(reported(4, 4), {"rollback_replicas": 8}, True, id="a rollback stops at the maximum"),
        pytest.param(reported(2, 2, max_reason="Schedule"), {"rollback_replicas": 4}, False, id="not at a schedule's"),
        pytest.param(reported(2, 0, max_reason="Idle"), {"to_replicas": 0}, True, id="held on its way to rest"),
    ],
)
def test_a_staged_member_counts_as_far_as_it_can_still_go(status, staging, expected):
    order = World({"a": 2, "b": 1}, schedules=[window(maxReplicas=6)]).settle().orders["b"]
    status = status.model_copy(update={"staging": StagingStatus(**staging)})

    assert in_force(MemberView(True, status=status, current=True, done=order), order.allotment) == expected


def test_each_member_gets_the_whole_staging_and_its_guards_no_share():
    guard = {"name": "lag", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"}, "limit": {"max": 90}}
    staging = {"scaleDown": {"percent": 25, "interval": "1m"}, "cutoff": {}, "guards": [guard]}

    world = World({"a": 2, "b": 1}, staging=staging).settle()

    assert [placement.spec["staging"] for placement in world.written.values()] == [staging, staging]


def test_a_steady_fleet_changes_nothing_even_over_a_restart(world):
    status, orders = world.status, world.orders
    world.now += 100

    assert world.restart().status == status
    assert (world.settle().status, world.orders) == (status, orders)
    assert (status.replicas, status.min_replicas, status.placed) == (12, 2, "2/2")


def test_an_unreachable_member_keeps_its_share_and_a_newcomer_gets_what_is_free(world):
    world.away = {"b"}
    world.now += 10**6
    world.want({"a": 1, "b": 1, "c": 4}).settle()

    assert world.maxima == {"a": 2, "b": 4, "c": 6}
    assert world.written["c"].spec["signals"][0]["share"] == "1/2"
    assert (world.reasons["Ready"], world.reasons["SignalsHealthy"]) == ("Unreachable", "MemberUnknown")


def test_a_share_is_redistributed_only_after_the_grace_period_and_comes_back(world):
    world.away = {"b"}
    world.want({"a": 2, "b": 1}, spec={"redistributeAfter": "10m"}).settle()
    world.now += 599
    assert world.restart().settle().maxima == {"a": 8, "b": 4}
    world.now += 2
    assert world.settle().maxima == {"a": 12, "b": 4}
    world.away = set()
    assert world.settle().maxima == {"a": 8, "b": 4}


def test_a_hub_that_was_down_asks_a_member_again_before_it_gives_its_share_away(world):
    world.away = {"b"}
    world.want({"a": 2, "b": 1}, spec={"redistributeAfter": "10m"}).settle()

    def restart_and_hear_only_a():
        world.restart().visit("a")
        world.decide().visit("a")
        return world.maxima

    world.now += 3600
    assert restart_and_hear_only_a() == {"a": 8, "b": 4}
    assert world.settle().maxima == restart_and_hear_only_a() == {"a": 12, "b": 4}


def test_an_old_note_to_forget_a_member_does_not_leave_one_behind_that_answers(world):
    assert world.want({"a": 1}, 12, {FORGET: "b"}).settle().maxima == {"a": 12}


def test_a_former_member_is_remembered_until_it_is_cleaned_up_or_forgotten(world):
    world.away = {"b"}
    world.want({"a": 1}).restart().settle()
    assert (world.maxima["a"], world.orders["b"]) == (8, Action.DRAIN)

    world.want({"a": 1}, 12, {FORGET: "a, b"}).settle()
    assert (world.maxima["a"], world.states) == (12, {"a": "Placed"})


def test_a_former_member_keeps_running_until_a_current_one_answers(world):
    world.away = {"c"}
    world.want({"c": 1}).settle()
    assert (world.maxima, world.states["a"]) == ({"a": 8, "b": 4}, "WaitingForMembers")

    world.away = set()
    assert world.settle().maxima == {"c": 12}


def test_a_member_that_was_never_written_to_leaves_at_once():
    world = World({"a": 1, "b": 1})
    world.views["b"] = MemberView(True, Cause("NotOurs", "it is another's"), foreign=True)
    assert world.decide().orders["b"] is Action.LOOK
    assert world.status.replicas is None

    assert list(world.want({"a": 1}).states) == ["a"]


def test_an_invalid_spec_changes_no_member(world):
    world.want({"a": 1}, schedules=[window(maxReplicas=3, start="never")]).settle()

    assert (world.maxima, world.reasons["Ready"]) == ({"a": 8, "b": 4}, "InvalidSpec")


@pytest.mark.parametrize(
    ("names", "reason"), [("", "BindingNotScheduled"), ("abc", "TooManyMembers"), ("A", "InvalidBinding")]
)
def test_a_binding_that_cannot_be_followed_is_refused(names, reason):
    spec = fleet({}, 2, spec={"membersFrom": "ResourceBinding"}).stored.spec
    with pytest.raises(WaitingError) as refusal:
        members_of({"metadata": {"name": "x"}, "spec": {"clusters": [{"name": name} for name in names]}}, spec)
    assert refusal.value.reason == reason


def test_a_deleted_fleet_asks_a_member_to_clean_up_even_if_its_secret_went_first(world):
    world.away = {"b"}
    before = world.settle().status.members
    living = fleet({"a": 2, "b": 1}, 12, {FORGET: "a,b"})
    deleted = replace(living, stored=replace(living.stored, deleted=world.now))

    assert decide(deleted, (), before, world.views, world.now).orders["b"] is Action.REMOVE

    asked = {name: view._replace(removing=True) for name, view in world.views.items()}
    assert decide(deleted, (), before, asked, world.now).members == ()
