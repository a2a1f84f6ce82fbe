"""The value `monitoring.labels`. A list that the adapter would refuse must not reach it."""

import subprocess

import pytest

from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools

pytestmark = pytest.mark.servers("install")


@pytest.mark.parametrize(
    ("labels", "code", "expected"),
    [
        ("team,example.com/owner", 0, "- --series-labels=example.com/owner\n"),
        ("a.b,a-b", 1, "a.b and a-b would both be label_a_b"),
        ("a b", 1, "/monitoring/labels/0"),
        (",".join("abcdefghi"), 1, "/monitoring/labels"),
    ],
)
def test_the_labels_reach_the_adapter_or_are_refused(labels, code, expected):
    command = [tools.kubernetes_bin() / "helm", "template", chart_directory(), f"--set=monitoring.labels={{{labels}}}"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, expected in result.stdout + result.stderr) == (code, True), result.stderr
