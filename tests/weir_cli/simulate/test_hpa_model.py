"""The simulator's model of the HPA and the real controller are given the same values, and must pick the same counts.

Each value stays until the real count has settled, and times have only lower limits, so a slow machine changes nothing.
"""

import math
import re
import time

import pytest

from tests.support.team import HPA, behavior
from tests.support.waiting import eventually
from weir_cli.simulate.hpa import Hpa, Metric
from weir_core.quantity import parse_quantity

pytestmark = pytest.mark.servers("sandbox")

SYNC = 2
TARGET = 100


def rule(kind, value, period):
    return {"type": kind, "value": value, "periodSeconds": period}


CASES = {
    "tolerance": (10, [1100, 900, 1110, 1090, 1070], {"behavior": behavior()}, [12, 11]),
    "growth with no behavior": (1, [2500], {}, [4, 8, 16, 20]),
    "growth with the default behavior": (3, [1300], {"behavior": {"scaleDown": {"selectPolicy": "Max"}}}, [7, 13]),
    "the slower of two policies": (
        2,
        [1000],
        {"behavior": {"scaleUp": {"selectPolicy": "Min", "policies": [rule("Pods", 3, 3), rule("Percent", 50, 3)]}}},
        [3, 5, 8, 10],
    ),
    "policies on the way down": (
        12,
        [100],
        {"behavior": behavior(policies=[rule("Percent", 30, 3), rule("Pods", 2, 3)]), "minReplicas": 2},
        [8, 5, 3, 2],
    ),
    "the scale-down window": (9, [300], {"behavior": behavior(12)}, [3]),
    "a dip inside the window": (4, [800, 200, 1000], {"behavior": behavior(600)}, [8, 10]),
    "a dip with no behavior": (4, [800, 200, 1000], {}, [8, 10]),
    "the scale-up window": (2, [500], {"behavior": {"scaleUp": {"stabilizationWindowSeconds": 10}}}, [5]),
    "a count over the maximum": (14, [300], {"behavior": behavior(), "maxReplicas": 6}, [6, 3]),
}


def modelled(count, values, spec, others=()):
    """For each value: the counts that the model picks in a minute, and the seconds from its first sync to the last."""
    hpa, now = Hpa(spec.get("minReplicas", 1), spec.get("maxReplicas", 20), spec.get("behavior")), 0
    for value in values:
        counts, took = [], 0
        for waited in range(0, 60, SYNC):
            now += SYNC
            if (wanted := hpa.sync(now, count, [Metric(value, TARGET), *others])) != count:
                counts.append(count := wanted)
                took = waited
        yield value, counts, count, took


def rescales(team):
    events = sorted(team.events(HPA), key=lambda event: event["metadata"]["name"])  # which ends in its time
    return [int(re.match(r"New size: (\d+)", e["message"])[1]) for e in events if e["reason"] == "SuccessfulRescale"]


def settles(team, value, count, so_far):
    def has_acted_on_the_value():
        status = team.get(HPA).get("status", {})
        shown = (status.get("currentMetrics") or [{}])[0].get("external", {}).get("current", {}).get("averageValue", 0)
        assert round(parse_quantity(shown) * 1000) == math.ceil(value * 1000 / count)
        assert (status["currentReplicas"], team.replicas(), rescales(team)) == (count, count, so_far)
        return True

    eventually(has_acted_on_the_value)


@pytest.mark.parametrize(("start", "values", "spec", "expected"), CASES.values(), ids=CASES)
def test_the_model_picks_the_counts_of_the_real_controller(team, start, values, spec, expected):
    team.deploy(start)
    metric = team.external_metric("load", values[0])
    eventually(lambda: team.external("load").ok)
    eventually(lambda: team.get("Deployment").get("status", {}).get("replicas") == start)
    began, so_far = time.monotonic(), []
    team.hand_written_hpa(metric, **{"behavior": None} | spec)

    for value, counts, count, took in modelled(start, values, spec):
        team.external_metric("load", value)
        so_far += counts
        settles(team, value, count, so_far)
        assert time.monotonic() - began >= took - len(counts) * SYNC / 2

    assert so_far == expected


def test_a_failed_metric_stops_only_the_way_down_in_both(team):
    team.deploy(2)
    load, spec = team.external_metric("load", 600), {"behavior": behavior()}
    missing = {"type": "External", "external": load["external"] | {"metric": {"name": "missing"}}}
    team.serves("load", 600)
    team.hand_written_hpa(load, metrics=[load, missing], **spec)
    settles(team, 600, 6, [6])

    team.external_metric("load", 200)
    team.serves("load", 200)

    eventually(lambda: team.cluster.condition(HPA, "app", team.namespace, "ScalingActive")["status"] == "False")
    team.stays_at(6)
    assert [counts for _, counts, _, _ in modelled(2, [600, 200], spec, [None])] == [[6], []]
