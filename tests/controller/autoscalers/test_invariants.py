"""What must hold for any spec, whatever happens to it."""

import random

import pytest

from controller.autoscalers.plan import conditions
from controller.runtime.pause import Pause
from tests.controller.autoscalers.world import (
    BUSY,
    CONNECTOR,
    CPU,
    DOWN,
    FAILING,
    KAFKA,
    PROMETHEUS,
    QUIET,
    WARMING,
    World,
    scale_down,
)

SEEDS = range(50)


def random_world(rng, *, schedules=True):
    connector = rng.random() < 0.3
    least = int(connector)
    floor = rng.randint(least, 4)
    windows = []
    for index in range(rng.randint(0, 2) if schedules else 0):
        low, high = sorted(rng.randint(least, 14) for _ in range(2))
        bounds = rng.choice([{"minReplicas": low}, {"maxReplicas": low}, {"minReplicas": low, "maxReplicas": high}])
        start, end = (f"{minute} * * * *" for minute in rng.sample(range(60), 2))
        windows.append({"name": f"w{index}", "start": start, "end": end, "priority": rng.randint(0, 1)} | bounds)
    idle = {"replicas": rng.randint(least, max(1, floor)), "after": rng.choice(["0", "20s", "5m"])}
    behaviors = [None, scale_down(0), scale_down(60, ("Pods", 1, 30)), scale_down(None, ("Percent", 50, 60))]
    return World(
        rng.randint(least, 12),
        rng.choice([BUSY, QUIET, DOWN]),
        minReplicas=floor,
        maxReplicas=rng.randint(max(1, floor), 12),
        idle=rng.choice([None, idle]),
        signals=rng.choice([[KAFKA], [KAFKA], [KAFKA, PROMETHEUS]]),
        metrics=rng.choice([[], [], [CPU]]),
        fallback=rng.choice([None, {"replicas": rng.randint(1, 14), "after": rng.choice(["0", "1m"])}]),
        behavior=rng.choice(behaviors),
        schedules=windows,
        **(CONNECTOR if connector else {}),
    )


def live(world, rng, *, pauses=True):
    for _ in range(30):
        world.until(world.now - world.start + rng.choice([0.3, 2, 9, 25, 70, 400]))
        roll = rng.random()
        if roll < 0.35:
            world.see(rng.choice([BUSY, QUIET, QUIET])._replace(partition_limit=rng.choice([2, 8, 8])))
        elif roll < 0.65:
            world.see(rng.choice([FAILING, WARMING, DOWN, None]))
        elif roll < 0.75:
            world.restart()
        elif roll < 0.85 and pauses:
            world.set_pause(rng.choice([None, None, Pause(), Pause(rng.randint(bool(world.spec.connector), 14))]))
        elif world.replicas and not world.plan.frozen:
            world.scale(rng.randint(*world.plan.hpa_bounds))


def check_all(check, *, schedules=True, pauses=True):
    for seed in SEEDS:
        rng = random.Random(seed)
        world = random_world(rng, schedules=schedules)
        world.on_plan = check
        try:
            live(world, rng, pauses=pauses)
        except AssertionError as error:
            pytest.fail(f"seed {seed}, at {world.now - world.start}: {error}")


def test_the_bounds_are_always_valid_and_a_connector_never_gets_zero():
    def check(situation, plan):
        assert 1 <= plan.hpa_bounds[0] <= plan.hpa_bounds[1]
        assert bool(situation.spec.connector) <= plan.floor.replicas <= plan.ceiling.replicas
        assert plan.replicas is None or plan.floor.replicas <= plan.replicas <= plan.ceiling.replicas
        assert conditions.scaling_limited(situation, plan, None).message

    check_all(check)


def test_no_step_down_is_forced_on_an_unknown_or_stale_signal():
    def check(situation, plan):
        known = situation.signals.fresh and not situation.signals.summary.reason
        # Only a ceiling that the user wrote may take replicas away.
        if not known and plan.ceiling.reason not in ("MaxReplicas", "Schedule", "Paused"):
            assert plan.ceiling.replicas >= min(situation.count.current, situation.spec.max_replicas)

    check_all(check)


def test_an_awake_signal_is_never_left_at_zero():
    def check(situation, plan):
        assert plan.floor.replicas or not situation.signals.summary.awake

    check_all(check, schedules=False, pauses=False)


def test_a_look_before_the_one_that_was_asked_for_finds_nothing_new():
    for seed in SEEDS:
        rng = random.Random(seed)
        world = random_world(rng)
        for _ in range(10):
            world.see(rng.choice([BUSY, QUIET, QUIET._replace(partition_limit=2), FAILING, WARMING, DOWN]))
            plan = world.plan
            later = min(world.now + rng.choice([5, 50, 500]), plan.recheck_at - 0.01)
            assert world.until(max(later, world.now) - world.start).look().plan == plan, seed
            world.until(world.now - world.start + rng.choice([1, 40, 400]))


@pytest.mark.parametrize("summary", [BUSY._replace(partition_limit=3), QUIET, FAILING, WARMING, DOWN])
def test_nothing_changes_at_rest_not_even_over_a_restart(summary):
    for seed in SEEDS[:15]:
        rng = random.Random(seed)
        world = random_world(rng, schedules=False)
        live(world, rng)
        world.see(summary).until(100_000)
        plan, moves = world.plan, list(world.moves)
        assert plan.recheck_at == float("inf"), seed
        assert world.until(200_000).look().plan == plan, seed
        world.restart().until(300_000)
        assert (world.plan, world.moves) == (plan, moves), seed
