"""A JobScaler across restarts of the controller, and with Jobs turned off."""

import pytest

from tests.support.cluster import restarted
from tests.support.jobs import Jobs
from tests.support.team import promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("alone")


def test_a_new_controller_keeps_to_the_maximum_and_one_with_jobs_off_says_so(sandbox, team):
    jobs = Jobs(team)
    jobs.scale(promql(5000), maxReplicas=3)
    pods = eventually(lambda: len(found := jobs.running_pods()) == 3 and found)

    with restarted(sandbox, "controller", "--enable-jobs=false"):
        jobs.shows("Ready", "JobsOff")
        jobs.end(pods[0])
        jobs.reaches(2)
        assert jobs.created() == 3

    jobs.reaches(3)
    jobs.shows("ScalingLimited", "MaxReplicas")
    jobs.stays_at(3, 2)
    assert jobs.created() == 4
