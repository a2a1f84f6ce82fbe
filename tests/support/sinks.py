"""Real sinks with a backlog, and the pods of their workers."""

from tests.support.cluster import deployment
from tests.support.kafka import unique
from tests.support.waiting import eventually


def sink(team, connect, backlog=0, *, name=None, tasks=1, partitions=8, rate=1, config=None):
    """Returns (name, topic). At one record a second for each task, a backlog lasts for a test."""
    name, topic = name or unique("sink"), team.kafka.create_topic(unique("topic"), partitions)
    team.kafka.produce(topic, backlog)
    connect.create_sink(name, topic, tasks, rate, config)
    return name, topic


def speed_up(connect, name):
    """Let a sink work off its backlog."""
    assert eventually(
        lambda: connect.web.request("PATCH", f"/connectors/{name}/config", {"records.per.second": "-1"}).ok
    )


def worker_pods(team, replicas=2):
    """Pods that request one core each, and that the Connection `connect` selects as its workers."""
    manifest = deployment("workers", replicas)
    manifest["spec"]["template"]["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "1"}}
    team.cluster.create(manifest, team.namespace)
    team.patch(
        "Connection", {"spec": {"kafkaConnect": {"workerSelector": {"matchLabels": {"app": "workers"}}}}}, "connect"
    )
    eventually(lambda: team.get("Deployment", "workers")["status"].get("readyReplicas") == replicas)
