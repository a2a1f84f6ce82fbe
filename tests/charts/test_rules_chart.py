"""The chart takes the values of prometheus-adapter's chart."""

import json
import subprocess

import pytest
import yaml

from metrics_adapter.rules.file import load_rules
from tests.support.rules import SHARED_RULES
from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools

RULES = yaml.safe_load(SHARED_RULES.read_text())
USAGE = {"cpu": {"nodeQuery": "a"}, "memory": {"nodeQuery": "b"}, "window": "3m"}
CUSTOM = {"v1beta1.custom.metrics.k8s.io", "v1beta2.custom.metrics.k8s.io"}
ALWAYS = {"v1alpha1.metrics.weir.dev", "v1beta1.external.metrics.k8s.io"}

pytestmark = [pytest.mark.servers("install"), pytest.mark.usefixtures("downloads")]


def helm(values):
    command = [
        tools.kubernetes_bin() / "helm",
        "template",
        "weir",
        chart_directory(),
        "--set=crds.install=false",
        "-f",
        "-",
    ]
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, timeout=60)


def render(values):
    """The objects by kind and name, the adapter's pod, and the APIServices beyond the usual ones."""
    result = helm(values)
    assert result.returncode == 0, result.stderr
    found = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(result.stdout) if each}
    apis = found["ConfigMap", "weir-apiservices"]["data"].keys() - ALWAYS
    return found, found["Deployment", "weir-adapter"]["spec"]["template"]["spec"], apis


def test_without_rules_nothing_is_mounted_granted_or_registered():
    found, pod, apis = render({})

    assert ("volumes" in pod, "rules" in str(pod["containers"][0]["args"]), apis) == (False, False, set())
    assert "nodes" not in str(found["ClusterRole", "weir-adapter"])


def test_the_old_values_give_the_same_rules():
    rules = {"custom": RULES["rules"], "external": RULES["externalRules"], "resource": USAGE}
    rules["objects"] = [{"apiGroups": ["argoproj.io"], "resources": ["rollouts"]}]

    found, pod, apis = render({"rules": rules, "prometheus": {"url": "http://p.{{ .Release.Name }}", "path": "/x"}})

    loaded = load_rules(found["ConfigMap", "weir-rules"]["data"]["config.yaml"].encode(), "config.yaml")
    assert (len(loaded.custom), len(loaded.external), loaded.window, apis) == (1, 2, 180, CUSTOM)
    assert {"--prometheus-url=http://p.weir:9090/x", "--default-rules=true"} <= set(pod["containers"][0]["args"])
    assert rules["objects"][0] | {"verbs": ["list", "watch"]} in found["ClusterRole", "weir-adapter"]["rules"]


def test_an_existing_config_map_replaces_them_all_and_usage_is_served_only_when_told():
    found, pod, apis = render({"rules": {"existing": "mine"}, "apiServices": {"resource": True}})

    assert (pod["volumes"][0]["configMap"]["name"], apis) == ("mine", CUSTOM | {"v1beta1.metrics.k8s.io"})
    assert "--default-rules=true" not in pod["containers"][0]["args"]
    assert ("ClusterRole", "weir-v1beta1.metrics.k8s.io") in found
    assert "needs rules.resource" in helm({"apiServices": {"resource": True}}).stderr
