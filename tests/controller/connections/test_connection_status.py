"""The Ready condition of a Connection, and of what names one."""

import pytest

from tests.support.jobs import Jobs
from tests.support.kafka import unique
from tests.support.team import closed_address, promql, resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def shows(cluster, name, namespace, reason):
    def condition():
        found = cluster.condition("Connection" if namespace else "ClusterConnection", name, namespace, "Ready")
        assert found.get("reason") == reason
        return found

    return eventually(condition)


def test_ready_follows_the_connection_and_its_secret_and_each_change_is_one_write(team, cluster):
    jobs, signal = Jobs(team), promql(300, connectionRef={"name": "late"})
    team.deploy()
    team.autoscale(signal)
    jobs.scale(signal)
    missing = team.shows("Ready", "ConnectionNotFound")
    assert (missing["status"], missing["message"].partition(":")[0]) == ("False", "signal load")
    assert jobs.shows("Ready", "ConnectionNotFound")["status"] == "False"

    team.apply("Connection", "late", {"prometheus": {"urlFrom": {"secretKeyRef": {"name": "where", "key": "url"}}}})
    assert "label secret where" in shows(cluster, "late", team.namespace, "SecretNotReadable")["message"]
    team.shows("Ready", "SecretNotReadable")
    jobs.shows("Ready", "SecretNotReadable")

    team.secret("where", url=team.env["prometheus"])
    shows(cluster, "late", team.namespace, "Resolved")
    team.shows("Ready", "HPAInPlace")
    jobs.shows("Ready", "Watching")
    team.reaches(3)

    team.secret("where", url=f"http://{closed_address()}")
    team.shows("SignalsHealthy", "Unreachable")
    assert team.shows("Ready", "HPAInPlace")["status"] == "True", "a source that is down leaves it true"
    header, row = cluster.kubectl("get", "connections.weir.dev", "late", "-n", team.namespace).stdout.splitlines()
    assert (header.split()[:3], row.split()[:3]) == (["NAME", "READY", "REASON"], ["late", "True", "Resolved"])
    assert sum("/connections/late/" in each["requestURI"] for each in cluster.writes("controller", team.namespace)) == 2


def test_only_the_owner_of_a_cluster_connection_is_told_the_name_of_its_secret(team, cluster):
    name, secret = unique("shared"), unique("private")
    allow = [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": team.namespace}}}]
    spec = {"prometheus": {"urlFrom": {"secretKeyRef": {"name": secret, "key": "url"}}}, "allow": allow}
    cluster.apply(resource("ClusterConnection", name, spec))
    try:
        team.deploy()
        team.autoscale(promql(1, connectionRef={"kind": "ClusterConnection", "name": name}))

        assert secret in shows(cluster, name, None, "SecretNotReadable")["message"]
        for kind in ("Ready", "SignalsHealthy"):
            message = team.shows(kind, "SecretNotReadable")["message"]
            assert (name in message, secret in message) == (True, False)
    finally:
        cluster.delete("ClusterConnection", name)
