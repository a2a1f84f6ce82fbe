"""One consumer group on two real control planes."""

import itertools
import json

import pytest

from tests.controller.fleets.planes import FLEET, HUB, HUB_FLAGS, NAME, members
from tests.support.cluster import ApiError
from tests.support.commands import run
from tests.support.kafka import unique
from tests.support.waiting import consistently, eventually
from weir_core.kube.secrets import encoded

pytestmark = pytest.mark.servers("clusters")

PLACED = {"east": "Placed", "west": "Placed"}


def updates(member):
    """How many PUTs of an Autoscaler its API server has had, idle ones included. Only the hub sends any."""
    lines = member.cluster.raw("/metrics").text.splitlines()
    parts = ("apiserver_request_total{", 'resource="autoscalers"', 'verb="PUT"')
    return sum(int(line.split()[-1]) for line in lines if all(part in line for part in parts))


def test_a_shared_group_through_a_cut_a_hub_outage_new_weights_and_a_removal(planes, fleet):
    east, west, backlog = fleet.east, fleet.west, fleet.east.backlog(1200, partitions=24)
    before = [updates(east), updates(west)]
    fleet.create(backlog.signal(100, scope="Shared"), {"east": 2, "west": 1})

    fleet.reaches(8, 4)
    eventually(lambda: fleet.status().get("replicas") == 12 and fleet.reason("SignalsHealthy") == "AllKnown")
    assert (east.maximum(), west.maximum()) == (12, 6)
    signals = [member.reading(NAME)["signals"][0] for member in (east, west)]
    assert [(s["value"], s["wish"], s["partitionLimit"]) for s in signals] == [(1200, 8, 16), (1200, 4, 8)]
    table = east.cluster.kubectl("get", "fleetautoscalers", "-n", east.namespace, "--no-headers").stdout
    assert table.split()[:9] == [NAME, NAME, "2", "18", "12", "2/2", "True", "MembersReady", "AllKnown"]
    assert [updates(east), updates(west)] == before

    # West is cut off. It keeps its share, and a lowering still reaches east.
    fleet.shows(**PLACED)
    west.line.set(False, silent=True)
    fleet.change(template={"maxReplicas": 15})
    eventually(lambda: east.maximum() == 10)
    west.line.set(False)
    fleet.shows(east="Placed", west="Unreachable")
    fleet.weigh(east=5, west=1)
    fleet.shows(east="WaitingForRoom", west="Unreachable")
    assert (east.maximum(), west.maximum(), fleet.reason("MembersReachable")) == (10, 6, "Unreachable")
    told = run(planes[0], "weir", "explain", f"fleet:{NAME}", "-n", east.namespace)
    assert ["west", "1", "1/3", "5", "4", "Unreachable"] in [line.split() for line in told.splitlines()]
    assert "west: may still be using a maximum of 6" in told

    # Both carry on without the hub.
    planes[0].kill(HUB)
    backlog.set(1500)
    fleet.reaches(10, 5)

    # The new hub lowers west before it raises east.
    west.line.set(True)
    planes[0].start(HUB, *HUB_FLAGS, wait=False)

    def moved():
        raised = east.autoscaler()["spec"]["maxReplicas"]
        if raised > 10 and raised + max(west.maximum(), west.replicas(NAME)) > 15:
            pytest.fail("east was raised before west had come down")
        return raised == 13

    eventually(moved, interval=0.02)
    fleet.reaches(13, 2)
    fleet.shows(**PLACED)
    assert updates(west) == before[1] + 1

    fleet.weigh(east=5)
    east.reaches(15, NAME)
    assert west.replicas(NAME) == 0
    fleet.shows(east="Placed")
    eventually(lambda: [each["to"] for each in fleet.status().get("history", ())][-1:] == [15])
    assert {each["member"] for each in fleet.status()["history"]} == {"east", "west"}
    assert (west.autoscaler(), west.maximum(), west.replicas(NAME)) == (None, 0, 0)

    east.delete(FLEET, NAME)
    eventually(lambda: fleet.get() is None)
    assert east.autoscaler() is None


def test_max_delay_repair_pausing_and_a_member_that_is_gone_for_good(fleet):
    east, west, kafka, group = fleet.east, fleet.west, fleet.east.kafka, unique("group")
    topic = kafka.create_topic(unique("topic"), 12)
    for partition in range(12):
        kafka.produce(topic, 200, partition)
    kafka.commit(group, topic, 0)
    signal = {"name": "backlog", "scope": "Shared", "connectionRef": {"name": "kafka"}}
    signal |= {"kafka": {"consumerGroup": group}, "target": {"maxDelay": "30s", "replicaThroughput": 1}}
    fleet.create(signal, {"east": 2, "west": 1}, maximum=30)
    offsets = itertools.count(1)

    def sized():
        kafka.commit(group, topic, next(offsets))  # only a commit shows how much of the lag is unread
        return (east.replicas(NAME), west.replicas(NAME)) == (8, 4)

    eventually(sized, 30, 0.5)
    assert [member.reading(NAME)["signals"][0]["served"] for member in (east, west)] == [8, 4]

    wanted = west.autoscaler()["spec"]
    west.patch("Autoscaler", {"metadata": {"labels": {"team": "a"}}, "spec": {"maxReplicas": 99}}, NAME)
    eventually(lambda: west.autoscaler()["spec"] == wanted)
    assert west.autoscaler()["metadata"]["labels"] == {"team": "a"}
    east.delete("Autoscaler", NAME)
    eventually(east.autoscaler)

    fleet.annotate({"weir.dev/paused-replicas": "3"})
    fleet.reaches(2, 1)
    fleet.annotate({"weir.dev/paused-replicas": None})
    eventually(lambda: list(west.autoscaler()["metadata"]["annotations"]) == ["weir.dev/fleet"])

    west.line.set(False)
    fleet.change(redistributeAfter="1s")
    eventually(lambda: east.autoscaler()["spec"]["maxReplicas"] == 30)
    assert "share" not in east.autoscaler()["spec"]["signals"][0]

    east.delete(FLEET, NAME)
    assert "weir.dev/forget-members=west" in fleet.shows(west="Unreachable")["west"]["message"]
    fleet.annotate({"weir.dev/forget-members": "west"})
    eventually(lambda: fleet.get() is None)
    assert (east.autoscaler(), west.autoscaler()["spec"]) == (None, wanted)


