"""What successive sweeps show, on a clock that the test turns."""

import random

import pytest

from metrics_adapter.sources.kafka.lag import measure
from metrics_adapter.sources.kafka.trend import Trend


def observe(trend, now, *partitions, members=1):
    """Each partition is (commit, end)."""
    commits, ends = zip(*partitions, strict=True)
    rows = measure(range(len(ends)), dict(enumerate(commits)), [0] * len(ends), ends, ends, {}, False)
    return trend.observe({"topic": rows}, members, now)


def play(state, seconds, begin=0):
    trend = Trend()
    return {now: observe(trend, now, *state(now)) for now in range(begin, seconds, 2)}


def test_a_healthy_sink_that_commits_seldom_leaves_nothing():
    seen = play(lambda now: [(400 * (now // 240 * 240), 400 * now)], 1500, begin=30)
    assert {seen[now].after_commit for now in range(30, 240, 2)} == {None}
    assert {seen[now].after_commit for now in range(240, 1500, 2)} == {0}
    assert {(seen[now].arrival_rate, seen[now].consumption_rate) for now in range(480, 1500, 2)} == {(400, 400)}
    assert not any(seen[now].stuck for now in range(480, 1500, 2))


def test_tasks_that_commit_at_different_times_are_not_taken_for_stuck():
    seen = play(lambda now: [(400 * ((now + shift) // 240 * 240), 400 * (now + shift)) for shift in (230, 10)], 1000)
    assert {movement.after_commit for movement in seen.values()} == {None, 0}


def test_a_sink_that_is_behind_leaves_its_backlog():
    seen = play(lambda now: [(400 * (now // 240 * 240), 50_000 + 400 * now)], 800)
    assert seen[700].after_commit == pytest.approx(50_000, rel=0.02)


def test_with_no_members_it_is_the_true_lag():
    trend = Trend()
    assert [observe(trend, now, (0, 100 + now), members=0).after_commit for now in (0, 2)] == [100, 102]


def test_commits_that_never_move_are_noted_after_a_minute():
    seen = play(lambda now: [(0, 100 + now)], 100)
    assert (seen[60].stuck, seen[62].stuck) == ([], [("topic", 0)])
    assert (seen[98].after_commit, seen[98].consumption_rate) == (None, 0)


def test_commits_that_stop_are_noted_and_their_rate_falls_to_zero():
    seen = play(lambda now: [(10 * (min(now, 100) // 10 * 10), 10 * now + 1)], 200)
    assert (seen[110].stuck, seen[110].consumption_rate) == ([], 10)
    assert (seen[140].stuck, seen[140].consumption_rate) == ([("topic", 0)], 0)


def test_one_stuck_partition_does_not_keep_the_total_unknown():
    seen = play(lambda now: [(10 * (now // 6 * 6), 10 * now), (0, 500)], 100)
    assert (seen[20].after_commit, seen[40].after_commit, seen[40].stuck) == (None, 500, [("topic", 1)])


def test_partitions_that_wait_their_turn_in_a_sink_that_is_behind_count_in_full():
    seen = play(lambda now: [(0, 0), (0, 0)] if now < 10 else [(now - 10, 500), (0, 500)], 30)
    assert seen[28].after_commit == 482 + 500


def test_a_partition_that_never_commits_in_a_sink_that_keeps_up_counts_nothing():
    seen = play(lambda now: [(10 * now, 10 * now), (0, 100 * now)], 100)
    assert (seen[98].after_commit, seen[98].stuck) == (0, [("topic", 1)])


def test_a_quiet_night_is_not_taken_for_the_commit_interval():
    trend = Trend()
    for now, committed, end in [(0, 0, 5), (5, 5, 9), (10, 9, 9), (30_000, 9, 12), (30_005, 12, 20)]:
        observe(trend, now, (committed, end))
    assert observe(trend, 30_040, (12, 20)).stuck == [("topic", 0)]


def test_a_reset_of_offsets_is_unknown_until_the_next_commit():
    trend = Trend()
    states = [(0, 100), (100, 100), (0, 100), (10, 100)]
    assert [observe(trend, 2 * step, state).after_commit for step, state in enumerate(states)] == [None, 0, None, 90]


def test_a_new_partitions_backlog_is_not_an_arrival():
    trend = Trend()
    observe(trend, 0, (0, 5))
    movement = observe(trend, 2, (0, 5), (0, 9000))
    assert (movement.flowing, movement.arrival_rate) == (False, 0)


@pytest.mark.parametrize("seed", range(20))
def test_it_lies_between_zero_and_the_lag(seed):
    rng, trend, state = random.Random(seed), Trend(), [(0, 0)] * 3
    for now in range(0, 400, 2):
        ends = [end + rng.choice([0, 0, 50]) for _, end in state]
        grew = ends != [end for _, end in state]
        state = [
            (rng.choice([old, old, old, end, rng.randint(0, end)]), end)
            for (old, _), end in zip(state, ends, strict=True)
        ]
        movement = observe(trend, now, *state, members=rng.choice([0, 1, 1, 1, None]))
        lag = sum(end - committed for committed, end in state)
        assert 0 <= (movement.after_commit or 0) <= lag
        assert lag or movement.after_commit == 0
        assert movement.flowing == (grew and now > 0)
        assert min(movement.arrival_rate or 0, movement.consumption_rate or 0) >= 0
