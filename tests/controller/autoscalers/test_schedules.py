from datetime import datetime

import pytest

from tests.controller.autoscalers.world import BUSY, FAILING, QUIET, World, scale_down
from weir_core.summary import Summary

HOUR, DAY = 3600, 86_400
NO_SIGNALS = Summary(1)
OFFICE = {"name": "office", "start": "0 7 * * 1-5", "end": "0 21 * * *", "timeZone": "Europe/Paris", "minReplicas": 3}
SATURDAY = {"name": "saturday", "start": "0 0 * * 6", "end": "0 0 * * 0", "maxReplicas": 0}


def at(text):
    return datetime.fromisoformat(text).timestamp()


FRIDAY = at("2026-06-05T00:00Z")


def all_day(name, floor=None, ceiling=None, priority=0):
    hours = {"start": "0 6 * * *", "end": "0 22 * * *"}
    return hours | {"name": name, "minReplicas": floor, "maxReplicas": ceiling, "priority": priority}


@pytest.mark.parametrize(
    ("windows", "bounds"),
    [
        ([all_day("a", floor=5)], (5, 30)),
        ([all_day("a", floor=1)], (1, 30)),
        ([all_day("a", floor=50)], (30, 30)),
        ([all_day("a", floor=40, ceiling=50)], (40, 50)),
        ([all_day("a", ceiling=8)], (2, 8)),
        ([all_day("a", ceiling=1)], (1, 1)),
        ([all_day("a", ceiling=0)], (0, 0)),
        ([all_day("a", floor=5), all_day("b", ceiling=8)], (5, 8)),
        ([all_day("a", 5, 20), all_day("b", 3, 8)], (5, 8)),
        ([all_day("a", 5, 8), all_day("b", 3, 20, priority=1)], (3, 20)),
        ([all_day("a", floor=5), all_day("b", floor=9, priority=-1)], (5, 30)),
        ([all_day("a", floor=5), all_day("b", ceiling=0, priority=1)], (0, 0)),
        ([all_day("a", floor=5, priority=1), all_day("b", ceiling=0)], (5, 5)),
        ([all_day("a", floor=5), all_day("b", ceiling=3)], (5, 5)),
    ],
)
def test_open_windows_set_the_bounds_and_the_higher_priority_wins_in_any_order(windows, bounds):
    for ordered in (windows, windows[::-1]):
        assert World(2, BUSY, minReplicas=2, schedules=ordered).bounds == bounds


@pytest.mark.parametrize("outside", [0, 1])
@pytest.mark.parametrize("restarts", [False, True])
def test_schedules_alone_go_up_and_come_down_and_rest_over_the_weekend(outside, restarts):
    fields = {"signals": [], "minReplicas": outside, "schedules": [OFFICE]}
    world = World(outside, NO_SIGNALS, start=FRIDAY, restarts=restarts, **fields)
    assert (world.until(12 * HOUR).plan.hpa_bounds, world.active) == ((3, 3), ("True", "Schedule"))
    monday = 3 * DAY
    evening = 19 * HOUR + 300
    expected = [(5 * HOUR, 3), (evening, outside), (monday + 5 * HOUR, 3), (monday + evening, outside)]
    assert world.until(2 * DAY).until(4 * DAY).moves == expected


@pytest.mark.parametrize(("friday", "before", "after"), [("03-27", 6, 5), ("10-23", 5, 6)])
def test_a_window_keeps_its_local_time_over_a_daylight_saving_change(friday, before, after):
    world = World(1, NO_SIGNALS, start=at(f"2026-{friday}T00:00Z"), signals=[], schedules=[OFFICE]).until(4 * DAY)
    assert [time for time, count in world.moves if count == 3] == [before * HOUR, 3 * DAY + after * HOUR]


@pytest.mark.parametrize(
    ("summary", "fields"),
    [(BUSY, {}), (QUIET, {}), (FAILING, {"fallback": {"replicas": 2}}), (NO_SIGNALS, {"signals": []})],
)
def test_no_pods_on_saturdays_and_normal_running_otherwise(summary, fields):
    world = World(2, summary, start=FRIDAY, minReplicas=2, schedules=[SATURDAY], **fields).until(DAY + HOUR)
    assert world.limited == ("True", "Schedule", "schedule saturday sets a ceiling of 0")
    assert world.until(4 * DAY).moves == [(DAY, 0), (2 * DAY, 2)]


