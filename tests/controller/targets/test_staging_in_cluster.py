"""Staged changes and guards, under the real HPA."""

import pytest

from tests.support.commands import run
from tests.support.staging import guard
from tests.support.team import HPA, behavior, promql
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.kube import ApiError

pytestmark = pytest.mark.servers("sandbox")

SLOW = {"percent": 25, "interval": "1h"}


def steps(team):
    events = sorted(team.events(), key=lambda event: event["metadata"]["name"])
    moves = [event["message"] for event in events if event["reason"] == "Rescaled"]
    return [int(message.partition(",")[0].split()[-1]) for message in moves]


def test_each_direction_has_its_own_pace(team):
    backlog = team.backlog(1000)
    team.deploy(2)
    staging = {"scaleUp": {"percent": 25, "interval": "1s"}, "scaleDown": {"percent": 50, "interval": "1s"}}
    team.autoscale(backlog.signal(), staging=staging)
    team.reaches(10)
    backlog.set(400)
    team.reaches(4)

    team.shows("Staging", "Settled")
    eventually(lambda: len(steps(team)) >= 6)
    assert steps(team) == [4, 6, 8, 10, 7, 4]
    assert team.get(HPA)["spec"]["scaleTargetRef"]["kind"] == "ScaleProxy"


def test_a_value_target_does_not_compound_on_a_slow_ramp(team):
    team.deploy(4)
    team.autoscale(promql(20, target={"value": 10}), maxReplicas=100, staging={"scaleUp": SLOW})

    eventually(lambda: team.status().get("staging", {}).get("toReplicas") == 10)  # twice the 5 in service

    consistently(lambda: (team.get("ScaleProxy")["spec"]["replicas"], team.replicas()) == (10, 5), 5)
    assert team.shows("Staging", "SteppingUp")["message"] == "from 5 to 10"


def test_it_goes_to_zero_in_steps_and_wakes_at_once(team):
    backlog = team.backlog(400)
    team.deploy(4)
    staging = {"scaleUp": SLOW, "scaleDown": {"percent": 50, "interval": "1s"}}
    team.autoscale(backlog.signal(), minReplicas=2, idle={"after": "1s"}, staging=staging)
    team.shows("Staging", "Settled")
    backlog.set(0)
    team.reaches(0)
    eventually(lambda: steps(team)[-1:] == [0])
    assert len(steps(team)) > 1

    backlog.set(1000)
    team.reaches(4)  # the floor at once, and then a quarter of the way to 10
    assert team.shows("Staging", "SteppingUp")["message"].endswith("to 10")


def test_a_workload_at_zero_is_not_woken_by_the_metrics_of_pods_that_it_does_not_have(team):
    cpu = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": "1"}}}
    team.deploy(0)
    fallback = {"replicas": 3, "after": "1s"}
    team.autoscale(promql(0), minReplicas=0, metrics=[cpu], fallback=fallback, staging={"scaleUp": SLOW})

    team.shows("SignalsHealthy", "AllKnown")
    team.stays_at(0)


def test_turning_it_on_and_off_keeps_the_hpa_and_the_count(team):
    team.deploy(6)
    team.autoscale(promql(100), behavior=behavior(60))
    team.shows("Ready", "HPAInPlace")
    uid = team.get(HPA)["metadata"]["uid"]

    team.autoscale(promql(100), behavior=behavior(60), staging={"scaleUp": SLOW})
    team.shows("Staging", "Settled")
    team.stays_at(6, seconds=5)

    team.autoscale(promql(100), behavior=behavior(60))
    eventually(lambda: team.get("ScaleProxy") is None and "staging" not in team.status())
    team.stays_at(6, seconds=5)
    assert (team.get(HPA)["metadata"]["uid"], team.get(HPA)["spec"]["scaleTargetRef"]["kind"]) == (uid, "Deployment")
    assert "Staging" not in {condition["type"] for condition in team.status()["conditions"]}


