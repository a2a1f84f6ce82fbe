"""`weir import keda` on ScaledJobs, and on the trigger that counts pods."""

import pytest
import yaml
from typer.testing import CliRunner

from weir_cli.importing.command import app
from weir_core.checks import faults_of


def pods(value="5", selector="app=shop", **more):
    return {"type": "kubernetes-workload", "metadata": {"podSelector": selector, "value": value, **more}}


def imported(*triggers, flags=(), meta=None, env=(), **spec):
    target = {"backoffLimit": 1, "template": {"spec": {"containers": [{"name": "a", "image": "b", "env": env}]}}}
    spec = {"jobTargetRef": target, "triggers": triggers or [pods()]} | spec
    job = {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledJob", "metadata": {"name": "app"} | (meta or {})}
    text = yaml.safe_dump(job | {"spec": spec})
    result = CliRunner().invoke(app, ["keda", "-", *flags], text, catch_exceptions=False)
    documents = list(yaml.safe_load_all(result.stdout))
    assert not any(map(faults_of, documents))
    return result.exit_code, documents, result.stderr


def test_kedas_defaults_are_written_out():
    code, (found,), report = imported(pods(selector="app in (a, b)", activationValue="1", groupByNode="true"))
    spec = found["spec"]

    assert (code, report, found["kind"]) == (0, "", "JobScaler")
    assert (spec["maxReplicas"], spec["rollout"], spec["failedJobsHistoryLimit"]) == (100, "Gradual", 100)
    assert spec["jobTemplate"]["spec"]["template"]["spec"]["restartPolicy"] == "OnFailure"
    selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["a", "b"]}]}
    signal = {"pods": {"selector": selector, "groupByNode": True}, "target": {"averageValue": 5}, "activation": 1}
    assert spec["signals"] == [{"name": "kubernetes-workload"} | signal]


def custom(share, **more):
    return {"strategy": "custom", "customScalingRunningJobPercentage": share, **more}


@pytest.mark.parametrize(
    ("strategy", "in_flight", "lost"),
    [
        ({"strategy": "default"}, None, ""),
        ({"strategy": "accurate"}, "Hidden", ""),
        ({"strategy": "accurate", "pendingPodConditions": ["Ready", "PodScheduled"]}, "Hidden", ""),
        ({"strategy": "accurate", "pendingPodConditions": ["Mine"]}, "Hidden", "pendingPodConditions"),
        ({"strategy": "eager"}, "Hidden", "strategy"),
        (custom("1.0"), None, ""),
        (custom("half"), None, ""),
        (custom("0.1"), "Hidden", "customScalingRunningJobPercentage"),
        (custom("1", customScalingQueueLengthDeduction=1), None, "customScalingQueueLengthDeduction"),
    ],
)
def test_each_strategy_is_carried_over_or_reported(strategy, in_flight, lost):
    code, (found,), report = imported(scalingStrategy=strategy)
    assert (found["spec"].get("workInFlight"), code) == (in_flight, int(bool(lost)))
    assert (f"{lost}: not carried over" in report) == bool(lost)


NATS = {"natsServerMonitoringEndpoint": "nats:8222", "account": "$G", "stream": "s", "consumer": "c"}


@pytest.mark.parametrize(
    ("kind", "metadata"),
    [("nats-jetstream", NATS), ("kafka", {"bootstrapServers": "k.shop:9092", "consumerGroup": "g"})],
)
def test_a_queue_is_not_said_to_hide_work_whatever_the_strategy(kind, metadata):
    code, (_, found), _ = imported({"type": kind, "metadata": metadata}, scalingStrategy={"strategy": "accurate"})
    assert (code, found["spec"].get("workInFlight")) == (0, None)


@pytest.mark.parametrize(
    ("way", "combine", "code"), [("max", None, 1), ("min", "Min", 1), ("sum", "Sum", 0), ("avg", "Average", 0)]
)
def test_the_ways_to_combine_triggers_with_unlike_targets(way, combine, code):
    result, (found,), _ = imported(pods("5"), pods("7"), scalingStrategy={"multipleScalersCalculation": way})
    assert (found["spec"].get("combine"), result) == (combine, code)


def test_running_jobs_are_deleted_at_an_edit_only_where_that_was_asked_for():
    trigger = {"type": "kafka", "metadata": {"bootstrapServers": "k.shop:9092", "consumerGroup": "g"}}
    _, (_, found), _ = imported(trigger, rollout={"strategy": "immediate"})
    assert found["spec"]["rollout"] == "Immediate"


def test_limits_rollout_pause_labels_and_the_templates_environment_come_along():
    kafka = {"type": "kafka", "metadata": {"bootstrapServersFromEnv": "BROKERS", "consumerGroup": "g"}}
    meta = {"labels": {"team": "a"}, "annotations": {"autoscaling.keda.sh/paused": "true"}}
    settings = {"rollout": {"strategy": "gradual"}, "successfulJobsHistoryLimit": 0, "minReplicaCount": 2}
    _, (connection, found), report = imported(
        kafka, meta=meta, env=[{"name": "BROKERS", "value": "k.shop:9092"}], **settings
    )
    spec = found["spec"]

    assert connection["spec"]["kafka"]["bootstrapServers"] == ["k.shop:9092"]
    assert (spec["rollout"], spec["successfulJobsHistoryLimit"], spec["minReplicas"]) == ("Gradual", 0, 2)
    assert found["metadata"]["annotations"] == {"weir.dev/paused": "true"}
    assert spec["jobTemplate"]["metadata"] == {"labels": {"team": "a"}}
    assert "minReplicaCount: not carried over" in report


def test_a_preview_starts_no_job():
    _, (found,), _ = imported(flags=["--preview"])
    assert found["metadata"]["annotations"] == {"weir.dev/paused": "true"}


@pytest.mark.parametrize(
    ("trigger", "spec", "field"),
    [
        (pods() | {"metricType": "Value"}, {}, "metricType"),
        (pods(selector="size>3"), {}, "podSelector"),
        (pods(selector="a=(b"), {}, "podSelector"),
        (pods(), {"scalingStrategy": {"strategy": "fast"}}, "strategy"),
        (pods(), {"jobTargetRef": None}, "containers"),
        (pods(), {"jobTargetRef": {"template": []}}, "template"),
    ],
)
def test_what_would_be_wrong_is_left_out(trigger, spec, field):
    code, documents, report = imported(trigger, **spec)
    assert (code, documents) == (1, [])
    assert f"{field}: left out" in report
