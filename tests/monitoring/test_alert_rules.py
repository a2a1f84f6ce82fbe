"""The alerts on an Autoscaler's conditions, in promtool's virtual time. The sandbox's Prometheus has no promtool."""

import json
import re
import subprocess

import pytest
import yaml

from tests.support.debian import from_debian
from weir_cli.charts import chart_directory

pytestmark = pytest.mark.servers("versions")

FILE = chart_directory() / "files/alerts.yaml"
RULES = {rule["alert"]: rule for rule in yaml.safe_load(FILE.read_text())["groups"][0]["rules"]}


def condition(name, kind, reason, values):
    """As two adapter replicas serve it, with a sample a minute."""
    labels = f'namespace="shop",autoscaler="{name}",label_team="pay",type="{kind}",reason="{reason}"'
    return [{"series": f'weir_autoscaler_condition{{{labels},pod="{pod}"}}', "values": values} for pod in "ab"]


# Only the Autoscalers whose names start with `bad` may fire, and only after so many minutes.
CASES = {
    "WeirObjectiveMissed": (
        5,
        condition("bad", "ObjectiveMet", "CatchingUp", "0x2 stale")
        + condition("bad", "ObjectiveMet", "AtMaximum", "_x3 0x9")
        + condition("met", "ObjectiveMet", "WithinMaxDelay", "1x12")
        + condition("unknown", "ObjectiveMet", "DelayUnknown", "-1x12")
        + condition("brief", "ObjectiveMet", "CatchingUp", "0x2 stale")
        + condition("preview", "ObjectiveMet", "CatchingUp", "0x12")
        + [{"series": 'weir_autoscaler_recommended_replicas{namespace="shop",autoscaler="preview"}', "values": "3x12"}],
    ),
    "WeirReplicasNotReady": (
        5,
        condition("bad", "ReplicasReady", "QuotaExceeded", "0x12")
        + condition("starting", "ReplicasReady", "Starting", "1x12")
        + condition("unknown", "ReplicasReady", "NotCounted", "-1x12")
        + condition("quiet", "Active", "Quiet", "0x12"),
    ),
    "WeirConsumerStuck": (
        5,
        condition("bad-record", "ObjectiveMet", "StuckRecord", "0x12")
        + condition("bad-record", "ScalingLimited", "StuckRecord", "1x12")
        + condition("bad-group", "ObjectiveMet", "NoConsumers", "0x12")
        + condition("bad-sink", "SignalsHealthy", "CommitNotAdvancing", "0x12")
        + condition("waking", "ObjectiveMet", "NoConsumers", "0x1 stale")
        + condition("behind", "ObjectiveMet", "CatchingUp", "0x12"),
    ),
    "WeirFallbackInForce": (
        5,
        condition("bad", "ScalingLimited", "Fallback", "1x12")
        + condition("bad", "Active", "Fallback", "1x12")
        + condition("brief", "ScalingLimited", "Fallback", "1x2 stale")
        + condition("held", "ScalingLimited", "OutageHold", "1x12"),
    ),
    "WeirPausedTooLong": (
        24 * 60,
        condition("bad", "ScalingLimited", "Paused", "1x1450")
        + condition("resumed", "ScalingLimited", "Paused", "1x600 stale")
        + condition("free", "ScalingLimited", "WithinBounds", "0x1450"),
    ),
}


def firing(alert, name):
    labels, rule = {"namespace": "shop", "autoscaler": name, "label_team": "pay"}, RULES[alert]
    texts = {
        key: re.sub(r"\{\{ \$labels\.(\w+) \}\}", lambda found: labels[found[1]], text)
        for key, text in rule["annotations"].items()
    }
    return {"exp_labels": labels | rule["labels"], "exp_annotations": texts}


@pytest.mark.parametrize("alert", CASES)
def test_an_alert_fires_once_for_each_lasting_fault_and_for_nothing_else(alert, tmp_path):
    minutes, series = CASES[alert]
    bad = sorted(set(re.findall(r'autoscaler="(bad[^"]*)"', " ".join(each["series"] for each in series))))
    checks = [
        {"eval_time": f"{minutes - 1}m", "alertname": alert, "exp_alerts": []},
        {"eval_time": f"{minutes + 1}m", "alertname": alert, "exp_alerts": [firing(alert, name) for name in bad]},
    ]
    test = {"interval": "1m", "input_series": series, "alert_rule_test": checks}
    (path := tmp_path / "test.yaml").write_text(json.dumps({"rule_files": [str(FILE)], "tests": [test]}))

    command = [from_debian("promtool", "prometheus"), "test", "rules", path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert result.returncode == 0, result.stdout + result.stderr
