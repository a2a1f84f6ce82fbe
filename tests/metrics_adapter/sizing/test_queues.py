"""The sizer on simulated queues of whole items, by what each kind of system reports."""

import pytest

from metrics_adapter.sizing.sizer import Goal, Sizer
from metrics_adapter.sources.flow import Tally
from tests.metrics_adapter.sizing.queue_rig import EPOCH, QueueRig
from tests.metrics_adapter.sizing.rig import known

COUNTING, DEPTH_ONLY = ["counter", "late", "mixed"], ["held", "depth"]


def rig(rate, shows, **settings):
    """A queue that counts nothing is given its throughput."""
    pace = settings.get("concurrency", 1) / settings.get("seconds_each", 0.1)
    return QueueRig(rate, shows, given=pace if shows in DEPTH_ONLY else None, **settings)


def step(time):
    return 35 if 100 <= time < 380 else 7


@pytest.mark.parametrize("shows", COUNTING + DEPTH_ONLY)
def test_a_fivefold_step_makes_nothing_late_and_the_count_comes_back(shows):
    found = rig(step, shows, prefetch=10).run(600)

    assert (found.late, found.limits) == (0, set())
    assert found.cost < 1.6
    assert found.replicas <= 2


@pytest.mark.parametrize("shows", ["counter", "late"])
def test_items_that_are_done_and_not_yet_acknowledged_do_not_wait(shows):
    found = rig(lambda time: 7 if time < 130 else 26, shows, acks_every=30).run(120)
    assert found.peak == 1

    assert found.run(420).late == 0
    assert found.cost < 1.5
    assert found.learned.replica_throughput == pytest.approx(10, rel=0.2)


def test_a_mean_rate_that_lags_errs_towards_more_replicas():
    found = rig(step, "rate").run(600)

    assert found.late == 0
    assert found.learned.replica_throughput <= 11


@pytest.mark.parametrize("shows", COUNTING)
def test_the_throughput_is_learned_and_the_delay_is_that_of_the_oldest_item_not_begun(shows):
    found = rig(14, shows, prefetch=50, most=1).run(150)

    assert found.learned.replica_throughput == pytest.approx(10, rel=0.1)
    assert found.delays[-1][1] > 30
    assert all(abs(shown - real) < 8 for shown, real in found.delays)


@pytest.mark.parametrize("shows", COUNTING + DEPTH_ONLY)
def test_a_burst_at_zero_is_met_in_one_step(shows):
    found = rig(0, shows, replicas=0).run(20).put(6000).run(250)

    assert [count for _, count in found.counts] == [0, 12, 1]


@pytest.mark.parametrize("shows", [*COUNTING, *DEPTH_ONLY, "rate"])
@pytest.mark.parametrize("varies", [False, True])
def test_items_that_take_a_minute_are_in_time(shows, varies):
    found = rig(0.1, shows, seconds_each=60, varies=varies, max_delay=120, most=30).run(1800)

    assert found.late < 0.03
    assert found.cost < (3 if shows == "rate" else 2)


@pytest.mark.parametrize("shows", [*COUNTING, "held"])
def test_replicas_in_the_middle_of_long_items_stay_and_no_more_come_than_there_are_items(shows):
    found = rig(0, shows, seconds_each=900, most=30).run(30).put(5).run(850)

    assert (found.replicas, found.peak, found.completed) == (5, 5, 0)
    assert found.sizing.delay == 0
    assert found.run(1500).replicas == 1


def test_items_that_a_replica_works_on_at_once_do_not_wait():
    found = rig(1, "counter", seconds_each=100, concurrency=50, replicas=3, most=100).run(1200)

    assert (found.late, found.sizing.delay) == (0, 0)
    assert found.peak <= 5


def test_a_backlog_in_one_workers_hands_is_not_blamed_on_a_sink():
    found = rig(step, "late", prefetch=10**9).run(300)

    assert found.replicas >= 4
    assert not found.limits


