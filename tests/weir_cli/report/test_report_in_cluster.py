"""`weir report` on what a live adapter serves, with the Prometheus that it finds by itself."""

import json
import subprocess

import pytest

from tests.support.commands import environment
from tests.support.team import promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def test_a_teams_rescales_and_time_at_the_maximum_reach_the_report(sandbox, team):
    team.deploy(1)
    team.autoscale(promql(900), maxReplicas=3)
    team.patch("Autoscaler", {"metadata": {"labels": {"team": "pay"}}})
    team.reaches(3)

    def reported():
        command = ["weir", "report", "--since=10m", "--by=team", "-n", team.namespace, "-o", "json"]
        result = subprocess.run(command, env=environment(sandbox), capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        pay = next(row for row in report["groups"] if row["name"] == "pay")
        assert report["total"]["rescales"] == len(team.status().get("history", ())) > 0
        assert 0 < pay["atMaximumHours"] <= pay["observedHours"] < pay["replicaHours"] <= pay["peakReplicaHours"]
        assert pay["overObjectiveHours"] is None
        return True

    eventually(reported, timeout=180, interval=8)
