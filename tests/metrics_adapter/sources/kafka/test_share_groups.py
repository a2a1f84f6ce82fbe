"""Share groups, with librdkafka's share consumer."""

import json

import pytest
import typer
from confluent_kafka import AcknowledgeType, ShareConsumer
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, ResourceType
from typer.testing import CliRunner

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.consumers import of_consumers
from metrics_adapter.sources.flow import Tally
from tests.metrics_adapter.sources.kafka.harness import allow, login, reasons
from tests.support.kafka import unique
from tests.support.waiting import eventually
from weir_cli.lag.command import lag
from weir_core.sources.kafka import MeteredQuery

pytestmark = pytest.mark.servers("brokers")

SHARE_OFFSETS = 90


def share_group(kafka):
    group, set_to = unique("payments"), {"incremental_operation": AlterConfigOpType.SET}
    entries = [
        ConfigEntry("share.auto.offset.reset", "earliest", **set_to),
        ConfigEntry("share.record.lock.duration.ms", "60000", **set_to),
    ]
    admin, resource = kafka.admin(), ConfigResource(ResourceType.GROUP, group, incremental_configs=entries)
    admin.incremental_alter_configs([resource])[resource].result(30)
    return group


def member(kafka, group, topic):
    consumer = ShareConsumer(kafka.settings({"group.id": group, "share.acknowledgement.mode": "explicit"}))
    consumer.subscribe([topic])
    return consumer


def send_batch(kafka, topic, count):
    """A share consumer is handed a batch whole."""
    producer = kafka.producer({"linger.ms": 60_000, "batch.num.messages": count, "enable.idempotence": True})
    producer.list_topics(topic, timeout=30)
    for _ in range(count):
        producer.produce(topic, b"record", partition=0)
    assert producer.flush(30) == 0


def take(consumer):
    return eventually(lambda: list(consumer.poll(0.2)), 60, 0)


def acknowledge(consumer, records, how=AcknowledgeType.ACCEPT):
    for record in records:
        consumer.acknowledge(record, how)
    assert not any(consumer.commit_sync(30).values())


@pytest.fixture
def left(kafka):
    """A (group, topic) whose one member finished 3 records of 10 and left, for tests that change neither."""
    if not hasattr(kafka, "left_shared"):
        group, topic = share_group(kafka), kafka.create_topic(unique("topic"))
        send_batch(kafka, topic, 10)
        with member(kafka, group, topic) as consumer:
            records = take(consumer)
            acknowledge(consumer, records[4:7])
            acknowledge(consumer, records[:4] + records[7:], AcknowledgeType.RELEASE)
        kafka.left_shared = group, topic
    return kafka.left_shared


def test_the_lag_follows_acknowledgements_in_any_order_and_reading_takes_nothing(kafka, weir):
    group, topic = share_group(kafka), kafka.create_topic(unique("topic"))
    send_batch(kafka, topic, 10)
    watch = weir.watch(None, shareGroup=group, topics=[topic], offsetResetPolicy="earliest", model=MeteredQuery)
    unsaid = weir.watch(None, shareGroup=group, topics=[topic])
    assert (watch.first().value, watch.first().partitions, watch.first().flow) == (10, None, None)
    assert (unsaid.first().value, unsaid.first().awake, reasons(unsaid.first())) == (0, True, {"NoCommit"})

    with member(kafka, group, topic) as consumer:
        records = take(consumer)
        assert [(it.offset(), it.delivery_count()) for it in records] == [(offset, 1) for offset in range(10)]
        watch.until(lambda sample: sample.tally == Tally(10, mixed=True, arrived=10, workers=1))
        acknowledge(consumer, records[5:])
        acknowledge(consumer, records[2:3], AcknowledgeType.REJECT)
        watch.until(lambda sample: (sample.value, sample.tally.waiting, sample.tally.arrived) == (4, 4, 10))
        acknowledge(consumer, records[:2] + records[3:5])
        unsaid.until(lambda sample: (sample.value, sample.awake, sample.notes) == (0, False, ()))
    send_batch(kafka, topic, 3)
    watch.until(lambda sample: sample.tally == Tally(3, mixed=True, arrived=13, workers=0))


def test_a_group_with_no_members_has_its_topics_and_its_lag(kafka, weir, left):
    weir.watch(None, shareGroup=left[0]).until(lambda sample: (sample.value, sample.details.get("members")) == (7, 0))
    flags = ["--bootstrap-server", kafka.bootstrap, "--share-group", left[0], "--window", "0", "-o", "json"]
    (app := typer.Typer()).command()(lag)
    assert json.loads(CliRunner().invoke(app, flags).stdout)["lag"] == 7


def test_a_group_in_the_wrong_field_is_told_the_right_one(weir, left, backlog):
    as_consumers, as_shared = weir.watch(left[0], topics=[left[1]]), weir.watch(None, shareGroup=backlog[0])
    weir.watch(None, shareGroup=left[0]).lag(7)
    for watch, reason, field in ((as_consumers, "ShareGroup", "shareGroup"), (as_shared, "NotAShareGroup", "consumer")):
        failure = watch.failure(reason)
        assert (failure.awake, f"name it in {field}" in failure.message) == (True, True)


def test_a_misspelt_share_group_is_told_the_nearest_name(weir, left):
    misspelt = left[0].replace("payments", "paymnets")
    watch = weir.watch(None, shareGroup=misspelt, topics=[left[1]], offsetResetPolicy="earliest")
    told = watch.until(lambda sample: any(f"did you mean {left[0]!r}" in note.message for note in sample.notes))
    assert "check shareGroup" in told.notes[0].message
    assert of_consumers(told, 0).value == 10
    assert weir.watch(None, shareGroup=misspelt).failure("NoTopics").awake


def test_describe_on_the_group_and_the_topic_is_enough(kafka, cluster, weir, left):
    watch = weir.watch(None, login(cluster, "least"), shareGroup=left[0], topics=[left[1]])
    assert "Describe on the group" in watch.failure("AccessDenied").message
    allow(kafka, "least", ("GROUP", left[0], "DESCRIBE"))
    watch.until(lambda failure: "Describe on the topic" in failure.message, Failure)
    allow(kafka, "least", ("TOPIC", left[1], "DESCRIBE"))
    watch.lag(7)


def test_a_broker_that_gives_no_lag_is_refused_and_its_consumer_groups_are_still_read(weir, tap, left, backlog):
    tap.newest[SHARE_OFFSETS] = 0
    assert "Kafka 4.2" in weir.watch(None, tap.at, shareGroup=left[0]).failure("UnsupportedBroker").message
    weir.watch(backlog[0], tap.at).lag(30)
    assert not tap.requests[SHARE_OFFSETS]


def test_the_queries_of_one_share_group_share_a_request(weir, tap, left):
    watches = [weir.watch(None, tap.at, 1, shareGroup=left[0], consumersPerReplica=n) for n in range(1, 41)]
    eventually(lambda: all(watch.results for watch in watches))
    before, seen = tap.requests[SHARE_OFFSETS], sum(len(watch.results) for watch in watches)
    watches[0].sweeps(3)
    eventually(lambda: 0 < tap.requests[SHARE_OFFSETS] - before < (sum(len(it.results) for it in watches) - seen) / 2)
