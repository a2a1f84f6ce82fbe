from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.fleets.placement import Division
from controller.fleets.split import split, split_all
from tests.controller.fleets.world import LAG, fleet, window

seeded = settings(derandomize=True, max_examples=50, deadline=None)
weighted = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 20) | st.integers(1, 10**6), min_size=1)


@pytest.mark.parametrize(
    ("total", "weights", "parts"),
    [
        (12, (2, 1), (8, 4)),
        (10, (2, 1), (7, 3)),
        (4, (1, 1, 1), (2, 1, 1)),
        (5, (1000, 1, 1), (3, 1, 1)),
        (1, (1, 2), (0, 1)),
        (2**31 - 1, (1, 1), (2**30, 2**30 - 1)),
    ],
)
def test_the_largest_remainders_get_what_is_left(total, weights, parts):
    assert split(total, dict(zip("abc", weights, strict=False))) == dict(zip("abc", parts, strict=False))


@seeded
@given(st.integers(0, 500), weighted)
def test_parts_add_up_and_are_within_one_of_their_quotas_in_any_order(total, weights):
    parts = split(total, weights)
    quotas = {name: Fraction(total * weight, sum(weights.values())) for name, weight in weights.items()}

    assert sum(parts.values()) == total
    assert parts == split(total, dict(reversed(weights.items())))
    assert min(parts.values()) >= (total >= len(weights))
    assert min(quotas.values()) < 1 or all(abs(parts[name] - quotas[name]) < 1 for name in weights)


@seeded
@given(st.integers(6, 40), st.sets(st.integers(0, 60), max_size=6), weighted)
def test_no_member_gets_more_of_a_smaller_count(maximum, others, weights):
    parts = split_all(maximum, others, weights)

    assert parts[maximum] == split(maximum, weights)
    assert all(sum(each.values()) == count for count, each in parts.items())
    for name in weights:
        own = [parts[count][name] for count in sorted(parts)]
        assert own == sorted(own)


def placed(weights, *arguments, **more):
    division = Division(fleet(weights, *arguments, **more), weights)
    return [division.placement(name, division.due(name)) for name in weights]


def test_a_floor_stays_under_its_ceiling_where_largest_remainder_alone_would_pass_it():
    weights = {"a": 6, "b": 6, "c": 2}
    assert split(10, weights)["c"] > split(11, weights)["c"]

    specs = [each.spec for each in placed(weights, 11, minReplicas=10)]

    assert [(spec["minReplicas"], spec["maxReplicas"]) for spec in specs] == [(5, 5), (4, 5), (1, 1)]


def test_every_count_is_split_and_only_a_shared_signal_gets_a_share():
    signals = [LAG | {"scope": "Shared"}, LAG | {"name": "own", "scope": "Local"}]
    schedules = [window(minReplicas=9, maxReplicas=30), window("off", maxReplicas=0), window("low", minReplicas=1)]
    counts = {"minReplicas": 6, "idle": {"replicas": 1, "after": "1m"}, "fallback": {"replicas": 1}}

    east, west = placed(
        {"a": 2, "b": 1}, 12, {"weir.dev/paused-replicas": "3"}, signals=signals, schedules=schedules, **counts
    )

    assert west.spec == {
        "scaleTargetRef": {"name": "orders"},
        "minReplicas": 2,
        "maxReplicas": 4,
        "idle": {"replicas": 0, "after": "1m"},
        "fallback": {"replicas": 1},
        "signals": [LAG | {"share": "1/3"}, LAG | {"name": "own"}],
        "schedules": [window(minReplicas=3, maxReplicas=10), *schedules[1:]],
    }
    assert (east.spec["minReplicas"], east.spec["idle"]["replicas"], east.spec["signals"][0]["share"]) == (4, 1, "2/3")
    assert [east.pause, west.pause] == [{"weir.dev/paused-replicas": count} for count in "21"]


@pytest.mark.parametrize(("minimum", "floors"), [(0, [0, 0, 0]), (1, [1, 1, 1]), (2, [1, 1, 1]), (4, [2, 1, 1])])
def test_only_a_fleet_that_may_idle_gives_a_member_a_floor_of_zero(minimum, floors):
    assert [each.spec["minReplicas"] for each in placed({"a": 9, "b": 1, "c": 1}, minReplicas=minimum)] == floors
