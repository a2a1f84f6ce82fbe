"""The chart's part for Grafana. The Readings dashboard is run as Infinity runs it: a GET with the token, then jq."""

import base64
import json
import re
import subprocess
from string import Template
from urllib.parse import urlencode, urlsplit

import pytest
import yaml

from tests.support.cluster import WebClient
from tests.support.team import READINGS, promql
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory
from weir_cli.sandbox.conda import environment

pytestmark = pytest.mark.servers("sandbox")

DASHBOARD = json.loads((chart_directory() / "dashboards/weir-readings.json").read_text())
TYPES = {"string": (str,), "number": (int, float)}


@pytest.fixture(scope="module")
def jq():
    return environment("jq", ["jq==1.8.2"]) / "bin/jq"


def rendered(cluster, values, *templates, release="weir"):
    only = [f"--show-only=templates/{name}.yaml" for name in templates]
    text = json.dumps({"crds": {"install": False}} | values)
    manifests = cluster.helm("template", release, chart_directory(), *only, "--values", "-", stdin=text).stdout
    return [each for each in yaml.safe_load_all(manifests) if each]


@pytest.fixture
def source(cluster, sandbox, make_namespace, tmp_path):
    """A GET as the provisioned data source makes it, with the variables that the manual has Grafana set."""
    home = make_namespace()
    values = {"readingsDashboard": {"enabled": True, "grafanaNamespace": home, "apiServer": sandbox.env["apiserver"]}}
    objects = rendered(cluster, values, "grafana", release=home)
    for kind in ("ServiceAccount", "Secret", "ConfigMap", "ClusterRole", "ClusterRoleBinding"):
        (each,) = (each for each in objects if each["kind"] == kind)
        cluster.apply(each, None if kind.startswith("Cluster") else each["metadata"]["namespace"])
    data = eventually(lambda: cluster.get("Secret", f"{home}-grafana", home).get("data"))
    keys = {"WEIR_READINGS_TOKEN": "token", "WEIR_READINGS_CA": "ca.crt"}
    variables = {name: base64.b64decode(data[key]).decode() for name, key in keys.items()}
    (text,) = cluster.get("ConfigMap", f"{home}-grafana-datasource", home)["data"].values()
    (settings,) = yaml.safe_load(text)["datasources"]
    secrets = {name: Template(value).substitute(variables) for name, value in settings["secureJsonData"].items()}
    assert secrets == {"bearerToken": variables["WEIR_READINGS_TOKEN"], "tlsCACert": variables["WEIR_READINGS_CA"]}
    chooser = DASHBOARD["templating"]["list"][0]
    assert chooser["query"] == settings["type"]
    assert re.search(chooser["regex"].strip("/"), settings["name"])
    (tmp_path / "ca.crt").write_text(secrets["tlsCACert"])
    headers = {"Authorization": f"Bearer {secrets['bearerToken']}", "Accept": "application/json;q=0.9,text/plain"}

    def get(path, base=settings["url"]):
        assert base != settings["url"] or (base + path).startswith(*settings["jsonData"]["allowedHosts"])
        return WebClient(base, tmp_path / "ca.crt").get(urlsplit(base).path + path, headers)

    yield get
    for kind in ("ClusterRoleBinding", "ClusterRole"):
        cluster.delete(kind, f"{home}-grafana")


