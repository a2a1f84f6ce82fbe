"""The controller may change no pod until `busy.enabled`, and then only through its status."""

import subprocess

import pytest
import yaml

from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools

pytestmark = pytest.mark.servers("install")


@pytest.mark.usefixtures("downloads")
@pytest.mark.parametrize("enabled", [False, True])
def test_the_flag_and_the_right_come_only_with_the_value(enabled):
    values = ["--set=crds.install=false", *(["--set=busy.enabled=true"] if enabled else [])]
    command = [tools.kubernetes_bin() / "helm", "template", "weir", chart_directory(), *values]
    text = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout

    patched = {
        resource
        for role in yaml.safe_load_all(text)
        for rule in (role or {}).get("rules", ())
        for resource in {"pods", "pods/status"}.intersection(rule.get("resources", ()))
        if role["metadata"]["name"] == "weir-controller" and "patch" in rule["verbs"]
    }
    assert patched == ({"pods/status"} if enabled else set())
    assert ("--enable-busy=true" in text) == enabled
