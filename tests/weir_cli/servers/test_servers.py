"""The two servers' flags and lives. These restart shared servers, so they run one at a time."""

import json
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.support.cluster import WebClient, restarted, stopped
from tests.support.scenarios import two_connectors_scale_independently
from tests.support.team import EXTERNAL, HPA, READINGS, Team, promql
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.pki import LOOPBACK, KeyPair

pytestmark = pytest.mark.servers("alone")

ADMIN = {"X-Remote-User": "admin", "X-Remote-Group": "system:masters"}


def test_a_hand_written_hpa_scales_with_no_controller_running(sandbox, team):
    backlog = team.backlog(950)
    selector = {"matchLabels": {"connection": "kafka", "group": backlog.group}}
    target = {"type": "AverageValue", "averageValue": "100"}
    lag = {
        "type": "External",
        "external": {"metric": {"name": "kafka-consumer-lag", "selector": selector}, "target": target},
    }

    with stopped(sandbox, "controller"):
        for name, metric in (("lag", lag), ("query", team.external_metric("checkouts", 950))):
            team.deploy(name=name)
            team.hand_written_hpa(metric, name, name)
        team.reaches(10, "lag")
        team.reaches(10, "query")


def test_with_the_custom_api_workloads_and_connectors_scale_by_object_metrics(sandbox, team, connect):
    team.deploy()
    team.autoscale(team.backlog(950).signal())
    team.reaches(10)

    with restarted(sandbox, "controller", "--metrics-api", "custom"):
        eventually(lambda: team.get(HPA)["spec"]["metrics"][0]["type"] == "Object")
        team.autoscale(promql(300))
        two_connectors_scale_independently(team, connect, "Object")
        team.reaches(3)


def test_the_controller_keeps_to_its_selection_and_logs_json(sandbox, team, cluster, kafka, make_namespace, tmp_path):
    other = Team(cluster, kafka, make_namespace())
    flags = ("--namespaces", team.namespace, "--label-selector", "shard in (a)", "--log-format", "json")
    flags += ("--field-selector", "metadata.name!=unnamed", "--log-file", str(tmp_path / "log"))
    scalers = ((other, "app", "a"), (team, "unlabelled", "b"), (team, "unnamed", "a"), (team, "app", "a"))

    with restarted(sandbox, "controller", *flags):
        for each, name, shard in scalers:
            each.deploy(name=name)
            each.autoscale(promql(200), name=name)
            each.patch("Autoscaler", {"metadata": {"labels": {"shard": shard}}}, name)
        team.reaches(2)

        assert (other.status(), team.status("unlabelled"), team.status("unnamed")) == ({}, {}, {})
        first = (tmp_path / "log").read_text().splitlines()[0]
        assert json.loads(first).keys() == {"time", "level", "logger", "msg"}
        assert first in sandbox.log("controller")


def test_loopback_is_refused_once_it_is_denied_and_metrics_can_be_open(sandbox, team):
    team.autoscale(promql(1), team.backlog(1).signal())
    flags = ("--deny-cidr", "127.0.0.0/8", "--metrics-auth=false")

    with restarted(sandbox, "adapter-2", *flags):
        adapter = WebClient(sandbox.weir.url("adapter-2"), sandbox.env["ca"], sandbox.control_plane.admin_token)
        for signal in ("load", "backlog"):
            path = f"{EXTERNAL}/namespaces/{team.namespace}/app.{signal}"
            eventually(lambda path=path: "AddressDenied" in adapter.get(path).text)
        page = WebClient(sandbox.weir.metrics_url("adapter-2").replace("https", "http")).get("/metrics").text
        labels = f'autoscaler="app",label_team="",namespace="{team.namespace}",signal="load"'
        assert f"weir_signal_known{{{labels}}} 0.0" in page


def test_the_serving_certificate_rotates_without_a_restart(sandbox):
    address = urlsplit(sandbox.env["adapter"])

    pair = sandbox.control_plane.authority.issue("adapter", hosts=["weir-adapter.weir-system.svc", *LOOPBACK])

    eventually(lambda: ssl.get_server_certificate((address.hostname, address.port)) == pair.cert.read_text())


def test_the_front_proxys_ca_rotates_without_a_restart(sandbox, cluster, team, tmp_path):
    plane, path = sandbox.control_plane, f"/apis/metrics.weir.dev/v1alpha1/namespaces/{team.namespace}/readings"
    old = KeyPair(tmp_path / "old.crt", tmp_path / "old.key")
    old.cert.write_bytes(plane.front_proxy.cert.read_bytes())
    old.key.write_bytes(plane.front_proxy.key.read_bytes())
    pid = sandbox.env["pids"]["adapter"]

    def accepted(pair):
        try:
            return WebClient(sandbox.env["adapter"], sandbox.env["ca"], cert=pair).get(path, ADMIN).ok
        except OSError:
            return False

    assert accepted(old)
    plane.front_proxy_authority.cert.unlink()
    new = plane.front_proxy_authority.issue("front-proxy-client")  # by a new CA, which kube-apiserver publishes
    eventually(lambda: accepted(new), 90)
    only_new = {"data": {"requestheader-client-ca-file": plane.front_proxy_authority.cert.read_text()}}
    cluster.patch("ConfigMap", "extension-apiserver-authentication", "kube-system", only_new)

    eventually(lambda: not accepted(old))
    sandbox.weir.wait_until_available()
    eventually(lambda: cluster.raw(path).ok, 90)
    assert sandbox.env["pids"]["adapter"] == pid


