"""Who changed a count and why, in the orders of events that a cluster cannot be made to show."""

import pytest

from controller.runtime.objects import Progress
from controller.runtime.readings import Evidence, Measured, evidence_of
from controller.runtime.rescales import Rescale
from controller.targets.causes import Grounds, explain
from controller.targets.decision import Bound
from controller.targets.journal import PATIENCE, Journal
from weir_core.resources.history import KEPT, after, appended

USUAL = Grounds(Bound(1, "MinReplicas"), Bound(10, "MaxReplicas"), awake=True, rests_at=0)
IDLE = USUAL._replace(floor=Bound(0, "Idle"), ceiling=Bound(0, "Idle"), awake=False)
HPA = "kube-controller-manager"


def asks(wish, **more):
    return Evidence(Measured("lag", wish * 100, 100, wish), **more)


def floor(count, reason, **more):
    return USUAL._replace(floor=Bound(count, reason), **more)


def ceiling(count, reason, **more):
    return USUAL._replace(ceiling=Bound(count, reason), **more)


@pytest.mark.parametrize(
    ("old", "new", "grounds", "evidence", "expected"),
    [
        (2, 5, USUAL, asks(5), ("Signal", None, 5, None)),
        (2, 4, USUAL, asks(9), ("Signal", None, 9, "Behavior")),
        (8, 10, USUAL, asks(30), ("Signal", None, 30, "MaxReplicas")),
        (2, 3, USUAL, asks(9, partition_limit=3), ("Signal", None, 9, "PartitionLimit")),
        (2, 5, USUAL, asks(5, limit="HotPartition"), ("Signal", None, 5, "HotPartition")),
        (8, 3, floor(3, "Schedule"), asks(0), ("Signal", None, 0, "Schedule")),
        (2, 5, USUAL, asks(1), ("Signal", None, None, None)),
        (6, 4, USUAL, asks(4, probe=True), ("Probe", None, 4, None)),
        (2, 5, USUAL._replace(forecasts=("lag",)), asks(5), ("Forecast", None, 5, None)),
        (0, 6, USUAL, asks(6), ("Woken", None, 6, None)),
        (1, 3, floor(3, "MinReplicas", rests_at=1), asks(1), ("Woken", None, 1, "MinReplicas")),
        (0, 1, USUAL._replace(rests_at=-1), asks(1), ("MinReplicas", None, 1, None)),
        (0, 1, USUAL._replace(awake=False, fallback=True), Evidence(), ("Fallback", None, None, None)),
        (2, 6, floor(6, "Fallback"), asks(1, unknown="rps"), ("Fallback", None, None, None)),
        (2, 6, floor(6, "Schedule", windows=("day", "")), asks(1), ("Schedule", "day", 1, None)),
        (6, 0, ceiling(0, "Schedule", windows=("", "night")), asks(6), ("Schedule", "night", 6, None)),
        (6, 3, ceiling(3, "PartitionLimit"), asks(6), ("PartitionLimit", None, 6, None)),
        (3, 0, IDLE, asks(0), ("Idle", None, 0, None)),
        (3, 7, ceiling(7, "Paused"), asks(7), ("Paused", None, None, None)),
    ],
)
def test_the_reason(old, new, grounds, evidence, expected):
    change = explain(0, old, new, new, grounds, evidence)
    assert (change.reason, change.by, change.wish, change.limit) == expected


def test_the_winner_is_the_largest_wish_within_its_partitions_and_a_delay_brings_its_rates():
    capped = {"name": "wide", "awake": True, "value": 9000, "wish": 90, "partitionLimit": 2}
    sized = {"name": "lag", "awake": True, "value": 700, "wish": 4, "maxDelaySeconds": 60, "delaySeconds": 2.5}
    sized |= {"arrivalRate": 310.0123, "replicaThroughput": 100, "probeFrom": 6}
    evidence = evidence_of({"signals": [capped, {"name": "rps", "error": {}}, sized]}, {"wide": 100, "lag": 1})
    assert evidence == Evidence(Measured("lag", 700, 60, 4, 310, 100, 2.5), probe=True, unknown="rps")


