import math

import pytest

from tests.controller.autoscalers.world import BUSY, CONNECTOR, DOWN, FAILING, QUIET, WARMING, World, scale_down
from weir_core.summary import Summary

UNKNOWN = pytest.mark.parametrize(
    "unknown", [FAILING, WARMING, DOWN, None, Summary(0)], ids=["failing", "warming", "down", "unlisted", "outdated"]
)


@pytest.mark.parametrize(
    ("fields", "moves"),
    [
        ({"minReplicas": 0}, [(400, 0)]),
        ({"minReplicas": 3, "idle": {"after": "90s"}}, [(190, 0)]),
        ({"minReplicas": 3, "idle": {"replicas": 1}}, [(400, 1)]),
        ({"minReplicas": 0, "behavior": scale_down(600)}, [(700, 0)]),
        ({"minReplicas": 3, "idle": {"after": "10s"}, "behavior": scale_down(0)}, [(110, 0)]),
        ({"minReplicas": 1}, []),
    ],
)
def test_a_quiet_workload_idles_when_its_time_is_up(fields, moves):
    assert World(4, BUSY, **fields).until(100).see(QUIET).until(5000).moves == moves


@pytest.mark.parametrize(("fields", "awake"), [({"minReplicas": 0}, 1), ({"minReplicas": 3, "idle": {}}, 3)])
def test_an_awake_signal_wakes_at_once_to_the_minimum(fields, awake):
    world = World(0, QUIET, **fields).until(1000)
    assert (world.moves, world.active) == ([], ("False", "Idle"))
    assert world.see(BUSY).moves == [(1000, awake)]
    assert (world.plan.hpa_bounds, world.active) == ((awake, 30), ("True", "SignalAwake"))


def test_at_zero_the_hpa_keeps_the_bounds_that_it_needs_on_waking():
    world = World(0, QUIET, minReplicas=3, idle={})
    assert (world.bounds, world.plan.hpa_bounds) == ((0, 0), (3, 30))


def test_a_workload_that_may_not_idle_is_started_from_zero():
    assert World(0, QUIET, minReplicas=2).moves == [(0, 2)]


def test_a_burst_starts_the_wait_again():
    world = World(2, QUIET, minReplicas=0).until(290).see(BUSY).until(291).see(QUIET)
    assert world.until(5000).moves == [(591, 0)]


def test_a_burst_that_only_the_adapter_saw_starts_the_wait_again():
    world = World(2, QUIET, minReplicas=0).until(250)
    assert world.see(QUIET._replace(last_awake=int(world.start + 200))).until(5000).moves == [(500, 0)]


def test_a_burst_between_two_ticks_wakes_from_zero():
    world = World(0, QUIET, minReplicas=0).until(50)
    assert world.see(QUIET._replace(last_awake=int(world.now - 1))).until(5000).moves == [(50, 1), (349, 0)]


def test_a_signal_that_is_unknown_until_a_consumer_runs_wakes_it():
    expired = Summary(1, awake=True, reason="NoTopics", message="the group has no commits")
    assert World(0, expired, minReplicas=0).until(5000).moves == [(0, 1)]


def test_a_restart_neither_forgets_nor_shortens_the_wait():
    world = World(2, BUSY, minReplicas=0).until(100).see(QUIET).until(150)
    world.restarts = True
    assert world.until(250).until(399).until(5000).moves == [(400, 0)]


def test_a_restart_just_after_the_signal_fell_quiet_does_not_shorten_the_wait():
    world = World(2, BUSY, minReplicas=0).until(100).see(QUIET).until(103).restart()
    assert world.until(5000).moves == [(403, 0)]


def test_a_fraction_of_a_second_never_shortens_the_wait():
    assert World(2, BUSY, minReplicas=0).until(100.7).see(QUIET).until(5000).moves == [(401, 0)]


def test_an_adapter_rollout_does_not_start_the_wait_again():
    world = World(2, QUIET, minReplicas=0).until(100).see(DOWN).until(104).see(WARMING).until(108).see(QUIET)
    assert world.until(5000).moves == [(300, 0)]


@pytest.mark.parametrize(("age", "idles"), [(0, 600), (200, 400), (9000, 60)])
def test_a_new_autoscaler_leaves_a_workload_up_for_its_grace_period(age, idles):
    world = World(2, QUIET, age=age, idle={"after": "1m", "gracePeriod": "10m"})
    assert world.until(5000).moves == [(idles, 0)]


@pytest.mark.parametrize(
    ("behavior", "moves"),
    [
        (scale_down(0, ("Pods", 4, 60)), [(300, 6), (360, 2), (420, 0)]),
        (scale_down(0, ("Percent", 50, 30)), [(300, 5), (330, 2), (360, 1), (390, 0)]),
        (scale_down(0, ("Pods", 3, 60), ("Percent", 50, 60)), [(300, 5), (360, 2), (420, 0)]),
        (
            scale_down(0, ("Pods", 3, 60), ("Percent", 50, 60), selectPolicy="Min"),
            [(300, 7), (360, 4), (420, 2), (480, 1), (540, 0)],
        ),
        (scale_down(0, ("Percent", 200, 60)), [(300, 0)]),
        (scale_down(0, selectPolicy="Disabled"), []),
    ],
    ids=["pods", "percent", "the larger step", "the smaller step", "over 100 percent", "disabled"],
)
@pytest.mark.parametrize("restarts", [False, True])
def test_the_way_down_obeys_behavior(behavior, moves, restarts):
    world = World(10, QUIET, minReplicas=3, idle={}, behavior=behavior, restarts=restarts)
    assert world.until(310).until(370).until(5000).moves == moves


def test_no_step_is_taken_until_the_hpa_has_reported_the_last_one():
    world = World(10, QUIET, minReplicas=0, behavior=scale_down(0, ("Pods", 4, 60))).until(300)
    world.last_change = math.inf
    assert world.look().until(5000).moves == [(300, 6)]


def test_an_idle_connector_keeps_a_task_and_comes_down_slowly():
    world = World(8, QUIET, minReplicas=4, idle={"replicas": 1}, **CONNECTOR)
    assert world.until(5000).moves == [(300, 4), (420, 2), (540, 1)]


@UNKNOWN
@pytest.mark.parametrize("lost_at", [0, 295])
@pytest.mark.parametrize("restarts", [False, True])
def test_an_unknown_signal_never_leads_to_zero(unknown, lost_at, restarts):
    world = World(2, QUIET, minReplicas=0, restarts=restarts).until(lost_at).see(unknown)
    assert world.until(299).until(5000).moves == []
    assert world.active == ("Unknown", "SignalUnknown")


@UNKNOWN
def test_an_unknown_signal_stops_the_way_down(unknown):
    world = World(10, QUIET, minReplicas=8, idle={}, behavior=scale_down(0, ("Pods", 4, 60)), fallback={"replicas": 0})
    assert world.until(355).see(unknown).until(5000).moves == [(300, 6)]


@UNKNOWN
@pytest.mark.parametrize("idle", [0, 1])
def test_an_unknown_signal_wakes_nothing_with_a_fallback_of_zero(unknown, idle):
    world = World(3, QUIET, minReplicas=3, idle={"replicas": idle}, fallback={"replicas": 0}).until(400).see(unknown)
    assert world.until(2000).see(QUIET).until(5000).moves == [(300, idle)]


def test_after_an_outage_the_whole_wait_is_served_again():
    world = World(2, QUIET, minReplicas=0).until(290).see(FAILING).until(295).see(QUIET)
    assert world.until(5000).moves == [(595, 0)]