def leader(cluster):
    return cluster.get("Lease", "weir-controller", "weir-system")["spec"]["holderIdentity"]


def test_a_frozen_leader_is_replaced_and_writes_nothing_when_it_wakes(sandbox, cluster, team):
    first = eventually(lambda: leader(cluster))
    team.deploy()
    with restarted(sandbox, "controller-2"):
        sandbox.freeze("controller")
        try:
            team.autoscale(promql(300))
            team.reaches(3)
            assert leader(cluster) != first
        finally:
            sandbox.thaw("controller")
        eventually(lambda: "lost the Lease" in sandbox.log("controller"))
        assert team.namespace + "/app: HPACreated" not in sandbox.log("controller")
        assert "weir_controller_leader 0.0" in WebClient(sandbox.env["controller_metrics"]).get("/metrics").text

    # The second gave the Lease up as it stopped.
    assert leader(cluster) in ("", first)
    team.autoscale(promql(300), maxReplicas=2)
    team.reaches(2)


def test_both_servers_catch_up_after_kube_apiserver_restarts(sandbox, team):
    team.deploy()
    team.autoscale(promql(200))
    team.reaches(2)
    pids = sandbox.env["pids"]

    sandbox.restart("kube-apiserver")
    sandbox.weir.wait_until_available()
    team.autoscale(promql(900), maxReplicas=4)

    team.reaches(4, timeout=120)
    assert [sandbox.env["pids"][name] for name in ("adapter", "controller")] == [pids["adapter"], pids["controller"]]


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_controller_restart_neither_forgets_nor_shortens_the_idle_timer(sandbox, team, how):
    team.deploy()
    created = time.monotonic()
    team.autoscale(promql(0), idle={"after": "16s"})
    since = eventually(lambda: team.status().get("timers", {}).get("quietSince"))
    team.stays_at(1, seconds=3)

    getattr(sandbox, how)("controller")
    sandbox.start("controller")

    team.reaches(0)
    assert time.monotonic() - created >= 16
    assert team.status()["timers"]["quietSince"] == since


def test_an_adapter_rollout_causes_neither_a_fallback_nor_a_change_of_count(sandbox, cluster, team):
    team.deploy()
    team.autoscale(team.backlog(300).signal(), fallback={"replicas": 9, "after": "1s"}, idle={"after": "1s"})
    team.reaches(3)

    def route_to(name):
        port = urlsplit(sandbox.weir.url(name)).port
        for service in cluster.items("APIService", labels="app.kubernetes.io/name=weir"):
            cluster.patch("APIService", service["metadata"]["name"], None, {"spec": {"service": {"port": port}}})

    with restarted(sandbox, "adapter-2"):
        route_to("adapter-2")
        sandbox.restart("adapter")
        route_to("adapter")

    consistently(lambda: team.replicas() == 3 and team.hpa_bounds() == (1, 12), 12)
    assert {event["reason"] for event in team.events()} <= {"HPACreated", "Rescaled"}
    assert eventually(lambda: [change["to"] for change in team.status().get("history", ())]) == [3]


def test_the_fallback_works_when_the_adapter_is_gone(sandbox, team):
    team.deploy(0)
    team.autoscale(promql(0), idle={"after": "1s"}, fallback={"replicas": 2, "after": "3s"})
    team.shows("Active", "Idle")

    with stopped(sandbox, "adapter"):
        team.reaches(2)
        team.shows("SignalsHealthy", "AdapterUnavailable")

    team.reaches(0)


def test_sigterm_lets_a_request_under_way_finish(sandbox, team):
    with socket.create_server(("127.0.0.1", 0)) as silent, restarted(sandbox, "adapter-2"):
        silent.settimeout(30)
        team.apply(
            "Connection",
            "silent",
            {"prometheus": {"url": f"http://127.0.0.1:{silent.getsockname()[1]}"}, "refreshInterval": "5s"},
        )
        adapter = WebClient(sandbox.weir.url("adapter-2"), sandbox.env["ca"], sandbox.control_plane.admin_token)
        lag = f"{EXTERNAL}/namespaces/{team.namespace}/kafka-consumer-lag?labelSelector=connection=silent,group=g"
        eventually(lambda: "WrongConnection" in adapter.get(lag).text)  # so this replica knows of it
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(adapter.get, f"{READINGS}/namespaces/{team.namespace}/connectionchecks/silent")
            with silent.accept()[0]:  # so the request is under way
                sandbox.stop("adapter-2")

        assert answer.result().json()["error"]["reason"] == "Timeout"
        assert "Traceback" not in sandbox.log("adapter-2")
