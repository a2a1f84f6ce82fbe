"""`weir explain`, `weir top` and `weir doctor`, run as a user runs them."""

import json
import os
import pty
import signal
import subprocess
from functools import partial

import pytest
import yaml

from tests.support.commands import environment, run
from tests.support.team import closed_address, promql
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


@pytest.fixture
def limited(team):
    """Lag 90 on 4 partitions with a target of 10, as the Autoscaler `app`."""
    team.deploy()
    team.autoscale(team.backlog(90, partitions=4).signal(10))
    team.reaches(4)
    eventually(lambda: team.status().get("replicas") == 4 and team.status().get("history", [{}])[-1].get("to") == 4)
    return team


def test_explain_tells_the_value_the_wish_the_limit_and_what_the_hpa_did(sandbox, limited):
    text = run(sandbox, "weir", "explain", "app", "-n", limited.namespace)
    found = json.loads(run(sandbox, "weir", "explain", "autoscaler/app", f"-n={limited.namespace}", "-ojson"))

    assert "Deployment/app is at 4" in text
    assert "90 records" in text
    assert "backlog wins, and wishes for 9; the partition count makes that 4." in text
    assert "The count last changed" in text
    assert [found[key] for key in ("winner", "wish", "granted", "limit")] == ["backlog", 9, 4, "PartitionLimit"]
    assert (found["signals"][0]["value"], found["signals"][0]["target"]) == (90, {"averageValue": 10})
    assert found["signals"][0]["ageSeconds"] >= 0


def test_explain_counts_native_metrics_and_says_why_a_count_does_not_fall(sandbox, team):
    team.deploy()
    team.autoscale(
        promql(0.75, 0.5), promql("absent(vector(1))", name="gone"), metrics=[team.external_metric("five", 500)]
    )
    team.reaches(5)

    def explained():
        text = run(sandbox, "kubectl", "weir", "explain", "app", "-n", team.namespace)
        assert "External/five wins, and wishes for 5." in text
        return text

    text = eventually(explained)
    assert "gone is unknown (EmptyResult), so the count cannot fall" in text
    assert "0.75" in text
    assert "750m" not in text


def test_the_namespace_comes_from_the_context_as_in_kubectl(sandbox, limited, tmp_path):
    config = yaml.safe_load(sandbox.control_plane.kubeconfig.read_text())
    ours = config["contexts"][0]["context"] | {"namespace": limited.namespace}
    config["contexts"].append({"name": "ours", "context": ours})
    (path := tmp_path / "config").write_text(yaml.safe_dump(config))

    assert "is at 4" in run(sandbox, "weir", "explain", "app", "--context", "ours", KUBECONFIG=str(path))
    assert "no Autoscaler 'app' in namespace default" in run(sandbox, "weir", "explain", "app", code=1)
    assert "Error: " in run(sandbox, "weir", "top", "--context", "missing", code=1)
    everywhere = json.loads(run(sandbox, "weir", "explain", "app", "-A", "-o", "json"))["items"]
    assert limited.namespace in {found["namespace"] for found in everywhere}
    config["clusters"][0]["cluster"]["server"] = f"https://{closed_address()}"
    path.write_text(yaml.safe_dump(config))
    assert "cannot be reached" in run(sandbox, "weir", "doctor", "--kubeconfig", path, code=1)


def test_top_puts_trouble_first_and_is_live_on_a_terminal(sandbox, limited):
    limited.autoscale(promql(1), name="zombie")
    limited.shows("Ready", "TargetNotFound", "zombie")

    rows = [line.split() for line in run(sandbox, "weir", "top", "-n", limited.namespace).splitlines()]

    assert (rows[1][0], rows[1][-1]) == ("zombie", "TargetNotFound")
    assert rows[2] == ["app", "Deployment/app", "4", "9", "1-4", "backlog=90", "records", "PartitionLimit"]
    assert limited.namespace in run(sandbox, "weir", "top", "-A")

    screen, terminal = pty.openpty()
    variables = environment(sandbox) | {"TERM": "xterm", "COLUMNS": "150", "LINES": "30"}
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores SIGINT
    command = ["weir", "top", "-n", limited.namespace]
    with subprocess.Popen(command, stdout=terminal, env=variables, preexec_fn=interruptible) as top:
        try:
            eventually(lambda: b"zombie" in os.read(screen, 65536), interval=0)
            limited.autoscale(promql(1), name="newcomer")
            eventually(lambda: b"newcomer" in os.read(screen, 65536), interval=0)
        finally:
            top.send_signal(signal.SIGINT)
    assert top.returncode == 0


def test_doctor_tries_each_connection_from_the_adapter(sandbox, team):
    login = {"bearerToken": {"secretKeyRef": {"name": "token", "key": "token"}}}
    team.apply("Connection", "gone", {"kafka": {"bootstrapServers": [closed_address()]}})
    team.apply("Connection", "locked", {"prometheus": {"url": team.env["prometheus"], **login}})

    text = run(sandbox, "weir", "doctor", "-n", team.namespace, code=1)
    checks = json.loads(run(sandbox, "weir", "doctor", "-n", team.namespace, "-o", "json", code=1))["checks"]

    ours = {c["subject"].rpartition("/")[2]: c["status"] for c in checks if c["subject"].startswith("Connection ")}
    assert ours == {"kafka": "ok", "prom": "ok", "connect": "ok", "gone": "failed", "locked": "failed"}
    assert f"Cure: run: kubectl -n {team.namespace} label secret token weir.dev/readable=true" in text


def test_doctor_skips_what_a_team_may_not_see(sandbox, cluster, team):
    cluster.as_service_account("developer", team.namespace)
    account = f"--serviceaccount={team.namespace}:developer"
    cluster.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", account, "-n", team.namespace)
    kubeconfig = sandbox.control_plane.write_kubeconfig(team.namespace, cluster.token("developer", team.namespace))

    answer = run(sandbox, "weir", "doctor", "-n", team.namespace, "--kubeconfig", kubeconfig, "-o", "json")

    statuses = {check["subject"]: check["status"] for check in json.loads(answer)["checks"]}
    assert (statuses["Installation"], statuses[f"Connection {team.namespace}/kafka"]) == ("skipped", "ok")


def test_commands_flags_and_names_complete_in_the_shell_and_under_kubectl(sandbox, team):
    team.autoscale(promql(1), name="orders")
    line = f"weir explain -n {team.namespace} or"

    in_bash = run(sandbox, "weir", _WEIR_COMPLETE="complete_bash", COMP_WORDS=line, COMP_CWORD="4")

    assert in_bash.split() == ["orders"]
    assert run(sandbox, "kubectl", "__complete", "weir", "doc").split()[0] == "doctor"
    assert run(sandbox, "kubectl", "__complete", *line.split()).split()[0] == "orders"
    assert run(sandbox, "kubectl", "__complete", "weir", "top", "-n", team.namespace[:-1]).split()[0] == team.namespace
