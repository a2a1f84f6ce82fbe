import pytest

from controller.runtime.signals import signals_healthy
from tests.controller.autoscalers.world import BUSY, DOWN, FAILING, PROMETHEUS, QUIET, WARMING, World, scale_down
from weir_core.summary import Summary

FALLBACK = {"replicas": 4, "after": "60s"}
NOT_COMMITTING = Summary(1, awake=True, reason="CommitNotAdvancing", message="the sink filters its records")


@pytest.mark.parametrize("cause", [FAILING, DOWN, None], ids=["source", "adapter", "no reading"])
@pytest.mark.parametrize("replicas", [0, 2])
@pytest.mark.parametrize("restarts", [False, True])
def test_the_fallback_starts_on_time_even_from_zero(cause, replicas, restarts):
    world = World(replicas, QUIET, minReplicas=0, fallback=FALLBACK).until(100).see(cause).until(120)
    world.restarts = restarts
    assert world.until(140).until(200).until(5000).moves == [(160, 4)]
    assert (world.limited.reason, world.active) == ("Fallback", ("True", "Fallback"))


@pytest.mark.parametrize("cause", [FAILING, DOWN])
def test_the_fallback_works_when_the_source_was_never_reachable(cause):
    assert World(0, cause, minReplicas=0, fallback={"replicas": 2}).until(5000).moves == [(60, 2)]


def test_the_fallback_is_a_floor_and_takes_nothing_away():
    world = World(14, FAILING, fallback=FALLBACK).until(5000)
    assert (world.moves, world.bounds) == ([], (14, 30))


def test_the_fallback_stays_under_the_maximum():
    assert World(1, FAILING, maxReplicas=3, fallback=FALLBACK).until(5000).moves == [(60, 3)]


@pytest.mark.parametrize("unknown", [WARMING, NOT_COMMITTING])
def test_what_is_unknown_but_not_broken_starts_no_fallback(unknown):
    assert World(2, unknown, fallback=FALLBACK).until(5000).moves == []


@pytest.mark.parametrize("between", [BUSY, WARMING, NOT_COMMITTING])
@pytest.mark.parametrize("failure", [FAILING, DOWN])
def test_short_failures_far_apart_do_not_add_up_to_a_fallback(between, failure):
    world = World(2, between, fallback=FALLBACK)
    for moment in (200, 400, 600):
        world.until(moment).see(failure).until(moment + 15).see(between)
    assert world.until(5000).moves == []


def test_a_long_warming_does_not_count_towards_the_fallback():
    assert World(2, WARMING, fallback=FALLBACK).until(500).see(DOWN).until(5000).moves == [(560, 4)]


def test_an_adapter_that_keeps_crashing_still_leads_to_the_fallback():
    world = World(2, BUSY, fallback=FALLBACK)
    for moment in range(0, 200, 25):
        world.until(moment).see(DOWN).until(moment + 20).see(WARMING)
    assert (world.moves, world.limited.reason) == ([(60, 4)], "Fallback")


def test_an_adapter_rollout_changes_nothing_even_with_the_shortest_fallback():
    world = World(2, BUSY, fallback={"replicas": 4, "after": "1s"})
    before, plans = world.plan, []
    world.on_plan = lambda situation, plan: plans.append((plan, signals_healthy(situation.signals).status))
    world.until(100).see(DOWN).until(103).see(None).until(105).see(WARMING).until(109).see(BUSY).until(5000)
    assert set(plans) == {(before, "True")}


@pytest.mark.parametrize("unknown", [FAILING, WARMING, DOWN])
@pytest.mark.parametrize("restarts", [False, True])
def test_after_30_seconds_unknown_the_count_is_held_until_one_window_after_the_return(unknown, restarts):
    world = World(12, BUSY).until(100).see(unknown).until(115)
    world.restarts = restarts
    assert world.until(129).bounds == (1, 30)
    assert (world.until(130).bounds, world.limited.reason) == ((12, 30), "OutageHold")
    assert world.until(1000).see(QUIET).until(1299).bounds == (12, 30)
    assert world.until(1300).bounds == (1, 30)


