"""A real Kafka Streams application with `group.protocol=streams`. Its library is a further download."""

import contextlib
from pathlib import Path

import pytest

from tests.metrics_adapter.sources.kafka.harness import Loop, Weir, endpoint
from tests.support.kafka import Kafka
from weir_cli.sandbox import tools
from weir_cli.sandbox.java import java_command
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.processes import Server

pytestmark = pytest.mark.servers("versions")


def test_a_streams_group_has_members_and_a_subscription(tmp_path):
    streams = tools.kafka_jars(["org.apache.kafka:kafka-streams:4.4.0"]) / "*"
    with KafkaCluster(tmp_path) as cluster, contextlib.closing(Loop()) as loop:
        kafka = Kafka(cluster)
        (group, abandoned), (_, topic) = kafka.backlog(900), kafka.backlog(10, 2)
        source = str(Path(__file__).with_name("StreamsApp.java"))
        command = java_command(source, kafka.bootstrap, group, topic, tmp_path / "state", classpath=[streams])
        cluster.processes.start(Server("streams", command))

        with contextlib.closing(Weir(loop, endpoint(kafka.bootstrap))) as weir:
            sample = weir.watch(group).until(lambda it: it.details.get("members") == 1 and it.value == 0, timeout=90)
            other = weir.watch(group, topics=[abandoned]).first()

    repartitioned, read = (part.labels["topic"] for part in sample.series)
    assert (repartitioned.endswith("-repartition"), read) == (True, topic)
    assert "TopicNotRead" in dict(other.notes)
