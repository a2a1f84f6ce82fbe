"""A cutoff, as real EndpointSlices and the real workload controllers show it."""

import pytest

from tests.support.staging import Served, guard
from tests.support.team import promql
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.servers("sandbox")

LONG = {"cutoff": {"observation": "1h"}}
COST = "controller.kubernetes.io/pod-deletion-cost"


def removes_only_what_is_cut_off(served, end):
    """Returns the most pods that were cut off at once."""
    seen_cut, most = set(), 0

    def done():
        nonlocal most
        ready, unready = served.endpoints()
        seen_cut.update(unready)
        most = max(most, len(unready))
        return (len(ready), len(unready), served.replicas()) == (end, 0, end) and ready

    left = eventually(done, 40, interval=0.1)
    assert left == served.first - seen_cut
    return most


def test_pods_leave_the_service_and_the_same_ones_return_with_the_load(team, cluster):
    backlog, served = team.backlog(200), Served(team, 5)
    for name, _ in served.first:
        team.patch("Pod", {"metadata": {"annotations": {COST: "7"}}}, name)
    served.autoscale(backlog.signal(), staging=LONG | {"scaleUp": {"percent": 1, "interval": "1h"}})
    served.has(2, cut=3)
    team.shows("Staging", "Observing")
    team.shows("CutoffReady", "PodsGated")
    assert (team.status()["replicas"], team.status()["staging"]["cutOff"], team.reading()["replicas"]) == (5, 3, 2)

    backlog.set(500)

    assert served.has(5) == served.first
    assert [pod["metadata"]["annotations"] for pod in cluster.items("Pod", team.namespace)] == [{COST: "7"}] * 5


def test_a_deployment_loses_the_pods_that_were_cut_off_first(team):
    served = Served(team, 6)
    staging = {"scaleDown": {"percent": 50, "interval": "3s"}, "cutoff": {"observation": "6s"}}
    served.autoscale(promql(200), staging=staging)

    after_one_step = served.has(4, cut=2)
    after_two = served.has(2, cut=4)
    served.has(2, cut=2)
    assert set.union(*served.endpoints()) == after_one_step
    assert served.has(2) == after_two


@pytest.mark.parametrize(("policy", "at_once"), [("OrderedReady", 1), ("Parallel", 2)])
def test_a_stateful_set_loses_its_highest_ordinals(team, policy, at_once):
    served = Served(team, 4, "StatefulSet", podManagementPolicy=policy, ordinals={"start": 8})
    served.autoscale(promql(200), staging={"cutoff": {"observation": "3s"}})

    assert removes_only_what_is_cut_off(served, 2) == at_once
    assert {name for name, _ in served.has(2)} == {"app-8", "app-9"}


def test_a_rollout_gets_its_pods_back_and_the_fall_waits_for_it(team):
    served = Served(team, 4)
    served.autoscale(promql(200), staging=LONG)
    served.has(2, cut=2)

    def roll(hold):
        team.patch("Deployment", {"spec": {"template": {"metadata": {"annotations": {"sandbox.weir.dev/hold": hold}}}}})

    roll("true")
    team.shows("Staging", "RolloutInProgress")
    served.autoscale(promql(200), staging={"cutoff": {"observation": "2s"}})
    eventually(lambda: len(served.endpoints()[0]) >= 3 and not served.endpoints()[1])
    team.stays_at(4, seconds=4)

    roll("false")
    served.has(2, cut=2)
    served.has(2)


def test_no_pod_stays_cut_off_by_an_autoscaler_that_no_longer_may(team):
    served = Served(team, 3)
    slow = {"scaleDown": {"percent": 50, "interval": "1h"}}
    served.autoscale(promql(100), staging=LONG)
    served.has(1, cut=2)

    team.annotate(paused="true")
    assert served.has(3) == served.first
    team.annotate(paused=None)
    served.has(1, cut=2)

    served.autoscale(promql(100), staging=LONG, schedules=[{"name": "a", "start": "x", "end": "y", "minReplicas": 1}])
    assert served.has(3) == served.first
    served.autoscale(promql(100), staging=LONG)
    served.has(1, cut=2)

    team.delete("Autoscaler")
    assert served.has(3) == served.first
    served.autoscale(promql(200), staging=LONG)
    served.has(2, cut=1)
    served.autoscale(promql(200), staging={"guards": [guard(team.backlog(99))], **slow})
    assert served.has(3) == served.first


def test_a_workload_that_is_woken_on_its_way_to_zero_gets_its_own_pods_back(team):
    backlog, served = team.backlog(0), Served(team, 3)
    served.autoscale(backlog.signal(), minReplicas=0, idle={"after": "1s"}, staging=LONG)
    served.has(0, cut=3)

    backlog.set(300)

    assert served.has(3) == served.first


def test_a_breach_puts_warm_pods_back(team):
    errors, served = team.backlog(0), Served(team, 4)
    served.autoscale(promql(100), staging=LONG | {"guards": [guard(errors, action="Rollback", coolDown="2s")]})
    served.has(1, cut=3)

    errors.set(11)
    assert served.has(4) == served.first
    consistently(lambda: served.endpoints()[0] == served.first, 3)
    errors.set(0)
    served.has(1, cut=3)


def test_pods_without_the_gate_are_reported_and_removed(team):
    team.deploy(4)
    team.autoscale(promql(200), staging=LONG)

    team.reaches(2)
    assert "weir.dev/in-service" in team.shows("CutoffReady", "GateMissing")["message"]
