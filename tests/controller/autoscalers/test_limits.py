import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.runtime.conditions import Cause
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS, Pause, read_pause
from controller.targets.decision import Count
from tests.controller.autoscalers.world import (
    BUSY,
    CONNECTOR,
    CPU,
    DOWN,
    FAILING,
    KAFKA,
    PROMETHEUS,
    QUIET,
    World,
    scale_down,
)


def partitions(count, wish=200):
    return BUSY._replace(wish=wish, partition_limit=count)


def test_the_partition_count_is_the_maximum_and_rises_at_once():
    world = World(2, partitions(4))
    assert (world.plan.hpa_bounds, world.limited[:2]) == ((1, 4), ("True", "PartitionLimit"))
    assert world.see(partitions(12)).plan.hpa_bounds == (1, 12)
    assert (world.see(partitions(48)).plan.hpa_bounds, world.limited.reason) == ((1, 30), "MaxReplicas")


def test_a_limit_that_the_wish_is_under_is_not_reported():
    assert World(2, partitions(4, wish=4)).limited[:2] == ("False", "WithinBounds")


def test_the_partition_limit_is_never_under_the_floor():
    assert World(6, partitions(4), minReplicas=6).until(5000).plan.hpa_bounds == (6, 6)


@pytest.mark.parametrize(
    "fields",
    [
        {"signals": [KAFKA, PROMETHEUS]},
        {"metrics": [CPU]},
        {"signals": [KAFKA | {"kafka": {"consumerGroup": "g", "allowIdleConsumers": True}}]},
        {"formula": {"expression": "lag * 2", "target": {"averageValue": 1}}},
    ],
)
def test_partitions_hold_back_no_other_input(fields):
    assert World(2, partitions(4), **fields).until(5000).plan.hpa_bounds == (1, 30)


def test_a_signal_that_is_capped_for_itself_is_named():
    limited = World(2, BUSY._replace(capped="lag"), signals=[KAFKA, PROMETHEUS]).limited
    assert limited.reason == "PartitionLimit"
    assert "signal lag" in limited.message


@pytest.mark.parametrize("restarts", [False, True])
def test_the_limit_falls_only_after_a_whole_window(restarts):
    world = World(12, partitions(12), restarts=restarts).until(100).see(partitions(2))
    assert world.until(250).until(5000).moves == [(400, 2)]


def test_a_first_limit_under_the_count_waits_a_window_too():
    assert World(12, partitions(2)).until(5000).moves == [(300, 2)]


def test_a_count_that_shrinks_for_a_moment_removes_no_pod():
    world = World(12, partitions(12)).see(partitions(2)).until(299).see(partitions(12)).until(301).see(partitions(2))
    assert world.until(600).moves == []


@pytest.mark.parametrize("unknown", [FAILING, DOWN])
def test_the_window_must_be_of_healthy_readings(unknown):
    world = World(12, partitions(2)).until(295).see(unknown).until(310).see(partitions(2))
    assert world.until(5000).moves == [(610, 2)]


RUSH = {"name": "rush", "start": "10 12 * * *", "end": "20 12 * * *", "minReplicas": 10}


def test_the_end_of_a_floor_above_the_partitions_lowers_the_maximum_only_after_a_window():
    assert World(4, partitions(4), schedules=[RUSH]).until(5000).moves == [(600, 10), (1500, 4)]


def test_the_end_of_a_floor_removes_no_pod_while_the_signal_is_unknown():
    world = World(4, partitions(4), schedules=[RUSH]).until(1190).see(FAILING)
    assert world.until(5000).moves == [(600, 10)]


def test_resuming_from_a_count_above_the_partitions_causes_no_dip():
    world = World(4, partitions(4)).set_pause(Pause(10)).until(1000).set_pause(None)
    assert world.until(5000).moves == [(0, 10), (1300, 4)]


def test_a_handover_keeps_the_count_from_falling_for_one_window():
    world = World(6, QUIET, minReplicas=3, maxReplicas=20).look(handover=True)
    assert (world.plan.hpa_bounds, world.limited.reason) == ((3, 20), "Handover")
    assert world.until(100).restart().until(299).plan.frozen == ("scaleDown",)
    assert world.until(300).plan.frozen == ()


