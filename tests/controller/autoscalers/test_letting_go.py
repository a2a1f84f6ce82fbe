"""What is left when an Autoscaler is deleted, previews again, changes its target or breaks."""

import pytest

from tests.support.team import HPA, behavior, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")

ALWAYS_OFF = {"name": "off", "start": "* * * * *", "end": "0 0 29 2 *", "maxReplicas": 0}


def asleep(team, idle=0, /, **spec):
    team.deploy(3)
    spec = {"minReplicas": 3, "idle": {"replicas": idle, "after": "1s"}} | spec
    team.autoscale(promql(0), **spec)
    team.reaches(idle)
    return spec


def users_hpa(team, maximum=6):
    metadata = {"name": "legacy", "labels": {"app.kubernetes.io/managed-by": "Helm"}, "annotations": {"team": "a"}}
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}, "maxReplicas": maximum}
    spec |= {"minReplicas": 2, "metrics": [team.external_metric("five", 500)], "behavior": behavior()}
    return {"apiVersion": "autoscaling/v2", "kind": HPA, "metadata": metadata, "spec": spec}


def as_its_user_sees_it(hpa):
    metadata = hpa["metadata"]
    managers = [entry for entry in metadata["managedFields"] if not entry.get("subresource")]
    return hpa["spec"], managers, [metadata.get(part) for part in ("uid", "labels", "annotations", "ownerReferences")]


@pytest.mark.parametrize(
    ("idle", "spec", "cascade"),
    [
        (0, {}, "background"),
        (1, {}, "foreground"),
        (0, {"idle": None, "schedules": [ALWAYS_OFF]}, "background"),
        (0, {"staging": {"scaleUp": {"percent": 10, "interval": "1h"}}}, "background"),
    ],
    ids=["idle", "idle at one", "off by a schedule", "staged"],
)
def test_deleting_an_autoscaler_raises_what_it_put_to_sleep_and_takes_no_finalizer(team, cluster, idle, spec, cascade):
    asleep(team, idle, **spec)
    assert "finalizers" not in team.get("Autoscaler")["metadata"]

    cluster.kubectl("delete", "autoscaler", "app", "-n", team.namespace, f"--cascade={cascade}")

    eventually(lambda: team.get(HPA) is None)
    team.reaches(3)


def test_an_hpa_has_its_owner_again_once_the_workload_is_awake(team):
    spec = asleep(team)

    team.autoscale(promql(400), **spec)

    team.reaches(4)
    eventually(lambda: team.get(HPA)["metadata"].get("ownerReferences"))
    assert not team.get(HPA)["metadata"].get("annotations")


def test_a_pause_at_zero_is_the_users_own_and_outlasts_the_autoscaler(team):
    asleep(team)
    team.annotate(paused_replicas="0")
    team.shows("ScalingLimited", "Paused")

    team.delete("Autoscaler")

    eventually(lambda: team.get(HPA) is None)
    assert team.replicas() == 0


@pytest.mark.parametrize(
    "edit",
    [{"mode": "Preview"}, {"target": "other"}, {"schedules": [ALWAYS_OFF | {"start": "never"}]}],
    ids=["preview", "another target", "invalid"],
)
def test_an_edit_that_leaves_nobody_to_wake_the_workload_raises_it(team, edit):
    spec = asleep(team)

    team.autoscale(promql(0), **spec | edit)

    team.reaches(3)


@pytest.mark.parametrize("way", ["preview", "deletion", "restoreOnDelete"])
def test_an_adopted_hpa_is_given_back_as_it_was_found(team, cluster, way):
    team.deploy(5)
    found = cluster.apply(users_hpa(team), team.namespace, manager="helm")
    spec = {"hpa": {"adopt": True, "annotations": {"team": "b", "more": "c"}}, "idle": {"after": "1s"}}
    team.autoscale(promql(0), restoreOnDelete=way == "restoreOnDelete", **spec)
    team.reaches(0)

    if way == "preview":
        team.autoscale(promql(0), mode="Preview", **spec)
    else:
        team.delete("Autoscaler")

    team.reaches(5)
    eventually(lambda: as_its_user_sees_it(team.get(HPA, "legacy")) == as_its_user_sees_it(found))
    eventually(lambda: way == "preview" or team.get("Autoscaler") is None)


def test_an_unknown_signal_wakes_to_the_floor_unless_the_fallback_is_zero(team):
    team.cut_prometheus()
    for name, fallback in (("stays", {"replicas": 0, "after": "1s"}), ("app", {"after": "3s"})):
        team.deploy(0, name)
        team.autoscale(promql(0), name=name, minReplicas=2, idle={}, fallback=fallback)

    team.reaches(2)

    team.shows("Active", "SignalUnknown", "stays")
    assert team.replicas("stays") == 0


def test_a_signal_that_goes_with_its_pods_is_named(team):
    while_pods_run = f'0 * max(weir_autoscaler_replicas{{namespace="{team.namespace}"}} > 0)'
    signal = promql(0, prometheus={"query": while_pods_run})
    team.deploy(2)
    team.autoscale(signal)
    team.shows("SignalsHealthy", "AllKnown")

    signal["prometheus"]["onEmpty"] = "Zero"
    team.autoscale(signal, idle={"after": "1s"})

    assert "signal load" in team.shows("SignalsHealthy", "SignalVanished")["message"]
    assert team.replicas() == 0
