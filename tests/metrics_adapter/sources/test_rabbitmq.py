import asyncio
from contextlib import closing, suppress
from uuid import uuid4

import aiormq
import pytest

from metrics_adapter.sources.base import Failure, Sample
from metrics_adapter.sources.rabbitmq import management
from metrics_adapter.sources.rabbitmq.driver import RabbitDriver
from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.rabbitmq_case import ODD_PASSWORD, ODD_VHOST, Amqp, Management, RabbitMQ

pytestmark = [pytest.mark.servers("services"), group(RabbitMQ)]


@pytest.fixture
def server(running):
    return running(RabbitMQ)


@pytest.fixture
async def channel(server):
    connection = await aiormq.connect(f"amqp://admin:admin@127.0.0.1:{server.ports['main']}/")
    yield await connection.channel()
    await connection.close()


def at(url, secrets=(), **settings):
    return endpoint("rabbitmq", {"urlFrom": secret("url"), **settings}, {"url": url, **dict(secrets)})


@pytest.mark.parametrize("kind", ["classic", "quorum"])
async def test_only_the_management_api_sees_unacknowledged_messages(server, reader, channel, kind):
    query = {"queue": server.queue(5, kind=kind)}
    await channel.basic_get(query["queue"])
    amqp, http = Amqp(server).endpoint(), Management(server).endpoint()
    probes = [reader.watch(amqp, query), reader.watch(http, query), reader.watch(http, query | {"measure": "Ready"})]
    await until(lambda: list(map(outcome, probes)) == [4, 5, 4])
    probes.append(reader.watch(amqp, query | {"measure": "Ready"}))
    await until(lambda: outcome(probes[-1]) == 4)
    found = [(latest(probe).in_flight, latest(probe).hides_in_flight) for probe in probes]
    assert found == [(None, True), (1, False), (1, True), (0, True)]


async def test_a_refused_passive_declare_names_the_right_and_passes_the_trial(server, reader, monkeypatch):
    """This server checks rights only for a full declare, as RabbitMQ 4.2.6 does for a passive one."""
    declare = aiormq.spec.Queue.Declare
    query = Amqp(server).filled(1)
    real = declare.__init__
    monkeypatch.setattr(declare, "__init__", lambda self, **fields: real(self, **fields | {"passive": False}))
    assert "give it read" in (await reader.read(Amqp(server).endpoint(), query)).message
    assert await reader.outcome(Amqp(server).endpoint(), RabbitDriver.trial_query) in RabbitDriver.harmless_in_trial


@pytest.mark.parametrize("case", [Amqp, Management])
async def test_a_missing_queue_is_unknown_is_not_made_and_harms_no_other(server, reader, case):
    where, name = case(server).endpoint(), f"a b/{uuid4().hex}#"
    missing, other = reader.watch(where, {"queue": name}), reader.watch(where, case(server).filled(2))
    await until(lambda: (outcome(missing), outcome(other)) == ("QueueNotFound", 2))
    assert name not in [queue["name"] for queue in server.api("GET", "queues")]
    server.queue(1, name)
    await until(lambda: (outcome(missing), outcome(other)) == (1, 2))


async def test_a_pattern_reads_every_page(server, reader, monkeypatch):
    monkeypatch.setattr(management, "PAGE_SIZE", 2)
    where, prefix = Management(server).endpoint(), uuid4().hex
    for count in (1, 2, 6):
        server.queue(count, f"{prefix}.{count}")
    query = {"queuePattern": rf"^{prefix}\.\d+$"}
    probes = [reader.watch(where, query | {"combine": way}) for way in ("Sum", "Max", "Average")]
    await until(lambda: list(map(outcome, probes)) == [9, 6, 3])
    assert await reader.outcome(where, {"queuePattern": "^none$"}) == "EmptyResult"
    assert await reader.outcome(where, {"queuePattern": "^none$", "onEmpty": "Zero"}) == 0
    assert await reader.outcome(Amqp(server).endpoint(), query) == "InvalidQuery"
    monkeypatch.setattr(management, "MAX_QUEUES", 2)
    part = await reader.read(where, {"queuePattern": prefix})
    assert (part.value, part.at_least) == (3, True)
    assert await reader.outcome(where, {"queuePattern": prefix, "combine": "Average"}) == "TooManySeries"


async def test_a_pattern_that_is_malformed_is_never_zero(server, reader):
    query = {"queuePattern": "(", "onEmpty": "Zero"}
    server.queue(1)
    assert isinstance(await reader.read(Management(server).endpoint(), query), Failure)


