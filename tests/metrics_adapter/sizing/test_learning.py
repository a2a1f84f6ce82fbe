import math
import sys

import pytest

from tests.metrics_adapter.sizing.rig import EPOCH, Rig, known


@pytest.mark.parametrize("reading", ["fair", "serial", "fetched"])
@pytest.mark.parametrize("replicas", [1, 5])
def test_a_backlog_shows_the_throughput_however_partitions_are_read(reading, replicas):
    rig = Rig(900, replicas, reading=reading, frozen=True).run(120)
    assert rig.learned.replica_throughput == pytest.approx(100, rel=0.07)
    assert rig.learned.measured


def test_only_the_busiest_replicas_being_behind_is_enough():
    rig = Rig(450, 5, frozen=True).run(150)
    assert rig.learned.replica_throughput == pytest.approx(100, rel=0.07)


def test_a_group_that_keeps_up_shows_only_a_lower_bound():
    rig = Rig(120, 6, frozen=True).run(90)
    assert rig.learned.measured is None
    assert rig.size().details["replicaThroughputAtLeast"] == pytest.approx(20, rel=0.1)
    assert "replicaThroughput" not in rig.size().details
    assert rig.adapters[0].sizer.replicas_for(500, rig.learned) is None


def test_light_traffic_does_not_lower_a_known_throughput():
    rig = Rig(50, 6, learned=known(commit_interval=5), frozen=True).run(200)
    assert rig.writes == []
    assert rig.adapters[0].sizer.replicas_for(500, rig.learned) == 6


@pytest.mark.parametrize("options", [{}, {"reading": "serial"}, {"in_group": False}, {"startup": 5}])
def test_a_cold_start_with_too_few_replicas_settles_at_once(options):
    rig = Rig(520, 1, **options).run(420)
    assert (rig.replicas, rig.limits) == (6, set())
    assert rig.turns <= 1


def test_a_cold_start_with_too_many_replicas_probes_downward():
    rig = Rig(330, 12).run(1000)
    assert rig.replicas == 4
    assert rig.worst_delay < 60
    assert rig.learned.replica_throughput == pytest.approx(100, rel=0.05)


def test_a_slower_consumer_gets_more_replicas():
    rig = Rig(520, 6, learned=known()).run(60)
    rig.throughput = 50
    assert rig.run(200).seen == [6, 12]
    assert rig.learned.replica_throughput == pytest.approx(50, rel=0.1)
    assert not rig.limits


def test_a_faster_consumer_is_found_by_the_next_probe():
    rig = Rig(520, 6, throughput=200, learned=known(probe_interval=200))
    assert rig.run(190).seen == [6]
    assert rig.run(700).replicas == 3
    assert rig.learned.replica_throughput == pytest.approx(200, rel=0.1)


def test_a_probe_that_confirms_the_throughput_makes_the_next_one_rarer():
    rig = Rig(520, 6, learned=known(probe_interval=200)).run(700)
    assert rig.seen == [6, 4, 6]
    assert rig.worst_delay < 60
    assert rig.learned.probe_interval == 800


def test_a_given_throughput_is_neither_learned_nor_probed():
    rig = Rig(330, 12, throughput=400, given=100).run(400)
    assert rig.seen == [12, 4]
    assert rig.learned.replica_throughput is None


def test_an_offset_reset_is_not_taken_for_speed():
    rig = Rig(330, 4, learned=known(), frozen=True).run(40)
    rig.ends, rig.done = [end + 1e6 for end in rig.ends], [done + 1e6 for done in rig.done]
    assert rig.run(60).learned.replica_throughput == 100


def test_slow_starts_and_long_pauses_are_learned_and_are_no_fault():
    rig = Rig(520, 4, learned=known(), startup=300, pause=45).run(600)
    assert rig.learned.startup == pytest.approx(300, abs=20)
    assert rig.learned.pause == pytest.approx(45, abs=12)
    assert not rig.limits


def test_replicas_with_several_consumers():
    rig = Rig(520, 1, partitions=24, per_replica=3).run(200)
    assert rig.learned.replica_throughput == pytest.approx(100, rel=0.05)
    assert rig.replicas == 8  # 6 and 7 replicas leave some consumer two partitions, as 4 do


def test_a_proposal_stands_until_the_entry_changes():
    rig = Rig(520, 1, frozen=True).run(10)
    sizer = rig.adapters[0].sizer
    rig.writing = False
    first = rig.run(30).adapters[0].sizer.proposal(None, EPOCH + rig.now)
    assert first.replica_throughput == pytest.approx(100, rel=0.1)
    assert rig.run(20).adapters[0].sizer.proposal(None, EPOCH + rig.now) == first
    assert sizer.proposal(first.model_copy(update={"signal": "backlog"}), EPOCH + rig.now) is None


def test_two_adapters_under_a_lasting_backlog_do_not_hand_the_entry_back_and_forth():
    rig = Rig(900, 5, frozen=True, adapter_count=2, noise=0.2, missed_sweeps=0.1).run(100)
    assert rig.run(450).writes == []


@pytest.mark.parametrize("rate", [0, 330])
def test_nothing_is_written_at_rest(rate):
    rig = Rig(rate, 4, learned=known(commit_interval=5), adapter_count=2, noise=0.1, minimum=4)
    assert rig.run(400).writes == []


def test_a_sizer_stays_small():
    def size(thing, seen):
        if id(thing) in seen:
            return 0
        seen.add(id(thing))
        slots = [getattr(thing, name) for name in getattr(thing, "__slots__", ()) if not name.startswith("__")]
        return sys.getsizeof(thing) + sum(size(part, seen) for part in (thing if isinstance(thing, tuple) else slots))

    rig = Rig(lambda now: 500 + 400 * math.sin(now / 30), partitions=48).run(200)
    assert size(rig.adapters[0].sizer, set()) < 4096
