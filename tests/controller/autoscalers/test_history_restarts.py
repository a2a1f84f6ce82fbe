"""`status.history` over a restart of the controller."""

import pytest

from tests.support.cluster import stopped
from tests.support.history import has_history
from tests.support.team import promql

pytestmark = pytest.mark.servers("alone")


def test_a_change_while_no_controller_ran_is_recorded_and_none_twice(team, sandbox):
    backlog = team.backlog(300)
    team.deploy(1)
    team.autoscale(backlog.signal(), promql(100))
    has_history(team, (1, 3, "Signal"))

    with stopped(sandbox, "controller"):
        backlog.set(500)
        team.reaches(5)
    missed = has_history(team, (1, 3, "Signal"), (3, 5, "Signal"))[-1]
    assert "value" not in missed

    team.annotate(paused="true")
    team.shows("ScalingLimited", "Paused")
    with stopped(sandbox, "controller"):
        team.cluster.kubectl("-n", team.namespace, "scale", "deployment/app", "--replicas=7")
    assert has_history(team, (1, 3, "Signal"), (3, 5, "Signal"), (5, 7, "External"))[-1]["by"] == "kubectl"
