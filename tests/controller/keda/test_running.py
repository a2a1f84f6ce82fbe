"""KEDA's objects under the real controller, with no KEDA beside it."""

import json
import time
from datetime import UTC, datetime

import pytest

from tests.controller.keda.manifests import (
    SO,
    annotate,
    authentication,
    own_hpa,
    prometheus,
    scaled,
    scaled_job,
    shows,
    trigger,
)
from tests.support.cluster import ApiError, Cluster
from tests.support.jobs import Jobs
from tests.support.stand_ins import serving
from tests.support.team import HPA, SYNCS, promql
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")

TA, CTA = "TriggerAuthentication", "ClusterTriggerAuthentication"


def apply(team, manifest):
    return team.cluster.apply(manifest, team.namespace)


def made(team, kind, owner, namespace=None):
    return team.cluster.items(kind, namespace, labels=f"weir.dev/keda-owner={owner['metadata']['uid']}")


def by_token(_method, _path, _body, headers):
    """The count is the token."""
    return 200, {"n": int(headers["Authorization"].rpartition("-")[2])}


def metrics_api(port, auth):
    return trigger(
        "metrics-api", auth, url=f"http://127.0.0.1:{port}/n", valueLocation="n", targetValue="1", authMode="bearer"
    )


def test_an_unlabelled_secret_is_followed_and_all_goes_with_the_scaled_object(team):
    team.deploy()
    team.secret("login", labelled=False, token="canary-2")
    finalized = {"finalizers": ["finalizer.keda.sh"]}
    with serving(by_token, with_headers=True) as port:
        owner = apply(team, scaled(metrics_api(port, TA), meta=finalized))
        shows(team, "Ready", "False", "TriggerAuthentication app does not exist")
        apply(team, authentication("token") | {"metadata": {"name": "app", **finalized}})
        team.reaches(2)
        team.secret("login", labelled=False, token="canary-4")
        team.reaches(4)

    assert "labels" not in team.get("Secret", "login")["metadata"]
    assert "canary" not in json.dumps([made(team, kind, owner) for kind in ("Connection", "Autoscaler")])
    for kind in (SO, TA):
        team.delete(kind)
        eventually(lambda kind=kind: team.get(kind) is None)
    eventually(lambda: not any(made(team, kind, owner) for kind in ("Autoscaler", "Connection", "Secret")), 120)
    eventually(lambda: team.get(HPA, "keda-hpa-app") is None)


def test_a_broken_edit_keeps_the_last_good_autoscaler_which_still_pauses(team):
    url = team.env["prometheus"]
    team.deploy()
    owner = apply(team, scaled(prometheus(url, 3)))
    team.reaches(3)

    apply(team, scaled(prometheus(url, 5, activationThreshold="low")))
    shows(team, "Ready", "False", "spec.triggers[0].metadata.activationThreshold: must be a number")
    annotate(team, paused_replicas="0")
    team.reaches(0)
    shows(team, "Paused", "True")
    annotate(team, paused_replicas=None)
    team.reaches(3)

    apply(team, scaled(prometheus(url, 5, customHeaders="X-Scope-OrgID=shop")))
    team.reaches(5)
    shows(team, "Ready", "True")
    eventually(lambda: len(made(team, "Connection", owner)) == 1)


def test_a_hand_edit_is_undone_and_then_nothing_is_written(team, cluster):
    team.deploy()
    apply(team, scaled(prometheus(team.env["prometheus"], 2, customHeaders="X-Key=1"), minReplicaCount=1))
    team.reaches(2)
    team.patch("Autoscaler", {"spec": {"maxReplicas": 50, "fallback": {"replicas": 1}}})
    eventually(lambda: "fallback" not in team.get("Autoscaler")["spec"])
    team.shows("Ready", "HPAInPlace")
    shows(team, "Active", "True")
    shows(team, "Ready", "True")

    since = datetime.now(UTC)

    def writes():
        events = cluster.writes("controller", team.namespace)
        later = [
            each["objectRef"] for each in events if datetime.fromisoformat(each["requestReceivedTimestamp"]) > since
        ]
        return {each["resource"] for each in later if "subresource" not in each} & {
            "autoscalers",
            "connections",
            "secrets",
        }

    team.patch(SO, {"status": {"triggersTypes": "wrong"}}, subresource="status")
    eventually(lambda: team.get(SO)["status"]["triggersTypes"] == "prometheus")
    consistently(lambda: not writes(), 2)
    assert team.get("Autoscaler")["spec"]["maxReplicas"] == 100


def test_a_cluster_connection_goes_with_its_authentication_and_with_its_user(team, cluster):
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "keda"}})
    name = team.namespace
    cluster.create(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"token": "canary-3"}}, "keda"
    )
    shared = authentication("token", kind=CTA, secret=name, name=name)
    cluster.apply(shared)
    team.deploy()
    with serving(by_token, with_headers=True) as port:
        owner = apply(team, scaled(metrics_api(port, None) | {"authenticationRef": {"kind": CTA, "name": name}}))
        team.reaches(3)
    assert [each["metadata"]["namespace"] for each in made(team, "Secret", owner)] == ["weir-system"]

    cluster.delete(CTA, name)
    eventually(lambda: not made(team, "ClusterConnection", owner))
    cluster.apply(shared)
    eventually(lambda: made(team, "ClusterConnection", owner))
    team.delete(SO)
    eventually(lambda: not made(team, "ClusterConnection", owner) and not made(team, "Secret", owner), 120)
    cluster.delete(CTA, name)


