"""What a share group's answer means, where a real broker cannot be made to give it."""

import pytest

from metrics_adapter.sources.kafka.shares import ShareOffsets, SharePartition
from weir_core.errors import InvalidError
from weir_core.sources.kafka import KafkaQuery


def offsets(start, lag, before=None, topic_id="first", error=0):
    return ShareOffsets({("jobs", 0): SharePartition(error, topic_id, start, lag)}, before)


@pytest.mark.parametrize(("start", "lag", "commits"), [(5, 3, {0: 17}), (5, -1, {0: 5}), (5, 99, {0: 5}), (-1, -1, {})])
def test_the_brokers_lag_decides_and_else_the_start_offset(start, lag, commits):
    assert offsets(start, lag).commits("jobs", [20]) == commits


def test_a_start_offset_that_vanishes_is_unknown_unless_the_topic_is_new():
    started, covered = offsets(5, 3), {"jobs": [0]}
    assert offsets(-1, -1).fault(covered) is None
    assert offsets(-1, -1, offsets(-1, -1, started)).fault(covered).reason == "CoordinatorUnavailable"
    assert offsets(-1, -1, started, topic_id="second").fault(covered) is None


def test_a_partition_with_an_error_fails_only_the_queries_that_cover_it():
    broken = offsets(0, 0, error=6)
    assert (broken.fault({"jobs": [0]}).reason, broken.fault({"jobs": [1]})) == ("PartitionUnavailable", None)


def test_a_share_group_has_no_partition_limit_and_no_consumer_group():
    assert KafkaQuery.parse({"shareGroup": "jobs"}).partitions_per_replica is None
    with pytest.raises(InvalidError, match="shareGroup"):
        KafkaQuery.parse({"shareGroup": "jobs", "consumerGroup": "jobs"})
