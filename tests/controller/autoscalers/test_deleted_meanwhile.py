"""An idle Autoscaler that no controller handles any more."""

import pytest

from tests.support.cluster import restarted, stopped
from tests.support.team import HPA, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("alone")


def put_to_sleep(team):
    team.deploy(2)
    team.autoscale(promql(0), minReplicas=2, idle={"after": "1s"})
    team.patch("Autoscaler", {"metadata": {"labels": {"shard": "a"}}})
    team.reaches(0)


def test_it_is_deleted_at_once_and_its_workload_raised_when_a_controller_is_back(sandbox, team):
    put_to_sleep(team)

    with stopped(sandbox, "controller"):
        team.delete("Autoscaler")
        assert team.get("Autoscaler") is None

    team.reaches(2)
    eventually(lambda: team.get(HPA) is None)


def test_one_that_loses_the_controllers_label_is_not_left_at_zero_and_keeps_its_hpa(sandbox, team):
    with restarted(sandbox, "controller", "--label-selector", "shard=a"):
        put_to_sleep(team)

        team.patch("Autoscaler", {"metadata": {"labels": None}})

        team.reaches(2)
        assert team.get(HPA)


def test_a_controller_that_allows_only_preview_lets_go_of_it(sandbox, team):
    put_to_sleep(team)

    with restarted(sandbox, "controller", "--metrics-api", "none"):
        team.shows("Ready", "PreviewOnly")
        assert (team.replicas(), team.get(HPA)) == (2, None)