def settled(journal, reported=(0, 0), now=1, wish=5, last_scaled=0):
    for step in journal.steps:
        step.evidence = step.evidence or asks(wish)
    found = journal.settle(Progress(*reported, last_scaled, True), 100, now)
    return [(change.from_replicas, change.to_replicas, change.reason) for change in found]


@pytest.mark.parametrize("watched", [True, False])
@pytest.mark.parametrize("status_first", [True, False])
def test_the_count_and_the_hpas_status_may_come_in_either_order(watched, status_first):
    journal, found = Journal(2, USUAL, watched), []
    news = [lambda: journal.saw(4, 0), lambda: journal.hpa_rescaled(Rescale(0, 2, 4), 0)]
    for hear in news[::-1] if status_first else news:
        hear()
        found += settled(journal, (2, 2))
    assert found == [(2, 4, "Signal")]


def test_a_change_in_an_hpas_first_sync_waits_for_its_first_status():
    journal = Journal(2, USUAL, watched=True)
    journal.saw(4, 0)
    journal.steps[0].evidence = asks(5)
    assert journal.settle(None, 0, 1) == []
    journal.hpa_rescaled(Rescale(0, 2, 4), 2)
    assert settled(journal) == [(2, 4, "Signal")]


@pytest.mark.parametrize("watched", [True, False])
def test_the_controller_may_make_the_same_write_twice_before_the_first_is_recorded(watched):
    journal = Journal(0, USUAL, watched)
    for _ in range(2):
        journal.saw(0, 0)
        journal.will_write(0, 1, 0)
        journal.saw(1, 0)
    assert settled(journal) == [(0, 1, "Woken"), (1, 0, "External"), (0, 1, "Woken")]


def test_a_watch_that_lags_behind_the_controllers_own_writes_loses_and_repeats_none():
    journal = Journal(0, USUAL, watched=True)
    for old, new in [(0, 1), (1, 0)] * 2:
        journal.grounds = USUAL if new else IDLE
        journal.will_write(old, new, 0)
        journal.read(new, 0, 0)
    assert settled(journal) == []
    for count in (1, 0, 1, 0):
        journal.saw(count, 1)
    assert settled(journal) == [(0, 1, "Woken"), (1, 0, "Idle")] * 2


@pytest.mark.parametrize(
    ("count", "writer", "reason"), [(4, HPA, "Signal"), (5, "", "Signal"), (4, "", "External"), (5, "helm", "External")]
)
@pytest.mark.parametrize("hpa_runs", [True, False])
def test_a_change_that_nobody_claims_waits_for_the_hpa_and_then_goes_by_its_writer(count, writer, reason, hpa_runs):
    journal = Journal(2, USUAL, watched=True)
    journal.saw(count, 0, writer)
    assert settled(journal, (2, 2)) == []
    found = settled(journal, (count, count)) if hpa_runs else settled(journal, (2, 2), now=PATIENCE)
    assert found == [(2, count, reason)]


@pytest.mark.parametrize("read_between", [True, False])
def test_with_no_watch_the_hpas_status_shows_a_change_that_it_undid(read_between):
    journal = Journal(2, USUAL)
    if read_between:
        journal.read(10, 0, 0)
    journal.hpa_rescaled(Rescale(0, 30, 10), 1)
    journal.read(2, 0, 2)  # an answer that was overtaken
    assert settled(journal) == [(2, 30, "External"), (30, 10, "MaxReplicas")]


@pytest.mark.parametrize(
    ("count", "writer", "last_scaled", "reason"),
    [(5, "", 200, "Signal"), (5, "", 100, "External"), (5, "helm", 200, "External"), (0, "", 200, "Unknown")],
)
def test_a_change_that_no_controller_saw(count, writer, last_scaled, reason):
    journal = Journal(2, USUAL, watched=True, resuming=True)
    journal.saw(count, 300, writer)
    assert settled(journal, last_scaled=last_scaled) == [(2, count, reason)]


def test_a_full_history_drops_the_oldest_and_still_tells_a_repeat_from_the_last():
    change, history = explain(0, 2, 5, 5, USUAL, asks(5)), None
    for _ in range(KEPT + 2):
        history = appended(history, [change])
    assert [each.number for each in history] == list(range(3, KEPT + 3))
    assert after(history, KEPT + 1) == [history[-1]]
