"""A gRPC plug-in, from its push to the Deployment."""

import pytest

from tests.support.plugin import Plugin
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def test_a_push_wakes_a_deployment_that_is_read_once_an_hour(team, tmp_path, request):
    plugin = Plugin(tmp_path, "horse")
    port, jobs = plugin.listen(), plugin.queue("jobs")
    plugin.start()
    request.addfinalizer(plugin.stop)
    team.secret("plugin", password="horse")
    login = [{"name": "password", "secretKeyRef": {"name": "plugin", "key": "password"}}]
    system = {"address": f"127.0.0.1:{port}", "metadata": login}
    team.apply("Connection", "plugin", {"grpc": system, "refreshInterval": "1h"})
    query = {"metadata": [{"name": "queue", "value": "jobs"}], "push": True, "divideByTarget": True}
    team.deploy(0)
    team.autoscale(
        {"name": "jobs", "connectionRef": {"name": "plugin"}, "grpc": query, "target": {"averageValue": 1}},
        minReplicas=0,
    )
    team.shows("Active", "Idle")
    eventually(lambda: jobs.streams)
    assert team.replicas() == 0

    jobs.set(15)
    jobs.push(True)

    team.reaches(3, timeout=25)
    assert {(ref.namespace, ref.name) for ref in jobs.asked} == {(team.namespace, "app")}
