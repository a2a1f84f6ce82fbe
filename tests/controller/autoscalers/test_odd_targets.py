"""Targets that are misnamed, made anew, or have no count yet, and names of the greatest length."""

import pytest

from tests.support.cluster import deployment
from tests.support.history import has_history
from tests.support.stand_ins import define
from tests.support.team import HPA, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


@pytest.mark.parametrize(
    ("ref", "reason", "advice"),
    [
        ({"kind": "deployment"}, "KindNotFound", "did you mean Deployment?"),
        ({"kind": "sts"}, "KindNotFound", "did you mean StatefulSet?"),
        ({"apiVersion": "v1", "kind": "Deployment"}, "KindNotFound", "did you mean Deployment in apps/v1?"),
        ({"kind": "StatefulSet"}, "TargetNotFound", "did you mean Deployment app, of apps/v1?"),
        ({"apiVersion": "example.com/v1", "kind": "Server"}, "KindNotFound", "install it or mend the name"),
    ],
)
def test_a_wrong_kind_is_answered_with_the_likely_one(team, ref, reason, advice):
    team.deploy()
    team.autoscale(promql(300), scaleTargetRef=ref | {"name": "app"})

    assert team.shows("Ready", reason)["message"].endswith(advice)


def test_a_targets_name_stays_text(team):
    team.autoscale(promql(300), target="a\x1b[2J\nb")

    assert team.shows("Ready", "TargetNotFound")["message"].isprintable()
    assert team.status()["target"].isprintable()


def test_a_custom_workload_with_no_count_in_its_spec_is_previewed_and_scaled(team, cluster):
    paths = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    scale = paths | {"labelSelectorPath": ".status.selector"}
    define(cluster, "odd.example.com", "v1", "Pool", "pools", {"scale": scale})
    ref = {"apiVersion": "odd.example.com/v1", "kind": "Pool"}
    pool = ref | {"metadata": {"name": "app"}, "spec": {}, "status": {"replicas": 2, "selector": "app=app"}}
    cluster.create(pool, team.namespace)

    team.autoscale(promql(500), scaleTargetRef=ref | {"name": "app"}, mode="Preview")
    eventually(lambda: (team.status().get("replicas"), team.status().get("recommendation")) == (2, 5))
    assert team.get("Pool")["spec"] == {}

    team.autoscale(promql(500), scaleTargetRef=ref | {"name": "app"})
    eventually(lambda: team.get("Pool")["spec"] == {"replicas": 5})
    assert team.status()["originalReplicas"] == 2
    assert has_history(team, (2, 5, "Signal"))[0]["value"] == 500


def test_a_deployment_that_is_made_anew_has_no_second_writer(team, cluster):
    team.autoscale(promql(300))
    for _ in range(4):
        team.delete("Deployment")
        cluster.create(deployment("app", 1), team.namespace)
        team.reaches(3)
        eventually(lambda: team.get(HPA)["status"].get("currentReplicas") == 3)

    assert team.shows("ScalingLimited", "WithinBounds", timeout=5)
    assert "SecondWriter" not in {event["reason"] for event in team.events()}


@pytest.mark.parametrize("name", ["a" * 253, "a." * 126 + "a"], ids=["letters", "dots"])
def test_the_longest_name_has_a_preview_and_a_forecast_job(team, name):
    team.deploy()
    team.autoscale(promql(300, forecast={}), name=name, target="app", mode="Preview")

    team.shows("Ready", "Previewing", name)
    team.shows("ForecastScheduled", "CronJobInPlace", name)
    eventually(lambda: team.status(name).get("recommendation") == 3)
