"""The age of the records decides, not knowing calls for more, and no step makes records late."""

import pytest

from tests.metrics_adapter.sizing.rig import Rig, known

REAL = {"throughput": 10, "reading": "fetched", "startup": 20, "pause": 2, "poisson": True}


def dropped(rig, records):
    rig.ends = [end + records / rig.partitions for end in rig.ends]
    return rig


@pytest.mark.parametrize(
    ("records", "learned", "first"), [(12, None, 1), (6000, None, 12), (600, known(10), 3), (6000, known(10), 12)]
)
def test_the_first_step_from_zero_is_sized_by_the_backlog(records, learned, first):
    rig = dropped(Rig(0, 0, learned=learned, **REAL).run(2), records)
    assert rig.run(2).size().replicas == first


def test_ten_minutes_of_work_at_zero_waits_little_longer_than_it_must():
    rig = dropped(Rig(0, 0, **REAL).run(10), 6000).run(2)
    rig.scale(rig.size().replicas)
    assert rig.run(200).seen == [12, 1]
    assert rig.worst_delay < 80
    assert rig.counts[1][0] > 10 + rig.worst_delay


def test_a_given_throughput_waits_for_no_commit():
    rig = dropped(Rig(0, 1, given=10, commit_interval=10_000, connect=True, **REAL), 40_000)
    assert rig.run(16).replicas == 12


def test_a_group_that_nobody_joins_gets_replicas_and_is_not_called_stuck():
    rig = Rig(0, 0, partitions=4, startup=10_000).run(10)
    rig.scale(1)
    assert dropped(rig, 4000).run(30).replicas == 4
    assert (rig.run(900).seen, rig.limits) == ([4], {"NoConsumers"})
    assert rig.size().delay == pytest.approx(930, abs=3)


def test_no_replica_goes_while_others_are_starting():
    rig = Rig(100, 2, learned=known(), startup=58).run(200)
    rig.scale(12)
    assert rig.run(58).seen == [12]
    assert rig.run(100).replicas < 12


def test_only_pods_that_run_are_counted_and_late_records_keep_the_count():
    rig = Rig(500, 2, learned=known(), startup=10_000).run(900)
    assert (rig.replicas, rig.turns) == (12, 0)
    assert rig.size().delay == pytest.approx(rig.worst_delay, rel=0.05)
    assert rig.learned.replica_throughput == pytest.approx(100, rel=0.07)


@pytest.mark.parametrize("seed", range(3))
def test_skewed_partitions_show_the_true_throughput_and_are_not_hot(seed):
    extra = {index: 7.1 / (index + 1) for index in range(12)}
    rig = Rig(0, 1, extra=extra, seed=seed, **REAL).run(500)
    assert (rig.replicas, rig.limits, rig.late) == (12, set(), 0)
    assert rig.learned.replica_throughput == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize("startup", [20, 45, 120])
@pytest.mark.parametrize("commit_interval", [5, 30])
@pytest.mark.parametrize(("rate", "replicas"), [(190, 2), (1100, 12), (380, 4)])
def test_a_probe_makes_no_record_late(rate, replicas, startup, commit_interval):
    learned = known(probe_interval=100, startup=startup, commit_interval=commit_interval)
    rig = Rig(rate, replicas, learned=learned, startup=startup, commit_interval=commit_interval, reading="fetched")
    assert rig.run(700).worst_delay <= 60


@pytest.mark.parametrize("seed", range(3))
def test_a_consumer_that_takes_seconds_for_a_record_is_not_called_stuck(seed):
    rig = Rig(0.4, 1, seed=seed, **REAL | {"throughput": 0.2}).run(1200)
    assert "StuckRecord" not in rig.limits


@pytest.mark.parametrize(("in_group", "commit_interval"), [(True, 30), (False, 5)])
def test_too_many_replicas_are_not_kept_for_good(in_group, commit_interval):
    rig = Rig(15, 12, commit_interval=commit_interval, in_group=in_group, **REAL).run(1800)
    assert rig.replicas <= 3
    assert (rig.late, rig.turns <= 3) == (0, True)
