import pytest

from tests.metrics_adapter.sizing.rig import Rig, known


@pytest.mark.parametrize(("reading", "most"), [("fair", 8), ("serial", 16)])
@pytest.mark.parametrize("learned", [None, known()])
def test_a_hot_partition_is_named_and_is_relieved_of_those_that_it_holds_up(reading, most, learned):
    rig = Rig(150, 2, partitions=16, extra={3: 300}, learned=learned, reading=reading).run(400)
    assert max(rig.seen) == most
    assert rig.size().limit == "HotPartition"
    message = rig.size().message
    assert "orders-3" in message
    assert rig.run(10).size().message == message


def test_the_others_traffic_is_served_beside_a_hot_partition():
    rig = Rig(150, 3, partitions=16, extra={3: 300}, hot={3}, learned=known()).run(100)
    rig.rate = 600
    assert rig.run(300).replicas == 16
    assert rig.worst_delay < 60


@pytest.mark.parametrize("replicas", [1, 16])
def test_one_partitions_backlog_adds_no_replica_and_none_goes_while_it_is_late(replicas):
    rig = Rig(0, replicas, partitions=16, learned=known()).run(10)
    rig.ends[7] += 50_000
    assert "orders-7" in rig.run(100).size().message
    assert rig.run(300).seen == [replicas]


def test_a_busy_partition_that_one_consumer_can_handle_is_given_room():
    rig = Rig(150, 2, partitions=16, extra={3: 70}, learned=known()).run(500)
    assert (rig.replicas, rig.size().limit) == (8, "")


@pytest.mark.parametrize("max_delay", [10, 60])
@pytest.mark.parametrize("stuck", [{5}, {1, 5, 9}, set(range(12))])
def test_a_stuck_record_leaves_the_count_alone(stuck, max_delay):
    rig = Rig(300, 4, learned=known(), max_delay=max_delay).run(40)
    rig.stuck = stuck
    assert rig.run(200).seen == [4]
    assert rig.size().limit == "StuckRecord"
    assert f"orders-{min(stuck)} " in rig.size().message
    assert rig.learned.replica_throughput == 100


def test_the_others_traffic_is_served_beside_a_stuck_record():
    rig = Rig(330, 4, learned=known()).run(40)
    rig.stuck = {5}
    rig.run(60).rate = 560
    assert rig.run(300).replicas >= 6
    assert rig.worst_delay < 60
    rig.stuck = set()
    assert rig.run(30).size().limit != "StuckRecord"


def test_a_consumer_that_reads_one_partition_at_a_time_is_not_stuck():
    assert Rig(400, 1, reading="serial", frozen=True).run(500).limits == set()


def saturated():
    rig = Rig(800, 6, partitions=24, throughput=150, learned=known(150), sink=lambda count: 900 if count <= 6 else 700)
    rig.run(40).rate = 1200
    return rig.run(300)


def test_a_scale_out_that_did_not_help_is_undone_and_tried_again_with_care():
    rig = saturated()
    assert max(rig.seen) > 6
    assert (rig.replicas, rig.size().limit) == (6, "SinkSaturated")
    assert rig.learned.replica_throughput == pytest.approx(150, rel=0.1)
    rig.restart(0)
    assert rig.run(1100).seen == [6, 12, 6]


def test_the_ceiling_goes_once_the_sink_has_recovered():
    rig = saturated()
    rig.sink = 1e9
    assert rig.run(1000).learned.ceiling is None
    assert max(rig.seen) > 12


def test_a_consumer_that_slows_down_during_a_scale_out_is_not_held_at_a_ceiling():
    rig = Rig(600, 4, partitions=24, learned=known()).run(50)
    rig.throughput = 40
    assert rig.run(500).learned.ceiling is None
    assert rig.replicas == 24