async def test_rates(server, reader, channel):
    where, name, consuming = Management(server).endpoint(), server.queue(0), False

    async def traffic():
        while True:
            await channel.basic_publish(b"", routing_key=name)
            if consuming:
                await channel.basic_get(name, no_ack=True)
            await asyncio.sleep(0.05)

    def positive(probe):
        return isinstance(result := latest(probe), Sample) and result.value > 0

    measures = ("PublishRate", "DeliveryRate", "RateRatio", "DrainTime")
    published, delivered, ratio, drain = (reader.watch(where, {"queue": name, "measure": it}) for it in measures)
    by_pattern = reader.watch(where, {"queuePattern": name, "measure": "PublishRate"})
    await until(lambda: [outcome(it) for it in (published, delivered, ratio, drain, by_pattern)] == [0] * 5)
    task = asyncio.create_task(traffic())
    try:
        await until(lambda: positive(published) and positive(by_pattern) and outcome(drain) == "NothingDelivered")
        assert (outcome(delivered), latest(drain).awake) == (0, True)
        consuming = True
        await until(lambda: all(map(positive, (delivered, ratio, drain))))
    finally:
        task.cancel()


@pytest.mark.parametrize(
    ("scheme", "port", "closed"), [("amqp", "main", "AccessDenied"), ("http", "management", "AuthenticationFailed")]
)
async def test_vhosts_and_passwords_with_odd_characters(server, reader, scheme, port, closed):
    query = {"queue": server.queue(2, vhost=ODD_VHOST, counted=True)}
    base = f"{scheme}://odd:{PASSWORD}%40%2F%3A%25%23@127.0.0.1:{server.ports[port]}"
    assert await reader.outcome(at(f"{base}/shop%2Feu%20%252F?heartbeat=5"), query) == 2
    login = {"username": {"value": "odd"}, "password": secret("password"), "vhost": ODD_VHOST}
    other = f"{scheme}://no:body@127.0.0.1:{server.ports[port]}/closed"
    assert await reader.outcome(at(other, {"password": ODD_PASSWORD}, **login), query) == 2
    assert await reader.outcome(at(f"{base}/closed"), query) == closed


@pytest.mark.parametrize(("scheme", "port"), [("amqps", "tls"), ("https", "https")])
async def test_tls_is_verified_whatever_the_url_says(server, reader, scheme, port):
    query, ca = Management(server).filled(2), {"ca": {"value": server.authority.cert.read_text()}}
    url = f"{scheme}://weir:{PASSWORD}@localhost:{server.ports[port]}/"
    assert await reader.outcome(at(url, tls=ca), query) == 2
    assert await reader.outcome(at(f"{url}?no_verify_ssl=1&cafile={server.authority.cert}"), query) == "TLSFailed"


async def test_a_certificate_alone_logs_in(server, reader):
    pair = server.authority.issue("weir")
    tls = {"ca": {"value": server.authority.cert.read_text()}, "cert": {"value": pair.cert.read_text()}}
    url, key = f"amqps://localhost:{server.ports['tls']}", {"key": pair.key.read_text()}
    assert await reader.outcome(at(url, key, tls=tls | {"key": secret("key")}), Amqp(server).filled(2)) == 2


async def test_an_answer_that_is_not_amqp_is_not_waited_out(reader):
    async def answer(incoming, outgoing):
        with closing(outgoing), suppress(OSError):
            outgoing.write(f"HTTP/1.1 400 {CANARY}".encode())  # as a frame, it claims over a GiB
            await incoming.read()

    async with await asyncio.start_server(answer, "127.0.0.1") as stand_in:
        where = at(f"amqp://127.0.0.1:{stand_in.sockets[0].getsockname()[1]}")
        assert await reader.outcome(where, {"queue": "a"}) == "BadResponse"


@pytest.mark.parametrize(("scheme", "port"), [("amqp", "main"), ("http", "management")])
async def test_an_imported_trigger(server, reader, scheme, port):
    metadata = {"queueName": server.queue(4, counted=True), "mode": "QueueLength", "value": "2"}
    found = import_trigger("rabbitmq", metadata, ["host"])
    secrets = {"host": f"{scheme}://weir:{PASSWORD}@127.0.0.1:{server.ports[port]}//"}
    assert (found.code, await reader.outcome(endpoint("rabbitmq", found.system, secrets), found.query)) == (0, 4)