def test_an_autoscaler_of_the_same_name_is_left_alone(team):
    team.deploy()
    own = team.autoscale(promql(200))
    owner = apply(team, scaled(prometheus(team.env["prometheus"], 5)))

    shows(team, "Ready", "False", "Autoscaler app exists, and was not made for this")

    assert (team.get("Autoscaler")["spec"], made(team, "Connection", owner)) == (own["spec"], [])


def test_a_keda_that_takes_its_hpa_back_with_no_lease_in_sight_is_not_fought(team):
    team.deploy()
    owner = apply(team, scaled(prometheus(team.env["prometheus"], 1)))
    reference = {"apiVersion": owner["apiVersion"], "kind": SO, "name": "app", "uid": owner["metadata"]["uid"]}

    def owners():
        return [each["kind"] for each in team.get(HPA, "keda-hpa-app")["metadata"].get("ownerReferences", ())]

    def previews_after_kedas_write():
        team.patch(HPA, {"metadata": {"ownerReferences": [reference | {"controller": True}]}}, "keda-hpa-app")
        return team.get("Autoscaler")["spec"]["mode"] == "Preview"

    shows(team, "Ready", "True")
    eventually(previews_after_kedas_write, interval=1)
    team.shows("Ready", "Previewing")
    assert owners() == [SO]


def test_kedas_hpa_is_replaced_when_it_scales_an_earlier_target(team):
    team.deploy()
    owner = apply(team, scaled({"type": "couchdb"}))
    own_hpa(team, owner, team.external_metric("s0", 100), target="earlier")

    apply(team, scaled(prometheus(team.env["prometheus"], 2)))

    team.reaches(2)


def test_a_workload_at_zero_stays_there_until_scaling_out_is_resumed(team):
    team.deploy(0)
    paused = {"annotations": {"autoscaling.keda.sh/paused-scale-out": "true"}}
    apply(team, scaled(prometheus(team.env["prometheus"], 2), meta=paused))

    shows(team, "Active", "True")
    team.stays_at(0, seconds=SYNCS / 2)
    annotate(team, paused_scale_out=None)
    team.reaches(2)


def test_the_annotation_gives_a_kafka_trigger_an_objective(team):
    backlog = team.backlog(300)
    lag = trigger(
        "kafka",
        bootstrapServers=team.kafka.bootstrap,
        consumerGroup=backlog.group,
        topic=backlog.topic,
        lagThreshold="100",
    )
    team.deploy()
    apply(team, scaled(lag))
    team.reaches(3)

    team.patch(SO, {"metadata": {"annotations": {"weir.dev/max-delay": "60s"}}})

    eventually(lambda: team.status().get("delay", {}).get("maxDelay") == "1m")


def test_a_scaled_job_on_cron_counts_the_jobs_that_keda_started(team, cluster):
    def hours(*ahead):
        return [f"0 {(time.gmtime().tm_hour + each) % 24} * * *" for each in ahead]

    team.apply("Metric", "closed", {"cron": dict(zip(("start", "end"), hours(3, 6), strict=True))})
    team.serves("closed", 0)
    start, end = hours(-3, 3)
    manifest = scaled_job(trigger("cron", timezone="UTC", start=start, end=end, desiredReplicas="3"))
    spec = json.loads(json.dumps(manifest["spec"]["jobTargetRef"]))
    spec["template"]["spec"]["restartPolicy"] = "Never"
    metadata = {"name": "kedas", "labels": {"scaledjob.keda.sh/name": "app"}}
    cluster.create({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}, team.namespace)

    apply(team, manifest)

    Jobs(team).reaches(3)
    shows(team, "Active", "True", kind="ScaledJob")
    shows(team, "Ready", "True", "ScaledJobReady", kind="ScaledJob")
    Jobs(team).stays_at(3)
    annotate(team, "ScaledJob", paused="true")
    Jobs(team).shows("ScalingLimited", "Paused")


def test_the_controller_may_write_no_secret_but_its_own(team, sandbox, cluster):
    controller = Cluster(sandbox, cluster.token("weir-controller", "weir-system"))
    team.secret("keda-users", labelled=False, key="a")
    metadata = {"name": "keda-token", "annotations": {"kubernetes.io/service-account.name": "default"}}
    token = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "kubernetes.io/service-account-token"}

    with pytest.raises(ApiError, match="may write only the Opaque Secrets"):
        controller.create(token, team.namespace)
    with pytest.raises(ApiError, match="may write only the Opaque Secrets"):
        controller.patch("Secret", "keda-users", team.namespace, {"stringData": {"key": "b"}})
