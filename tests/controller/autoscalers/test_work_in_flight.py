"""Work that is delivered and not yet acknowledged, from a real broker to the workload."""

import asyncio

import aiormq
import pytest

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.nats_case import ClientProtocol, Nats
from tests.metrics_adapter.sources.rabbitmq_case import Management, RabbitMQ
from tests.support.jobs import Jobs
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def test_a_worker_is_not_removed_in_the_middle_of_a_rabbitmq_message(team):
    def connect(system):
        team.apply("Connection", "q", {"rabbitmq": system, "refreshInterval": "1s"})

    with RabbitMQ() as broker, asyncio.Runner() as worker:
        queue, management = broker.queue(1), Management(broker).connection("127.0.0.1", broker.ports["management"])
        connection = worker.run(aiormq.connect(f"amqp://admin:admin@127.0.0.1:{broker.ports['main']}/"))
        channel = worker.run(connection.channel())
        message = worker.run(channel.basic_get(queue))
        team.secret("login", password=PASSWORD)
        connect(management | {"url": f"amqp://127.0.0.1:{broker.ports['main']}"})
        team.deploy(1)
        signal = {"name": "q", "connectionRef": {"name": "q"}, "target": {"averageValue": 10}}
        team.autoscale(signal | {"rabbitmq": {"queue": queue}}, minReplicas=0, idle={"after": "1s"})
        assert "management API" in team.shows("ScalingLimited", "InFlightUnknown")["message"]

        eventually(lambda: broker.api("GET", "queues", "/", queue).get("messages_unacknowledged") == 1)
        connect(management)
        team.shows("ScalingLimited", "WithinBounds")
        assert team.replicas() == 1

        worker.run(channel.basic_ack(message.delivery_tag))
        worker.run(connection.close())
        team.reaches(0)


def test_an_unacknowledged_nats_message_has_one_job_even_if_it_is_said_to_be_hidden(team):
    with Nats() as broker:
        case, jobs = ClientProtocol(broker), Jobs(team)
        team.secret("login", password=PASSWORD)
        team.apply("Connection", "q", {"nats": case.connection("127.0.0.1", case.port), "refreshInterval": "1s"})
        signal = {"name": "q", "connectionRef": {"name": "q"}, "nats": case.filled(1), "target": {"averageValue": 1}}
        jobs.scale(signal, workInFlight="Hidden")
        eventually(jobs.running_pods)
        jobs.stays_at(1, seconds=5)
