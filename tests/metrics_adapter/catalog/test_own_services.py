"""Which addresses a plain Connection may reach, from the real API server's Services. Nothing connects to them."""

import asyncio
from pathlib import Path

import pytest

from tests.metrics_adapter.sources.harness import until
from tests.support.cluster import deployment
from weir_core.connections import Connections
from weir_core.kube.client import Kube
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.connection import ConnectionRef

pytestmark = pytest.mark.servers("sandbox")


def service(cluster, namespace, name, **spec):
    manifest = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}}
    return cluster.create(manifest | {"spec": {"ports": [{"port": 80}]} | spec}, namespace)["spec"]["clusterIP"]


def hand_written_slice(cluster, namespace, address):
    labels = {"kubernetes.io/service-name": "pods", "service.kubernetes.io/headless": ""}
    manifest = {"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4"}
    cluster.create(
        manifest | {"metadata": {"name": "forged", "labels": labels}, "endpoints": [{"addresses": [address]}]},
        namespace,
    )


async def test_only_the_namespaces_own_services_and_their_pods_are_permitted(cluster, team, make_namespace):
    home, selector = team.namespace, {"app": "app"}
    team.apply("Connection", "web", {"http": {"url": "http://web"}})
    cluster.create(deployment("app"), home)
    theirs = service(cluster, make_namespace(), "web", selector=selector)
    leads_anywhere = service(cluster, home, "manual")
    hand_written_slice(cluster, home, theirs)
    own = service(cluster, home, "web", selector=selector)
    service(cluster, home, "pods", selector=selector, clusterIP="None", publishNotReadyAddresses=True)
    [pod] = await until(lambda: [pod for pod in cluster.items("Pod", home) if pod["status"]["phase"] == "Running"])
    address = {"podIP": "192.0.2.77", "podIPs": [{"ip": "192.0.2.77"}]}
    cluster.patch("Pod", pod["metadata"]["name"], home, {"status": address}, "status")

    kube = await Kube.connect(Path(cluster.sandbox.control_plane.kubeconfig_of("adapter")), agent="test")
    connections = Connections(kube, lambda _: None, weir_namespace="weir-system", namespaces=())
    running = asyncio.create_task(connections.run())
    try:
        await until(connections.synced.is_set)
        policy = connections.resolve(home, ConnectionRef(name="web"), "http").under(AddressPolicy()).policy

        assert [policy.permits(each) for each in (own, theirs, leads_anywhere)] == [True, False, False]
        await until(lambda: policy.permits("192.0.2.77"))
        cluster.delete("Service", "web", home)
        await until(lambda: not policy.permits(own))
    finally:
        running.cancel()
        await asyncio.wait([running])
        await kube.close()
