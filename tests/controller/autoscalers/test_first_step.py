import pytest

from controller.runtime.pause import Pause
from tests.controller.autoscalers.world import KAFKA, QUIET, World
from weir_core.summary import Summary

SIZED = {"minReplicas": 0, "signals": [KAFKA | {"target": {"maxDelay": "60s"}}]}
BACKLOG = Summary(1, awake=True, wish=12, partition_limit=24)
SLOWLY = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}]}}


@pytest.mark.parametrize(
    ("fields", "summary", "count"),
    [
        ({}, BACKLOG, 12),
        ({"maxReplicas": 8}, BACKLOG, 8),
        ({}, BACKLOG._replace(partition_limit=6), 6),
        ({}, BACKLOG._replace(partition_limit=6, reason="GroupNotFound"), 6),
        ({"minReplicas": 15, "idle": {}}, BACKLOG, 15),
        ({"behavior": {"scaleDown": {"stabilizationWindowSeconds": 10}}}, BACKLOG, 12),
        ({}, Summary(1, awake=True, reason="Warming"), 1),
        ({"behavior": SLOWLY}, BACKLOG, 1),
        ({"staging": {"scaleUp": {"percent": 10, "interval": "1m"}}}, BACKLOG, 1),
        ({"signals": [KAFKA]}, BACKLOG, 1),
    ],
)
def test_the_first_step_from_zero_is_the_wish_unless_the_user_set_a_pace(fields, summary, count):
    world = World(0, QUIET, **SIZED | fields).until(100).see(summary)
    assert world.moves == [(100, count)]


def test_the_hpa_allows_the_first_step_though_fewer_partitions_had_work_before():
    world = World(0, QUIET._replace(partition_limit=2), **SIZED).until(100)
    assert world.plan.hpa_bounds == (1, 2)
    assert (world.see(BACKLOG).moves, world.plan.hpa_bounds) == ([(100, 12)], (1, 24))


def test_from_an_idle_count_above_zero_the_bounds_open_at_once_and_the_hpa_takes_the_step():
    fields = SIZED | {"minReplicas": 1, "idle": {"replicas": 1, "after": "10s"}}
    world = World(1, QUIET._replace(partition_limit=2), **fields).until(1000)
    assert world.plan.hpa_bounds == (1, 1)
    assert (world.see(BACKLOG).moves, world.plan.hpa_bounds) == ([], (1, 24))


@pytest.mark.parametrize(("pause", "moves"), [(Pause(), []), (Pause(2), [(0, 2)])])
def test_a_pause_takes_no_first_step(pause, moves):
    assert World(0, BACKLOG, pause=pause, **SIZED).moves == moves
