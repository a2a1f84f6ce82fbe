"""A connector that Strimzi manages. The test plays the operator, on a CRD of Strimzi's shape."""

import pytest

from tests.support.kafka import unique
from tests.support.stand_ins import define_kafka_connector
from tests.support.team import SYNCS, own_lag
from tests.support.waiting import consistently, eventually


class KafkaConnector:
    def __init__(self, team, lag):
        self.team, self.name = team, unique("sink")
        self.topic = team.kafka.create_topic(unique("topic"), 8)
        team.kafka.produce(self.topic, lag)
        self.spec = {"class": "example.Sink", "tasksMax": 1, "config": {"topics": self.topic, "flush.size": 10}}
        manifest = {"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaConnector", "metadata": {"name": self.name}}
        team.cluster.create(manifest | {"spec": self.spec}, team.namespace)
        self.operate()

    def get(self):
        return self.team.get("KafkaConnector", self.name)

    @property
    def tasks_max(self):
        return self.get()["spec"]["tasksMax"]

    def operate(self):
        found = self.get()
        tasks = [{"id": index, "state": "RUNNING"} for index in range(found["spec"]["tasksMax"])]
        reported = {"connector": {"state": "RUNNING", "worker_id": "connect-0:8083"}, "tasks": tasks}
        status = {"observedGeneration": found["metadata"]["generation"], "connectorStatus": reported}
        self.team.patch("KafkaConnector", {"status": status | {"tasksMax": len(tasks)}}, self.name, "status")


@pytest.fixture
def connector(team, cluster):
    define_kafka_connector(cluster)
    team.delete("Connection", "connect")  # so there is no REST API to call
    connector = KafkaConnector(team, 600)
    team.autoscale(own_lag() | {"connectionRef": {"name": "kafka"}}, connector={"strimzi": {"name": connector.name}})
    return connector


def test_only_tasks_max_is_written_through_scale_and_each_change_waits_for_the_operator(team, cluster, connector):
    eventually(lambda: connector.tasks_max == 6)

    assert connector.get()["spec"] == connector.spec | {"tasksMax": 6}
    writes = [w["objectRef"] for w in cluster.writes("controller", team.namespace)]
    assert [ref.get("subresource") for ref in writes if ref["resource"] == "kafkaconnectors"] == ["scale"]
    team.kafka.catch_up(f"connect-{connector.name}", connector.topic)
    team.shows("ScalingLimited", "TasksSettling")
    assert connector.tasks_max == 6
    connector.operate()
    eventually(lambda: connector.tasks_max == 1)


def test_a_paused_kafka_connector_is_held(team, connector):
    eventually(lambda: connector.tasks_max == 6)
    team.patch("KafkaConnector", {"spec": {"state": "paused"}}, connector.name)
    connector.operate()
    team.shows("ScalingLimited", "ConnectorPaused")

    team.kafka.catch_up(f"connect-{connector.name}", connector.topic)

    consistently(lambda: connector.tasks_max == 6, SYNCS)


def test_a_gitops_tool_that_resets_tasks_max_is_named(team, cluster, connector):
    manifest = {"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaConnector", "metadata": {"name": connector.name}}

    for _ in range(2):
        eventually(lambda: connector.tasks_max == 6)
        cluster.apply(manifest | {"spec": connector.spec}, team.namespace, manager="kustomize-controller")
        connector.operate()

    message = team.shows("ScalingLimited", "SecondWriter")["message"]
    assert "kustomize-controller keeps resetting spec.tasksMax" in message