def test_what_the_hub_will_not_use_or_touch(planes, fleet, tmp_path):
    hub, west, ran = fleet.hub, fleet.west, tmp_path / "ran"
    signal = hub.backlog(300).signal(100)
    west.autoscale(signal, name=NAME)
    theirs = west.autoscaler()["spec"]
    plug_in = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [str(ran)]}
    hub.secret("plugin-kubeconfig", kubeconfig=west.kubeconfig(exec=plug_in))
    hub.secret("private-kubeconfig", labelled=False, kubeconfig=west.kubeconfig())
    hub.secret("stale-kubeconfig", kubeconfig=west.kubeconfig(token="no-longer-valid"))
    hub.secret("impostor-kubeconfig", kubeconfig=west.kubeconfig().replace(west.line.url, hub.line.url))
    states = {"west": "NotOurs", "plugin": "InvalidKubeconfig", "private": "SecretNotReadable"}
    states |= {"stale": "AuthenticationFailed", "impostor": "TLSFailed", "east": "Placed"}
    fleet.create(signal | {"scope": "Local"}, dict.fromkeys(states, 1))

    listed = fleet.shows(**states)

    assert "users[0].user.exec" in listed["plugin"]["message"]
    assert not ran.exists()
    fleet.east.reaches(3, NAME)
    said = json.dumps([fleet.status(), hub.events(FLEET, NAME)]) + planes[0].log(HUB)
    assert not [text for text in (west.token, "no-longer-valid", str(ran), west.line.url[8:]) if text in said]
    pair = planes[1].control_plane.authority.issue(
        "fleet", common_name=f"system:serviceaccount:{west.namespace}:weir-fleet"
    )
    login = {
        "client-certificate-data": encoded(pair.cert.read_text()),
        "client-key-data": encoded(pair.key.read_text()),
    }
    hub.secret("stale-kubeconfig", kubeconfig=west.kubeconfig(token=None, **login))
    fleet.shows(**states | {"stale": "NotOurs"})
    for change, cause in [
        ({"template": {"maxReplicas": 5}}, "at least the number of members"),
        ({"template": {"scaleTargetRef": None, "connector": {"strimzi": {"name": "s3"}}}}, "cannot be split"),
        ({"template": {"signals": [signal]}}, "scope: Required"),
    ]:
        with pytest.raises(ApiError, match=cause):
            fleet.change(**change)

    hub.delete(FLEET, NAME)
    eventually(lambda: fleet.get() is None)
    assert west.autoscaler()["spec"] == theirs


def test_members_come_from_a_resource_binding(fleet):
    hub, group = fleet.hub, "work.karmada.io"
    fleet.create(hub.backlog(600).signal(100, scope="Shared"), {"east": 2}, membersFrom="ResourceBinding")
    eventually(lambda: fleet.reason("Ready") == "BindingNotFound")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    hub.cluster.create(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"resourcebindings.{group}"},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": "ResourceBinding", "plural": "resourcebindings"},
                "versions": [{"name": "v1alpha2", "served": True, "storage": True, "schema": schema}],
            },
        }
    )
    eventually(lambda: hub.cluster.knows("ResourceBinding"))

    def bind(*names):
        binding = {
            "apiVersion": f"{group}/v1alpha2",
            "kind": "ResourceBinding",
            "metadata": {"name": "orders-deployment"},
        }
        hub.cluster.apply(binding | {"spec": {"clusters": [{"name": name} for name in names]}}, hub.namespace)

    bind("east", "west")
    fleet.reaches(4, 2)
    bind()
    eventually(lambda: fleet.reason("Ready") == "BindingNotScheduled")
    consistently(lambda: fleet.east.autoscaler() and fleet.west.autoscaler(), 1)
    bind("west")
    fleet.shows(west="Placed")
    assert (fleet.east.autoscaler(), fleet.west.autoscaler()["spec"]["maxReplicas"]) == (None, 18)
    assert fleet.get()["spec"]["members"] == members({"east": 2})


def test_deleting_the_hubs_namespace_with_its_secrets_cleans_the_members_up(fleet):
    hub = fleet.hub
    fleet.create(hub.backlog(600).signal(100, scope="Shared"), {"east": 1, "west": 1})
    fleet.shows(**PLACED)

    hub.cluster.delete("Namespace", hub.namespace)

    eventually(lambda: fleet.get() is None and fleet.west.autoscaler() is None)
