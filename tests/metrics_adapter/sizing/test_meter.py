import math
import pickle
import random
import subprocess
import sys

import pytest

from metrics_adapter.sizing.backlog import backlog_of
from metrics_adapter.sizing.sizer import Goal, Sizer
from metrics_adapter.sources.kafka.batches import Scan
from metrics_adapter.sources.kafka.lag import Row
from metrics_adapter.sources.kafka.meter import Meter
from weir_core.resources.learned import Learned


def rows(*offsets):
    return [Row(index, commit, 0, end, 0, commit, end - commit, None) for index, (commit, end) in enumerate(offsets)]


def observe(meter, now, *offsets, members=1):
    assignment = {("t", index): str(index % members) for index in range(len(offsets) if members else 0)}
    return meter.observe({"t": rows(*offsets)}, members, assignment, now)


def test_uncommitted_records_are_neither_backlog_nor_delay():
    meter = Meter()
    flows = {now: observe(meter, now, (now // 20 * 2000, now * 100)) for now in range(2, 80, 2)}
    assert max(each.lag for flow in flows.values() for each in flow.consumers) == 1800
    backlogs = [backlog_of(flow, 110, 20, 5, now) for now, flow in flows.items()]
    assert {(each.delay, each.records < 100) for each in backlogs} == {(0, True)}
    assert flows[78].commit_interval == 20


def test_a_partition_that_waits_its_turn_has_its_true_age():
    meter = Meter()
    observe(meter, 0, (0, 0), (0, 0))
    for now in range(2, 200, 2):
        flow = observe(meter, now, (now * 10, 5000 + now), (0, 5000 + now))
    backlog = backlog_of(flow, 10, 2, 5, now)
    assert (backlog.delay, backlog.stuck) == (pytest.approx(198, abs=4), "")


def test_a_record_is_dated_by_its_arrival_unless_it_was_there_first():
    def age(meter, now, end, members):
        row = Row(0, 0, 0, end, 0, 0, end, Scan(end, end, oldest=100.0))
        return backlog_of(meter.observe({"t": [row]}, members, {}, now), 0, None, 5, now).delay

    meter = Meter()
    assert [age(meter, now, end, 0) for now, end in ((1000, 0), (1002, 5), (1010, 5))] == [0, 1, 9]
    assert age(Meter(), 1000, 5, 0) == 900


def test_a_flow_equals_the_one_before_at_rest():
    meter = Meter()
    flows = [observe(meter, now, (min(now, 30) * 9, min(now, 30) * 9 + 5), (0, 0)) for now in range(0, 120, 2)]
    assert flows[10] != flows[20]
    assert len(set(flows[17:])) == 1


def test_an_even_flow_does_not_grow_with_the_partitions():
    def size(partitions):
        meter = Meter()
        for now in range(0, 30, 2):
            flow = observe(meter, now, *[(now * 50, now * 100)] * partitions)
        assert flow.stretch
        return len(pickle.dumps(flow))

    assert size(500) < size(10) + 20


def test_a_days_backlog_is_dated_from_a_few_hundred_marks():
    meter = Meter()
    for now in range(0, 86_400, 10):
        observe(meter, now, (0, now), members=0)
    assert len(meter._topics["t"][0].arrivals) < 300
    flow = observe(meter, 86_400, (43_200, 86_400), members=0)
    assert backlog_of(flow, 0, None, 5, 86_400).delay == pytest.approx(43_200, rel=0.05)


def test_new_partitions_and_a_recreated_topic_are_not_arrivals():
    meter = Meter()
    observe(meter, 0, (0, 10))
    assert observe(meter, 2, (0, 30), (0, 5000)).arrival_rate == 10
    meter.forget("t")
    assert observe(meter, 4, (0, 900)).arrival_rate == 0
    assert observe(meter, 14, (0, 1000)).arrival_rate == 10


def test_the_child_process_gets_no_pydantic():
    code = "import sys, metrics_adapter.sources.kafka.meter; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False, timeout=60).returncode == 0


@pytest.mark.parametrize("seed", range(8))
def test_any_offsets_give_a_count_and_a_valid_entry(seed):
    dice = random.Random(seed)
    goal = Goal(dice.choice([1, 60, 86400]), dice.choice([None, None, 0.001]), dice.choice([1, 3]))
    meter, sizer, learned, offsets, now, replicas, members = Meter(), Sizer(goal), None, [(0, 0)], 1e9, 1, 1
    for _ in range(1000):
        now += dice.choice([0, 1, 2, 2, 2, 60])
        if dice.random() < 0.03:
            replicas = dice.choice([None, 0, 1, 2, 9])
            members = dice.choice([None, 0, replicas, replicas, 30])
            offsets = [*offsets, (0, 0)][: dice.choice([1, 9, 9, 9])]
        ends = [end + dice.choice([0, 3, 500]) for _, end in offsets]
        commits = [max(0, commit + dice.choice([0, 0, 90, 300, 300, -5])) for commit, _ in offsets]
        offsets = [(min(commit, end), end) for commit, end in zip(commits, ends, strict=True)]
        assignment = {("t", index): str(index % members) for index in range(len(offsets) if members else 0)}
        flow = meter.observe({"t": rows(*offsets)}, members, assignment if seed % 2 else {}, now, seed > 3)
        sizer.observe(flow, replicas, len(offsets), learned, now)
        if proposal := sizer.proposal(learned, now):
            learned = Learned.parse(proposal.to_json())
        if sizing := sizer.size(replicas, learned, now):
            assert 0 <= sizing.replicas <= 11
            assert all(map(math.isfinite, sizing.details.values()))
    assert learned
