"""Lag is the work that a consumer could read now."""

import os
import time

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions

from metrics_adapter.sources.base import Series
from tests.metrics_adapter.sources.kafka.harness import reasons
from tests.support.kafka import unique
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("brokers")


def transactional(kafka):
    producer = kafka.producer({"transactional.id": unique("writer")})
    producer.init_transactions(30)
    return producer


def begin(producer, topic, count, partitions=(0,), value=b"record"):
    producer.begin_transaction()
    for partition in partitions:
        for _ in range(count):
            producer.produce(topic, value, partition=partition)
    assert producer.flush(30) == 0


def wait_for_ends(kafka, topic, end):
    eventually(lambda: set(kafka.ends(topic).values()) == {end}, interval=0.05)


def delete_before(kafka, topic, offset):
    admin = kafka.admin()
    for deleted in admin.delete_records([TopicPartition(topic, 0, offset)]).values():
        deleted.result(30)


def join(kafka, cleanup, group, topics, settings=None):
    consumer = cleanup(kafka.consumer(group, settings))
    consumer.subscribe(topics)
    eventually(lambda: (consumer.poll(0.05), consumer.assignment())[1], interval=0)
    return consumer


def test_a_tail_of_markers_is_no_lag_and_one_record_is_one(kafka, weir):
    group, topic = kafka.backlog(0, 4)
    producer = transactional(kafka)
    begin(producer, topic, 500, range(4))
    producer.commit_transaction(30)
    wait_for_ends(kafka, topic, 501)
    assert weir.watch(group).first().value == 2000

    kafka.commit(group, topic, 500)
    watches = [weir.watch(group, isolationLevel=level) for level in ("read_committed", "read_uncommitted")]
    assert [(watch.first().value, watch.first().awake) for watch in watches] == [(0, False)] * 2

    begin(producer, topic, 1)
    producer.commit_transaction(30)
    eventually(lambda: kafka.ends(topic)[0] == 503)
    assert [watch.sweeps(2)[1].value for watch in watches] == [1, 1]


def test_an_open_transaction_is_held_and_an_aborted_one_is_no_work(kafka, weir):
    group, topic = kafka.backlog(700)
    kafka.commit(group, topic, 700)
    producer = transactional(kafka)
    begin(producer, topic, 1800, value=os.urandom(1000))  # Far more than one fetch takes.
    committed, uncommitted = weir.watch(group, isolationLevel="read_committed"), weir.watch(group)
    assert (committed.first().value, committed.first().details["heldByTransactions"]) == (0, 1800)
    assert uncommitted.first().value == 1800

    producer.abort_transaction(30)
    committed.until(lambda sample: (sample.value, sample.details["heldByTransactions"]) == (0, 0))
    kafka.produce(topic, 2)
    committed.lag(2)
    uncommitted.lag(1802)


def test_deleted_records_are_not_lag(kafka, weir):
    group, topic = kafka.backlog(800)
    behind = weir.watch(group)
    fresh = weir.watch(unique("new"), topics=[topic], offsetResetPolicy="earliest")
    assert (behind.first().value, fresh.first().value) == (800, 800)

    delete_before(kafka, topic, 750)
    assert reasons(fresh.lag(50)) == {"NoCommit"}
    assert reasons(behind.lag(50)) == {"CommitBeforeStart"}
    delete_before(kafka, topic, 800)
    assert not fresh.lag(0).awake
    behind.lag(0)


def test_no_commit_under_latest_is_zero_but_awake_until_the_first(kafka, weir, backlog):
    group, topic = unique("new"), backlog[1]
    watch = weir.watch(group, topics=[topic])
    assert (watch.first().value, watch.first().awake, reasons(watch.first())) == (0, True, {"NoCommit"})
    kafka.catch_up(group, topic)
    assert watch.until(lambda sample: not sample.awake).notes == ()


def test_a_commit_past_the_end_is_zero(kafka, weir, backlog):
    kafka.commit(group := unique("ahead"), backlog[1], 5000)
    sample = weir.watch(group).first()
    assert (sample.value, reasons(sample)) == (0, {"CommitPastEnd"})