def test_the_dashboard_shows_states_signals_and_partitions_with_a_token_that_reads_nothing_else(team, source, jq):
    backlog = team.backlog(900, partitions=3)
    sized = team.backlog(0, partitions=1).signal(name="sized", target={"maxDelay": "1h"})
    signals = {
        "app": [promql(100), backlog.signal(), sized],
        "blind": [promql("absent(vector(1))")],
        "fine": [promql(200)],
        "paused": [promql(100)],
        "targetless": [promql(100)],
    }
    for name, of_it in signals.items():
        if name != "targetless":
            team.deploy(name=name)
        team.autoscale(*of_it, name=name, maxReplicas=2 if name == "app" else 20)
        team.patch("Autoscaler", {"metadata": {"labels": {"team": team.namespace}}}, name)
    team.annotate("paused", paused="true")
    team.autoscale(promql(100), name="of-another-team")
    filled = set()

    def rows(query, autoscaler="app"):
        chosen = {"namespace": team.namespace, "autoscaler": autoscaler, "selector": f"team={team.namespace}"}
        parameters = {
            each["key"]: Template(each["value"]).substitute(chosen) for each in query["url_options"]["params"]
        }
        response = source(f"{Template(query['url']).substitute(chosen)}?{urlencode(parameters)}")
        assert response.ok, response.text
        assert "$" not in query["root_selector"]
        made = subprocess.run([jq, query["root_selector"]], input=response.text, capture_output=True, text=True)
        assert made.returncode == 0, made.stderr
        table = [
            {each["text"]: row.get(each["selector"]) for each in query["columns"]} for row in json.loads(made.stdout)
        ]
        for column in query["columns"]:
            if any(type(row[column["text"]]) in TYPES[column["type"]] for row in table):
                filled.add((query["root_selector"], column["text"]))
        return table

    queries = states, of_signals, partitions = [panel["targets"][0] for panel in DASHBOARD["panels"]]

    def shows_all():
        table = rows(states)
        assert [(row["Autoscaler"], row["State"]) for row in table] == [
            ("blind", "EmptyResult"),
            ("targetless", "TargetNotFound"),
            ("app", "MaxReplicas"),
            ("paused", "Paused"),
            ("fine", "OK"),
        ]
        assert (table[0]["Cause"].startswith("signal load: "), table[0]["Wish"]) == (True, None)
        assert [table[2][name] for name in ("Wish", "Granted", "Replicas", "Ready")] == [9, 2, 2, 2]
        assert {row["Signal"]: row["Value"] for row in rows(of_signals)}.items() >= {("load", 100), ("backlog", 900)}
        assert rows(of_signals, "blind")[0]["Error or notes"].startswith("EmptyResult: ")
        first, *others = rows(partitions)
        assert [first[name] for name in ("Signal", "Topic", "Partition", "Lag")] == ["backlog", backlog.topic, 0, 900]
        assert [row["Lag"] for row in others] == [0, 0, 0]
        assert rows(partitions, "fine") == []
        assert {(query["root_selector"], each["text"]) for query in queries for each in query["columns"]} <= filled
        return True

    eventually(shows_all, 120)
    namespaces, names = (each["query"]["infinityQuery"] for each in DASHBOARD["templating"]["list"][2:])
    assert eventually(lambda: rows(namespaces)) == [{"namespace": team.namespace}]
    assert eventually(lambda: rows(names)) == [{"name": name} for name in signals]
    assert eventually(lambda: source("/readings?labelSelector=").ok)
    for path in (
        f"{READINGS}/namespaces/{team.namespace}/readings/app/history",
        f"{READINGS}/namespaces/{team.namespace}/connectionchecks/prom",
        f"/apis/weir.dev/v1alpha1/namespaces/{team.namespace}/connections",
        f"/api/v1/namespaces/{team.namespace}/secrets",
    ):
        assert source(path, team.env["apiserver"]).status == 403, path


def test_the_chart_gives_grafana_no_rights_unless_asked(cluster):
    objects = {each["metadata"]["name"]: each for each in rendered(cluster, {"dashboards": {"enabled": True}})}
    (alone,) = rendered(cluster, {"readingsDashboard": {"enabled": True}}, "monitoring")

    assert [name for name in objects if "grafana" in name] == []
    assert set(objects["weir-dashboards"]["data"]) == {
        f"weir-{n}.json" for n in ("autoscaler", "autoscalers", "health")
    }
    assert {name: json.loads(text) for name, text in alone["data"].items()} == {"weir-readings.json": DASHBOARD}


def test_the_administrators_labels_and_page_reach_the_alerts_and_the_dashboards(cluster, sandbox):
    page = "https://wiki.example/weir?page=troubleshooting"
    values = {"alerts": {"enabled": True, "troubleshootingUrl": page}, "dashboards": {"enabled": True}}

    objects = rendered(cluster, values | {"monitoring": {"labels": ["a.io/owner", "tier"]}}, "monitoring")

    dashboards, alerts = sorted(objects, key=lambda each: each["kind"])
    for rule in alerts["spec"]["groups"][0]["rules"]:
        assert rule["annotations"]["runbook_url"].startswith(f"{page}#")
        assert WebClient(sandbox.env["prometheus"]).get(f"/api/v1/query?{urlencode({'query': rule['expr']})}").ok
        groupings = re.findall(r"by \((.*?)\)", rule["expr"])
        assert bool(groupings) == ("$labels.autoscaler" in rule["annotations"]["summary"])
        assert all(each.endswith(", label_a_io_owner, label_tier") for each in groupings)
    team = json.loads(dashboards["data"]["weir-autoscalers.json"])["templating"]["list"][1]
    assert team["query"] == "label_values(weir_autoscaler_ready, label_a_io_owner)"
    assert "label_team" not in json.dumps(dashboards)
