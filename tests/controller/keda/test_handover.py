"""KEDA is not run here: the test plays its Lease, its HPA and its status."""

import time

import pytest

from tests.controller.keda.manifests import SO, own_hpa, prometheus, scaled, scaled_job, shows
from tests.support.jobs import Jobs
from tests.support.team import HPA, behavior
from tests.support.waiting import eventually
from weir_core.duration import format_time

pytestmark = pytest.mark.servers("alone")

NAME = "keda-hpa-app"
LEASE = "operator.keda.sh"


class Operator:
    def __init__(self, sandbox, cluster, namespace="keda"):
        self.sandbox, self.cluster, self.namespace = sandbox, cluster, namespace

    def renew(self, seconds):
        spec = {
            "holderIdentity": "keda",
            "leaseDurationSeconds": seconds,
            "renewTime": format_time(time.time()).replace("Z", ".000000Z"),
        }
        lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": LEASE}, "spec": spec}
        self.cluster.apply(lease, self.namespace)

    def becomes(self, state, step):
        def logged():
            return self.sandbox.log("controller").rpartition("KEDA's operator is ")[2].startswith(state)

        eventually(lambda: logged() or step())

    def start(self):
        self.becomes("running", lambda: self.renew(3600))

    def stop(self):
        self.renew(1)
        self.becomes("stopped", lambda: None)


@pytest.fixture
def operator(sandbox, cluster):
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "keda"}})
    yield (played := Operator(sandbox, cluster))
    if cluster.get("Lease", LEASE, "keda")["spec"]["leaseDurationSeconds"] > 1:
        played.stop()
    cluster.delete("Lease", LEASE, "keda")


def owner_kinds(team):
    return [each["kind"] for each in team.get(HPA, NAME)["metadata"].get("ownerReferences", ())]


def test_weir_previews_then_takes_the_hpa_with_no_dip_and_gives_it_back(team, cluster, operator):
    operator.start()
    url, metric = team.env["prometheus"], team.external_metric("s0", 600)
    advanced = {"restoreToOriginalReplicaCount": True, "horizontalPodAutoscalerConfig": {"behavior": behavior(300)}}
    team.deploy(6)
    owner = cluster.create(
        scaled(prometheus(url, 3), advanced=advanced, meta={"finalizers": ["finalizer.keda.sh"]}), team.namespace
    )
    kedas = team.patch(SO, {"status": {"originalReplicaCount": 2, "hpaName": NAME}}, subresource="status")
    theirs = own_hpa(team, owner, metric)
    team.deploy(0, "odd")
    odd = scaled({"type": "couchdb"}, scaleTargetRef={"name": "odd"}, meta={"name": "odd"})
    own_hpa(team, cluster.create(odd, team.namespace), metric, "keda-hpa-odd", "odd")

    eventually(lambda: team.get("Autoscaler"))
    team.shows("Ready", "Previewing")
    eventually(lambda: any("couchdb" in event["message"] for event in team.events(SO, "odd")))
    assert team.get(SO) == kedas
    assert (team.get(HPA, NAME)["spec"], team.replicas("odd")) == (theirs["spec"], 0)

    operator.stop()
    shows(team, "Ready", "True")
    team.shows("ScalingLimited", "Handover")
    taken = team.get(HPA, NAME)
    assert (taken["metadata"]["uid"], owner_kinds(team)) == (theirs["metadata"]["uid"], ["Autoscaler"])
    assert taken["spec"]["metrics"][0]["external"]["metric"]["name"] == "app.prometheus"
    assert "finalizers" not in team.get(SO)["metadata"]
    eventually(lambda: team.status().get("originalReplicas") == 2)
    shows(team, "Ready", "False", "spec.triggers[0].type", name="odd")
    assert team.replicas("odd") > 0, "nothing else would ever wake it"

    operator.start()
    team.shows("Ready", "Previewing")
    assert (team.get(HPA, NAME)["metadata"]["uid"], owner_kinds(team)) == (theirs["metadata"]["uid"], [SO])
    found = team.get("Deployment")
    assert (found["spec"]["replicas"], found["metadata"]["generation"]) == (6, 1)


def test_a_keda_in_another_namespace_keeps_its_scaled_jobs_and_holds_up_no_other(team, sandbox, cluster):
    elsewhere, url = Operator(sandbox, cluster, team.namespace), team.env["prometheus"]
    kedas = scaled_job(prometheus(url, 2)) | {"metadata": {"name": "app", "finalizers": ["finalizer.keda.sh"]}}
    elsewhere.renew(3600)
    try:
        cluster.create(kedas, team.namespace)
        assert "weir.dev/paused" in eventually(lambda: team.get("JobScaler"))["metadata"]["annotations"]
        team.deploy()
        cluster.create(scaled(prometheus(url, 2)), team.namespace)
        team.reaches(2)
        assert (Jobs(team).all(), team.get("ScaledJob")["metadata"]["finalizers"]) == ([], ["finalizer.keda.sh"])
    finally:
        elsewhere.renew(1)

    Jobs(team).reaches(2)
    cluster.delete("Lease", LEASE, team.namespace)
