"""The oldest Kubernetes that Weir supports."""

import pytest

from tests.support.cluster import Cluster, deployment
from tests.support.team import HPA, behavior, promql, resource
from tests.support.waiting import eventually
from weir_cli.sandbox import tools
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

pytestmark = pytest.mark.servers("versions")

OLDEST = ("kubernetes-server==1.29.4", *tools.KUBERNETES[1:])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tools, "KUBERNETES", OLDEST)
        with Sandbox(tmp_path_factory.mktemp("old"), SandboxOptions(without=["kafka", "pod-runner"])) as sandbox:
            yield Cluster(sandbox)


def test_a_tolerance_is_left_out_with_a_note_and_a_deletion_still_wakes(cluster):
    assert cluster.raw("/version").json()["minor"] == "29"
    cluster.apply(resource("Connection", "prom", {"prometheus": {"url": cluster.sandbox.prometheus.url}}), "default")
    cluster.apply(deployment("app"), "default")
    spec = {"scaleTargetRef": {"name": "app"}, "maxReplicas": 5, "behavior": behavior(tolerance="0.05")}

    cluster.apply(resource("Autoscaler", "app", spec | {"signals": [promql(300)]}), "default")

    eventually(lambda: cluster.replicas("app", "default") == 3)
    ready = cluster.condition("Autoscaler", "app", "default", "Ready")
    assert (ready["status"], "tolerance is left out" in ready["message"]) == ("True", True)

    cluster.apply(resource("Autoscaler", "app", spec | {"signals": [promql(0)], "idle": {"after": "1s"}}), "default")
    eventually(lambda: cluster.replicas("app", "default") == 0)
    cluster.delete("Autoscaler", "app", "default")
    eventually(lambda: cluster.replicas("app", "default") == 1 and cluster.get(HPA, "app", "default") is None)
