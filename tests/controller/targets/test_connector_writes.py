"""What the controller writes to Connect, and what it never does."""

import base64
import json
import socket

import pytest

from tests.support.cluster import SINK_CLASS
from tests.support.kafka import unique
from tests.support.sinks import sink
from tests.support.stand_ins import ConnectGateway, serving
from tests.support.team import HPA, SYNCS, Team, closed_address, promql, rest
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.pki import LOOPBACK, Authority

pytestmark = pytest.mark.servers("sandbox")

SECRETS = {"db.password": "inline-hunter2", "api.key": "${file:/run/keys.properties:api}"}


@pytest.fixture
def gateway(team):
    """The Connection `connect` leads through it."""
    gateway = ConnectGateway(team.env["connect"])
    with serving(gateway) as port:
        team.patch("Connection", {"spec": {"kafkaConnect": {"url": f"http://127.0.0.1:{port}"}}}, "connect")
        yield gateway


def without_patch(method, path, body):
    """A worker from before Kafka 3.8."""
    return (405, {"error_code": 405}) if method == "PATCH" else None


def test_only_tasks_max_is_written_and_only_when_it_differs(team, connect, gateway, sandbox):
    name, _ = sink(team, connect, name=unique("a sink ünïcode + more?"), tasks=2, config=SECRETS)
    before = connect.config(name)
    team.autoscale(promql(200), connector=rest(name))
    team.shows("Ready", "HPAInPlace")
    assert team.get("ScaleProxy")["spec"]["replicas"] == 2
    consistently(lambda: gateway.writes == [], SYNCS)

    team.autoscale(promql(400), connector=rest(name))

    connect.runs(name, 4)
    assert connect.config(name) == before | {"tasks.max": "4"}
    eventually(lambda: team.get("ScaleProxy")["status"]["tasks"] == {"configured": 4, "created": 4, "running": 4})
    eventually(lambda: team.status().get("readyReplicas") == 4)
    assert team.shows("ReplicasReady", "AllReady")["status"] == "True"
    written = len(team.cluster.writes("controller", team.namespace))
    consistently(lambda: gateway.writes == [("PATCH", {"tasks.max": "4"})], SYNCS)
    assert len(team.cluster.writes("controller", team.namespace)) <= written + 1
    said = json.dumps([team.status(), team.events(), team.get("ScaleProxy")]) + sandbox.log("controller")
    assert "hunter2" not in said + sandbox.log("adapter")


def allow_replace(team):
    team.patch("Connection", {"spec": {"kafkaConnect": {"allowConfigReplace": True}}}, "connect")


def test_an_older_worker_gets_a_put_of_the_same_config_only_once_that_is_allowed(team, connect, gateway):
    name, _ = sink(team, connect, config=SECRETS)
    before = connect.config(name)
    gateway.intercept = without_patch

    team.autoscale(promql(300), connector=rest(name))

    assert "allowConfigReplace" in team.shows("ScalingLimited", "PatchUnsupported")["message"]
    assert {method for method, _ in gateway.writes} == {"PATCH"}
    allow_replace(team)
    connect.runs(name, 3)
    assert connect.config(name) == before | {"tasks.max": "3"}


def test_masked_secrets_are_never_written_back(team, connect, gateway):
    name, _ = sink(team, connect, config=SECRETS)

    def masking(method, path, body):
        if method == "GET" and path.endswith("/config"):
            return 200, connect.config(name) | {"db.password": "****************"}
        return without_patch(method, path, body)

    gateway.intercept = masking
    allow_replace(team)
    team.autoscale(promql(300), connector=rest(name))

    team.shows("ScalingLimited", "ConnectorConfigMasked")
    assert {method for method, _ in gateway.writes} == {"PATCH"}
    assert connect.config(name)["db.password"] == SECRETS["db.password"]


def test_a_rebalance_is_waited_out(team, connect, gateway):
    name, _ = sink(team, connect)
    gateway.intercept = lambda method, *_: (409, {}) if method == "PATCH" and len(gateway.writes) <= 3 else None

    team.autoscale(promql(300), connector=rest(name))

    connect.runs(name, 3)
    assert len(gateway.writes) >= 4
    assert [event for event in team.events() if event["type"] == "Warning"] == []


@pytest.mark.parametrize("verb", ["PATCH", "PUT"])
def test_a_connector_that_is_deleted_just_before_the_write_is_not_brought_back(team, connect, gateway, verb):
    name, _ = sink(team, connect)

    def delete_first(method, path, body):
        if method == verb:
            connect.delete(name)
        return without_patch(method, path, body) if verb == "PUT" else None

    gateway.intercept = delete_first
    allow_replace(team)
    team.autoscale(promql(300), connector=rest(name))

    team.shows("Ready", "ConnectorNotFound")
    consistently(lambda: connect.config(name) is None, SYNCS)
    assert team.get(HPA) is None


def test_it_waits_for_connect_and_for_the_connector_and_touches_no_other(team, connect, kafka):
    name, (bystander, topic) = unique("sink"), sink(team, connect, tasks=2)
    team.apply("Connection", "late", {"kafkaConnect": {"url": f"http://{closed_address()}"}})
    team.autoscale(promql(300), connector=rest(name, "late"))
    team.shows("Ready", "Unreachable")

    team.apply("Connection", "late", {"kafkaConnect": {"url": team.env["connect"]}})
    team.shows("Ready", "ConnectorNotFound")
    connect.create_sink(name, topic)

    connect.runs(name, 3)
    assert connect.tasks_max(bystander) == 2
    assert team.get("Autoscaler")["metadata"]["generation"] == 1, "the user's spec is never edited"


