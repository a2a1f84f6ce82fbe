import random

import pytest

from controller.autoscalers.plan.objective import Supply, judge_objective
from controller.runtime.clock import Clock
from controller.runtime.pause import Pause
from controller.runtime.signals import SignalState
from tests.controller.autoscalers.world import BUSY, FAILING, KAFKA, World, autoscaler_spec
from weir_core.delays import coarse_share, in_words
from weir_core.duration import parse_duration

SIZED = {"signals": [KAFKA | {"target": {"maxDelay": "60s"}}]}
SPEC = autoscaler_spec(**SIZED)


def signals(delay, limit="", **more):
    stop = (limit, "the sizer's words") if limit else ()
    return SignalState(BUSY._replace(delay_signal="lag", delay_share=coarse_share(delay, 60), delay_limit=stop), **more)


def supply(replicas=3, summary=BUSY, lacks_pods=False, **fields):
    return Supply(World(replicas, summary, **SIZED | fields).plan, replicas, lacks_pods)


def writes(delays):
    """(second, status, delay shown) for each change. It looks only when the summary changes, or when it asked to."""
    state, seen, due, changes, enough = None, None, 0, [], supply()
    for now, delay in enumerate(delays):
        if signals(delay) != seen or now >= due:
            clock, seen, before = Clock(now), signals(delay), state
            state, due = judge_objective(SPEC, seen, enough, before, clock), clock.next
            if before is None or before[:2] != state[:2]:
                changes.append((now, state.finding.status, state.delay.oldest))
    return changes


@pytest.mark.parametrize(
    ("limit", "given", "reason", "words"),
    [
        ("NoConsumers", supply(30, lacks_pods=True), "PodsNotReady", "see ReplicasReady"),
        ("NoConsumers", supply(30), "NoConsumers", "sizer's words"),
        ("StuckRecord", supply(30), "StuckRecord", "sizer's words"),
        ("HotPartition", supply(30), "HotPartition", "sizer's words"),
        ("SinkSaturated", supply(), "AtMaximum", "sizer's words"),
        ("PartitionLimit", supply(), "AtMaximum", "sizer's words"),
        ("", supply(30), "AtMaximum", "maxReplicas, 30"),
        ("", supply(6, BUSY._replace(partition_limit=6)), "AtMaximum", "no more than 6"),
        ("", supply(pause=Pause()), "AtMaximum", "paused"),
        ("", Supply(), "AtMaximum", "see Ready"),
        ("", supply(), "CatchingUp", "longer than 1m"),
    ],
)
def test_a_late_record_has_the_most_pressing_cause(limit, given, reason, words):
    finding = judge_objective(SPEC, signals(61, limit), given, None, Clock(0)).finding
    assert finding[:2] == ("False", reason)
    assert words in finding.message
    assert finding == judge_objective(SPEC, signals(444, limit), given, None, Clock(0)).finding


def test_it_is_missed_at_once_and_met_again_only_after_a_while():
    changes = writes([2] * 10 + [61] * 5 + [2] * 100)
    assert changes == [(0, "True", "<15s"), (10, "False", ">1m"), (35, "True", "<15s")]


def test_it_does_not_flap_around_the_line():
    statuses = [status for _, status, _ in writes(([61] + [57] * 100) * 10 + [57] * 400)]
    assert statuses == sorted(statuses)
    assert (statuses[0], statuses.count("True")) == ("False", 1)


def test_steady_traffic_that_keeps_up_writes_nothing():
    rng = random.Random(1)
    changes = writes([now % 40 + rng.random() * 5 for now in range(7200)])
    assert changes[-1][1:] == ("True", "<48s")
    assert changes[-1][0] < 120


def test_a_peak_is_forgotten_and_a_growing_delay_is_written_at_most_twice_a_minute():
    assert writes([40] + [1] * 400) == [(0, "True", "<48s"), (301, "True", "<15s")]
    assert [now for now, *_ in writes(range(61, 2000, 20))] == [0, 30, 60, 90]


def test_an_unknown_delay_is_neither_met_nor_missed_but_a_short_silence_changes_nothing():
    late = judge_objective(SPEC, signals(100), supply(), None, Clock(0))
    unknown = judge_objective(SPEC, SignalState(FAILING), supply(), late, Clock(1))
    assert (unknown.finding.status, unknown.delay.oldest, unknown.delay.max_delay) == ("Unknown", None, "1m")
    assert judge_objective(SPEC, SignalState(FAILING, fresh=False), supply(), late, Clock(1)) == late
    assert judge_objective(autoscaler_spec(), SignalState(BUSY), supply(), late, Clock(1)) is None


def test_the_coarse_delay_is_true_of_the_exact_one():
    rng = random.Random(2)
    for _ in range(2000):
        goal = rng.choice([1, 4, 60, 3600])
        delay = goal * rng.choice([rng.random(), 1, 1 + rng.random() ** 9, rng.random() * 1e5])
        words = in_words(coarse_share(delay, goal), goal)
        bound = parse_duration(words[1:])
        assert 0.79 * delay - 1 <= bound <= delay * 1.001 if delay > goal else delay <= bound <= goal
        assert words[0] == "<>"[delay > goal]
