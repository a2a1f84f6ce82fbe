"""To and from zero."""

import itertools
import time

import pytest

from tests.support.cluster import consumer_annotations
from tests.support.kafka import unique
from tests.support.team import behavior, promql
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")


def course_down(team, end):
    """Each count that the Deployment has on its way to `end`, with when it was first seen."""
    seen = {}

    def arrived():
        seen.setdefault(count := team.replicas(), time.monotonic())
        return count == end

    eventually(arrived, 90, 0.05)
    return seen


def test_zero_when_idle_and_three_when_awake(team):
    backlog = team.backlog(0)
    team.deploy(3)
    team.autoscale(backlog.signal(), minReplicas=3, idle={"replicas": 0, "after": "3s"})

    team.reaches(0)
    assert team.shows("Active", "Idle")["status"] == "False"
    team.stays_at(0)
    team.kafka.produce(backlog.topic, 1)
    eventually(team.replicas, interval=0.02)
    assert team.replicas() == 3
    backlog.set(599)
    team.reaches(6)
    team.kafka.catch_up(backlog.group, backlog.topic)
    team.reaches(0)
    eventually(lambda: {"Woken", "Idle"} <= {entry["reason"] for entry in team.status().get("history", ())})


def test_activation_is_in_the_sources_own_unit_and_idle_can_be_above_zero(team):
    backlog = team.backlog(500)
    team.deploy(2)
    team.autoscale(backlog.signal(activation=500), minReplicas=2, idle={"replicas": 1, "after": "2s"})

    team.shows("Active", "Idle")
    team.reaches(1)
    team.stays_at(1)
    backlog.set(501)
    team.reaches(6)


def test_a_minimum_of_zero_leaves_a_workload_at_zero_until_there_is_work(team):
    backlog = team.backlog(0)
    team.deploy(0)
    team.autoscale(backlog.signal(), minReplicas=0)

    team.shows("Active", "Idle")
    team.stays_at(0)
    backlog.set(250)
    team.reaches(3)


def test_a_workload_that_may_not_idle_is_raised_from_zero(team):
    team.deploy(0)
    team.autoscale(promql(0), minReplicas=2)

    team.reaches(2)
    team.scale(0)
    team.reaches(2)


def test_a_new_autoscaler_waits_out_its_grace_period(team):
    team.deploy()
    created = time.monotonic()
    team.autoscale(promql(0), idle={"after": "1s", "gracePeriod": "12s"})

    assert course_down(team, 0)[0] - created > 11


def test_the_way_down_obeys_behavior(team):
    team.deploy(3)
    steps = behavior(policies=[{"type": "Pods", "value": 1, "periodSeconds": 5}])
    team.autoscale(promql(300, activation=1000), minReplicas=3, idle={"after": "4s"}, behavior=steps)

    seen = course_down(team, 0)

    assert list(seen) == [3, 2, 1, 0]
    assert all(later - earlier > 4 for earlier, later in itertools.pairwise(list(seen.values())[1:]))


def test_an_unknown_signal_never_leads_to_zero(team):
    team.cut_prometheus()
    team.deploy(2)
    team.autoscale(promql(0), team.backlog(0).signal(), idle={"after": "1s"})

    assert team.shows("Active", "SignalUnknown")["status"] == "Unknown"
    team.stays_at(2, seconds=12)
    team.restore_prometheus()
    team.reaches(0)


def test_a_fast_consumer_under_live_traffic_stays_awake(team, kafka):
    group, topic = unique("group"), kafka.create_topic(unique("topic"))
    kafka.commit(group, topic)
    team.deploy(1, annotations=consumer_annotations(topic, group))
    signal = {"name": "backlog", "connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": group}}
    producer = kafka.producer()

    def traffic_keeps_it_up():
        producer.produce(topic, b"record")
        producer.flush(10)
        return team.replicas() == 1

    traffic_keeps_it_up()
    team.autoscale(signal | {"target": {"averageValue": 1000}}, idle={"after": "4s"})

    consistently(traffic_keeps_it_up, 15, 0.5)
    team.reaches(0)


def test_a_group_with_no_commits_left_wakes_a_consumer_that_subscribes(team, kafka):
    group, topic = unique("group"), kafka.create_topic(unique("topic"))
    kafka.produce(topic, 5)
    team.deploy(0, annotations=consumer_annotations(topic, group))
    signal = {"name": "backlog", "connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": group}}

    team.autoscale(signal | {"target": {"averageValue": 100}}, idle={"after": "3s"})

    team.reaches(1)
    team.shows("SignalsHealthy", "AllKnown")
    team.reaches(0)


def test_an_hpa_that_the_server_refuses_leads_to_no_zero_and_blocks_no_waking(team):
    refused = {"labels": {"team": "not a label value"}}
    team.deploy(2)
    team.autoscale(promql(0), idle={"after": "1s"}, hpa=refused)

    assert "not a label value" in team.shows("Ready", "APIError")["message"]
    team.stays_at(2)
    team.scale(0)
    team.autoscale(promql(5), idle={"after": "1s"}, hpa=refused)
    team.reaches(1)


def test_a_formula_idles_though_its_signal_was_awake_on_its_own(team):
    team.deploy()
    team.autoscale(promql(5), idle={"after": "2s"})
    team.shows("Active", "SignalAwake")

    formula = {"expression": "load > 100 ? load : 0", "target": {"averageValue": 100}}
    team.autoscale(promql(5), idle={"after": "2s"}, formula=formula)

    team.reaches(0)
