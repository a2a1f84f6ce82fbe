"""A group's name, from the broker to the conditions."""

import pytest

from tests.support.kafka import unique
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def test_a_misspelt_group_starts_its_workload_and_is_then_unhealthy(team, kafka):
    topic, group = kafka.create_topic(unique("topic")), unique("payments")
    kafka.commit(group, topic)
    team.deploy(0)
    query = {"consumerGroup": group.replace("payments", "paymnets"), "topics": [topic]}
    signal = {"name": "lag", "connectionRef": {"name": "kafka"}, "kafka": query, "target": {"averageValue": 100}}

    team.autoscale(signal, minReplicas=0)

    team.reaches(1)
    kafka.produce(topic, 20)
    eventually(lambda: f"did you mean {group!r}" in team.shows("SignalsHealthy", "GroupNotFound")["message"])
