"""`status.history` under the real HPA controller."""

import json

import pytest

from tests.support.history import changes, has_history
from tests.support.sinks import sink
from tests.support.team import own_lag, promql, rest
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def test_each_change_has_one_entry_one_event_and_one_line_with_its_reason(team, sandbox):
    backlog = team.backlog(500)
    team.deploy(2)
    team.autoscale(promql(100), backlog.signal(), maxReplicas=4)
    (first,) = has_history(team, (2, 4, "Signal"))
    assert first | {"signal": "backlog", "value": 500, "target": 100, "wish": 5, "limit": "MaxReplicas"} == first

    team.patch("Deployment", {"spec": {"replicas": 9}})
    has_history(team, (2, 4, "Signal"), (4, 9, "External"), (9, 4, "MaxReplicas"))
    team.annotate(paused_replicas="3")
    entries = has_history(team, (2, 4, "Signal"), (4, 9, "External"), (9, 4, "MaxReplicas"), (4, 3, "Paused"))

    def lines():
        found = [json.loads(line) for line in sandbox.log("controller").split("\n")[:-1] if line.startswith("{")]
        return [line for line in found if line.get("namespace") == team.namespace]

    eventually(lambda: len(lines()) == 4)
    assert all(line | entry == line for line, entry in zip(lines(), entries, strict=True))
    eventually(lambda: sum(event["reason"] == "Rescaled" for event in team.events()) == 4)


def test_a_count_that_flaps_loses_no_entry_and_no_event(team):
    team.deploy(1)
    team.autoscale(promql(100))
    eventually(lambda: team.status().get("recordedReplicas") == 1)
    team.annotate(paused="true")
    team.shows("ScalingLimited", "Paused")
    for count in (0, 1, 0, 1):
        team.scale(count)

    has_history(team, *[(1, 0, "External"), (0, 1, "External")] * 2)
    eventually(lambda: sum(event["reason"] == "Rescaled" for event in team.events()) == 4)


def test_idling_waking_and_the_fallback(team):
    team.deploy(1)
    rules = {"minReplicas": 0, "idle": {"after": "1s"}}
    team.autoscale(promql(0), **rules)
    assert "limit" not in has_history(team, (1, 0, "Idle"))[0]
    team.autoscale(promql(50), **rules)
    assert has_history(team, (1, 0, "Idle"), (0, 1, "Woken"))[-1]["value"] == 50
    team.cut_prometheus()
    team.autoscale(promql(50), fallback={"replicas": 2, "after": "2s"}, **rules)
    assert has_history(team, (1, 0, "Idle"), (0, 1, "Woken"), (1, 2, "Fallback"))[-1]["signal"] == "load"


def test_a_metric_that_only_the_hpa_reads_can_win(team):
    team.deploy(1)
    team.autoscale(promql(100), metrics=[team.external_metric("native", 300)])
    (entry,) = has_history(team, (1, 3, "Signal"))
    assert (entry["signal"], entry["value"], entry["target"]) == ("native", 300, 100)


def test_each_staged_step_has_the_cause_of_the_whole_change(team):
    team.deploy(2)
    team.autoscale(promql(600), staging={"scaleUp": {"percent": 50, "interval": "1s"}})
    entries = has_history(team, (2, 4, "Signal"), (4, 6, "Signal"))
    assert [(entry["wish"], entry.get("limit")) for entry in entries] == [(6, "Staging"), (6, None)]


def test_a_connectors_history_is_that_of_its_tasks_max(team, connect):
    name, _ = sink(team, connect, 5000, partitions=3)
    team.autoscale(own_lag(10), connector=rest(name))
    entry = eventually(lambda: team.status().get("history"))[0]
    assert changes([entry]) == [(1, 3, "Signal")]
    assert (entry["signal"], entry["limit"]) == ("backlog", "PartitionLimit")

    connect.runs(name, 3)
    eventually(lambda: connect.web.request("PATCH", f"/connectors/{name}/config", {"tasks.max": "2"}).ok)
    has_history(team, (1, 3, "Signal"), (3, 2, "External"), (2, 3, "Signal"))
