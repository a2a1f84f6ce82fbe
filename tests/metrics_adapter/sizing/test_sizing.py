import math

import pytest

from metrics_adapter.sizing.counts import Counts
from tests.metrics_adapter.sizing.rig import Rig, known


def wave(period):
    return lambda now: 500 - 420 * math.cos(2 * math.pi * now / period)


def test_only_counts_that_lower_the_busiest_share_are_picked():
    counts = Counts(20, 1)
    assert sorted({counts.worth_at_least(work / 4) for work in range(100)}) == [1, 2, 3, 4, 5, 7, 10, 20]
    assert Rig(600, 19, partitions=20, learned=known()).run(200).seen == [19, 7]


@pytest.mark.parametrize(("wanted", "replicas", "served"), [(30, 28, 31), (24, 23, 26), (11, 10, 12), (8, 7, 8)])
def test_a_rise_is_served_past_the_hpas_tolerance(wanted, replicas, served):
    assert Counts(120, 1).past_tolerance(wanted, replicas) == served


def test_the_last_partitions_get_their_replicas():
    assert Rig(2500, 28, partitions=30, learned=known()).run(45).seen == [28, 30]


@pytest.mark.parametrize("rate", [370, 385, 420])
def test_two_adapters_and_restarts_do_not_flap(rate):
    rig = Rig(rate, 6, learned=known(), adapter_count=2, noise=0.2)
    seen = []
    for index in range(4):
        seen += rig.run(200).seen[1:]
        rig.restart(index % 2)
    assert len(seen) <= 1


def test_a_restarted_adapter_answers_within_seconds():
    rig = Rig(900, 4, learned=known(), commit_interval=60, frozen=True)
    assert rig.run(2).size() is None
    assert rig.run(6).size().replicas == 12


def test_records_that_come_in_batches_get_a_steady_count():
    rig = Rig(lambda now: 330 * 60 * (now % 60 == 0), 4, learned=known())
    assert rig.run(600).seen == [4]


@pytest.mark.parametrize("options", [{}, {"connect": True}, {"in_group": False}])
def test_rare_commits_are_neither_stuck_nor_a_reason_for_replicas(options):
    rig = Rig(330, 4, learned=known(), commit_interval=240, tick=2, **options).run(1200)
    assert "StuckRecord" not in rig.limits
    assert rig.learned.commit_interval == 240
    rig.restart(0)
    assert (rig.run(1000).seen, rig.limits) == ([4], set())


def test_commits_that_trail_by_a_flush_do_not_look_like_a_slow_consumer():
    rig = Rig(250, 4, learned=known(), commit_interval=30, commits_late=True).run(600)
    assert max(rig.seen) == 4
    assert rig.learned.replica_throughput == 100


@pytest.mark.parametrize("learned", [None, known()])
def test_waking_from_zero(learned):
    rig = Rig(0, 0, learned=learned).run(20)
    assert rig.size().replicas == 0
    rig.rate = 330
    assert rig.run(16).size().replicas >= (4 if learned else 1)
    rig.scale(1)
    assert (rig.run(450).replicas, rig.limits) == (4, set())
    rig.rate = 0
    assert rig.run(120).replicas == 1


def test_a_wake_with_slow_pods_is_not_stuck():
    rig = Rig(50, 0, learned=known(commit_interval=5), startup=300).run(200)
    rig.scale(1)
    assert rig.run(400).limits == {"NoConsumers"}


@pytest.mark.parametrize("max_delay", [5, 15])
def test_a_short_delay_with_quick_commits(max_delay):
    quick = {"commit_interval": 1, "startup": 3, "pause": 1, "sync": 2, "adapter_count": 2, "noise": 0.1}
    rig = Rig(wave(300), max_delay=max_delay, **quick).run(300)
    assert rig.run(300).worst_delay <= max_delay + rig.tick
    assert rig.turns <= 2
    assert not rig.limits
    assert min(rig.seen) <= 3


def test_a_step_down_whose_pause_would_undo_it_is_not_taken():
    assert Rig(560, 12, learned=known(), max_delay=10, reading="serial").run(300).seen == [12]


def test_a_delay_of_an_hour():
    slow = {"tick": 60, "sweep": 60, "sync": 60, "commit_interval": 60, "pause": 60, "window": 300}
    rig = Rig(wave(86400), max_delay=3600, **slow).run(86400)
    assert 600 < rig.worst_delay < 3600
    assert rig.turns == 1


def test_a_connector_follows_a_wave():
    options = {"connect": True, "commit_interval": 60, "startup": 5, "pause": 10, "tick": 5, "sweep": 5, "window": 300}
    rig = Rig(wave(7200), max_delay=300, **options).run(7200)
    assert rig.worst_delay < 300
    assert (rig.turns, rig.limits) == (1, set())
