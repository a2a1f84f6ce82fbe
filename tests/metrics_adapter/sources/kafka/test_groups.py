"""Names that point at nothing, kinds of group, and what a broker holds back."""

import os

import pytest
from confluent_kafka import TopicPartition

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.consumers import of_consumers
from tests.metrics_adapter.sources.kafka.harness import allow, login, reasons, revoke
from tests.metrics_adapter.sources.kafka.test_cases import begin, join, transactional
from tests.metrics_adapter.sources.kafka.test_cost import DESCRIBE_CONFIGS, DESCRIBE_GROUPS
from tests.support.kafka import unique
from tests.support.waiting import eventually
from weir_core.sources.kafka import MeteredQuery

pytestmark = pytest.mark.servers("brokers")


def test_a_misspelt_group_fails_once_pods_run_and_records_arrive_and_a_new_one_can_start(kafka, weir, cleanup):
    topic, group = kafka.create_topic(unique("topic")), unique("payments")
    kafka.commit(group, topic)
    misspelt = group.replace("payments", "paymnets")
    latest, earliest = (weir.watch(misspelt, topics=[topic], offsetResetPolicy=it) for it in (None, "earliest"))
    assert of_consumers(latest.first(), 1).value == of_consumers(earliest.first(), 1).value == 0

    kafka.produce(topic, 20)

    for watch in (latest, earliest):
        sample = watch.until(lambda sample: "GroupNotFound" in reasons(sample))
        failure = of_consumers(sample, 1)
        assert (failure.reason, failure.awake) == ("GroupNotFound", True)
        assert f"did you mean {group!r}" in failure.message
        assert of_consumers(sample, 0) is sample
        assert sample.awake or sample.value == 20
    assert group in weir.watch(misspelt).first().message
    join(kafka, cleanup, misspelt, [topic])
    earliest.until(lambda sample: of_consumers(sample, 1) is sample)


def test_a_group_that_is_newer_than_the_last_list_is_suggested(kafka, weir, cleanup):
    topic = kafka.create_topic(unique("topic"))
    for name in ("payments", "shipments"):
        group = unique(name)
        kafka.commit(group, topic)
        watch = weir.watch(group.replace("ments", "mnets"))
        watch.until(lambda failure, meant=group: f"did you mean {meant!r}" in failure.message, Failure)


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_topic_that_the_members_do_not_read_fails_and_names_those_they_do(kafka, weir, backlog, cleanup, protocol):
    (group, read), other = kafka.backlog(12), backlog[1]
    join(kafka, cleanup, group, [read], {"group.protocol": protocol})

    for query in ({"topics": [other]}, {"topics": [read, other]}, {"topicPattern": other}):
        failure = of_consumers(weir.watch(group, **query).first(), 1)
        assert (failure.reason, f"read {read}, and not {other}" in failure.message) == ("TopicNotRead", True)
    for query in ({"topics": [read]}, {"topicPattern": f"{read}|{other}"}):
        assert of_consumers(weir.watch(group, **query).first(), 1).value == 12


def test_a_listed_partition_that_no_topic_has_is_a_failure(weir, backlog):
    failure = weir.watch(backlog[0], partitions="0,30").first()
    assert (failure.reason, "partition 30, since the last is 2" in failure.message) == ("NoPartitions", True)


def test_empty_partitions_keep_awake_only_a_consumer_that_might_skip_their_first_records(kafka, weir):
    group, topic, unused = unique("group"), kafka.create_topic(unique("topic"), 3), kafka.create_topic(unique("topic"))
    kafka.produce(topic, 1, partition=0)
    consumer = kafka.consumer(group)
    consumer.subscribe([topic, unused])
    assert eventually(lambda: consumer.poll(0.1), interval=0).offset() == 0
    consumer.commit(asynchronous=False)
    assert consumer.committed([TopicPartition(topic, 1)])[0].offset < 0
    watch, *skipping = (weir.watch(group, offsetResetPolicy=policy) for policy in ("earliest", "latest", None))
    assert (watch.first().value, watch.first().awake) == (0, False)
    assert [each.first().awake for each in skipping] == [True, True]
    consumer.close()
    watch.until(lambda sample: sample.details["members"] == 0 and not sample.awake)

    kafka.produce(topic, 5, partition=1)
    kafka.produce(unused, 2)

    watch.lag(7)


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_subscribed_topic_that_acls_hide_makes_the_lag_unknown(kafka, cluster, weir, cleanup, protocol):
    (group, shown), hidden = kafka.backlog(12), kafka.create_topic(unique("hidden"))
    kafka.commit(group, hidden)
    allow(kafka, "partial", ("GROUP", group, "DESCRIBE"), ("TOPIC", shown, "DESCRIBE"))
    join(kafka, cleanup, group, [shown, hidden], {"group.protocol": protocol})
    at = login(cluster, "partial")
    weir.watch(group, at, topics=[shown]).lag(12)

    for query in ({}, {"topicPattern": f"{shown}|{hidden}"}):
        assert "grant it Describe" in weir.watch(group, at, **query).first().message


