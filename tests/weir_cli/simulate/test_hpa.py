"""What tests/weir_cli/simulate/test_hpa_model.py cannot wait for, and the corners."""

import pytest

from weir_cli.simulate.hpa import Hpa, Metric


def counts(hpa, count, values):
    """One sync every 15 s."""
    found = []
    for index, value in enumerate(values):
        found.append(count := hpa.sync(15 * index, count, [None if value is None else Metric(value)]))
    return found


@pytest.mark.parametrize(("value", "count"), [(22, 20), (18, 20), (22.001, 23), (17, 17)])
def test_a_value_within_a_tenth_changes_nothing(value, count):
    assert counts(Hpa(1, 48, window=0), 20, [value]) == [count]


@pytest.mark.parametrize("behavior", [None, {}])
def test_the_default_window_is_five_minutes(behavior):
    assert counts(Hpa(1, 48, behavior), 10, [10] + [2] * 20) == [10] * 20 + [2]


def test_only_an_hpa_with_no_behavior_goes_on_growing_after_a_spike():
    assert counts(Hpa(1, 48), 1, [30, 1, 1, 1]) == [4, 8, 16, 30]
    assert counts(Hpa(1, 48, {}), 1, [30, 1, 1, 1]) == [5, 5, 5, 5]


def test_failed_syncs_leave_the_window_empty():
    assert counts(Hpa(1, 48), 12, [12] + [None] * 20 + [1])[-2:] == [12, 1]


def test_a_policy_counts_from_the_start_of_its_period():
    rules = {"scaleUp": {"policies": [{"type": "Pods", "value": 3, "periodSeconds": 60}]}}
    assert counts(Hpa(1, 48, rules), 1, [2, 9, 9, 9, 9, 9]) == [2, 4, 4, 4, 5, 7]


def test_a_disabled_direction_holds():
    rules = {"scaleDown": {"selectPolicy": "Disabled", "stabilizationWindowSeconds": 0}}
    assert counts(Hpa(1, 48, rules), 5, [1, 8, 1]) == [5, 8, 8]


def test_the_largest_of_several_metrics_wins():
    assert Hpa(1, 48).sync(0, 4, [Metric(2), Metric(700, 100), None]) == 7
