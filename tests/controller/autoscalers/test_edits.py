"""An edit reaches the adapter before it reaches the HPA."""

import pytest

from tests.support.cluster import stopped
from tests.support.team import HPA, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("alone")


def test_an_hpa_that_holds_an_old_target_is_served_in_proportion(sandbox, team):
    before = {"up": promql(60, 10), "down": promql(60_000, 10_000), "kind": promql(60, 10)}
    after = {"up": before["down"], "down": before["up"], "kind": promql(900) | {"target": {"value": 900}}}
    for name, signal in before.items():
        team.deploy(6, name)
        team.autoscale(signal, name=name, maxReplicas=50)
    eventually(lambda: all(team.get(HPA, name) for name in before))

    with stopped(sandbox, "controller"):
        for name, signal in after.items():
            team.autoscale(signal, name=name, maxReplicas=50)
        team.serves("up.load", 60_000)
        team.refuses("kind.load", "another kind of target", selector="weir.dev/average-value=10")

        team.stays_at(6, "up")
        assert (team.replicas("down"), team.replicas("kind")) == (6, 6)
