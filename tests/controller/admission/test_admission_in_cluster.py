"""The admission webhook, through the real API server."""

import json
import re

import pytest

from tests.support.admission import NOWHERE, OFFICE, SELECTED, autoscaler, pod, refusal, wait_until_checked, warning
from tests.support.cluster import SINK_CLASS, WebClient
from tests.support.commands import run
from tests.support.kafka import unique
from tests.support.team import HPA, Team, own_lag, promql, resource, rest
from tests.support.waiting import eventually
from weir_core.gates import IN_SERVICE_GATE

pytestmark = pytest.mark.servers("sandbox")

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}
GATE = {"conditionType": IN_SERVICE_GATE}


class CheckedTeam(Team):
    def select(self):
        self.cluster.patch("Namespace", self.namespace, None, {"metadata": {"labels": SELECTED}})
        wait_until_checked(self.cluster, self.namespace)

    def refusal(self, manifest, **options):
        return refusal(self.cluster, self.namespace, manifest, **options)

    def warning(self, manifest, **options):
        return warning(self.cluster, self.namespace, manifest, **options)


@pytest.fixture
def unchecked(cluster, kafka, namespace):
    return CheckedTeam(cluster, kafka, namespace)


@pytest.fixture
def team(unchecked):
    unchecked.select()
    return unchecked


def test_what_a_schema_cannot_see_is_refused_in_the_words_of_weir_validate(sandbox, team, tmp_path):
    template = {
        "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": pod("x")["spec"]["containers"]}}}
    }
    backwards = {
        "connectionRef": {"name": "kafka"},
        "kafka": {"consumerGroup": "g", "partitions": "5-2", "topics": ["orders"]},
    }
    signal = backwards | {"name": "lag", "target": {"averageValue": 1}}
    member = {"name": "east", "kubeconfig": {"secretKeyRef": {"name": "east", "key": "config"}}}
    faulty = [
        autoscaler("clock", schedules=[NOWHERE | {"start": "0 25 * * *"}]),
        autoscaler("sum", formula={"expression": "load + lod", "target": {"averageValue": 1}}),
        resource("Metric", "lag", backwards),
        resource("JobScaler", "work", {"jobTemplate": template, "maxReplicas": 2, "signals": [signal]}),
        resource(
            "FleetAutoscaler",
            "fleet",
            {"template": autoscaler(schedules=[NOWHERE], signals=[])["spec"], "members": [member]},
        ),
    ]
    (tmp_path / "faulty.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": faulty}))

    said = {manifest["metadata"]["name"]: team.refusal(manifest) for manifest in faulty}

    faults = json.loads(run(sandbox, "weir", "validate", tmp_path / "faulty.json", "-o", "json", code=1))["faults"]
    assert [fault["name"] for fault in faults] == ["clock", "clock", "sum", "lag", "work", "fleet"]
    for fault in faults:
        assert f"{fault['field']}: {fault['message']}" in said[fault["name"]]
    assert team.cluster.items("Autoscaler", team.namespace) == []
    assert team.warning(autoscaler(schedules=[OFFICE])) == ""
    assert "not a time zone" in team.refusal(autoscaler(schedules=[NOWHERE]))


def test_a_second_autoscaler_is_refused_before_and_after_the_first_has_its_hpa(team):
    assert team.warning(autoscaler()) == ""
    held = "spec.scaleTargetRef: Deployment app is already scaled by Autoscaler app; delete one of the two"
    assert held in team.refusal(autoscaler("second"))
    team.deploy()
    team.shows("Ready", "HPAInPlace")

    assert held in team.refusal(autoscaler("second", hpa={"adopt": True}))
    assert held in team.warning(autoscaler("second"), dry_run=True)
    assert team.warning(autoscaler("second", mode="Preview")) == ""
    assert held in team.refusal(autoscaler("second"))
    assert team.warning(autoscaler(maxReplicas=6)) == ""
    assert team.warning(autoscaler("third", target="other")) == ""
    assert held in team.refusal(autoscaler("third"))


@pytest.mark.parametrize("way", ["deleted", "previews", "retargeted"])
def test_a_target_can_be_handed_over_in_two_steps_with_no_wait(team, way):
    team.deploy()
    team.warning(autoscaler())
    team.shows("Ready", "HPAInPlace")

    if way == "deleted":
        team.delete("Autoscaler")
    else:
        team.warning(autoscaler(mode="Preview") if way == "previews" else autoscaler(target="other"))
    team.warning(autoscaler("second"))

    team.shows("Ready", "HPAInPlace", "second")


def test_a_staged_autoscaler_holds_its_target_and_is_kept_from_a_held_one(team):
    staging = {"scaleUp": {"percent": 50, "interval": "1s"}}
    for name in ("app", "other"):
        team.deploy(name=name)
    team.hand_written_hpa(CPU, name="old", target="other")
    team.warning(autoscaler(staging=staging))
    team.shows("Ready", "HPAInPlace")

    assert "already scaled by Autoscaler app" in team.refusal(autoscaler("second"))
    assert "already scaled by Autoscaler app" in team.refusal(autoscaler("second", staging=staging))
    assert "already scaled by HPA old" in team.refusal(autoscaler("second", target="other", staging=staging))
    assert team.warning(autoscaler()) == ""
    team.shows("Ready", "HPAInPlace")
    assert team.warning(autoscaler(staging=staging)) == ""


