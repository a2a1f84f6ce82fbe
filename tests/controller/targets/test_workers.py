"""Connect's workers follow the tasks wanted of them. The signal counts every connector, so these run alone."""

import pytest

from tests.support.cluster import restarted
from tests.support.sinks import sink
from tests.support.team import HPA, SYNCS, promql, rest
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.workloads import HOLD

pytestmark = pytest.mark.servers("alone")

TASKS = {"name": "tasks", "connectionRef": {"name": "connect"}, "kafkaConnect": {}, "target": {"averageValue": 4}}


def start_pending_pods(team):
    for pod in team.cluster.items("Pod", team.namespace):
        team.patch("Pod", {"metadata": {"annotations": {HOLD: None}}}, pod["metadata"]["name"])


def one_worker(team, **spec):
    team.patch("Connection", {"spec": {"refreshInterval": "1s"}}, "connect")
    team.deploy(name="workers", annotations={HOLD: "true"})
    eventually(lambda: team.cluster.items("Pod", team.namespace))
    start_pending_pods(team)
    team.autoscale(TASKS, name="workers", **spec)
    team.shows("SignalsHealthy", "AllKnown", "workers")


def test_workers_come_before_tasks_and_go_after_them(sandbox, team, connect):
    (name, _), _ = sink(team, connect), sink(team, connect, tasks=2)
    one_worker(team)
    team.serves("workers.tasks", 3)

    team.autoscale(promql(600), connector=rest(name))

    team.reaches(2, "workers")
    team.serves("workers.tasks", 8)
    team.shows("ScalingLimited", "WaitingForWorkers")
    consistently(lambda: connect.tasks_max(name) == 1, 4)
    with restarted(sandbox, "connect-2"):  # the new pod's real worker
        start_pending_pods(team)
        connect.runs(name, 6)
        assert len({task["worker_id"] for task in connect.status(name)["tasks"]}) == 2

        connect.command(name, "pause")  # which keeps the tasks, so the workers must stay too
        team.shows("ScalingLimited", "ConnectorPaused")
        team.autoscale(promql(100), connector=rest(name))
        team.stays_at(2, "workers", SYNCS)
        connect.command(name, "resume")
        team.reaches(1, "workers")
        assert connect.tasks_max(name) == 1
    connect.runs(name, 1)


def test_the_wait_for_workers_is_bounded_and_they_scale_in_slowly_by_default(team, connect):
    name, _ = sink(team, connect)
    one_worker(team, behavior=None)

    team.autoscale(promql(600), connector=rest(name, workerWait="6s"))

    team.shows("ScalingLimited", "WaitingForWorkers")
    connect.runs(name, 6)
    assert team.get("Deployment", "workers")["status"]["readyReplicas"] == 1
    down = team.get(HPA, "workers")["spec"]["behavior"]["scaleDown"]
    assert [(policy["value"], policy["periodSeconds"] > 300) for policy in down["policies"]] == [(1, True)]
