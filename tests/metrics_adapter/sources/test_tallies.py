"""What each queue's reader tells the sizer of `maxDelay`, on its real server."""

import asyncio
import time

import aiormq
import nats
import pytest

from metrics_adapter.sources.flow import Tally
from tests.metrics_adapter.sources.azure_storage_case import Azurite, QueueByConnectionString
from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.nats_case import ClientProtocol, Monitoring, Nats
from tests.metrics_adapter.sources.prometheus_case import InstantQuery, PrometheusServer
from tests.metrics_adapter.sources.pulsar_case import Pulsar, Subscription
from tests.metrics_adapter.sources.rabbitmq_case import Amqp, Management, RabbitMQ
from tests.metrics_adapter.sources.redis_case import LOGIN, SECRETS, Redis, StandaloneList, new_key
from weir_core.resources.signal import Question

pytestmark = pytest.mark.servers("services")


def metered(reader, where, query):
    source = Question.model_fields[where.spec.system].alias
    return reader.watch(where, Question.parse({source: query}).query.metered())


async def shows(probe, **expected):
    """The tally, once it has these numbers."""

    def found():
        tally = getattr(latest(probe), "tally", None)
        return tally and all(getattr(tally, name) == value for name, value in expected.items()) and tally

    return await until(found, 60)


@group(RabbitMQ)
@pytest.mark.parametrize("kind", ["classic", "quorum"])
async def test_rabbitmq_counts_what_is_published_held_and_acknowledged(running, reader, kind):
    server = running(RabbitMQ)
    name = await asyncio.to_thread(server.queue, 0, kind=kind)
    probe = metered(reader, Management(server).endpoint(), {"queue": name})
    by_amqp = metered(reader, Amqp(server).endpoint(), {"queue": name})
    async with aiormq.Connection(f"amqp://admin:admin@127.0.0.1:{server.ports['main']}/") as connection:
        channel, delivered = await connection.channel(), asyncio.Queue()
        for _ in range(7):
            await channel.basic_publish(b"", routing_key=name)
        await channel.basic_qos(prefetch_count=3)
        await channel.basic_consume(name, delivered.put)
        for _ in range(2):
            await channel.basic_ack((await delivered.get()).delivery_tag)

        assert (await shows(probe, waiting=2, held=3, arrived=7, completed=2, workers=1)).shows_pace
        assert await shows(by_amqp, waiting=2) == Tally(2)


@group(RabbitMQ)
async def test_rabbitmq_shows_no_pace_of_a_worker_that_acknowledges_nothing(running, reader):
    server = running(RabbitMQ)
    name = await asyncio.to_thread(server.queue, 2)
    probe = metered(reader, Management(server).endpoint(), {"queue": name})
    async with aiormq.Connection(f"amqp://admin:admin@127.0.0.1:{server.ports['main']}/") as connection:
        await (await connection.channel()).basic_consume(name, asyncio.Queue().put, no_ack=True)

        assert not (await shows(probe, waiting=0, completed=2)).shows_pace


@group(Redis)
async def test_a_redis_stream_counts_entries_that_were_trimmed_and_who_holds_the_rest(running, reader):
    server, key = running(Redis), new_key()
    admin = server.admin()
    probe = metered(reader, StandaloneList(server).endpoint(), {"key": key, "consumerGroup": "g", "count": "Pending"})
    await shows(probe, waiting=0, arrived=0)
    ids = [admin.xadd(key, {"job": number}) for number in range(9)]
    await shows(probe, waiting=9, arrived=9)
    admin.xgroup_create(key, "g", "0")
    admin.xreadgroup("g", "one", {key: ">"}, count=4)
    admin.xack(key, "g", ids[0])
    admin.xdel(key, ids[0])
    admin.xclaim(key, "g", "other", 0, ids[1:2])

    def holdings():
        tally = getattr(latest(probe), "tally", None)
        return tally and sorted(items for _, items in tally.holders)

    await until(lambda: holdings() == [1, 2], 60)
    await shows(probe, waiting=5, held=3, arrived=9)
    assert admin.xinfo_groups(key)[0]["last-delivered-id"] == ids[3]