def test_a_plain_hpa_must_be_adopted(team):
    team.deploy()
    team.hand_written_hpa(CPU, name="old")

    assert "take it over with hpa: {name: old, adopt: true}" in team.refusal(autoscaler())
    assert team.warning(autoscaler(hpa={"adopt": True})) == ""
    assert "HPA old" in team.shows("Ready", "HPAInPlace")["message"]


def test_the_steps_from_keda_pass_with_a_warning(team):
    team.deploy()
    # The garbage collector leaves alone what is owned by a kind that it does not know.
    owner = {"apiVersion": "keda.example/v1", "kind": "ScaledObject", "name": "app", "uid": "1", "controller": True}
    team.hand_written_hpa(CPU, name="keda-hpa-app")
    team.patch(HPA, {"metadata": {"ownerReferences": [owner]}}, "keda-hpa-app")
    adopting = autoscaler(hpa={"name": "keda-hpa-app", "adopt": True})
    eventually(lambda: "ScaledObject" in team.warning(adopting, dry_run=True))

    assert "HPA keda-hpa-app of ScaledObject app" in team.refusal(autoscaler())
    assert team.warning(autoscaler(mode="Preview")) == ""
    assert "--cascade=orphan" in team.warning(adopting)
    team.patch(HPA, {"metadata": {"ownerReferences": None}}, "keda-hpa-app")
    team.shows("Ready", "HPAInPlace")


def test_what_was_wrong_before_can_be_edited_mended_and_deleted(unchecked):
    team = unchecked
    team.deploy()
    team.warning(autoscaler())
    team.shows("Ready", "HPAInPlace")
    team.warning(autoscaler("second"))
    team.warning(autoscaler("broken", target="other", schedules=[NOWHERE | {"start": "0 25 * * *"}]))
    team.select()

    assert "already scaled by Autoscaler app" in team.warning(autoscaler("second", maxReplicas=9))
    assert team.warning(autoscaler(maxReplicas=9)) == ""
    assert "not a time zone" in team.warning(autoscaler("broken", target="other", schedules=[NOWHERE]))
    team.patch("Autoscaler", {"metadata": {"finalizers": ["example.com/hold"], "annotations": {"a": "b"}}}, "broken")
    team.delete("Autoscaler", "broken")
    team.patch("Autoscaler", {"metadata": {"finalizers": None}}, "broken")
    assert team.get("Autoscaler", "broken") is None


def test_a_held_connector_is_refused_and_a_holder_elsewhere_is_not_named(team, connect, make_namespace):
    name, other = unique("sink"), CheckedTeam(team.cluster, team.kafka, make_namespace())
    topic = team.kafka.create_topic(unique("topic"), 1)
    connect.put(name, {"connector.class": SINK_CLASS, "topics": topic, "tasks.max": "1"})
    other.select()
    wish = {"connector": rest(name), "signals": [own_lag()]}
    team.warning(autoscaler("holder", **wish))
    eventually(lambda: team.get("ScaleProxy", "holder"))

    assert f"connector '{name}' is already scaled by Autoscaler holder" in team.refusal(autoscaler("rival", **wish))
    said = other.refusal(autoscaler("rival", **wish))
    assert "of another namespace" in said
    assert not re.search(f"holder|{team.namespace}", said)
    assert other.warning(autoscaler("rival", mode="Preview", **wish)) == ""
    assert other.warning(autoscaler("free", connector=rest(unique("sink")), signals=[promql(1)])) == ""


def test_only_a_pod_that_asks_gets_the_gate_and_only_once(team):
    theirs = {"conditionType": "example.com/balanced"}

    def gates(manifest):
        return team.cluster.create(manifest, team.namespace)["spec"].get("readinessGates")

    assert gates(pod("asks")) == [GATE]
    assert gates(pod("has-it", readinessGates=[GATE, theirs])) == [GATE, theirs]
    assert gates(pod("has-another", readinessGates=[theirs])) == [theirs, GATE]
    assert (gates(pod("silent", None)), gates(pod("declines", "false"))) == (None, None)
    eventually(lambda: team.cluster.condition("Pod", "asks", team.namespace, "Ready").get("status") == "True")


def test_a_caller_without_the_token_learns_nothing_and_a_large_body_is_not_read(sandbox, team):
    team.warning(autoscaler())
    webhook = WebClient(sandbox.weir.webhook_url("controller"), sandbox.env["ca"])
    rival = autoscaler("rival") | {"metadata": team.get("Autoscaler")["metadata"] | {"name": "rival", "uid": "2"}}
    review = {"request": {"uid": "1", "operation": "CREATE", "namespace": team.namespace, "object": rival}}
    registered = team.cluster.get("ValidatingWebhookConfiguration", "weir-webhook")["webhooks"][0]
    path = registered["clientConfig"]["service"]["path"]

    assert "already scaled" in webhook.request("POST", path, review).text
    for wrong in ("/", "/resources", "/resources/", path[:-1]):
        assert webhook.request("POST", wrong, review).status == 404
    assert webhook.request("POST", "/pods", None, {"Content-Length": str(5 << 20)}).status == 413


def test_doctor_tries_it(sandbox, team):
    def finding():  # it tries any selected namespace, and another test may be deleting that one
        checks = json.loads(run(sandbox, "weir", "doctor", "-n", team.namespace, "-o", "json"))["checks"]
        return next(check for check in checks if check["subject"] == "Webhook")

    eventually(lambda: finding()["status"] == "ok")
