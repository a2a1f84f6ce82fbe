"""Nothing that leads to a Pod is granted until `jobs.enabled`."""

import subprocess

import pytest
import yaml

from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools

pytestmark = pytest.mark.servers("install")


@pytest.mark.usefixtures("downloads")
@pytest.mark.parametrize("enabled", [False, True])
def test_the_flag_and_the_rights_come_only_with_the_value(enabled):
    values = ["--set=crds.install=false", *(["--set=jobs.enabled=true"] if enabled else [])]
    command = [tools.kubernetes_bin() / "helm", "template", "weir", chart_directory(), *values]
    text = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout

    makers = {
        (role["metadata"]["name"], resource)
        for role in yaml.safe_load_all(text)
        for rule in (role or {}).get("rules", ())
        for resource in {"jobs", "jobscalers"}.intersection(rule.get("resources", ()))
        if "create" in rule["verbs"]
    }
    assert makers == ({("weir-controller", "jobs"), ("weir-edit-jobs", "jobscalers")} if enabled else set())
    assert ("--enable-jobs=true" in text) == enabled