def test_a_handover_freezes_nothing_where_there_is_no_window():
    assert World(6, QUIET, behavior=scale_down(0)).look(handover=True).plan.frozen == ()


@pytest.mark.parametrize("summary", [BUSY, QUIET, FAILING])
@pytest.mark.parametrize("replicas", [0, 1, 7, 40])
def test_a_pause_holds_the_count_against_everything(summary, replicas):
    fields = {"minReplicas": 3, "idle": {}, "fallback": {"replicas": 9}, "schedules": [RUSH]}
    world = World(replicas, summary, pause=Pause(), **fields).until(5000)
    assert (world.moves, set(world.plan.frozen), world.limited.reason) == ([], {"scaleUp", "scaleDown"}, "Paused")


@pytest.mark.parametrize(("before", "held"), [(5, 0), (0, 2), (5, 40), (5, 1)])
def test_a_pause_at_a_count_goes_there_whatever_the_bounds(before, held):
    assert World(before, BUSY, minReplicas=3, pause=Pause(held)).until(5000).moves == [(0, held)]


def test_a_paused_workload_can_be_scaled_by_hand():
    assert World(5, BUSY, minReplicas=3, pause=Pause()).scale(1).scale(12).scale(0).moves == []


def test_resuming_a_quiet_workload_causes_no_dip():
    world = World(7, QUIET, minReplicas=0, pause=Pause()).until(1000).set_pause(None)
    assert world.until(5000).moves == [(1300, 0)]


def test_resuming_from_zero_wakes_a_busy_workload():
    assert World(0, BUSY, minReplicas=2, pause=Pause(0)).until(10).set_pause(None).moves == [(10, 2)]


@pytest.mark.parametrize(
    ("paused", "count", "expected"),
    [
        (None, None, None),
        ("false", None, None),
        ("false", "3", None),
        ("true", None, Pause()),
        (" True ", "", Pause()),
        ("true", "3", Pause(3)),
        ("true", "0", Pause(0)),
        (None, "3", Pause(3)),
    ],
)
def test_the_pause_annotations_are_read(paused, count, expected):
    annotations = {key: text for key, text in ((PAUSED, paused), (PAUSED_REPLICAS, count)) if text is not None}
    assert read_pause(annotations, connector=False) == expected


@pytest.mark.parametrize(
    ("key", "text"),
    [(PAUSED, "yes"), *((PAUSED_REPLICAS, text) for text in ("-1", "2.5", "two", "٣", "9999999999", "0"))],
)
def test_a_bad_pause_annotation_holds_the_count_and_is_named(key, text):
    pause = read_pause({PAUSED: "true", key: text}, connector=True)
    assert pause.replicas is None
    assert pause.fault.startswith(f"annotation {key} must")


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789 +-._e²٣", max_size=12) | st.integers(-3, 2**33).map(str), st.booleans())
def test_any_paused_count_pauses_and_is_one_that_kubernetes_takes(text, connector):
    pause = read_pause({PAUSED: "true", PAUSED_REPLICAS: text}, connector=connector)
    assert pause.replicas is None or connector <= pause.replicas == int(text) < 2**31


def test_a_held_connector_is_pinned_even_against_a_pause_and_a_fallback():
    world = World(5, FAILING, fallback={"replicas": 9}, **CONNECTOR)
    world.count = Count(5, held=(3, Cause("ConnectorFailed", "see its status")), configured=3)
    assert world.set_pause(Pause(8)).until(5000).plan.hpa_bounds == (3, 3)
    assert world.limited == ("True", "ConnectorFailed", "see its status")


def test_a_paused_connector_stays_at_its_real_count_and_not_at_a_pending_one():
    world = World(8, BUSY, **CONNECTOR)
    world.count = Count(8, configured=4)
    assert world.set_pause(Pause()).plan.hpa_bounds == (4, 4)


def test_a_connector_that_starts_fewer_tasks_than_allowed_is_not_raised():
    world = World(6, BUSY, minReplicas=6, **CONNECTOR)
    world.count = Count(4, task_limit=4, configured=4)
    assert (world.look().plan.hpa_bounds, world.limited.reason) == ((4, 4), "TaskLimit")