def test_an_unknown_group_is_unknown_and_awake_until_it_subscribes(kafka, weir, backlog, cleanup):
    watch = weir.watch(group := unique("misspelt"), offsetResetPolicy="earliest")
    assert (watch.first().reason, watch.first().awake) == ("NoTopics", True)
    join(kafka, cleanup, group, [backlog[1]])
    assert watch.lag(30).details["members"] == 1


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_live_subscription_leaves_out_an_abandoned_topic(kafka, weir, backlog, cleanup, protocol):
    group, topic = kafka.backlog(12)
    kafka.commit(group, backlog[1], 0)
    empty = weir.watch(group)
    assert (empty.first().value, empty.first().details["members"], empty.first().partitions) == (42, 0, 4)
    weir.reset()

    join(kafka, cleanup, group, [topic], {"group.protocol": protocol})
    sample = weir.watch(group).first()
    assert (sample.series, sample.details["members"]) == ((Series({"topic": topic}, 12),), 1)


def test_the_range_assignor_can_use_only_the_widest_topic(kafka, weir, backlog, cleanup):
    group, topic = kafka.backlog(0, 2)
    join(kafka, cleanup, group, [topic, backlog[1]], {"partition.assignment.strategy": "range"})
    assert weir.watch(group).first().partitions == 3


def test_a_compacted_topic_is_an_upper_bound(kafka, weir):
    topic = kafka.create_topic(unique("table"), config={"cleanup.policy": "compact"})
    kafka.commit(group := unique("group"), topic)
    producer = kafka.producer()
    for index in range(5000):
        producer.produce(topic, b"value", key=str(index % 10))
    assert producer.flush(30) == 0
    sample = weir.watch(group).first()
    assert (sample.value, reasons(sample)) == (5000, {"UpperBound"})


def test_a_short_compacted_tail_counts_only_its_survivors(kafka, weir, cleanup):
    config = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    topic = kafka.create_topic(unique("table"), replicas=1, config=config)
    kafka.commit(group := unique("group"), topic)
    producer, now = kafka.producer({"linger.ms": 1000}), int(time.time() * 1000)
    for keys, stamp in (([str(index % 10) for index in range(500)], now - 60_000), (["rolls the segment"], now)):
        for key in keys:
            producer.produce(topic, b"value", key=key, timestamp=stamp)
        assert producer.flush(30) == 0
    consumer = cleanup(kafka.consumer(group))

    def compacted():
        consumer.assign([TopicPartition(topic, 0, 0)])
        return consumer.poll(30).offset() == 490

    eventually(compacted)
    assert weir.watch(group).first().value == 11


def test_commits_are_read_before_ends(kafka, weir, cleanup):
    """The commit is always 30 behind the end or more; an end older than the commit would show less."""
    group, topic = kafka.backlog(30)
    watch, producer, consumer = weir.watch(group, interval=0.1), kafka.producer(), cleanup(kafka.consumer(group))
    committed = 0
    while len(watch.results) < 12:
        for _ in range(450):
            producer.produce(topic, b"record", partition=0)
        assert producer.flush(30) == 0
        committed += 450
        consumer.commit(offsets=[TopicPartition(topic, 0, committed)], asynchronous=False)
    assert min(sample.value for sample in watch.results) >= 30
    details = watch.lag(30).details
    assert details["arrivalRate"] > 0
    assert details["consumptionRate"] > 0


def test_age_is_the_oldest_unread_records_own(kafka, weir):
    group, topic = kafka.backlog(0)
    producer, now = kafka.producer({"linger.ms": 1000}), time.time()
    for age in (86_400, 120, 5):  # One batch, with the commit in its middle.
        producer.produce(topic, b"record", timestamp=int((now - age) * 1000))
    assert producer.flush(30) == 0
    kafka.commit(group, topic, 1)
    watch = weir.watch(group)
    age = watch.first().details["oldestRecordAgeSeconds"]
    assert 120 <= age <= 121 + time.time() - now
    watch.until(lambda sample: sample.details["oldestRecordAgeSeconds"] > age)


