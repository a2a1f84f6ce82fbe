"""A missed objective and pods that do not run, as a user sees them."""

from urllib.parse import urlencode

import pytest
import yaml

from tests.support.cluster import WebClient, consumer_annotations
from tests.support.commands import run
from tests.support.kafka import unique
from tests.support.staging import Served
from tests.support.stand_ins import define
from tests.support.team import promql
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory

pytestmark = pytest.mark.servers("sandbox")

RULES = yaml.safe_load((chart_directory() / "files/alerts.yaml").read_text())["groups"][0]["rules"]


def allow_pods(team, count):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "small"}}
    team.cluster.apply(quota | {"spec": {"hard": {"pods": str(count)}}}, team.namespace)
    eventually(lambda: team.get("ResourceQuota", "small").get("status", {}).get("hard") == {"pods": str(count)})


def test_a_quota_that_makes_records_late_shows_everywhere(sandbox, team, kafka):
    topic, group = kafka.create_topic(unique("topic"), 12), unique("group")
    kafka.commit(group, topic)
    allow_pods(team, 2)
    team.deploy(0, annotations=consumer_annotations(topic, group, 5))
    signal = {
        "name": "backlog",
        "connectionRef": {"name": "kafka"},
        "kafka": {"consumerGroup": group, "topics": [topic]},
    }
    team.autoscale(signal | {"target": {"maxDelay": "5s", "replicaThroughput": 5}}, minReplicas=0, behavior=None)
    team.shows("ObjectiveMet", "WithinMaxDelay")

    kafka.produce(topic, 6000)

    team.reaches(12)
    assert "ResourceQuota small" in team.shows("ReplicasReady", "QuotaExceeded")["message"]
    assert team.shows("ObjectiveMet", "PodsNotReady")["status"] == "False"
    eventually(lambda: team.status()["readyReplicas"] == 2)
    eventually(
        lambda: {"QuotaExceeded", "PodsNotReady"} <= {e["reason"] for e in team.events() if e["type"] == "Warning"}
    )
    (reading,) = team.reading()["signals"]
    assert reading["delaySeconds"] > reading["maxDelaySeconds"] == 5

    table = team.cluster.kubectl("get", "autoscalers", "-n", team.namespace).stdout
    row = dict(zip(*map(str.split, table.splitlines()), strict=True))
    assert (row["REPLICAS"], row["RUNNING"], row["DELAY"][0], row["MAXDELAY"]) == ("12", "2", ">", "5s")
    top = run(sandbox, "weir", "top", "-n", team.namespace).splitlines()[1].split()
    assert (top[2], top[-2][-3:], top[-1]) == ("2/12", "/5s", "QuotaExceeded")
    explained = run(sandbox, "weir", "explain", "app", "-n", team.namespace)
    assert "is at 12, with 2 running" in explained
    assert "past its maxDelay of 5s" in explained

    def values(query):
        found = WebClient(team.env["prometheus"]).get(f"/api/v1/query?{urlencode({'query': query})}").json()
        return [
            each["value"][1] for each in found["data"]["result"] if each["metric"].get("namespace") == team.namespace
        ]

    expected = {"WeirObjectiveMissed", "WeirReplicasNotReady"}
    eventually(lambda: expected <= {rule["alert"] for rule in RULES if values(rule["expr"])})
    eventually(lambda: values("weir_autoscaler_ready_replicas") == ["2"])
    assert values("weir_signal_delay_seconds > weir_signal_max_delay_seconds")

    team.annotate(paused_replicas="2")
    team.shows("ReplicasReady", "AllReady")


def test_a_pod_that_crashes_while_the_count_stands_still_is_named(team, cluster):
    """The sandbox has no kubelet, so the test writes what one would. What was learned makes the wait 30 s."""
    team.deploy(2)
    team.autoscale(promql(200), team.backlog(0).signal(target={"maxDelay": "1h"}))
    eventually(lambda: team.status().get("readyReplicas") == 2)
    learned = [{"signal": "backlog", "basis": "", "startup": 0}]
    team.patch("Autoscaler", {"status": {"learned": learned}}, subresource="status")

    waiting = {"name": "main", "image": "sandbox", "imageID": "", "ready": False, "restartCount": 4}
    waiting["state"] = {"waiting": {"reason": "CrashLoopBackOff"}}
    status = {"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [waiting]}
    team.patch("Pod", {"status": status}, cluster.items("Pod", team.namespace)[0]["metadata"]["name"], "status")

    assert team.shows("ReplicasReady", "Starting")["status"] == "True"
    assert team.shows("ReplicasReady", "Crashing")["status"] == "False"
    assert (team.status()["replicas"], team.status()["readyReplicas"]) == (2, 1)


def test_a_kind_that_weir_may_not_read_is_counted_by_its_pods(team, cluster):
    paths = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    define(
        cluster, "counted.example.com", "v1", "Herd", "herds", {"scale": paths | {"labelSelectorPath": ".status.own"}}
    )
    ref = {"apiVersion": "counted.example.com/v1", "kind": "Herd"}
    herd = {"metadata": {"name": "app"}, "spec": {"replicas": 2}, "status": {"replicas": 2, "own": "app=app"}}
    cluster.create(ref | herd, team.namespace)
    team.deploy(1)
    team.autoscale(promql(200), scaleTargetRef=ref | {"name": "app"})

    team.shows("ReplicasReady", "Starting")
    eventually(lambda: team.status()["readyReplicas"] == 1)
    team.scale(2)

    team.shows("ReplicasReady", "AllReady")
    assert team.status()["readyReplicas"] == 2


def test_pods_that_are_cut_off_are_not_missed(team):
    served = Served(team, 3)
    served.autoscale(promql(100), staging={"cutoff": {"observation": "1h"}})
    served.has(1, cut=2)

    eventually(lambda: team.status()["readyReplicas"] == 1)
    team.shows("ReplicasReady", "AllReady")