@pytest.mark.parametrize("shows", COUNTING + DEPTH_ONLY)
def test_a_count_that_began_too_high_comes_down_with_nothing_late(shows):
    found = rig(15, shows, replicas=12).run(1000)

    assert found.late == 0
    assert found.replicas <= 4


@pytest.mark.parametrize("shows", ["counter", "late", "mixed", "held"])
def test_workers_that_never_connect_are_named_and_bring_more(shows):
    found = rig(0, shows, replicas=0, startup=1e9, most=4).run(10).put(4000).run(100)

    assert (found.replicas, found.sizing.limit) == (4, "NoConsumers")
    assert found.sizing.delay > 60


@pytest.mark.parametrize("shows", ["counter", "late"])
def test_counters_that_begin_anew_disturb_nothing(shows):
    found = rig(25, shows).run(400)
    before, found.arrived, found.completed = found.replicas, 0, 0
    found.counts = [(0, before)]

    found.run(200)

    assert {count for _, count in found.counts} <= {3, before}
    assert found.learned.replica_throughput == pytest.approx(10, rel=0.15)


@pytest.mark.parametrize("shows", [*COUNTING, "rate"])
def test_jobs_that_take_one_item_each_are_in_time_and_few_find_nothing(shows):
    found = QueueRig(0.3, shows, seconds_each=10, jobs=True, replicas=0, most=50).run(600)

    assert found.late < 0.03
    assert found.started <= 1.1 * found.arrived


def read(tallies, replicas=2, learned=None):
    """The sizing after a read every 5 s."""
    sizer, now = Sizer(Goal(60)), EPOCH
    for tally in tallies:
        now += 5
        sizer.observe_queue(tally, replicas, replicas, learned, now)
    return sizer.size(replicas, learned, now)


def test_items_that_no_arrival_counter_sees_still_count_as_arrivals():
    """RabbitMQ does not count what is dead-lettered into a queue."""
    sizing = read((Tally(0, 2, arrived=0, completed=100 * read) for read in range(40)), learned=known(10))

    assert sizing.details["arrivalRate"] == pytest.approx(20)


def test_what_a_dead_worker_holds_is_neither_work_nor_delay():
    sizing = read((Tally(0, 30, arrived=30, holders=((5.0 * read, 30),)) for read in range(80)), 5, known(10))

    assert (sizing.replicas, sizing.delay, sizing.details["abandoned"]) == (1, 0, 30)


def test_a_reported_age_counts_but_not_from_before_the_queue_was_last_empty():
    assert read([Tally(3, 0, age=500)] * 4, learned=known(10)).delay == 500
    assert read([Tally(0, 0)] * 4 + [Tally(3, 0, age=500)], learned=known(10)).delay == 5


def test_a_batch_that_is_counted_before_it_shows_in_the_depth_proves_no_throughput():
    calm = [Tally(0, 1, arrived=50 * read) for read in range(12)]
    batch = [Tally(0, 1, arrived=6600), *(Tally(6000, 1, arrived=6600 + 50 * read) for read in range(1, 12))]

    assert read(calm + batch, 1).details["replicaThroughput"] == pytest.approx(10, rel=0.2)


@pytest.mark.parametrize("prefetch", [1, 10])
def test_pods_that_are_ready_long_before_they_work_are_not_taken_for_a_saturated_sink(prefetch):
    found = rig(step, "counter", startup=90, prefetch=prefetch).run(350)

    assert not found.limits
    assert found.learned.replica_throughput == pytest.approx(10, rel=0.15)
    assert found.learned.startup > 45


def test_workers_that_stall_for_a_few_seconds_are_not_taken_to_be_slow():
    steady = [Tally(20, 2, arrived=22 + 75 * read) for read in range(12)]
    stalled = [Tally(20 + 75 * read, 2, arrived=847 + 75 * read) for read in (1, 2, 3)]

    assert read(steady + stalled, learned=known(10)).replicas == 2