def test_arrivals_show_even_when_the_lag_is_always_zero(kafka, weir):
    group, topic = kafka.backlog(0)
    kafka.commit(group, topic, 10)
    watch = weir.watch(group)
    assert not watch.first().flowing
    kafka.produce(topic, 10)
    eventually(lambda: any(sample.flowing for sample in watch.results))
    watch.until(lambda sample: not sample.flowing)
    assert {sample.value for sample in watch.results} == {0}


def test_after_commit_is_what_the_last_commit_left(kafka, weir, cleanup):
    group, topic = kafka.backlog(100)
    consumer = join(kafka, cleanup, group, [topic])
    watch = weir.watch(group)
    assert (watch.first().value, watch.first().after_commit) == (100, None)
    consumer.commit(offsets=[TopicPartition(topic, 0, 90)], asynchronous=False)
    assert watch.lag(10).after_commit == 10
    kafka.produce(topic, 500)
    assert watch.lag(510).after_commit == 10


def test_a_topic_grows_is_deleted_and_comes_back(kafka, weir):
    group, topic = kafka.backlog(10)
    watch = weir.watch(group, topics=[topic], offsetResetPolicy="earliest")
    assert watch.first().partitions == 1

    admin = kafka.admin()
    admin.create_partitions([NewPartitions(topic, 2)])[topic].result(30)
    eventually(lambda: len(kafka.ends(topic)) == 2)
    kafka.produce(topic, 5, partition=1)
    kafka.commit(group, topic, {1: 1})
    assert watch.lag(14).partitions == 2

    kafka.delete_topic(topic)
    watch.failure("TopicNotFound")
    watch.sweeps(4)
    assert topic not in admin.list_topics(timeout=30).topics, "Weir created the topic"

    kafka.produce(kafka.create_topic(topic), 3)
    assert watch.lag(3).partitions == 1


def test_lists_patterns_and_ranges(kafka, weir):
    group, stem = unique("group"), unique("orders")
    for name, count in ((f"{stem}.eu", 4), (f"{stem}.us", 40), (f"{stem}.us.dlq", 400)):
        kafka.produce(kafka.create_topic(name, 4), count)

    def first(**query):
        return weir.watch(group, offsetResetPolicy="earliest", **query).first()

    listed = first(topics=[f"{stem}.eu", f"{stem}.us", f"{stem}.eu"])
    assert listed.series == (Series({"topic": f"{stem}.eu"}, 4), Series({"topic": f"{stem}.us"}, 40))
    assert first(topicPattern=rf"\Q{stem}.\E(?<region>\p{{Lower}}+)").series == listed.series
    ranged = first(topics=[f"{stem}.us"], partitions="0, 2-999999999")
    assert (ranged.value, ranged.partitions) == (30, 3)
    assert first(topics=[f"{stem}.us"], partitions="9").reason == "NoPartitions"
    assert first(topicPattern="__consumer_offsets").reason == "NoTopics"
    assert first(topics=[f"{stem}.us", "absent"]).reason == "TopicNotFound"


def test_a_bad_pattern_fails_alone(kafka, weir, backlog):
    kafka.create_topic(unique("a" * 60))
    good = weir.watch(backlog[0])
    for pattern in ("(unclosed", "(a+)+b"):
        assert weir.watch(backlog[0], topicPattern=pattern).first().reason == "InvalidPattern"
    good.sweeps(2)
    assert {sample.value for sample in good.results} == {30}


def test_group_names_are_any_text(kafka, weir, backlog):
    group = unique("Ünï cödé/,=\"'{} 队列 " + "x" * 300)
    kafka.commit(group, backlog[1], 4)
    watch = weir.watch(group)
    assert watch.first().value == 18
    expected = {"topic": backlog[1], "lag": 6, "committed": 4, "start": 0, "end": 10}
    assert [row["partition"] for row in watch.partitions() if expected.items() <= row.items()] == [0, 1, 2]
