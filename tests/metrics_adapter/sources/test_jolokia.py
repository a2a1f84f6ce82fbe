"""ActiveMQ Classic and Artemis."""

import socket

import pytest

from tests.metrics_adapter.sources.activemq_case import Activemq, ActivemqQueue
from tests.metrics_adapter.sources.artemis_case import Artemis, ArtemisQueue
from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.harness import latest, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import SECRETS

pytestmark = pytest.mark.servers("services")


@pytest.fixture(
    params=[pytest.param(it, id=it.service.__name__, marks=group(it.service)) for it in (ActivemqQueue, ArtemisQueue)]
)
def case(request, running):
    return request.param(running(request.param.service))


async def test_only_a_missing_queue_may_mean_zero(case, reader):
    where, query = case.endpoint(), {"broker": "main", "queue": "absent"}
    assert await reader.outcome(where, query) == "QueueNotFound"
    assert await reader.outcome(where, query | {"onEmpty": "Zero"}) == 0
    assert await reader.outcome(where, case.filled(1) | {"broker": "other", "onEmpty": "Zero"}) == "NotFound"


async def test_a_name_keeps_its_place_in_the_mbeans_name(case, reader):
    query = case.server.queue(4, 'a/b !"c"=d:e')
    assert await reader.outcome(case.endpoint(), query) == 4
    for name in ("*", "a*", 'x",*', "x,*", "x\\"):
        assert await reader.outcome(case.endpoint(), query | {"queue": name}) == "QueueNotFound"


async def test_an_origin_that_is_not_allowed(case, reader):
    system = case.connection("127.0.0.1", case.port) | {"headers": [{"name": "origin", "value": "http://other"}]}
    assert await reader.outcome(endpoint(case.source, system, SECRETS), case.filled(1)) == "AccessDenied"


async def test_an_imported_trigger(case, reader):
    metadata = {"managementEndpoint": f"127.0.0.1:{case.port}", "brokerName": "main"}
    name = case.filled(6)["queue"]
    kind, names = {
        "activemq": ("activemq", {"destinationName": name}),
        "artemis": ("artemis-queue", {"queueName": name, "brokerAddress": name}),
    }[case.source]
    found = import_trigger(kind, metadata | names, SECRETS)
    assert (found.code, await reader.outcome(endpoint(case.source, found.system, SECRETS), found.query)) == (0, 6)


@group(Activemq)
async def test_activemq_counts_what_consumers_hold(running, reader):
    sample = await reader.read(ActivemqQueue(running(Activemq)).endpoint(), {"broker": "main", "queue": "held"})
    assert (sample.value, sample.in_flight, sample.hides_in_flight) == (5, 2, False)


@group(Artemis)
async def test_artemis_counts_what_consumers_hold(running, reader):
    server = running(Artemis)
    probe = reader.watch(ArtemisQueue(server).endpoint(), server.queue(5, "held"))
    with socket.create_connection(("127.0.0.1", server.ports["clients"])) as stomp:
        stomp.sendall(f"CONNECT\naccept-version:1.2\nhost:main\nlogin:weir\npasscode:{PASSWORD}\n\n\0".encode())
        stomp.sendall(b"SUBSCRIBE\nid:1\ndestination:held\nsubscription-type:ANYCAST\nack:client\n\n\0")
        await until(lambda: getattr(latest(probe), "in_flight", 0) == 5, 40)
        assert latest(probe).value == 5


@group(Artemis)
async def test_artemis_reads_a_multicast_queue_of_another_address(running, reader):
    server = running(Artemis)
    query = server.queue(3, address="news", **{"routing-type": "MULTICAST"}) | {"address": "news"}
    where = ArtemisQueue(server).endpoint()
    assert await reader.outcome(where, query) == "QueueNotFound"
    assert await reader.outcome(where, query | {"routingType": "Multicast"}) == 3
