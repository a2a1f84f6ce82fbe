"""Preview, pausing, adoption, deletion and other writers."""

import threading

import pytest

from tests.support.cluster import deployment
from tests.support.team import HPA, behavior, promql
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")


def recommends(team, count):
    eventually(lambda: team.status().get("recommendation") == count)


def test_preview_recommends_and_disturbs_not_even_an_hpa_of_the_same_name(team, cluster):
    team.deploy(6)
    theirs = team.hand_written_hpa(team.external_metric("six", 600))
    team.autoscale(promql(1100), mode="Preview", hpa={"adopt": True})

    recommends(team, 11)

    team.stays_at(6)
    team.shows("Ready", "Previewing")
    assert team.get(HPA, "app-preview")["spec"]["scaleTargetRef"]["kind"] == "ScaleProxy"
    assert team.get(HPA)["spec"] == theirs["spec"]
    assert cluster.condition(HPA, "app", team.namespace, "ScalingActive")["status"] == "True"
    assert (team.reading()["recommendation"], team.reading()["replicas"]) == (11, 6)
    assert not [w for w in cluster.writes("controller", team.namespace) if w["objectRef"]["resource"] == "deployments"]


def test_preview_works_out_a_value_target_from_the_real_count_and_recommends_zero(team):
    team.deploy(3)
    team.autoscale(promql(20, target={"value": 10}), mode="Preview")
    recommends(team, 6)
    consistently(lambda: team.status()["recommendation"] == 6, 5)

    team.autoscale(promql(0), mode="Preview", idle={"after": "1s"})
    recommends(team, 0)
    assert team.replicas() == 3


def test_changing_mode_causes_no_dip(team):
    team.deploy(6)
    team.autoscale(promql(100), mode="Preview", behavior=behavior(15))
    recommends(team, 1)

    team.autoscale(promql(100), behavior=behavior(15))
    team.shows("Ready", "HPAInPlace")
    team.stays_at(6)
    assert team.get(HPA, "app-preview") is None
    assert team.get("ScaleProxy") is None

    team.autoscale(promql(100), mode="Preview", behavior=behavior(15))
    team.shows("Ready", "Previewing")
    assert team.get(HPA) is None
    recommends(team, 1)
    assert team.replicas() == 6


def test_a_pause_holds_the_count_lets_people_scale_and_ends_with_no_dip(team):
    backlog = team.backlog(500)
    team.deploy()
    team.autoscale(backlog.signal(), idle={"after": "1s"}, behavior=behavior(8))
    team.reaches(5)

    team.annotate(paused="true")
    team.shows("ScalingLimited", "Paused")
    backlog.set(0)
    team.stays_at(5, seconds=14)
    team.scale(7)
    team.stays_at(7, seconds=12)

    team.annotate(paused=None)
    team.stays_at(7, seconds=6)
    team.reaches(0)


def test_a_pause_holds_at_a_count_and_a_bad_annotation_holds_and_says_so(team):
    team.deploy()
    team.autoscale(promql(300))
    team.reaches(3)

    for count in (25, 0, 2):
        team.annotate(paused="true", paused_replicas=str(count))
        team.reaches(count)
    team.annotate(paused_replicas="two")
    assert "weir.dev/paused-replicas" in team.shows("Ready", "InvalidAnnotation")["message"]
    team.stays_at(2)
    team.annotate(paused=None, paused_replicas=None)
    team.reaches(3)


@pytest.mark.parametrize("hpa", [{"name": "legacy", "adopt": True}, {"adopt": True}], ids=["by name", "by target"])
def test_adoption_replaces_every_setting_with_no_dip(team, hpa):
    team.deploy(5)
    cpu = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}
    theirs = team.hand_written_hpa({"type": "Resource", "resource": cpu}, "legacy", minReplicas=2, maxReplicas=6)
    # It finds no CPU metrics here, so its scale-down window is empty.
    eventually(lambda: team.events(HPA, "legacy"))

    team.autoscale(promql(100), minReplicas=3, hpa=hpa, behavior=behavior(12))

    eventually(lambda: team.hpa_bounds("legacy") == (3, 20))
    ours = team.get(HPA, "legacy")
    assert ours["metadata"]["uid"] == theirs["metadata"]["uid"]
    assert [metric["type"] for metric in ours["spec"]["metrics"]] == ["External"]
    team.stays_at(5, seconds=9)
    team.reaches(3)
    assert team.get(HPA) is None


@pytest.mark.parametrize(("restore", "left"), [(True, 2), (False, 6)])
def test_deletion_restores_the_original_count_only_on_request(team, restore, left):
    team.deploy(2)
    team.autoscale(promql(600), restoreOnDelete=restore)
    team.reaches(6)
    assert bool(team.get("Autoscaler")["metadata"].get("finalizers")) == restore

    team.delete("Autoscaler")

    eventually(lambda: team.get("Autoscaler") is None and team.get(HPA) is None)
    team.stays_at(left, seconds=4)


def test_restoring_does_not_hold_up_a_namespaces_deletion(team, cluster):
    team.deploy(2)
    team.autoscale(promql(300), restoreOnDelete=True)
    team.reaches(3)

    team.delete("Deployment")  # a namespace's objects go in any order, and this is the harder one
    cluster.delete("Namespace", team.namespace)

    eventually(lambda: cluster.get("Namespace", team.namespace) is None, 100)


@pytest.mark.parametrize("wish", [700, 0], ids=["under load", "at zero"])
def test_a_second_writer_is_detected_and_named(team, cluster, wish):
    stop = threading.Event()

    def sync_from_git():
        while True:
            cluster.apply(deployment("app", 1), team.namespace, manager="argocd-controller")
            if stop.wait(3):
                return

    writer = threading.Thread(target=sync_from_git)
    writer.start()
    try:
        team.autoscale(promql(wish), idle={"after": "1s"})
        eventually(lambda: "argocd-controller" in team.shows("ScalingLimited", "SecondWriter")["message"])
    finally:
        stop.set()
        writer.join()
    assert "ignoreDifferences" in team.shows("ScalingLimited", "SecondWriter")["message"]
    team.reaches(wish // 100)


def test_labels_reach_the_hpa_only_when_asked_for_and_leave_it_again(team):
    team.deploy()
    team.autoscale(promql(1), hpa={"labels": {"team": "shop"}, "annotations": {"note": "hello"}})
    team.patch("Autoscaler", {"metadata": {"labels": {"app.kubernetes.io/instance": "argo"}}})
    metadata = eventually(lambda: team.get(HPA))["metadata"]

    assert metadata["labels"] == {"app.kubernetes.io/managed-by": "weir", "team": "shop"}
    assert metadata["annotations"] == {"note": "hello"}
    team.autoscale(promql(1))
    eventually(lambda: team.get(HPA)["metadata"]["labels"] == {"app.kubernetes.io/managed-by": "weir"})
    assert "annotations" not in team.get(HPA)["metadata"]
