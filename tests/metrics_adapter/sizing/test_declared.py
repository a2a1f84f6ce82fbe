"""Which signals may have a `maxDelay` follows from what their sources declare."""

import pytest

from metrics_adapter.sizing.goal import Sizing
from metrics_adapter.sources.flow import Tally
from tests.controller.jobs.test_job_wishes import manifest
from tests.metrics_adapter.readings.test_sized_verdicts import Sizes
from tests.metrics_adapter.readings.test_verdicts import Judged, sample
from weir_core.checks import faults_of
from weir_core.keda.output import faults_in
from weir_core.resources.signal import Signal


def signal(query, **target):
    return {"name": "work", "connectionRef": {"name": "main"}, **query, "target": {"maxDelay": "1m", **target}}


@pytest.mark.parametrize(
    ("query", "target", "named"),
    [
        ({"rabbitmq": {"queue": "q"}}, {"concurrency": 8}, ""),
        ({"rabbitmq": {"queue": "q", "measure": "PublishRate"}}, {}, "rabbitmq.measure"),
        ({"redis": {"key": "q", "consumerGroup": "g"}}, {}, ""),
        ({"redis": {"key": "q"}}, {}, "target.replicaThroughput"),
        ({"redis": {"key": "q"}}, {"replicaThroughput": 2}, ""),
        ({"aws": {"sqs": {"queueName": "q"}}}, {}, "target.replicaThroughput"),
        ({"aws": {"kinesis": {"streamName": "q"}}}, {"replicaThroughput": 2}, "only sqs"),
        ({"prometheus": {"query": "depth"}}, {"replicaThroughput": 2}, "prometheus.arrivalQuery"),
        ({"prometheus": {"query": "depth", "arrivalQuery": "rate"}}, {}, ""),
        ({"kafka": {"consumerGroup": "g"}}, {"concurrency": 8}, "target.concurrency"),
        ({"graphite": {"query": "a.b"}}, {}, "target.maxDelay"),
    ],
)
def test_a_signal_that_cannot_be_sized_is_told_what_it_needs(query, target, named):
    faults = faults_in(Signal, signal(query, **target), "signal")

    assert named in faults
    assert bool(faults) == bool(named)


@pytest.mark.parametrize(("group", "allowed"), [("shareGroup", True), ("consumerGroup", False)])
def test_jobs_are_sized_only_where_any_of_them_may_take_any_item(group, allowed):
    assert bool(list(faults_of(manifest(signals=[signal({"kafka": {group: "g"}})])))) != allowed


@pytest.mark.parametrize(("target", "reason"), [({}, "ThroughputNeeded"), ({"replicaThroughput": 2}, "")])
def test_a_connection_that_shows_only_a_depth_needs_a_throughput_and_still_wakes(target, reason):
    work, sizes = signal({"rabbitmq": {"queue": "q"}}, **target), {"work": Sizes(Sizing(4, "", "", {}))}

    summary = Judged([work], {"work": sample(9, tally=Tally(9))}, sizes=sizes).summary

    assert (summary.reason, summary.awake) == (reason, True)
