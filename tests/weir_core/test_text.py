"""A user's text stays text, and Weir leaves other packages as they are."""

import logging
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_cli.diagnostics import views
from weir_cli.diagnostics.explanation import explain
from weir_cli.diagnostics.findings import Finding
from weir_core.errors import WaitingError
from weir_core.logs import _Formatter
from weir_core.text import printable

NAME = "web\x1b[2J\n[red]forged[/red]\u202e"
SHOWN = r"web\x1b[2J\n[red]forged[/red]\u202e"


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_text_becomes_one_printable_line_and_then_stays(text):
    assert printable(text).isprintable()
    assert printable(printable(text)) == printable(text)


def test_an_error_is_one_line():
    error = WaitingError("TargetNotFound", f"{NAME} für")
    assert error.message == str(error) == f"{SHOWN} für"


def test_neither_a_message_nor_a_traceback_can_forge_a_line_of_the_log():
    failure = ValueError(NAME)
    record = logging.LogRecord("controller", logging.INFO, "", 0, "no %s", (NAME,), (ValueError, failure, None))
    first, *others = _Formatter(as_json=False).format(record).split("\n")
    assert first.endswith(f"controller: no {SHOWN}")
    assert [line[:4] for line in others if line.isprintable()] == ["    "] * 2


@pytest.mark.parametrize("view", ["explain", "top", "doctor"])
def test_a_command_shows_a_name_as_it_is_written(view, capsys):
    ready = {"type": "Ready", "status": "False", "reason": "X", "lastTransitionTime": "2024-01-01T00:00:00Z"}
    status = {"target": NAME, "conditions": [ready | {"message": NAME}]}
    found = explain({"metadata": {"namespace": "shop", "name": "web"}, "status": status}, NAME, None, ())
    shown = {
        "explain": views.explanation(found, 0),
        "top": views.top([found], namespaces=False),
        "doctor": views.diagnosis([Finding("failed", NAME, NAME, NAME)]),
    }
    views.show(shown[view])
    text = capsys.readouterr().out
    assert text.count(SHOWN) == text.count("forged") > 0


def test_the_kubernetes_package_is_whole_after_weir_has_used_it():
    code = "import weir_core.kube.client, kubernetes; print(kubernetes.client.CoreV1Api.__name__)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "CoreV1Api\n"
