"""The `pods` source, against the real API server."""

import asyncio

import pytest

from metrics_adapter.sources import pods
from tests.support.cluster import ApiError
from tests.support.waiting import eventually
from weir_cli.sandbox.workloads import HOLD
from weir_core.kube.client import Kube

pytestmark = pytest.mark.servers("sandbox")

WEB = {"selector": {"matchLabels": {"app": "web"}}}


def add_pod(cluster, namespace, name, app="web", **spec):
    metadata = {"name": name, "labels": {"app": app}, "annotations": {HOLD: "true"}}
    spec |= {"containers": [{"name": "main", "image": "sandbox"}], "terminationGracePeriodSeconds": 0}
    cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}, namespace)


def test_only_the_unfinished_pods_of_its_own_namespace_count(team, cluster, make_namespace):
    for name in ("pending", "Running", "Succeeded", "Failed"):
        add_pod(cluster, team.namespace, name.lower())
        if name != "pending":
            team.patch("Pod", {"status": {"phase": name}}, name.lower(), "status")
    add_pod(cluster, team.namespace, "other", "other")
    add_pod(cluster, make_namespace(), "elsewhere")
    team.apply("Metric", "web", {"pods": WEB})
    team.apply("Metric", "none", {"pods": {"selector": {"matchLabels": {"app": "absent"}}}})
    team.serves("web", 2)
    team.serves("none", 0)

    team.deploy()
    team.autoscale({"name": "web", "pods": WEB, "target": {"averageValue": 0.5}})
    team.reaches(4)
    assert team.reading()["signals"][0]["unit"] == "pods"


def test_pods_can_be_counted_by_node(team, cluster):
    for name, node in (("a", "one"), ("b", "one"), ("c", "two"), ("d", None)):
        add_pod(cluster, team.namespace, name, nodeName=node)
    team.apply("Metric", "nodes", {"pods": WEB | {"groupByNode": True}})
    team.serves("nodes", 2)

    team.delete("Pod", "c")
    eventually(lambda: team.external("nodes").json()["items"][0]["value"] == "1")


def test_pods_take_no_connection_and_other_sources_still_need_one(team):
    with pytest.raises(ApiError, match="takes no connectionRef"):
        team.apply("Metric", "a", {"pods": WEB, "connectionRef": {"name": "prom"}})
    with pytest.raises(ApiError, match="needs a connectionRef"):
        team.apply("Metric", "a", {"prometheus": {"query": "up"}})


def test_a_long_list_is_read_in_pages_up_to_a_limit_and_a_refused_one_is_unknown(
    sandbox, cluster, namespace, monkeypatch
):
    async def read(kubeconfig):
        kube = await Kube.connect(kubeconfig, agent="test")
        try:
            return await pods.PodsSource(kube).read(pods.PodCount(namespace, "app=web", False), 10)
        finally:
            await kube.close()

    plane = sandbox.control_plane
    for name in "abc":
        add_pod(cluster, namespace, name)
    plane.write_kubeconfig(namespace, cluster.token("default", namespace))
    monkeypatch.setattr("weir_core.kube.client._PAGE_SIZE", "2")

    assert asyncio.run(read(plane.kubeconfig_of("adapter"))).value == 3
    assert asyncio.run(read(plane.kubeconfig_of(namespace))).reason == "AccessDenied"
    monkeypatch.setattr(pods, "MAX_PODS", 2)
    sample = asyncio.run(read(plane.kubeconfig_of("adapter")))
    assert (sample.value, sample.at_least) == (2, True)
