"""prometheus-adapter's rules (tests/support/rules.yaml), through kube-apiserver and the real HPA controller."""

from urllib.parse import quote

import pytest

from tests.support.cluster import WebClient
from tests.support.kafka import unique
from tests.support.rules import exporting, pod_names, pods_metric, refuses, sample, serves, values
from tests.support.team import CUSTOM, EXTERNAL, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")

VERSIONS = ("v1beta1", "v1beta2")


def pod(cluster, namespace, name, **labels):
    spec = {"containers": [{"name": "main", "image": "sandbox"}]}
    manifest = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels}, "spec": spec}
    cluster.create(manifest, namespace)


def test_a_pods_hpa_scales_up_and_down_and_holds_on_nan(sandbox, cluster, team):
    total = 400.0

    def samples():
        names = pod_names(cluster, team.namespace)
        return [sample("shop_load", total / len(names), namespace=team.namespace, pod=name) for name in names]

    team.deploy()
    with exporting(sandbox, samples):
        team.hand_written_hpa(pods_metric("load_now", 100), maxReplicas=4)
        team.reaches(4)
        total = float("nan")
        eventually(lambda: any("gives NaN" in event["message"] for event in team.events("HorizontalPodAutoscaler")))
        assert team.replicas() == 4
        total = 40.0
        team.reaches(1)


def test_object_and_external_hpas_scale(sandbox, team):
    here, target = {"namespace": team.namespace}, {"type": "AverageValue", "averageValue": "100"}
    samples = [sample("shop_orders", 300, workload="app", **here)]
    samples += [sample("queue_ready", count, queue=queue, **here) for queue, count in (("a", 500), ("b", 900))]
    described = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}
    queue = {"name": "ready", "selector": {"matchLabels": {"queue": "a"}}}
    team.deploy()
    team.deploy(name="worker")

    with exporting(sandbox, lambda: samples):
        orders = {"describedObject": described, "metric": {"name": "orders_now"}, "target": target}
        team.hand_written_hpa({"type": "Object", "object": orders})
        team.hand_written_hpa({"type": "External", "external": {"metric": queue, "target": target}}, "worker", "worker")

        team.reaches(3)
        team.reaches(5, "worker")


def test_every_custom_route_in_both_versions(sandbox, cluster, namespace):
    node, mark = unique("node"), unique("mark")
    cluster.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node, "labels": {"mark": mark}}})
    for name, tier in (("a.1", "web"), ("b", "web"), ("c", "db"), ("silent", "web"), ("odd", "web")):
        pod(cluster, namespace, name, tier=tier)
    rows = [("a.1", "get", 1.5), ("a.1", "put", 1), ("b", "get", 2000), ("c", "g-t", 0.0129), ("gone", "get", 7)]
    samples = [sample("shop_hits", value, namespace=namespace, pod=name, verb=verb) for name, verb, value in rows]
    samples += [sample("shop_odd", value, namespace=namespace, pod=name) for name, value in (("odd", "NaN"), ("b", 1))]
    samples += [sample("shop_heat", 40, node=node), sample("shop_secret", 1, namespace=namespace, pod="b")]

    try:
        with exporting(sandbox, lambda: samples):
            for version in VERSIONS:
                root = f"{CUSTOM}/{version}"
                pods = f"{root}/namespaces/{namespace}/pods"
                serves(cluster, f"{pods}/*/hits_now", {"a.1": "2500m", "b": "2k", "c": "12m"})
                for path, expected in {
                    f"{pods}/a.1/hits_now": {"a.1": "2500m"},
                    f"{root}/namespaces/{namespace}/pod/b/hits_now": {"b": "2k"},
                    f"{pods}/%2A/hits_now?labelSelector=tier%3Dweb&metricLabelSelector=verb%3Dput": {"a.1": "1"},
                    f"{pods}/*/hits_now?metricLabelSelector={quote('verb in (g.t,put)')}": {"a.1": "1"},
                    f"{pods}/*/odd_now": {"b": "1"},
                    f"{root}/namespaces/{namespace}/metrics/hits_now": {namespace: "2009512m"},
                    f"{root}/nodes/{node}/heat_now": {node: "40"},
                    f"{root}/nodes/*/heat_now?labelSelector=mark%3D{mark}": {node: "40"},
                }.items():
                    serves(cluster, path, expected)
                assert values(cluster, f"{root}/namespaces/*/metrics/hits_now")[namespace] == "2009512m"
                for path, code, text in (
                    (f"{pods}/odd/odd_now", 503, "gives NaN"),
                    (f"{pods}/silent/hits_now", 404, "no series"),
                    (f"{pods}/b/secret_now", 404, "no rule offers"),
                    (f"{pods}/*/hits_now?labelSelector=tier%3Dnone", 404, "no pods match"),
                    (f"{pods}/*/hits_now?metricLabelSelector=verb%3E1", 400, "cannot select"),
                    (f"{pods}/{quote(chr(34) + '} or vector(1) #')}/hits_now", 404, "no series"),
                    (f"{root}/pods/b/hits_now", 404, "only within"),
                    (f"{root}/namespaces/{namespace}/nodes/{node}/heat_now", 404, "only outside"),
                ):
                    refuses(cluster, path, code, text)
                page = cluster.raw(f"{pods}/b/hits_now?metricLabelSelector=verb").json()
                [item] = page["items"]
                named = item.get("metric") or {"name": item["metricName"], "selector": item["selector"]}
                assert (page["apiVersion"], "metric" in item) == (
                    f"custom.metrics.k8s.io/{version}",
                    version == "v1beta2",
                )
                assert item["describedObject"] == {
                    "kind": "Pod",
                    "apiVersion": "v1",
                    "namespace": namespace,
                    "name": "b",
                }
                assert named["selector"] == {"matchExpressions": [{"key": "verb", "operator": "Exists"}]}
                listed = {entry["name"]: entry["namespaced"] for entry in cluster.raw(root).json()["resources"]}
                scopes = {"pods/hits_now": True, "namespaces/hits_now": False, "nodes/heat_now": False}
                assert scopes.items() <= listed.items()

            pod(cluster, namespace, "gone", tier="db")
            cluster.delete("Pod", "c", namespace)
            cluster.patch("Pod", "b", namespace, {"metadata": {"labels": {"tier": "db"}}})
            serves(cluster, f"{pods}/*/hits_now?labelSelector=tier%3Ddb", {"b": "2k", "gone": "7"})
    finally:
        cluster.delete("Node", node)


