"""Fixtures for tests that start sandboxes of their own."""

import subprocess
import sys

import pytest

from weir_cli.sandbox import tools
from weir_cli.sandbox.sandbox import Sandbox


@pytest.fixture(scope="session")
def downloads():
    """Fetched before any test, so that a slow download does not count against a test's time."""
    return tools.kubernetes_bin(), tools.prometheus(), tools.kafka_jars(), tools.sink_plugin()


@pytest.fixture
def weir_sandbox(tmp_path, downloads):
    """Starts `weir sandbox VERB --dir tmp_path ...` in a process group of its own, as a shell would."""
    commands = []

    def start(verb, *arguments):
        command = [sys.executable, "-m", "weir_cli", "sandbox", verb, "--dir", str(tmp_path), *arguments]
        commands.append(
            subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
            )
        )
        return commands[-1]

    yield start
    for command in commands:
        with command:
            command.kill()
    Sandbox(tmp_path).down()
