"""Weir on a cluster where metrics APIs belong to others."""

import contextlib
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.cluster import SOURCE_CLASS, restarted
from tests.support.kafka import unique
from tests.support.sinks import worker_pods
from tests.support.stand_ins import serving
from tests.support.team import HPA, promql, rest
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("alone")


@contextlib.contextmanager
def taken_by_another_adapter(sandbox, cluster, *groups):
    """It serves the custom metric `rps`, which is 30 for each pod."""

    def answer(method, url, body):
        parts = unquote(urlsplit(url).path).split("/")
        if len(parts) == 4 and parts[1] == "apis":
            resource = {"name": "pods/rps", "namespaced": True, "kind": "MetricValueList", "verbs": ["get"]}
            listing = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "/".join(parts[2:])}
            return 200, listing | {"resources": [resource]}
        if parts[-3:] == ["pods", "*", "rps"]:
            names = [pod["metadata"]["name"] for pod in cluster.items("Pod", parts[5])]
            return 200, {"items": [{"describedObject": {"name": name}, "value": "30"} for name in names]}
        return 404, {}

    services = [s for s in cluster.items("APIService") if s["spec"].get("group") in groups]

    def route_to(port):
        for service in services:
            cluster.patch("APIService", service["metadata"]["name"], None, {"spec": {"service": {"port": port}}})
        sandbox.weir.wait_until_available()

    with serving(answer, sandbox.weir.serving) as port:
        try:
            route_to(port)
            yield
        finally:
            route_to(services[0]["spec"]["service"]["port"])


def test_a_pods_metric_of_the_workers_scales_a_connector(sandbox, cluster, team, connect):
    name = unique("source")
    connect.put(name, {"connector.class": SOURCE_CLASS, "tables": "10"})
    worker_pods(team)
    rps = {
        "type": "Pods",
        "pods": {"metric": {"name": "rps"}, "target": {"type": "AverageValue", "averageValue": "10"}},
    }

    with taken_by_another_adapter(sandbox, cluster, "custom.metrics.k8s.io"):
        team.autoscale(connector=rest(name), metrics=[rps], maxReplicas=3)

        eventually(lambda: connect.running_tasks(name) == 3)
        assert team.reading()["signals"][0]["value"] == 30


def test_with_no_metrics_api_preview_recommends_from_the_readings(sandbox, cluster, team):
    backlog = team.backlog(1100)
    team.deploy(6)

    with (
        taken_by_another_adapter(sandbox, cluster, "custom.metrics.k8s.io", "external.metrics.k8s.io"),
        restarted(sandbox, "controller", "--metrics-api", "none"),
    ):
        team.autoscale(backlog.signal(), mode="Preview")
        team.autoscale(promql(1), name="auto", target="app")

        eventually(lambda: team.status().get("recommendation") == 11)
        backlog.set(200)
        eventually(lambda: team.status().get("recommendation") == 2)
        team.shows("Ready", "PreviewOnly", "auto")
        assert cluster.items(HPA, team.namespace) == []
        assert team.replicas() == 6
        team.delete("Autoscaler", "auto")
