"""`helm uninstall` with its hook. The hook's pod is played by a process, with that pod's arguments and rights."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.controller.keda.manifests import SO, prometheus, scaled
from tests.support.cluster import deployment
from tests.support.release import HOME
from tests.support.staging import gated
from tests.support.team import HPA, promql, resource
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory
from weir_core.pods import is_ready

pytestmark = pytest.mark.servers("install")

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}


def play_the_hook(cluster):
    (pod,) = eventually(
        lambda: cluster.items("Pod", HOME, "app.kubernetes.io/component=uninstall", "status.phase=Running")
    )
    token = cluster.token(pod["spec"]["serviceAccountName"], HOME)
    kubeconfig = cluster.sandbox.control_plane.write_kubeconfig("hook", token)
    (container,) = pod["spec"]["containers"]
    command = [sys.executable, "-m", "weir_cli", *container["command"][1:], *container["args"]]
    ran = subprocess.run([*command, f"--kubeconfig={kubeconfig}"], capture_output=True, text=True, timeout=100)
    cluster.patch("Pod", pod["metadata"]["name"], HOME, {"status": {"phase": "Succeeded"}}, "status")
    assert ran.returncode == 0, ran.stderr


def test_uninstalling_leaves_every_workload_able_to_work(cluster, release, namespace):
    def autoscale(name, value, **spec):
        usual = {"scaleTargetRef": {"name": name}, "minReplicas": 2, "maxReplicas": 5, "signals": [promql(value)]}
        cluster.apply(resource("Autoscaler", name, usual | spec), namespace)

    def counts():
        return [cluster.replicas(name, namespace) for name in ("idle", "adopted", "restoring", "gated")]

    def gated_pods():
        return sorted(map(is_ready, cluster.items("Pod", namespace, "app=gated")))

    release.install({"cutoff": {"enabled": True}, "keda": {"enabled": True, "installCrds": True}})
    release.start()
    eventually(lambda: all(map(cluster.knows, ("Autoscaler", "Connection", "FleetAutoscaler", SO))))
    cluster.apply(resource("Connection", "prom", {"prometheus": {"url": cluster.sandbox.prometheus.url}}), namespace)
    for manifest in (*map(deployment, ("idle", "adopted", "restoring")), gated(3, name="gated")):
        cluster.apply(manifest, namespace)
    ref = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "adopted"}
    theirs = {"apiVersion": "autoscaling/v2", "kind": HPA, "metadata": {"name": "theirs"}}
    theirs = cluster.create(theirs | {"spec": {"scaleTargetRef": ref, "maxReplicas": 9, "metrics": [CPU]}}, namespace)
    eventually(lambda: gated_pods() == [True] * 3)
    autoscale("idle", 0, idle={"after": "1s"})
    autoscale("adopted", 300, hpa={"adopt": True})
    autoscale("restoring", 400, restoreOnDelete=True)
    autoscale("gated", 0, maxReplicas=2, staging={"cutoff": {"observation": "1h"}})
    cluster.apply(deployment("app", 0), namespace)
    cluster.apply(scaled(prometheus(cluster.sandbox.prometheus.url, 0, customHeaders="X-Key=1")), namespace)
    member = {"name": "east", "kubeconfig": {"secretKeyRef": {"name": "missing", "key": "kubeconfig"}}}
    template = {"scaleTargetRef": {"name": "far"}, "maxReplicas": 5, "metrics": [CPU]}
    cluster.apply(resource("FleetAutoscaler", "far", {"members": [member], "template": template}), namespace)
    eventually(lambda: cluster.get("FleetAutoscaler", "far", namespace)["metadata"].get("finalizers"))
    eventually(lambda: counts() == [0, 3, 4, 3] and gated_pods() == [False, True, True])
    eventually(lambda: cluster.condition(SO, "app", namespace, "Ready").get("status") == "True")

    with ThreadPoolExecutor() as pool:
        helm = pool.submit(cluster.helm, "uninstall", "weir", "--namespace", HOME)
        play_the_hook(cluster)  # while the controller still runs
        helm.result()

    assert counts() == [2, 3, 4, 3]
    assert [hpa["spec"] for hpa in cluster.items(HPA, namespace)] == [theirs["spec"]]
    left = [*cluster.items("Autoscaler", namespace), *cluster.items("FleetAutoscaler", namespace)]
    assert [each["metadata"].get("finalizers") for each in left] == [None] * 6
    assert {condition["reason"] for each in left for condition in each["status"]["conditions"]} == {"Uninstalled"}
    assert cluster.condition(SO, "app", namespace, "Ready")["reason"] == "Uninstalled"
    assert (cluster.replicas("app", namespace), len(cluster.items("Connection", namespace))) == (1, 1)
    cluster.patch("Deployment", "gated", namespace, {"spec": {"replicas": 4}}, "scale")
    eventually(lambda: gated_pods() == [True] * 4)
    eventually(lambda: cluster.get("Lease", "weir-controller", HOME) is None)
    assert cluster.get("ClusterRole", "weir-uninstall") is None


def test_manifests_that_may_be_applied_whole_hold_no_hook(cluster):
    assert "uninstall" not in cluster.helm("template", "weir", chart_directory()).stdout


def test_an_uninstall_that_is_refused_something_fails_and_hands_the_lease_back(cluster, release):
    release.install()
    cluster.delete("Lease", "weir-controller", HOME)
    cluster.kubectl("create", "serviceaccount", "weak", "-n", HOME)
    cluster.kubectl(
        "create", "role", "weak", "-n", HOME, "--verb=get,create,patch", "--resource=leases,serviceaccounts"
    )
    cluster.kubectl("create", "rolebinding", "weak", "-n", HOME, "--role=weak", f"--serviceaccount={HOME}:weak")
    kubeconfig = cluster.sandbox.control_plane.write_kubeconfig("weak", cluster.token("weak", HOME))
    command = [sys.executable, "-m", "weir_cli", "uninstall", f"--weir-namespace={HOME}", f"--kubeconfig={kubeconfig}"]

    ran = subprocess.run(command, capture_output=True, text=True, timeout=100)

    assert (ran.returncode, "autoscalers.weir.dev is forbidden" in ran.stderr) == (1, True), ran.stderr
    assert cluster.get("Lease", "weir-controller", HOME)["spec"]["holderIdentity"] == ""