def test_a_topic_that_acls_take_from_an_empty_group_is_missed_and_a_deleted_one_is_not(kafka, cluster, weir):
    (group, shown), (_, hidden), (_, deleted) = (kafka.backlog(lag) for lag in (1, 20, 300))
    for topic in (hidden, deleted):
        kafka.commit(group, topic)
    allow(
        kafka, "partial", ("GROUP", group, "DESCRIBE"), *(("TOPIC", it, "DESCRIBE") for it in (shown, hidden, deleted))
    )
    watch = weir.watch(group, login(cluster, "partial"))
    watch.lag(321)
    kafka.delete_topic(deleted)
    watch.lag(21)

    revoke(kafka, "partial", hidden)

    assert hidden in watch.until(lambda failure: failure.awake, Failure).message
    assert {result.reason for result in watch.sweeps(4)} == {"AccessDenied"}


@pytest.mark.parametrize("api", [DESCRIBE_GROUPS, DESCRIBE_CONFIGS])
def test_lag_needs_only_commits_and_ends(weir, tap, backlog, api):
    tap.refused.add(api)
    watch = weir.watch(backlog[0], tap.at)
    watch.sweeps(4)
    assert [getattr(result, "value", result) for result in watch.results[:4]] == [30] * 4
    assert ("members" in watch.first().details) == (api != DESCRIBE_GROUPS)
    assert 0 < tap.requests[api] <= 6


def test_a_fetch_quota_is_obeyed_and_the_lag_is_an_upper_bound_meanwhile(kafka, cluster, weir):
    group, topic = unique("group"), kafka.create_topic(unique("topic"), 12)
    kafka.commit(group, topic)
    producer = transactional(kafka)
    producer.begin_transaction()
    for _ in range(4):
        for partition in [*range(12)] * 5:
            producer.produce(topic, os.urandom(200), partition=partition)
        assert producer.flush(30) == 0
    producer.abort_transaction(30)
    allow(kafka, "slow", ("GROUP", group, "DESCRIBE"), ("TOPIC", topic, "READ"))
    quota = ("--alter", "--user", "slow", "--add-config", f"consumer_byte_rate={4300 // len(cluster.brokers)}")
    cluster.tool("org.apache.kafka.tools.ConfigCommand", *quota)
    watch = weir.watch(group, login(cluster, "slow"), isolationLevel="read_committed")

    assert watch.until(lambda sample: sample.value == 0, timeout=60).notes == ()
    unfinished = [sample for sample in watch.results if getattr(sample, "value", 0)]
    assert unfinished
    assert all("at most" in dict(sample.notes)["UpperBound"] for sample in unfinished)


def test_a_transactional_tail_that_is_too_long_to_scan_is_an_upper_bound(kafka, weir):
    group, topic = kafka.backlog(0)
    producer = transactional(kafka)
    begin(producer, topic, 1)
    producer.commit_transaction(30)
    begin(producer, topic, 5000, value=os.urandom(1000))  # several batches
    producer.abort_transaction(30)
    sample = weir.watch(group, isolationLevel="read_committed").until(lambda sample: sample.value > 1000)
    assert reasons(sample) == {"UpperBound"}


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_max_delay_learns_which_member_reads_each_partition(kafka, weir, cleanup, protocol):
    topic, group = kafka.create_topic(unique("topic"), 3), unique("group")
    kafka.commit(group, topic)
    members = [cleanup(kafka.consumer(group, {"group.protocol": protocol})) for _ in range(2)]
    for member in members:
        member.subscribe([topic])

    def shares():
        held = [(member.poll(0.05), len(member.assignment()))[1] for member in members]
        return sorted(held) == [1, 2]

    eventually(shares, interval=0)
    for partition in range(3):
        kafka.produce(topic, 10, partition=partition)

    flow = weir.watch(group, model=MeteredQuery).until(lambda sample: sample.value == 30 and sample.flow.assigned).flow
    assert sorted(consumer.lag for consumer in flow.consumers) == [10, 20]
