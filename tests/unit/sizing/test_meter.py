import math
import pickle
import random
import subprocess
import sys

import pytest

from metrics_adapter.sizing.meter import Meter
from metrics_adapter.sizing.sizer import Goal, Sizer
from metrics_adapter.sources.kafka.lag import Row
from weir_core.resources.learned import Learned


def rows(*offsets):
    return [Row(index, commit, 0, end, 0, commit, end - commit, None) for index, (commit, end) in enumerate(offsets)]


def test_uncommitted_records_are_not_backlog():
    meter = Meter()
    flows = [meter.observe({"t": rows((now // 20 * 2000, now * 100))}, 1, now) for now in range(2, 80, 2)]
    assert max(flow.lag for flow in flows) == 1800
    assert {flow.backlog for flow in flows} == {0}
    assert (flows[0].complete, flows[-1].complete, flows[-1].commit_interval) == (False, True, 20)


def test_a_flow_equals_the_one_before_at_rest():
    meter = Meter()
    flows = [meter.observe({"t": rows((min(now, 30) * 9,) * 2)}, 1, now) for now in range(0, 60, 2)]
    assert flows[10] != flows[20]
    assert len(set(flows[17:])) == 1


def test_a_flow_does_not_grow_with_the_partitions():
    def size(partitions):
        meter = Meter()
        for now in range(0, 30, 2):
            flow = meter.observe({"t": rows(*[(now * 50, now * 100)] * partitions)}, 1, now)
        assert flow.stretch
        return len(pickle.dumps(flow))

    assert size(500) < size(10) + 20


def test_new_partitions_and_a_recreated_topic_are_not_arrivals():
    meter = Meter()
    meter.observe({"t": rows((0, 10))}, 1, 0)
    assert meter.observe({"t": rows((0, 30), (0, 5000))}, 1, 2).arrival_rate == 10
    meter.forget("t")
    assert meter.observe({"t": rows((0, 900))}, 1, 4).arrival_rate == 0
    assert meter.observe({"t": rows((0, 1000))}, 1, 14).arrival_rate == 10


def test_the_child_process_gets_no_pydantic():
    code = "import sys, metrics_adapter.sizing.meter; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False, timeout=60).returncode == 0


@pytest.mark.parametrize("seed", range(4))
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
        sizer.observe(meter.observe({"t": rows(*offsets)}, members, now), replicas, len(offsets), learned, now)
        if proposal := sizer.proposal(learned, now):
            learned = Learned.parse(proposal.to_json())
        if sizing := sizer.size(replicas, learned, now):
            assert 0 <= sizing.replicas <= 11
            assert all(map(math.isfinite, sizing.details.values()))
    assert learned
