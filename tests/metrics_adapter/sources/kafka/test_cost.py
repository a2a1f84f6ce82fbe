"""What the brokers see, counted on the wire."""

import time

import pytest

from tests.support.kafka import unique
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("brokers")

FETCH, LIST_OFFSETS, METADATA, OFFSET_FETCH, FIND_COORDINATOR = 1, 2, 3, 9, 10
DESCRIBE_GROUPS, API_VERSIONS, DESCRIBE_CONFIGS, CONSUMER_GROUP_DESCRIBE = 15, 18, 32, 69
LIST_GROUPS, SHARE_GROUP_DESCRIBE, STREAMS_GROUP_DESCRIBE = 16, 77, 89


def test_requests_grow_with_brokers_and_not_with_groups(weir, tap, backlog):
    group, topic = backlog
    watches = [weir.watch(unique("group"), tap.at, 1, topics=[topic], offsetResetPolicy="earliest") for _ in range(500)]
    clock = weir.watch(group, tap.at, 1)
    assert {watch.first().value for watch in watches} == {30}
    assert tap.requests.total() < 100
    for watch in watches:
        watch.stop()
    watches = [weir.watch(group, tap.at, 1, partitions=f"0-{last}") for last in range(2, 502)]
    clock.sweeps(2)

    before = tap.requests.copy()
    clock.sweeps(4)
    at_rest = tap.requests - before
    assert at_rest.total() <= 4 * 3 * 4
    assert at_rest[FETCH] == at_rest[FIND_COORDINATOR] == 0
    assert max(server.connections for server in tap.servers) <= 2
    reads = {FETCH, LIST_OFFSETS, METADATA, OFFSET_FETCH, FIND_COORDINATOR, API_VERSIONS}
    reads |= {LIST_GROUPS, SHARE_GROUP_DESCRIBE, STREAMS_GROUP_DESCRIBE}
    assert set(tap.requests) <= reads | {DESCRIBE_GROUPS, DESCRIBE_CONFIGS, CONSUMER_GROUP_DESCRIBE}


def test_a_new_query_does_not_wait_for_the_next_sweep(weir, backlog):
    weir.watch(backlog[0], interval=3600).first()
    began = time.monotonic()
    assert weir.watch(backlog[0], interval=3600, partitions="0").first().value == 10
    assert time.monotonic() - began < 1


def test_a_stopped_watch_gets_nothing_more(weir, backlog):
    stopped, clock = weir.watch(backlog[0]), weir.watch(backlog[0])
    eventually(lambda: stopped.results)
    stopped.stop()
    delivered = len(stopped.results)
    assert [sample.value for sample in clock.sweeps(3)] == [30] * 3
    assert len(stopped.results) == delivered


def test_a_broker_without_batched_requests_is_asked_group_by_group(kafka, weir, tap, backlog):
    tap.newest.update({OFFSET_FETCH: 5, FIND_COORDINATOR: 2, METADATA: 7, DESCRIBE_GROUPS: 2, FETCH: 10})
    groups = [unique("group") for _ in range(5)]
    for committed, group in enumerate(groups):
        kafka.commit(group, backlog[1], committed)
    watches = [weir.watch(group, tap.at) for group in groups]
    assert [watch.first().value for watch in watches] == [30, 27, 24, 21, 18]