def test_a_name_that_connect_cannot_address_is_blamed(team, connect, kafka):
    team.autoscale(promql(300), connector=rest("orders/eu"))

    assert "orders/eu" in team.shows("Ready", "ConnectorNameUnaddressable")["message"]


def test_a_connector_has_one_holder_in_the_whole_cluster_under_any_url(team, connect, cluster, kafka, make_namespace):
    name, _ = sink(team, connect)
    team.autoscale(promql(200), connector=rest(name))
    connect.runs(name, 2)
    other = Team(cluster, kafka, make_namespace())
    other.apply("Connection", "alias", {"kafkaConnect": {"url": team.env["connect"].replace("127.0.0.1", "localhost")}})

    other.autoscale(promql(500), connector=rest(name))
    other.autoscale(promql(500), name="alias", connector=rest(name, "alias"))

    unnamed = f"connector '{name}' is already scaled by an Autoscaler of another namespace; delete one of the two"
    for rival in ("app", "alias"):
        assert other.shows("Ready", "TargetHeld", rival)["message"] == unnamed
    assert connect.tasks_max(name) == 2
    team.delete("Autoscaler")
    connect.runs(name, 5)


def test_a_change_by_hand_is_undone_and_one_that_keeps_coming_is_reported(team, connect):
    name, topic = sink(team, connect)
    team.autoscale(promql(300), connector=rest(name), restoreOnDelete=True)

    for _ in range(2):
        connect.runs(name, 3)
        connect.put(name, {"connector.class": SINK_CLASS, "topics": topic, "tasks.max": "2"})
        eventually(lambda: connect.tasks_max(name) == 2, 10, 0.02)

    assert "tasks.max to 2" in team.shows("ScalingLimited", "SecondWriter")["message"]
    connect.runs(name, 3)
    team.delete("Autoscaler")
    eventually(lambda: team.get("Autoscaler") is None)
    connect.runs(name, 1)


def test_a_pause_and_a_preview_write_nothing(team, connect, gateway):
    name, _ = sink(team, connect, tasks=2)
    team.autoscale(promql(500), connector=rest(name), mode="Preview")
    eventually(lambda: team.status().get("recommendation") == 5)
    team.annotate(paused="true")
    team.autoscale(promql(500), connector=rest(name))
    team.shows("Ready", "HPAInPlace")
    consistently(lambda: gateway.writes == [], SYNCS)

    team.annotate(paused_replicas="0")
    assert "at least one task" in team.shows("Ready", "InvalidAnnotation")["message"]
    team.annotate(paused_replicas="3")
    connect.runs(name, 3)
    team.annotate(paused=None, paused_replicas=None)
    connect.runs(name, 5)


def test_a_connect_that_hangs_holds_up_no_other_autoscaler(team, connect):
    name, _ = sink(team, connect)
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        team.apply("Connection", "silent", {"kafkaConnect": {"url": f"http://127.0.0.1:{silent.getsockname()[1]}"}})
        for index in range(20):  # more than the controller has workers
            team.autoscale(promql(1), name=f"stuck-{index}", connector=rest(f"sink-{index}", "silent"))
        team.autoscale(promql(300), connector=rest(name))

        connect.runs(name, 3)
        team.shows("Ready", "Timeout", "stuck-0")


def test_connect_is_reached_with_tls_and_a_login(team, connect, tmp_path):
    name, _ = sink(team, connect)
    authority, gateway = Authority(tmp_path), ConnectGateway(team.env["connect"])

    def behind_a_login(method, path, body, headers):
        known = headers["Authorization"] == "Basic " + base64.b64encode(b"weir:open sesame").decode()
        return gateway(method, path, body) if known else (401, {})

    with serving(behind_a_login, authority.issue("connect", hosts=LOOPBACK), with_headers=True) as port:
        team.secret("login", password="open sesame")
        login = {"username": {"value": "weir"}, "password": {"secretKeyRef": {"name": "login", "key": "password"}}}
        system = {"url": f"https://127.0.0.1:{port}", "tls": {"ca": {"value": authority.cert.read_text()}}}
        team.apply("Connection", "secure", {"kafkaConnect": system | {"basicAuth": login}})
        team.autoscale(promql(300), connector=rest(name, "secure"))

        connect.runs(name, 3)


def test_autoscalers_of_one_name_in_two_namespaces_do_not_affect_each_other(team, connect, kafka, make_namespace):
    other = Team(team.cluster, kafka, make_namespace())
    (ours, _), (theirs, _) = sink(team, connect), sink(other, connect)

    team.autoscale(promql(200), connector=rest(ours))
    other.autoscale(promql(400), connector=rest(theirs))

    connect.runs(ours, 2)
    connect.runs(theirs, 4)
    other.delete("Autoscaler")
    team.autoscale(promql(300), connector=rest(ours))
    connect.runs(ours, 3)
    assert connect.tasks_max(theirs) == 4


def test_a_404_that_is_not_connects_own_does_not_give_the_connector_up(team, connect, gateway):
    name, _ = sink(team, connect)
    team.autoscale(promql(200), connector=rest(name))
    connect.runs(name, 2)
    proxy = team.get("ScaleProxy")["metadata"]["uid"]

    gateway.intercept = lambda *_: (404, "default backend")

    team.shows("ScalingLimited", "UpstreamError")
    assert (team.get("ScaleProxy")["metadata"]["uid"], team.status()["originalReplicas"]) == (proxy, 1)


def test_an_orphaned_proxy_holds_no_connector(team, connect):
    name, _ = sink(team, connect)
    team.autoscale(promql(200), connector=rest(name))
    connect.runs(name, 2)

    team.cluster.kubectl("delete", "autoscaler", "app", "-n", team.namespace, "--cascade=orphan")
    team.autoscale(promql(400), name="heir", connector=rest(name))

    connect.runs(name, 4)
