"""What a connector's task count follows."""

import pytest

from tests.support.cluster import SINK_CLASS, SOURCE_CLASS
from tests.support.kafka import unique
from tests.support.scenarios import two_connectors_scale_independently
from tests.support.sinks import sink, worker_pods
from tests.support.stand_ins import report_usage
from tests.support.team import HPA, SYNCS, behavior, own_lag, promql, rest
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")


def source(connect, tables, tasks=1):
    name = unique("source")
    connect.put(
        name, {"connector.class": SOURCE_CLASS, "tables": str(tables), "tasks.max": str(tasks), "topics": "any"}
    )
    return name


def test_two_connectors_on_the_same_workers_scale_independently(team, connect):
    two_connectors_scale_independently(team, connect, "External")


def test_tasks_stop_at_the_partition_count_and_changes_are_paced_by_default(team, connect):
    name, _ = sink(team, connect, 5000, partitions=3)

    team.autoscale(own_lag(10), connector=rest(name), behavior=None)

    connect.runs(name, 3)
    team.shows("ScalingLimited", "PartitionLimit")
    rules = team.get(HPA)["spec"]["behavior"]
    assert min(policy["periodSeconds"] for rule in rules.values() for policy in rule["policies"]) >= 60


@pytest.mark.parametrize("key", ["topics", "topics.regex"])
def test_the_group_and_the_topics_come_from_the_connectors_config(team, connect, kafka, key):
    prefix, name, group = unique("orders"), unique("sink"), unique("own group")
    for suffix, count in (("eu", 30), ("us", 12), ("eu.dead-letters", 500)):
        kafka.produce(kafka.create_topic(f"{prefix}-{suffix}"), count)
    topics = f"{prefix}-eu, {prefix}-us" if key == "topics" else prefix + r"-\p{Lower}{2}"
    config = {"connector.class": SINK_CLASS, key: topics, "consumer.override.group.id": group}
    connect.created.add(name)
    assert connect.web.request("POST", "/connectors", {"name": name, "config": config, "initial_state": "STOPPED"}).ok
    kafka.commit(group, f"{prefix}-eu", 10)

    team.autoscale(own_lag(), connector=rest(name))

    team.serves("app.backlog", 32)


def test_a_healthy_sinks_commit_sawtooth_causes_no_scaling(team, connect, kafka):
    name, topic = sink(team, connect, rate=None, config={"flush.interval.ms": "8000"})
    connect.runs(name, 1)
    team.autoscale(own_lag(100), connector=rest(name))
    team.shows("Ready", "HPAInPlace")
    producer, lags = kafka.producer(), []

    def steady_traffic_leaves_one_task():
        for _ in range(25):
            producer.produce(topic, b"record")
        producer.flush(10)
        lags.append(team.reading()["signals"][0].get("value", 0))
        return team.get("ScaleProxy")["spec"]["replicas"] == 1

    consistently(steady_traffic_leaves_one_task, 28, 0.25)
    assert max(lags) > 300, "the plain lag would have asked for four tasks"
    team.shows("SignalsHealthy", "AllKnown")


def test_a_sink_whose_commits_do_not_move_gets_no_more_tasks(team, connect):
    name, _ = sink(team, connect, 5000, rate=0)
    connect.runs(name, 1)
    admin, group = team.kafka.admin(), f"connect-{name}"
    eventually(lambda: admin.describe_consumer_groups([group])[group].result(30).members)

    team.autoscale(own_lag(), connector=rest(name))

    team.shows("SignalsHealthy", "CommitNotAdvancing", timeout=120)
    assert connect.tasks_max(name) == 1


@pytest.mark.parametrize(("verb", "state"), [("pause", "PAUSED"), ("stop", "STOPPED")])
def test_a_paused_or_stopped_connector_is_held_and_never_resumed(team, connect, verb, state):
    name, _ = sink(team, connect, tasks=2)
    connect.runs(name, 2)
    connect.command(name, verb)
    eventually(lambda: connect.status(name)["connector"]["state"] == state)

    team.autoscale(promql(500), connector=rest(name))

    team.shows("ScalingLimited", f"Connector{state.title()}")
    consistently(lambda: (connect.tasks_max(name), connect.status(name)["connector"]["state"]) == (2, state), SYNCS)
    connect.command(name, "resume")
    connect.runs(name, 5)


def test_a_failed_task_is_reported_and_gets_no_company(team, connect):
    name, _ = sink(team, connect, 5000, config={"value.converter": "org.apache.kafka.connect.json.JsonConverter"})
    eventually(lambda: [task["state"] for task in connect.status(name).get("tasks", ())] == ["FAILED"])

    team.autoscale(own_lag(), connector=rest(name))

    team.shows("ScalingLimited", "TaskFailed")
    consistently(lambda: connect.tasks_max(name) == 1, SYNCS)
    assert team.get("ScaleProxy")["status"]["tasks"] == {"configured": 1, "created": 1, "running": 0}
    assert (team.shows("ReplicasReady", "TaskFailed")["status"], team.status()["readyReplicas"]) == ("False", 0)


