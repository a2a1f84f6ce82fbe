"""`busy`, as the real ReplicaSet controller carries it out."""

import time

import pytest

from controller.targets.pods import MARK_LASTS, Pod, marking
from tests.support.team import promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")

COST = "controller.kubernetes.io/pod-deletion-cost"


def running(team, count):
    def names():
        pods = team.cluster.items("Pod", team.namespace)
        assert [pod["status"].get("phase") for pod in pods] == ["Running"] * count
        return sorted(pod["metadata"]["name"] for pod in pods)

    return eventually(names)


def want_one(team, work, **busy):
    query = " or ".join(f'label_replace(vector({value}), "pod", "{pod}", "", "")' for pod, value in work.items())
    signal = {"name": "work", "connectionRef": {"name": "prom"}, "prometheus": {"query": query}}
    team.autoscale(promql(100), signal, busy={"signal": "work", **busy})


def test_the_idle_pod_goes_and_the_others_stay_until_max_wait(team):
    team.deploy(3)
    idle, working, unknown = running(team, 3)
    for name, cost in ((idle, "9"), (working, "1"), (unknown, "5")):  # by these, the idle one would go last
        team.patch("Pod", {"metadata": {"annotations": {COST: cost}}}, name)

    want_one(team, {idle: 0, working: 1})

    assert running(team, 2) == [working, unknown]
    team.shows("ScalingLimited", "PodsBusy")
    team.shows("BusyReady", "IdleFirst")
    assert team.replicas() == 2

    want_one(team, {idle: 0, working: 1}, maxWait="1s")

    assert running(team, 1) == [unknown]
    assert team.get("Pod", unknown)["metadata"]["annotations"] == {COST: "5"}
    history = eventually(lambda: (entries := team.status().get("history", ()))[1:] and entries)
    assert [(entry["to"], entry.get("interrupted")) for entry in history] == [(2, None), (1, 1)]
    assert history[0]["limit"] == "PodsBusy"


def test_a_mark_that_nobody_renews_is_taken_off(team):
    team.deploy(1)
    (name,) = running(team, 1)
    pod = Pod(name, team.get("Pod", name)["metadata"]["uid"], "None", cost="7")

    team.patch("Pod", marking(pod, time.time() - MARK_LASTS), name)

    eventually(lambda: team.get("Pod", name)["metadata"]["annotations"] == {COST: "7"})
