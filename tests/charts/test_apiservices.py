"""The chart as Argo CD or `helm template` applies it, with no look at the cluster."""

import json

import pytest

from tests.support.release import HOME, local_process
from tests.support.waiting import consistently, eventually
from weir_cli.charts import chart_directory
from weir_cli.sandbox.processes import Server
from weir_core.kube.secrets import decoded

pytestmark = pytest.mark.servers("install")

OWN, EXTERNAL = "v1alpha1.metrics.weir.dev", "v1beta1.external.metrics.k8s.io"
CUSTOM = "v1beta1.custom.metrics.k8s.io"
HOLD = "sandbox.weir.dev/hold"
OTHER = {"namespace": "keda", "name": "keda-metrics", "port": 443}


@pytest.fixture
def manifests(cluster):
    values = {"apiServices": {"custom": True}, "adapter": {"replicas": 1, "podAnnotations": {HOLD: "true"}}}
    flags = ("--namespace", HOME, "--values", "-", "--no-hooks")
    text = cluster.helm("template", "weir", chart_directory(), *flags, stdin=json.dumps(values)).stdout
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": HOME}})
    yield text
    cluster.sandbox.processes.stop("controller")
    cluster.kubectl("delete", "--ignore-not-found", "--filename=-", stdin=text)
    for name in (EXTERNAL, CUSTOM):
        cluster.delete("APIService", name)


def test_an_api_is_registered_only_behind_a_ready_adapter_and_never_taken_from_another(cluster, release, manifests):
    spec = {"group": "external.metrics.k8s.io", "version": "v1beta1", "service": OTHER}
    spec |= {"groupPriorityMinimum": 100, "versionPriority": 100}
    theirs = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": EXTERNAL}}
    cluster.create(theirs | {"spec": spec})

    cluster.kubectl("apply", "--server-side", "--filename=-", stdin=manifests)
    pod = cluster.get("Deployment", "weir-controller", HOME)["spec"]["template"]["spec"]
    command, variables = local_process(release, "controller", pod["containers"][0])
    cluster.sandbox.processes.start(Server("controller", command, env=variables))
    eventually(lambda: f"leaving {EXTERNAL} to keda/keda-metrics" in cluster.sandbox.log("controller"))
    consistently(lambda: release.api_services() == {}, 2)

    [pod] = eventually(lambda: cluster.items("Pod", HOME, labels="app.kubernetes.io/component=adapter"))
    assert pod["spec"]["priority"] == 1_000_000_000
    cluster.patch("Pod", pod["metadata"]["name"], HOME, {"metadata": {"annotations": {HOLD: None}}})
    eventually(lambda: len([spec for spec in release.api_services().values() if spec.get("caBundle")]) == 3)
    assert cluster.get("APIService", EXTERNAL)["spec"]["service"] == OTHER

    cluster.patch("APIService", CUSTOM, None, {"spec": {"service": OTHER}})
    eventually(lambda: "ownerReferences" not in cluster.get("APIService", CUSTOM)["metadata"])

    down = eventually(lambda: cluster.condition("APIService", OWN, None, "Available"))
    long_ago = {"status": {"conditions": [down | {"lastTransitionTime": "2020-01-01T00:00:00Z"}]}}
    cluster.patch("APIService", OWN, None, long_ago, "status")
    eventually(lambda: cluster.get("APIService", OWN) is None)

    cluster.kubectl("delete", "--filename=-", stdin=manifests)
    eventually(lambda: release.api_services() == {})
    assert [cluster.get("APIService", name)["spec"]["service"] for name in (EXTERNAL, CUSTOM)] == [OTHER, OTHER]


def test_helm_takes_the_apis_over_when_the_controller_is_turned_off(cluster, release):
    release.install()
    release.start()
    uid, tls = cluster.get("APIService", OWN)["metadata"]["uid"], {"ca": "a", "cert": "b", "key": "c"}
    cluster.sandbox.processes.stop("controller")
    bundle = decoded(cluster.get("APIService", OWN)["spec"]["caBundle"])

    release.install({"controller": {"replicas": 0}, "tls": tls | {"ca": bundle}})

    consistently(lambda: cluster.get("APIService", OWN)["metadata"]["uid"] == uid, 2)
