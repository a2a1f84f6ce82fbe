"""Every dashboard panel and alert rule, against the real Prometheus scraping two adapter replicas."""

import json
import re
import time
from datetime import datetime
from urllib.parse import urlencode

import pytest
import yaml

from tests.support.cluster import WebClient, restarted
from tests.support.stand_ins import serving
from tests.support.team import promql
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory
from weir_cli.sandbox.prometheus import Prometheus

pytestmark = pytest.mark.servers("alone")

ALERTS_FILE = chart_directory() / "files/alerts.yaml"
ALERTS = {rule["alert"]: rule["expr"] for rule in yaml.safe_load(ALERTS_FILE.read_text())["groups"][0]["rules"]}
DASHBOARDS = {
    uid: json.loads((chart_directory() / f"dashboards/{uid}.json").read_text())
    for uid in ("weir-autoscalers", "weir-autoscaler", "weir-health")
}


@pytest.fixture
def ask(sandbox, team):
    """Runs a query as Grafana would, and returns its series."""
    web = WebClient(sandbox.env["prometheus"])

    def query(text, over_time=False, of_team=".*"):
        chosen = {"$namespace": team.namespace, "$autoscaler": "app", "$__rate_interval": "30s", "$__range": "5m"}
        chosen |= {"$__interval": "30s", "$team": of_team}
        for variable, value in chosen.items():
            text = text.replace(variable, value)
        span = {"start": time.time() - 300, "end": time.time(), "step": 5} if over_time else {}
        response = web.get(f"/api/v1/query{'_range' * over_time}?{urlencode({'query': text} | span)}")
        assert response.ok, f"{text}: {response.text}"
        return response.json()["data"]["result"]

    return query


@pytest.fixture
def two_replicas(sandbox):
    jobs = sandbox.weir.scrape_jobs()
    jobs[0]["static_configs"][0]["targets"].append(sandbox.weir.metrics_url("adapter-2").removeprefix("https://"))
    with restarted(sandbox, "adapter-2"):
        sandbox.prometheus.configure(jobs)
        sandbox.restart("prometheus")
        yield


def test_each_panel_shows_data_that_does_not_double_and_each_alert_fires_for_its_cause(
    sandbox, team, ask, two_replicas
):
    team.deploy(3)
    team.deploy(name="busy")
    sized = team.backlog(0).signal(target={"maxDelay": "1h", "replicaThroughput": 100})
    team.autoscale(promql(300), promql("absent(vector(1))", name="gone"), sized, mode="Preview")
    team.autoscale(promql(900), name="busy", maxReplicas=2)
    team.patch("Autoscaler", {"metadata": {"labels": {"team": "payments"}}}, "busy")
    for index in range(20):
        team.autoscale(promql(100 * index), name=f"targetless-{index}")
    eventually(lambda: len(ask('weir_autoscaler_replicas{namespace="$namespace"}')) == 4)

    panels = {(each["uid"], panel["title"]): panel for each in DASHBOARDS.values() for panel in each["panels"]}
    for title, panel in panels.items():
        for target in panel["targets"]:

            def has_data(title=title, target=target):
                series = ask(target["expr"], over_time=not target.get("instant"))
                assert 0 < len(series) <= 15, (title, target["expr"])
                return True

            eventually(has_data)

    def shown(*title, **chosen):
        return [series["value"][1] for series in ask(panels[title]["targets"][0]["expr"], **chosen)]

    eventually(lambda: shown("weir-autoscalers", "Autoscalers") == ["22"])
    eventually(lambda: shown("weir-autoscalers", "All replicas, wanted against ready") == ["5"])
    eventually(lambda: shown("weir-autoscalers", "Autoscalers", of_team="payments") == ["1"])
    eventually(lambda: shown("weir-autoscaler", "Unknown signals") == ["1"])
    assert shown("weir-health", "Adapter replicas") == ["2"]

    for uid in ("weir-autoscalers", "weir-autoscaler"):
        for variable in DASHBOARDS[uid]["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            choice = {"team": "payments", "namespace": team.namespace, "autoscaler": "busy"}[variable["name"]]
            assert choice in {each["metric"].get(label) for each in ask(series, of_team="payments")}

        def marks_the_rescale(annotations=DASHBOARDS[uid]["annotations"]["list"]):
            change = team.status("busy").get("history", [None])[-1]
            assert change
            marked = ask(annotations[0]["expr"].replace("$autoscaler", "busy"), over_time=True)
            found = {(each["metric"]["reason"], float(each["values"][-1][1])) for each in marked}
            assert (change["reason"], datetime.fromisoformat(change["time"]).timestamp() * 1000) in found
            return True

        eventually(marks_the_rescale)

    def firing():
        ours = (None, team.namespace)
        found = {
            name: [s for s in ask(query) if s["metric"].get("namespace") in ours] for name, query in ALERTS.items()
        }
        return {name: len(series) for name, series in found.items() if series and name != "WeirControllerFailing"}

    eventually(lambda: firing() == {"WeirSignalUnknown": 1, "WeirAutoscalerNotReady": 20, "WeirAutoscalerAtCeiling": 1})
    routed = {"namespace": team.namespace, "autoscaler": "busy", "label_team": "payments"}
    eventually(lambda: routed in [series["metric"] for series in ask(ALERTS["WeirAutoscalerAtCeiling"])])
    try:
        for server, alert in (
            ("adapter-2", "WeirAdapterNotRedundant"),
            ("controller", "WeirControllerHasNoLeader"),
            ("adapter", "WeirAdapterDown"),
        ):
            sandbox.stop(server)
            eventually(lambda alert=alert: alert in firing())
    finally:
        for server in ("adapter", "controller"):
            sandbox.restart(server)


def test_prometheus_loads_the_rules_and_the_two_that_need_a_long_fault_see_one(tmp_path):
    def faulty_controller(*_):
        errors = f'weir_controller_reconciles_total{{result="error"}} {time.monotonic() * 1000}'
        return 200, f"{errors}\nweir_controller_certificate_expiry_timestamp_seconds {time.time() + 3600}\n".encode()

    with Prometheus(tmp_path) as prometheus, serving(faulty_controller) as port:
        prometheus.stop()
        prometheus.configure(rule_files=[ALERTS_FILE])
        prometheus.scrape("controller", f"127.0.0.1:{port}")
        prometheus.start()

        def rules():
            (group,) = WebClient(prometheus.url).get("/api/v1/rules").json()["data"]["groups"]
            return {rule["name"]: (rule["health"], rule["state"]) for rule in group["rules"]}

        faults = ("WeirControllerFailing", "WeirCertificateExpiring")
        eventually(lambda: [rules()[name] for name in faults] == [("ok", "pending")] * 2)
        assert {name: health for name, (health, _) in rules().items()} == dict.fromkeys(ALERTS, "ok")
