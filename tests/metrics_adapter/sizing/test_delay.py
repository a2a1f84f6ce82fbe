"""`target.maxDelay` on real consumers and a real sink."""

import pytest

from tests.support.cluster import WebClient, restarted
from tests.support.kafka import unique
from tests.support.sinks import sink
from tests.support.team import EXTERNAL, HPA, behavior, rest
from tests.support.traffic import consuming, flowing
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.workloads import consumer_annotations

pytestmark = pytest.mark.servers("sandbox")

RATE = 40
"""What one consumer gets through in a second."""


def consumers(team, partitions, by_pods=True):
    """Deploys one, and returns (topic, group)."""
    topic, group = team.kafka.create_topic(unique("topic"), partitions), unique("group")
    team.kafka.commit(group, topic)
    team.deploy(annotations=consumer_annotations(topic, group, RATE) if by_pods else None)
    return topic, group


def delay(topic, group, **target):
    query = {"consumerGroup": group, "topics": [topic]}
    signal = {"name": "backlog", "connectionRef": {"name": "kafka"}, "kafka": query}
    return signal | {"target": {"maxDelay": "15s", **target}}


def signal_of(team):
    return team.reading()["signals"][0]


def names(team, reason, timeout):
    def note():
        (found,) = [note for note in signal_of(team).get("notes", ()) if note["reason"] == reason] or [None]
        assert found, signal_of(team)
        return found["message"]

    return eventually(note, timeout, 0.5)


def test_the_throughput_is_learned_and_a_new_adapter_replica_agrees_on_the_count(sandbox, team, kafka):
    topic, group = consumers(team, 6)
    team.autoscale(delay(topic, group), maxReplicas=4, behavior=behavior(10))

    def settled():
        signal, learned = signal_of(team), team.status().get("learned", [{}])[0]
        assert (team.replicas(), signal.get("wish")) == (2, 2), signal
        assert signal["value"] < 3 * RATE
        assert 0.7 * RATE < learned.get("replicaThroughput", 0) < 1.2 * RATE
        return True

    with flowing(kafka, topic, 1.4 * RATE):
        eventually(settled, 150, 0.5)
        with restarted(sandbox, "adapter-2"):
            second = WebClient(sandbox.weir.url("adapter-2"), sandbox.env["ca"], sandbox.control_plane.admin_token)
            answers = []

            def has_answered_often():
                response = second.get(f"{EXTERNAL}/namespaces/{team.namespace}/app.backlog")
                assert response.ok or "Warming" in response.text
                answers.extend(item["value"] for item in response.json().get("items", ()))
                return len(answers) >= 16

            eventually(has_answered_often, 60, 0.5)

        assert set(answers) == {"2"}
        assert team.replicas() == 2


def test_a_hot_partition_is_named_and_gets_no_more_replicas(team, kafka):
    topic, group = consumers(team, 6)
    team.autoscale(delay(topic, group, replicaThroughput=RATE), maxReplicas=6)

    with flowing(kafka, topic, 3 * RATE, partitions=[4]):
        assert f"{topic}-4" in names(team, "HotPartition", 90)
        team.shows("ScalingLimited", "HotPartition")
        team.reaches(1)
        team.stays_at(1)


def test_a_stuck_record_is_named_and_its_growing_lag_adds_no_replicas(team, kafka):
    topic, group = consumers(team, 4, by_pods=False)
    team.autoscale(delay(topic, group, replicaThroughput=RATE), maxReplicas=4)

    with flowing(kafka, topic, RATE / 2), consuming(team, topic, group, lambda _: RATE, stuck=2):
        assert f"{topic}-2" in names(team, "StuckRecord", 120)
        team.reaches(1)
        team.stays_at(1)
        assert team.reading()["limit"] == "StuckRecord"


def test_a_scale_out_that_a_saturated_sink_makes_useless_is_undone(team, kafka):
    topic, group = consumers(team, 6, by_pods=False)
    team.autoscale(delay(topic, group), maxReplicas=6)

    with flowing(kafka, topic, 3 * RATE), consuming(team, topic, group, lambda count: RATE / count):
        names(team, "SinkSaturated", 150)
        ceiling = eventually(lambda: team.status()["learned"][0].get("ceiling"))
        assert ceiling <= 2
        team.reaches(ceiling)
        team.shows("ScalingLimited", "SinkSaturated")


def test_a_sink_is_sized_from_a_learned_throughput(team, connect, kafka):
    name, topic = sink(team, connect, partitions=6, rate=RATE)
    own = {"name": "backlog", "kafka": {}, "target": {"maxDelay": "20s"}}
    team.autoscale(own, connector=rest(name), maxReplicas=6, behavior=behavior(10))

    def keeps_up():
        signal = signal_of(team)
        assert connect.tasks_max(name) in (2, 3), signal
        assert signal["value"] < 6 * RATE
        assert 0.6 * RATE < team.status()["learned"][0]["replicaThroughput"] < 1.3 * RATE
        return True

    with flowing(kafka, topic, 1.4 * RATE):
        eventually(lambda: team.status().get("learned", [{}])[0].get("replicaThroughput"), 90, 0.5)
        eventually(keeps_up, 120, 0.5)


def test_it_rests_at_zero_with_no_write_and_wakes_on_a_record(team, kafka):
    topic, group = consumers(team, 3)
    team.autoscale(delay(topic, group), idle={"replicas": 0, "after": "3s"}, behavior=None)
    team.shows("Ready", "HPAInPlace")
    spec = team.get(HPA)["spec"]
    assert spec["metrics"][0]["external"]["target"] == {"type": "AverageValue", "averageValue": "1"}
    assert spec["behavior"]["scaleDown"]["policies"]

    team.reaches(0)
    team.shows("SignalsHealthy", "AllKnown")
    team.shows("Active", "Idle")
    version = eventually(
        lambda: team.status()["replicas"] == 0 and team.get("Autoscaler")["metadata"]["resourceVersion"]
    )
    consistently(lambda: team.get("Autoscaler")["metadata"]["resourceVersion"] == version, 5)

    kafka.produce(topic, 1)
    team.reaches(1)


def test_a_heap_of_work_at_zero_wakes_every_useful_replica_in_one_step(team, kafka):
    topic, group = consumers(team, 6, by_pods=False)
    kafka.produce(topic, 6000)
    team.scale(0)
    team.autoscale(delay(topic, group, maxDelay="5s"), minReplicas=0, behavior=None)

    team.reaches(6)
    woken = eventually(lambda: team.status().get("history"))[0]
    assert (woken["from"], woken["to"], woken["reason"]) == (0, 6, "Woken")
    assert (woken["signal"], woken["value"], woken["target"], "delay" in woken) == ("backlog", 6000, 5, True)
    team.shows("ObjectiveMet", "NoConsumers")
