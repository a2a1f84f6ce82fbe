"""Staged changes across a restart of the controller."""

import pytest

from tests.support.cluster import restarted
from tests.support.staging import Served
from tests.support.team import Team, promql
from tests.support.waiting import consistently

pytestmark = pytest.mark.servers("alone")


def test_a_new_controller_keeps_the_pace_and_frees_the_pods_of_a_deleted_autoscaler(sandbox, team, make_namespace):
    kept, deleted = Served(team, 5), Served(Team(team.cluster, team.kafka, make_namespace()), 3)
    staging = {"scaleDown": {"percent": 50, "interval": "1h"}, "cutoff": {"observation": "1h"}}
    kept.autoscale(promql(100), staging=staging)
    deleted.autoscale(promql(100), staging=staging)
    serving = kept.has(3, cut=2)
    deleted.has(2, cut=1)
    team.shows("Staging", "SteppingDown")
    progress = team.status()["staging"]

    sandbox.stop("controller")
    try:
        deleted.team.delete("Autoscaler")
    finally:
        sandbox.start("controller")

    assert deleted.has(3) == deleted.first
    consistently(lambda: kept.endpoints()[0] == serving, 3)
    assert team.status()["staging"] == progress


def test_with_cutoffs_off_an_autoscaler_is_told_and_still_scales(sandbox, team):
    served = Served(team, 3)

    with restarted(sandbox, "controller", "--enable-cutoff=false"):
        served.autoscale(promql(100), staging={"cutoff": {"observation": "1h"}})
        assert "cutoff.enabled" in team.shows("CutoffReady", "CutoffOff")["message"]
        served.has(1)