def test_a_staged_workload_has_one_holder_and_gets_its_count_back(team):
    team.deploy(2)
    team.hand_written_hpa(team.external_metric("two", 200))
    spec = {"staging": {"scaleUp": SLOW}, "restoreOnDelete": True}
    team.autoscale(promql(1000), **spec)
    team.shows("Ready", "TargetHeld")

    team.autoscale(promql(1000), hpa={"adopt": True}, **spec)
    team.reaches(4)
    team.autoscale(promql(100), name="plain", target="app")
    team.autoscale(promql(100), name="staged", target="app", staging={"scaleUp": SLOW})
    for name in ("plain", "staged"):
        assert (
            "Deployment app is already scaled by Autoscaler app" in team.shows("Ready", "TargetHeld", name)["message"]
        )
        team.delete("Autoscaler", name)

    team.delete("Autoscaler")
    team.reaches(2)


def test_preview_recommends_the_end_of_the_change_and_a_pause_is_not_staged(team):
    team.deploy(2)
    team.autoscale(promql(1000), mode="Preview", staging={"scaleUp": SLOW})
    eventually(lambda: team.status().get("recommendation") == 10)
    assert team.replicas() == 2

    team.autoscale(promql(1000), staging={"scaleUp": SLOW})
    team.reaches(4)
    team.annotate(paused="true", paused_replicas="15")
    team.reaches(15)
    team.annotate(paused_replicas=None)
    team.shows("Staging", "Paused")
    eventually(lambda: "the count is held" in team.shows("ScalingLimited", "Paused")["message"])
    team.scale(7)
    eventually(lambda: team.get("ScaleProxy")["spec"]["replicas"] == 7)
    team.stays_at(7, seconds=3)


def test_a_guard_rolls_a_fall_back_and_cools_down_but_lets_a_rise_through(team, sandbox):
    backlog, errors = team.backlog(1000), team.backlog(0)
    team.deploy(10)
    guards = [guard(errors, action="Rollback", coolDown="1h")]
    team.autoscale(backlog.signal(), staging={"scaleDown": SLOW, "guards": guards})
    team.shows("Staging", "Settled")
    backlog.set(200)
    team.reaches(8)

    errors.set(50)
    team.reaches(10)
    team.shows("Staging", "GuardBreached")
    (shown,) = team.reading()["guards"]
    assert shown | {"ageSeconds": 0} == {
        "name": "errors",
        "limit": {"max": 10},
        "value": 50,
        "breached": True,
        "ageSeconds": 0,
    }
    text = run(sandbox, "weir", "explain", "app", "-n", team.namespace)
    assert "from 10 to 2 is under way: 10 in service, 0 cut off" in text
    assert "Guard errors is at 50, past its limit (max 10)" in text
    errors.set(0)
    team.shows("Staging", "CoolingDown")
    backlog.set(1200)
    team.reaches(12)
    assert {"RolledBack", "GuardBreached"} <= {event["reason"] for event in team.events()}


def test_an_unknown_guard_holds_a_fall_and_is_no_signal(team):
    team.cut_prometheus()
    team.deploy(6)
    guards = [
        {"name": "errors", "connectionRef": {"name": "prom"}, "prometheus": {"query": "vector(0)"}, "limit": {"max": 1}}
    ]
    team.autoscale(team.backlog(200).signal(), staging={"guards": guards})

    team.shows("Staging", "GuardUnknown")
    team.shows("SignalsHealthy", "AllKnown")
    team.stays_at(6, seconds=3)
    team.restore_prometheus()
    team.reaches(2)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"staging": {}}, "set scaleUp, scaleDown, cutoff or guards"),
        ({"staging": {"scaleUp": {"percent": 10, "interval": "10ms"}}}, "interval must be at least 1s"),
        ({"staging": {"cutoff": {}}, "scaleTargetRef": {"kind": "ReplicaSet", "name": "a"}}, "cutoff is only for"),
        ({"staging": {"scaleUp": SLOW}, "connector": {"strimzi": {"name": "a"}}}, "a connector cannot be staged"),
    ],
)
def test_the_api_server_refuses_what_cannot_be_staged(team, spec, cause):
    with pytest.raises(ApiError, match=cause):
        team.autoscale(promql(1), **spec)
