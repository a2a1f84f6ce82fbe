"""A connector that Strimzi manages. The test plays the operator, on a CRD of Strimzi's shape."""

import pytest

from tests.support.kafka import unique
from tests.support.stand_ins import define, define_kafka_connector, serving
from tests.support.team import SYNCS, own_lag, promql
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")


class KafkaConnector:
    def __init__(self, team, lag, tasks_max=1):
        self.team, self.name = team, unique("sink")
        self.topic = team.kafka.create_topic(unique("topic"), 8)
        team.kafka.produce(self.topic, lag)
        team.kafka.commit(f"connect-{self.name}", self.topic)
        self.spec = {"class": "example.Sink", "config": {"topics": self.topic, "flush.size": 10, "tasks.max": 6}}
        self.spec |= {"tasksMax": tasks_max} if tasks_max else {}
        metadata = {"name": self.name, "labels": {"strimzi.io/cluster": "workers"}}
        manifest = {"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaConnector", "metadata": metadata}
        team.cluster.create(manifest | {"spec": self.spec}, team.namespace)
        self.operate()

    def get(self):
        return self.team.get("KafkaConnector", self.name)

    @property
    def tasks_max(self):
        return self.get()["spec"].get("tasksMax")

    def operate(self, running=None):
        found = self.get()
        tasks = [{"id": index, "state": "RUNNING"} for index in range(running or found["spec"].get("tasksMax", 1))]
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


def test_the_old_tasks_in_the_status_after_a_raise_are_no_task_limit(team, connector):
    eventually(lambda: connector.tasks_max == 6)
    connector.operate(running=1)

    team.kafka.produce(connector.topic, 200)

    eventually(lambda: connector.tasks_max == 8)


def test_a_tasks_max_in_the_config_is_ignored_as_the_operator_does(team, cluster):
    define_kafka_connector(cluster)
    connector = KafkaConnector(team, 0, tasks_max=None)

    team.autoscale(promql(600), connector={"strimzi": {"name": connector.name}})

    eventually(lambda: connector.tasks_max == 6)


def test_new_tasks_wait_for_the_workers_of_their_kafka_connect(team, cluster):
    define_kafka_connector(cluster)
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    scale["labelSelectorPath"] = ".status.labelSelector"
    define(cluster, "kafka.strimzi.io", "v1", "KafkaConnect", "kafkaconnects", {"scale": scale})
    workers = {"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaConnect"}
    state = {"spec": {"replicas": 1}, "status": {"replicas": 1, "labelSelector": "app=pods"}}
    cluster.create(workers | {"metadata": {"name": "workers"}} | state, team.namespace)
    team.deploy(name="pods")
    connector = KafkaConnector(team, 0)
    # The sandbox's own Connect would also list other tests' connectors.
    listing = {connector.name: {"info": {"config": {}}, "status": connector.get()["status"]["connectorStatus"]}}
    with serving(lambda *_: (200, listing)) as port:
        team.apply("Connection", "api", {"kafkaConnect": {"url": f"http://127.0.0.1:{port}"}})
        tasks = {"name": "tasks", "connectionRef": {"name": "api"}, "kafkaConnect": {}, "target": {"averageValue": 4}}
        team.autoscale(tasks, name="workers", scaleTargetRef=workers | {"name": "workers"})
        team.shows("SignalsHealthy", "AllKnown", "workers")

        team.autoscale(promql(600), connector={"strimzi": {"name": connector.name}})

        eventually(lambda: team.get("KafkaConnect", "workers")["spec"]["replicas"] == 2)
        team.shows("ScalingLimited", "WaitingForWorkers")
        assert connector.tasks_max == 1
        team.patch("Deployment", {"spec": {"replicas": 2}}, "pods")
        eventually(lambda: connector.tasks_max == 6)
