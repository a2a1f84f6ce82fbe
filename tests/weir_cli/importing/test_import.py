"""`weir import keda` and `weir import hpa`, on files."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from weir_cli.importing.command import app
from weir_core.formula import compile_formula
from weir_core.keda.formulas import translate

BILLING = Path(__file__).parents[3] / "examples/keda/billing.yml"


def run(*documents, command="keda", flags=()):
    result = CliRunner().invoke(app, [command, "-", *flags], yaml.safe_dump_all(documents), catch_exceptions=False)
    return result.exit_code, list(yaml.safe_load_all(result.stdout)), result.stderr


def manifest(kind, spec, version="keda.sh/v1alpha1", **metadata):
    named = {"name": "app", "namespace": "shop"} | metadata
    return {"apiVersion": version, "kind": kind, "metadata": named, "spec": spec}


def scaled(*triggers, meta=None, **spec):
    return manifest("ScaledObject", {"scaleTargetRef": {"name": "app"}, "triggers": triggers, **spec}, **meta or {})


def kafka(auth=None, **metadata):
    trigger = {"type": "kafka", "metadata": {"bootstrapServers": "broker.shop:9092", "consumerGroup": "g"} | metadata}
    return trigger | ({"authenticationRef": {"name": "app", "kind": auth}} if auth else {})


def login(*parameters, kind="TriggerAuthentication", **spec):
    return manifest(kind, {"secretTargetRef": [{"parameter": p, "name": "s", "key": p} for p in parameters], **spec})


def workload(**container):
    return manifest("Deployment", {"template": {"spec": {"containers": [container]}}}, "apps/v1")


def test_kedas_defaults_are_written_out_and_a_connection_is_shared():
    code, (connection, first, second), report = run(scaled(kafka()), scaled(kafka(), meta={"name": "other"}))
    spec = first["spec"]
    assert (code, report, spec["signals"]) == (0, "", second["spec"]["signals"])
    assert (spec["minReplicas"], spec["maxReplicas"], spec["idle"]) == (0, 100, {"replicas": 0, "after": "5m"})
    assert spec["signals"][0]["target"] == {"averageValue": 10}
    assert spec["signals"][0]["connectionRef"] == {"name": connection["metadata"]["name"]}


def test_a_schedule_never_lowers_the_minimum_and_a_pause_comes_along():
    cron = {"timezone": "UTC", "start": "0 7 * * *", "end": "0 9 * * *", "desiredReplicas": "2"}
    paused = {"annotations": {"autoscaling.keda.sh/paused-replicas": "0"}}
    _, (found,), _ = run(scaled({"type": "cron", "metadata": cron}, minReplicaCount=3, meta=paused))
    assert found["spec"]["schedules"][0]["minReplicas"] == 3
    assert found["metadata"]["annotations"] == {"weir.dev/paused": "true", "weir.dev/paused-replicas": "0"}


def test_an_unread_key_is_named_with_its_line():
    code, printed, report = run(scaled(kafka(lagTreshold="5")))
    assert (code, len(printed)) == (1, 2)
    assert "<stdin>:13: ScaledObject shop/app: spec.triggers[0].metadata.lagTreshold: not carried over" in report
    assert "did you mean lagThreshold?" in report


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ({"type": "couchdb"}, "no source for couchdb; serve its value to the HTTP or the gRPC source"),
        (kafka(lagThreshold="many"), "lagThreshold: left out: must be a number"),
        (kafka("TriggerAuthentication"), "TriggerAuthentication app is not among the inputs"),
        (kafka(topicFromEnv="TOPIC"), "Deployment app, which is not among the inputs"),
    ],
)
def test_an_object_that_lacks_a_trigger_is_left_out(trigger, cause):
    code, printed, report = run(scaled(kafka(), trigger))
    assert (code, printed) == (1, [])
    assert cause in report


def test_a_misspelt_kind_is_not_passed_over():
    code, _, report = run(scaled(kafka()), scaled(kafka()) | {"kind": "Scaledobject"})
    assert code == 1
    assert "did you mean ScaledObject?" in report


def test_no_secret_in_clear_text_is_printed():
    metadata = {"serverAddress": "https://me:hunter2@prom", "query": "up", "threshold": 1, "customHeaders": "K=hunter2"}
    from_env = login("username", env=[{"parameter": "password", "name": "PW"}])
    triggers = {"type": "prometheus", "metadata": metadata}, kafka("TriggerAuthentication", sasl="plaintext")
    code, printed, report = run(scaled(*triggers), from_env, workload(env=[{"name": "PW", "value": "hunter2"}]))
    assert (code, len(printed), report.count("put it in a new Secret")) == (1, 3, 3)
    assert "hunter2" not in json.dumps(printed) + report


def test_a_setting_in_a_secret_must_be_stated():
    documents = scaled(kafka("TriggerAuthentication")), login("sasl", "username", "password")
    assert "--assume s/sasl=VALUE" in run(*documents)[2]
    code, printed, report = run(*documents, flags=["--assume", "s/sasl=scram_sha256"])
    assert (code, printed[0]["spec"]["kafka"]["sasl"]["mechanism"]) == (0, "SCRAM-SHA-256")
    assert "kubectl -n shop label secret s weir.dev/readable=true" in report


def test_a_variable_may_come_from_a_whole_secret():
    target = workload(envFrom=[{"prefix": "K_", "secretRef": {"name": "env"}}])
    _, printed, _ = run(scaled(kafka(bootstrapServers=" ", bootstrapServersFromEnv="K_HOSTS")), target)
    assert printed[0]["spec"]["kafka"] == {"bootstrapServersFrom": {"secretKeyRef": {"name": "env", "key": "HOSTS"}}}


def test_a_pod_identity_makes_a_cluster_connection_for_just_its_users():
    kind = "ClusterTriggerAuthentication"
    trigger = kafka(kind, sasl="oauthbearer", saslTokenProvider="aws_msk_iam", tls="enable", awsRegion="eu-west-1")
    identity = login(kind=kind, podIdentity={"provider": "aws", "roleArn": "arn:x"})
    code, (shared, *_), _ = run(scaled(trigger), scaled(trigger, meta={"namespace": "bank"}), identity)
    assert (code, shared["spec"]["kafka"]["sasl"]["aws"]) == (0, {"region": "eu-west-1", "roleArn": "arn:x"})
    assert shared["spec"]["allow"][0]["namespaceSelector"]["matchExpressions"][0]["values"] == ["bank", "shop"]


@pytest.mark.parametrize(
    ("formula", "value"), [("(a + b) / 2", 4.5), ("a > 1 and not (b > 9) ? max(a, 1_0) : .5", 10), ("int(a / b)", 3)]
)
def test_a_formula_keeps_its_value(formula, value):
    expression, _ = translate(formula, {"a": "a", "b": "b"})
    assert compile_formula(expression, ("a", "b")).evaluate({"a": 7, "b": 2}) == value


@pytest.mark.parametrize("formula", ["a ** 2", "a ?? 0", "count([a], # > 1)", "c + 1"])
def test_a_formula_beyond_arithmetic_is_refused(formula):
    with pytest.raises(ValueError, match=r"have no|not the name"):
        translate(formula, {"a": "a"})


def test_every_version_of_an_hpa_gives_the_same_autoscaler():
    base = {"scaleTargetRef": {"kind": "Deployment", "name": "app"}, "maxReplicas": "9"}
    old = [{"type": "Pods", "pods": {"metricName": "rps", "targetAverageValue": "5"}}]
    new = [{"type": "Pods", "pods": {"metric": {"name": "rps"}, "target": {"type": "AverageValue", "averageValue": 5}}}]
    window = {"autoscaling.alpha.kubernetes.io/behavior": '{"ScaleDown":{"StabilizationWindowSeconds":0}}'}
    behavior = {"scaleDown": {"stabilizationWindowSeconds": 0}}
    forms = {
        "v1": ({}, window | {"autoscaling.alpha.kubernetes.io/metrics": json.dumps(old)}),
        "v2beta1": ({"metrics": old}, window),
        "v2": ({"metrics": new, "behavior": behavior}, {}),
    }
    for version, (spec, notes) in forms.items():
        hpa = manifest("HorizontalPodAutoscaler", base | spec, f"autoscaling/{version}", annotations=notes)
        code, (found,), _ = run(hpa, command="hpa")
        assert (code, found["spec"]["metrics"], found["spec"]["behavior"]) == (0, new, behavior)
        assert found["spec"]["hpa"] == {"name": "app", "adopt": True}
    hpa["metadata"]["ownerReferences"] = [{"kind": "ScaledObject"}]
    assert run(hpa, command="hpa")[:2] == (0, [])


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_untidy_input_gives_the_same_result(random):
    def untidy(node):
        if isinstance(node, dict):
            return {key: untidy(node[key]) for key in random.sample(list(node), len(node))}
        if isinstance(node, list):
            return [untidy(child) for child in node]
        return random.choice([int, str])(node) if str(node).isdecimal() else node

    items = [untidy(each) | {"status": {"ready": True}} for each in yaml.safe_load_all(BILLING.read_text())]
    listed = {"kind": "List", "items": [*random.sample(items, len(items)), manifest("Service", {}, "v1")]}
    text = "\ufeff# saved on Windows\n---\n---\n" + yaml.safe_dump(listed, sort_keys=False)
    result = CliRunner().invoke(app, ["keda", "-"], text.replace("\n", "\r\n").encode())
    clean = CliRunner().invoke(app, ["keda", str(BILLING)])
    assert (result.exit_code, result.stdout) == (0, clean.stdout)