@group(Redis)
async def test_a_redis_user_without_the_rights_for_max_delay_is_told_them(running, reader):
    server, key = running(Redis), new_key()
    admin = server.admin()
    admin.xgroup_create(key, "g", "0", mkstream=True)
    admin.execute_command("ACL", "SETUSER", "plain", "on", f">{PASSWORD}", "~*", "+type", "+xinfo|groups")
    system = {"addresses": [server.address("main")], **LOGIN, "username": {"value": "plain"}}
    where, query = endpoint("redis", system, SECRETS), {"key": key, "consumerGroup": "g"}
    threshold, sized = reader.watch(where, query), metered(reader, where, query)

    await until(lambda: (outcome(threshold), outcome(sized)) == (0, "AccessDenied"))

    assert "+xinfo|stream" in latest(sized).message


@group(Redis)
async def test_a_redis_list_shows_only_its_depth(running, reader):
    case = StandaloneList(running(Redis))

    assert await shows(metered(reader, case.endpoint(), case.filled(4)), waiting=4) == Tally(4)


@group(Nats)
@pytest.mark.parametrize("case", [ClientProtocol, Monitoring])
async def test_nats_counts_the_consumers_own_subjects_and_a_redelivery(running, reader, case):
    server = running(Nats)
    query = await server.consumer(0)
    probe = metered(reader, case(server).endpoint(), query)
    client = await nats.connect(f"nats://127.0.0.1:{server.ports['main']}", user="admin", password="admin")
    try:
        jetstream = client.jetstream(timeout=20)
        for subject in ("other", "work", "other", "work", "work"):
            await jetstream.publish(f"{query['stream']}.{subject}")
        await shows(probe, waiting=3, held=0, arrived=4)
        pull = await jetstream.pull_subscribe_bind("work", query["stream"])
        await client.request((await pull.fetch(1, 20))[0].reply, b"-NAK", 20)
        assert (await pull.fetch(1, 20))[0].metadata.num_delivered == 2

        await shows(probe, waiting=2, held=1, arrived=5)
    finally:
        await client.close()


@group(Azurite)
async def test_azure_shows_the_age_of_a_message_without_taking_it(running, reader):
    server, before = running(Azurite), time.time()
    where, queue = QueueByConnectionString(server).endpoint(), server.new_queue(3)
    queue.receive_message(visibility_timeout=900)
    query = {"name": queue.queue_name}

    tally = await shows(metered(reader, where, {"queue": query}), waiting=2, held=1)

    assert 0 <= tally.age <= time.time() - before + 1
    assert [message.dequeue_count for message in queue.peek_messages(32)] == [0, 0]
    await shows(metered(reader, where, {"queue": query | {"visibleOnly": True}}), waiting=2, held=None)
    await shows(metered(reader, where, {"queue": {"name": server.new_queue(33).queue_name}}), waiting=33, mixed=True)


@group(PrometheusServer)
async def test_prometheus_gives_a_rate_beside_the_depth_or_names_the_query_that_failed(running, reader):
    where = InstantQuery(running(PrometheusServer)).endpoint()

    async def read(arrivals):
        return await reader.read(where, {"query": "vector(40)", "arrivalQuery": arrivals})

    assert (await read("vector(2.5)")).tally == Tally(40, arrival_rate=2.5, stale=15)
    for arrivals in ("no_such_series", "vector(-1)", "rate("):
        failure = await read(arrivals)
        assert (failure.message.partition(":")[0], failure.awake) == ("arrivalQuery", True)


@group(Pulsar)
async def test_pulsar_counts_the_entries_of_all_partitions(running, reader):
    server = running(Pulsar)
    where = Subscription(server).endpoint()

    for partitions in (0, 3):
        await shows(metered(reader, where, server.topic(6, partitions)), waiting=6, held=0, arrived=6)
    await shows(metered(reader, where, {"topic": "public/default/held", "subscription": "workers"}), waiting=3, held=2)
