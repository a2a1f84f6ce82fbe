"""The arithmetic behind the figures of `make bench-delay`."""

from types import SimpleNamespace

import pytest

from benchmarks.delay import score
from benchmarks.delay.situations import SITUATIONS, Situation, situations_of, steps
from benchmarks.delay.traffic import arrivals
from benchmarks.delay.trial import Trial


def figures(sent=(), begun=(), counts=((0, 1),), timeline=(), overtime=0):
    situation = Situation("x", "", 200, steps(5, (100, 30)), weights=(1,))
    traffic = SimpleNamespace(sent=[sent])
    seen = {"begun": [begun], "counts": counts, "timeline": timeline, "overtime": overtime}
    return score.figures(SimpleNamespace(situation=situation, traffic=traffic, **seen))


def test_a_record_never_begun_is_late_unless_it_came_in_the_last_minute():
    found = figures(sent=[0, 10, 20, 110, 150], begun=[60, 71, 75])
    assert (found["scored"], found["late"], found["longestWait"]) == (4, 0.5, 90)


def test_cost_is_replica_time_over_the_work_or_one_replica():
    found = figures(counts=[(0, 1), (100, 6), (150, 4)])
    assert (found["cost"], found["rescales"]) == (600 / (100 + 300), 2)
    assert score.floor(SITUATIONS["b"]) == 600


def test_work_after_a_pod_is_deleted_costs_too():
    assert figures(overtime=40)["replicaSeconds"] == 240


def test_records_may_be_begun_out_of_order_and_more_than_once():
    traffic = SimpleNamespace(situation=situations_of("redis")[0], sent=[[0, 1, 2, 3]])
    trial = Trial(traffic, "maxDelay", lambda: 100)
    for number, now in ((2, 10), (0, 11), (2, 90)):
        trial.begin(0, number, now)
    trial.note(1, {}, {})
    assert (trial.timeline[0]["waiting"], trial.timeline[0]["oldestWait"]) == (2, 99)
    assert score.figures(trial)["late"] == 0.5


def test_a_hot_partition_in_a_note_of_the_signal_misses_the_target():
    row = {"time": 8, "signal": {"notes": [{"reason": "HotPartition"}]}, "conditions": {}}
    found = score.targets({"d": {"maxDelay": figures(sent=[0], begun=[1], timeline=[row])}})
    assert [(it["measured"], it["met"]) for it in found] == [("0.0%", True), ("at 8 s", False)]


@pytest.mark.parametrize(("late", "cost", "met"), [(0.11, 2.1, True), (0.13, 2.1, False), (0.11, 1.7, False)])
def test_the_simulator_must_be_near_in_both_late_share_and_cost(late, cost, met):
    real = {"late": 0.1, "cost": 2, "simulated": {"late": late, "cost": cost}}
    assert [it["met"] for it in score.predictions({"a": {"threshold": real}})] == [met]


def test_arrivals_follow_the_seed_the_rate_and_the_weights():
    skewed = SITUATIONS["d"]
    found = arrivals(skewed, 1)
    assert found == arrivals(skewed, 1) != arrivals(skewed, 2)
    assert len(found) == pytest.approx(8 * 60 + 22 * 460, rel=0.03)
    assert sum(partition == 0 for _, partition in found) / len(found) == pytest.approx(0.322, abs=0.02)
