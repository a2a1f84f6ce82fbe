"""Brokers that move, die or hang, servers that are not Kafka, and a child that does not last."""

import asyncio
import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import NewTopic

from metrics_adapter.sources.base import Failure, Sample
from metrics_adapter.sources.kafka import supervisor
from tests.metrics_adapter.sources.kafka.harness import Server, Weir, endpoint, login
from tests.support.kafka import unique
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("brokers")


def coordinator(admin, group):
    return admin.describe_consumer_groups([group])[group].result(30).coordinator.id


def on_broker(kafka, broker, replicated=True):
    """A (group, topic) with a lag of 7, whose coordinator and leader are both `broker`."""
    admin, topic = kafka.admin(), unique("topic")
    replicas = [broker, *(other for other in kafka.cluster.brokers if other != broker and replicated)]
    admin.create_topics([NewTopic(topic, 1, replica_assignment=[replicas])])[topic].result(30)
    eventually(lambda: topic in admin.list_topics(timeout=30).topics)
    eventually(lambda: kafka.ends(topic))
    kafka.produce(topic, 7)
    group = next(name for name in (unique("group") for _ in range(100)) if coordinator(admin, name) == broker)
    kafka.commit(group, topic)
    return group, topic


def coordinators(kafka):
    """The brokers that coordinate groups."""
    admin = kafka.admin()
    leaders = {it.leader for it in admin.list_topics(timeout=30).topics["__consumer_offsets"].partitions.values()}
    return sorted(leaders)


def settle(kafka):
    """Wait until every replica is in sync again."""
    admin = kafka.admin()

    def in_sync():
        try:
            topics = admin.list_topics(timeout=5).topics.values()
        except KafkaException:
            return False
        return all(len(it.isrs) == len(it.replicas) and it.leader > 0 for t in topics for it in t.partitions.values())

    eventually(in_sync, 90)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "BadResponse"),
        (b"\x7f\xff\xff\xff\0\0\0\1", "ResponseTooLarge"),
        (b"\0\0\0\x0a\0\0\0\1\0\0\x7f\xff\xff\xff", "BadResponse"),
    ],
)
def test_a_server_that_is_not_kafka_fails_alone_and_is_not_hammered(weir, loop, backlog, cleanup, answer, reason):
    async def respond(reader, writer):
        await reader.read(1)
        writer.write(answer)
        await reader.read()

    server = cleanup(Server(loop, respond))
    bad, good = weir.watch("group", endpoint(server.address), interval=0.1), weir.watch(backlog[0])
    assert bad.first().reason == reason
    bad.sweeps(8)
    assert server.connections <= 5
    assert {sample.value for sample in good.results} == {30}


def test_a_silent_bootstrap_server_does_not_hold_up_the_others(cluster, weir, loop, backlog, cleanup):
    silent = cleanup(Server(loop, lambda reader, _: asyncio.wait_for(reader.read(), 60)))
    began = time.monotonic()
    at = endpoint(f"{silent.address},{cluster.bootstrap()},{silent.address}")
    assert weir.watch(backlog[0], at).first().value == 30
    assert time.monotonic() - began < 3


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_hung_child_is_unknown_and_then_replaced(cluster, loop, backlog, cleanup, monkeypatch, fault):
    monkeypatch.setattr(supervisor, "SILENT_BEATS", 3)
    weir = cleanup(Weir(loop, login(cluster, "reader")))
    watch = weir.watch(backlog[0])
    watch.lag(30)
    child = weir.driver.child_pid
    for name in ("cmdline", "environ"):
        assert b"reader-secret" not in Path(f"/proc/{child}/{name}").read_bytes()

    os.kill(child, fault)
    eventually(lambda: any(getattr(result, "reason", "") == "ReaderDown" for result in watch.results))
    watch.lag(30)
    assert not Path(f"/proc/{child}").exists()


def test_even_a_hung_child_dies_with_its_parent(cluster, backlog):
    script = f"""
from tests.metrics_adapter.sources.kafka.harness import *
weir = Weir(Loop(), endpoint({cluster.bootstrap()!r}))
weir.watch({backlog[0]!r}).first()
print(weir.driver.child_pid, flush=True)
input()
"""
    root = Path(__file__).parents[4]
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root
    ) as parent:
        child = int(parent.stdout.readline())
        os.kill(child, signal.SIGSTOP)
        parent.kill()

    def gone():
        try:
            return Path(f"/proc/{child}/stat").read_text().rpartition(") ")[2].startswith("Z")
        except OSError:
            return True

    eventually(gone, 10)


def test_a_frozen_broker_delays_only_those_who_need_it(kafka, cluster, weir):
    healthy, frozen = coordinators(kafka)[:2]
    spared = weir.watch(on_broker(kafka, healthy, replicated=False)[0])
    hit = weir.watch(on_broker(kafka, frozen, replicated=False)[0])
    spared.lag(7), hit.lag(7)
    cluster.freeze(frozen)
    try:
        seen = len(spared.results) - 1
        hit.until(lambda _: True, Failure)
        spared.sweeps(2)
        results = spared.results[seen:]
    finally:
        cluster.thaw(frozen)
    assert {sample.value for sample in results} == {7}
    assert max(later.time - earlier.time for earlier, later in itertools.pairwise(results)) < 2.5
    hit.lag(7)
    settle(kafka)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_the_leader_and_the_coordinator_move_off_a_broker_that_ends(kafka, cluster, weir, end):
    broker = coordinators(kafka)[-1]
    group, topic = on_broker(kafka, broker)
    _, lost = on_broker(kafka, broker, replicated=False)
    moving, partial = weir.watch(group), weir.watch(group, topics=[topic, lost], offsetResetPolicy="earliest")
    moving.lag(7), partial.lag(14)
    getattr(cluster, end)(broker)
    try:
        ended = time.monotonic()
        moving.until(lambda sample: sample.time > ended, timeout=45)
        assert lost in partial.failure("PartitionUnavailable").message
    finally:
        cluster.start(broker)
    partial.lag(14)
    assert {result.value for result in moving.results if isinstance(result, Sample)} == {7}
    assert {result.value for result in partial.results if isinstance(result, Sample)} == {14}
    settle(kafka)