def test_a_shorter_outage_holds_nothing():
    assert World(12, FAILING).until(29).see(QUIET).until(31).bounds == (1, 30)


def test_the_hold_lasts_for_the_window_that_behavior_gives():
    world = World(12, FAILING, behavior=scale_down(45)).until(100).see(QUIET)
    assert (world.until(144).bounds[0], world.until(145).bounds[0]) == (12, 1)


def test_the_hold_follows_a_count_that_another_signal_raises():
    assert World(5, FAILING).until(100).scale(9).until(200).see(QUIET).until(499).bounds == (9, 30)


def test_a_second_outage_renews_the_hold():
    world = World(12, FAILING).until(100).see(QUIET).until(390).see(FAILING)
    assert world.until(410).bounds[0] == 12
    assert world.until(500).see(QUIET).until(799).bounds[0] == 12
    assert world.until(800).bounds[0] == 1


def test_the_end_of_a_fallback_causes_no_sudden_drop():
    world = World(0, FAILING, idle={"after": "10s"}, fallback={"replicas": 4, "after": "5s"})
    assert world.until(10).see(QUIET).until(5000).moves == [(5, 4), (310, 0)]


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        (QUIET, ("True", "AllKnown")),
        (WARMING, ("Unknown", "Warming")),
        (FAILING, ("False", "Unreachable")),
        (DOWN, ("False", "AdapterUnavailable")),
        (None, ("False", "NoReading")),
        (Summary(0), ("False", "NoReading")),
    ],
)
def test_signals_healthy_names_the_cause(summary, expected):
    assert signals_healthy(World(1, summary).until(60).signals)[:2] == expected


@pytest.mark.parametrize("cause", [FAILING, DOWN, None], ids=["source", "adapter", "no reading"])
@pytest.mark.parametrize("idle", [0, 1])
@pytest.mark.parametrize("restarts", [False, True])
def test_with_no_fallback_an_unknown_signal_wakes_an_idle_workload_to_its_floor(cause, idle, restarts):
    world = World(3, QUIET, minReplicas=3, idle={"replicas": idle, "after": "10s"}).until(100).see(cause).until(120)
    world.restarts = restarts
    assert world.until(140).until(200).until(5000).moves == [(10, idle), (160, 3)]
    assert (world.limited.reason, world.active) == ("Fallback", ("True", "Fallback"))
    assert world.see(QUIET).until(9000).replicas == idle


@pytest.mark.parametrize(("fallback", "moves"), [({"replicas": 0}, []), ({"after": "5s"}, [(5, 2)])])
def test_a_fallback_of_zero_opts_out_and_one_with_no_count_means_the_floor(fallback, moves):
    assert World(0, FAILING, minReplicas=2, idle={}, fallback=fallback).until(5000).moves == moves


EMPTY = QUIET._replace(empty=["requests"])
EMPTY_IS_ZERO = PROMETHEUS | {"prometheus": {"query": "sum(busy)", "onEmpty": "Zero"}}


@pytest.mark.parametrize(("with_pods", "reason"), [(QUIET, "SignalVanished"), (EMPTY, "AllKnown")])
def test_a_signal_that_goes_with_the_pods_is_named_and_one_that_was_empty_before_is_not(with_pods, reason):
    world = World(2, with_pods, minReplicas=0, signals=[EMPTY_IS_ZERO]).until(320).see(EMPTY).restart().until(900)
    finding = signals_healthy(world.signals, world.timers)
    assert (world.replicas, finding.reason, "requests" in finding.message) == (0, reason, with_pods is QUIET)
    assert world.active[1] == ("SignalVanished" if with_pods is QUIET else "Idle")
    assert signals_healthy(world.see(QUIET).signals, world.timers).reason == "AllKnown"


def test_idling_can_ignore_behavior():
    idle = {"after": "2m", "ignoreBehavior": True}
    assert World(7, QUIET, idle=idle, behavior=scale_down(600, selectPolicy="Disabled")).until(999).moves == [(120, 0)]
