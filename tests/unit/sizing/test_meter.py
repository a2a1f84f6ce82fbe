import pickle
import subprocess
import sys

from metrics_adapter.sizing.meter import Meter
from metrics_adapter.sources.kafka.lag import Row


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