def test_a_floor_keeps_a_quiet_workload_awake_and_says_so():
    world = World(0, QUIET, start=FRIDAY, idle={}, schedules=[OFFICE]).until(12 * HOUR)
    assert world.limited == ("True", "Schedule", "schedule office sets a floor of 3")
    assert world.until(2 * DAY).moves == [(5 * HOUR, 3), (19 * HOUR + 300, 0)]


def test_the_end_of_a_floor_does_not_lead_to_zero_while_a_signal_is_unknown():
    world = World(0, QUIET, start=FRIDAY, idle={}, schedules=[OFFICE]).until(19 * HOUR - 5).see(FAILING)
    assert world.until(2 * DAY).moves == [(5 * HOUR, 3)]


def test_a_floor_of_zero_lets_a_quiet_workload_idle_and_a_signal_wake_it():
    world = World(2, QUIET, start=FRIDAY, minReplicas=2, schedules=[all_day("cheap", floor=0)])
    assert world.until(7 * HOUR).see(BUSY).until(DAY).moves == [(6 * HOUR, 0), (7 * HOUR, 1), (22 * HOUR, 2)]


def between(name, start, end, floor):
    """In minutes after the world's start."""
    return {"name": name, "start": f"{start} 12 * * *", "end": f"{end} 12 * * *", "minReplicas": floor}


WITH_AND_WITHOUT_SIGNALS = pytest.mark.parametrize(("summary", "fields"), [(QUIET, {}), (NO_SIGNALS, {"signals": []})])


@WITH_AND_WITHOUT_SIGNALS
@pytest.mark.parametrize("restarts", [False, True])
def test_after_a_window_the_floor_lasts_one_scale_down_window_and_zero_waits_for_idle_after(summary, fields, restarts):
    world = World(0, summary, idle={"after": "30m"}, schedules=[between("a", 1, 10, 3)], restarts=restarts, **fields)
    assert (world.until(700).until(899).bounds[0], world.limited.reason) == (3, "ScheduleEnded")
    assert world.until(900).bounds[0] == 1
    assert world.until(2000).until(HOUR).moves[-1] == (600 + 1800, 0)


@WITH_AND_WITHOUT_SIGNALS
def test_two_windows_a_minute_apart_make_no_dip(summary, fields):
    world, floors = (
        World(0, summary, minReplicas=0, schedules=[between("a", 0, 10, 3), between("b", 11, 20, 3)], **fields),
        [],
    )
    world.on_plan = lambda situation, plan: floors.append(plan.floor.replicas)
    world.until(1499)
    assert set(floors) == {3}
    assert world.until(HOUR).moves == [(0, 3), (1500, 0)]


def test_each_floor_that_ends_gets_a_whole_scale_down_window():
    world = World(1, NO_SIGNALS, signals=[], schedules=[between("a", 0, 10, 9), between("b", 0, 14, 5)])
    assert world.until(HOUR).moves == [(0, 9), (900, 5), (1140, 1)]


def test_with_schedules_alone_the_way_down_obeys_the_policies():
    behavior = scale_down(0, ("Pods", 2, 60))
    world = World(1, NO_SIGNALS, signals=[], schedules=[between("a", 0, 10, 6)], behavior=behavior)
    assert world.until(HOUR).moves == [(0, 6), (600, 4), (660, 2), (720, 1)]


def test_a_ceiling_does_not_wait_for_the_floor_before_it():
    off = {"name": "off", "start": "10 12 * * *", "end": "11 12 * * *", "maxReplicas": 0}
    world = World(1, QUIET, schedules=[between("a", 0, 10, 6), off])
    assert world.until(HOUR).moves == [(0, 6), (600, 0), (660, 1)]


@WITH_AND_WITHOUT_SIGNALS
@pytest.mark.parametrize(
    ("ignore", "moves"), [(False, [(0, 3), (1500, 0)]), (True, [(0, 3), (630, 0), (660, 3), (1230, 0)])]
)
def test_a_short_idle_after_does_not_cut_a_floors_last_window_short(summary, fields, ignore, moves):
    windows, idle = [between("a", 0, 10, 3), between("b", 11, 20, 3)], {"after": "30s", "ignoreBehavior": ignore}
    assert World(0, summary, idle=idle, schedules=windows, **fields).until(HOUR).moves == moves
