"""No right to make ServiceAccounts' tokens is granted until `serviceAccountTokens.enabled`."""

import subprocess

import pytest
import yaml

from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools

pytestmark = pytest.mark.servers("install")


def token_rights(*values):
    flags = [f"--set={value}" for value in ("crds.install=false", *values)]
    command = [tools.kubernetes_bin() / "helm", "template", "weir", chart_directory(), *flags]
    text = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    return {
        role["metadata"]["name"]: rule.get("resourceNames")
        for role in yaml.safe_load_all(text)
        for rule in (role or {}).get("rules", ())
        if "serviceaccounts/token" in rule.get("resources", ())
    }


@pytest.mark.usefixtures("downloads")
def test_the_right_comes_only_with_the_value_and_only_for_its_names():
    roles, on = (
        ("weir-adapter", "weir-adapter-home", "weir-controller", "weir-controller-home"),
        "serviceAccountTokens.",
    )

    assert token_rights() == {}
    assert token_rights(f"{on}enabled=true") == dict.fromkeys(roles)
    assert token_rights(f"{on}enabled=true", f"{on}names={{reader}}") == {role: ["reader"] for role in roles}