def test_external_rules_live_beside_weirs_own_names(sandbox, cluster, team, make_namespace):
    other, queue = make_namespace(), unique("queue")
    samples = [sample("queue_late", n, namespace=name, queue="q") for n, name in enumerate((team.namespace, other), 5)]
    samples += [sample("broker_depth", 9, queue=queue), sample("queue_minus", -1, namespace=team.namespace)]

    with exporting(sandbox, lambda: samples):
        assert team.serves("late", 5)[0]["metricLabels"] == {"queue": "q"}
        assert team.external("late", f"namespace={other}").json()["items"] == []
        team.refuses("minus", "a negative number")
        for spelling in ("Broker.Depth", "broker.depth"):
            team.serves(spelling, 9, selector=f"queue={queue}")
        assert "Broker.Depth" in [entry["name"] for entry in cluster.raw(EXTERNAL).json()["resources"]]

        team.external_metric("late", 77)
        team.autoscale(promql(88, name="depth"), name="broker")
        team.serves("late", 77)
        team.serves("broker.depth", 88)
        team.refuses("late", "Metric late has no series", selector="queue=q")
        assert cluster.raw(f"{EXTERNAL}/namespaces/{other}/late").json()["items"][0]["value"] == "6"


def test_the_adapter_itself_authorizes_each_route(sandbox, cluster, namespace):
    rbac = "rbac.authorization.k8s.io"
    cluster.as_service_account("reader", namespace)
    rule = {"apiGroups": ["custom.metrics.k8s.io"], "resources": ["pods/seen_now", "metrics"], "verbs": ["get"]}
    head = {"apiVersion": f"{rbac}/v1", "metadata": {"name": "reader"}}
    cluster.apply(head | {"kind": "Role", "rules": [rule]}, namespace)
    subject = {"kind": "ServiceAccount", "name": "reader", "namespace": namespace}
    binding = {"roleRef": {"apiGroup": rbac, "kind": "Role", "name": "reader"}, "subjects": [subject]}
    cluster.apply(head | {"kind": "RoleBinding"} | binding, namespace)
    pod(cluster, namespace, "a")
    direct = WebClient(sandbox.env["adapter"], sandbox.env["ca"], cluster.token("reader", namespace))
    root = f"{CUSTOM}/v1beta2"
    here = f"{root}/namespaces/{namespace}"

    with exporting(sandbox, lambda: [sample("shop_seen", 1, namespace=namespace, pod="a", service="s")]):
        serves(cluster, f"{here}/pods/a/seen_now", {"a": "1"})
        allowed = [f"{here}/pods/a/seen_now", f"{here}/pods/*/seen_now", f"{here}/metrics/seen_now"]
        denied = [f"{here}/services/s/seen_now", f"{root}/namespaces/default/pods/*/seen_now"]
        denied += [
            f"{root}/namespaces/*/metrics/seen_now",
            f"{root}/nodes/*/seen_now",
            "/apis/metrics.k8s.io/v1beta1/pods",
        ]

        assert [direct.get(path).status for path in allowed + denied] == [200] * 3 + [403] * 5