def test_a_source_scales_on_another_signal_but_not_past_the_tasks_that_it_starts(team, connect):
    name = source(connect, tables=2)
    team.autoscale(promql(200), connector=rest(name))
    connect.runs(name, 2)

    one_by_one = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 1}]}}
    team.autoscale(promql(900), connector=rest(name), behavior=one_by_one)

    team.shows("ScalingLimited", "TaskLimit")
    consistently(lambda: connect.tasks_max(name) == 3, SYNCS)
    status = team.get("ScaleProxy")["status"]
    assert (status["replicas"], status["tasks"]) == (2, {"configured": 3, "created": 2, "running": 2})
    team.autoscale(own_lag(), connector=rest(name))
    team.shows("SignalsHealthy", "NotASink")


def test_a_value_target_is_multiplied_by_tasks_and_not_by_pods(team, connect):
    name, _ = sink(team, connect, tasks=2)
    worker_pods(team, 5)
    one_step = {"scaleUp": {"policies": [{"type": "Pods", "value": 100, "periodSeconds": 1}]}}
    team.autoscale(promql(30, target={"value": 10}), connector=rest(name), mode="Preview", behavior=one_step)
    eventually(lambda: team.status().get("recommendation") == 6)

    team.autoscale(promql(30, target={"value": 10}), connector=rest(name), maxReplicas=6)

    connect.runs(name, 6)
    assert team.get(HPA)["spec"]["metrics"][0]["external"]["target"]["type"] == "AverageValue"


def test_a_connector_does_not_step_down_while_one_of_its_signals_is_unknown(team, connect):
    name, _ = sink(team, connect, tasks=3)
    team.autoscale(promql(100), promql("absent(vector(1))", name="gone"), connector=rest(name))
    team.shows("SignalsHealthy", "EmptyResult")

    team.patch("ScaleProxy", {"spec": {"replicas": 1}}, subresource="scale")  # as if decided just before the loss

    consistently(lambda: connect.tasks_max(name) == 3, SYNCS)
    team.patch("Autoscaler", {"spec": {"maxReplicas": 2}})
    connect.runs(name, 2)  # as far as the ceiling demands, and no further
    consistently(lambda: connect.tasks_max(name) == 2, 4)


def test_busy_workers_raise_the_sink_that_has_lag_and_not_its_idle_neighbour(team, connect):
    (busy, _), (idle, _) = sink(team, connect, 5000), sink(team, connect)
    worker_pods(team)
    report_usage(team, "workers", cpu="900m")
    cpu = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 30}}}

    for label, name in (("busy", busy), ("idle", idle)):
        team.autoscale(name=label, connector=rest(name), metrics=[cpu], maxReplicas=3)

    connect.runs(busy, 3)
    team.shows("SignalsHealthy", "AllKnown", "idle")
    consistently(lambda: connect.tasks_max(idle) == 1, SYNCS)
    assert team.reading("idle")["signals"][0]["value"] == 90
    report_usage(team, "workers", cpu="50m")
    connect.runs(busy, 1)


@pytest.mark.parametrize("kind", ["ContainerResource", "Object", "External", "External average"])
def test_native_metrics_scale_a_connector(team, connect, kind):
    name, value = source(connect, tables=10), {"type": "Value", "value": "100"}
    if kind == "ContainerResource":
        worker_pods(team)
        report_usage(team, "workers", memory="300Mi")
        target = {"type": "AverageValue", "averageValue": "100Mi"}
        metric = {"type": kind, "containerResource": {"name": "memory", "container": "main", "target": target}}
    elif kind == "Object":
        team.autoscale(promql(300), name="other")
        described = {"apiVersion": "weir.dev/v1alpha1", "kind": "Autoscaler", "name": "other"}
        metric = {"type": kind, "object": {"describedObject": described, "metric": {"name": "load"}, "target": value}}
    else:
        metric = team.external_metric("three", 300)
        if kind == "External":
            metric["external"]["target"] = value

    team.autoscale(connector=rest(name), metrics=[metric], maxReplicas=3, behavior=behavior())

    connect.runs(name, 3)
    eventually(lambda: team.reading()["wish"] == (3 if kind == "External average" else 9))


def test_a_preview_measures_cpu_on_the_workloads_real_pods(team):
    worker_pods(team, 3)
    report_usage(team, "workers", cpu="800m")
    cpu = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 40}}}

    team.autoscale(target="workers", metrics=[cpu], mode="Preview")

    eventually(lambda: team.status().get("recommendation") == 6)
    assert team.replicas("workers") == 3
