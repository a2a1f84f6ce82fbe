"""One sandbox for a whole run. With WEIR_SANDBOX_DIR set, it is one that `weir sandbox up` started.

The tests of rules need that one to have `--rules tests/support/rules.yaml`, and those of KEDA's kinds `--keda`.
"""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support.cluster import Cluster, Connect
from tests.support.kafka import Kafka, unique
from tests.support.rules import SHARED_RULES
from tests.support.suites import needs_sandbox
from tests.support.team import Team
from tests.support.waiting import eventually
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

OPTIONS = SandboxOptions(rules=str(SHARED_RULES), keda=True)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """Parallel workers share one sandbox, since their tests mostly wait."""
    if "WEIR_SANDBOX_DIR" not in os.environ and needs_sandbox(config):
        directory = tempfile.TemporaryDirectory(prefix="weir-tests-")
        config.add_cleanup(directory.cleanup)
        sandbox = Sandbox(Path(directory.name), OPTIONS)
        sandbox.up(detach=False)
        config.add_cleanup(sandbox.down)
        os.environ["WEIR_SANDBOX_DIR"] = directory.name


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    if directory := os.environ.get("WEIR_SANDBOX_DIR"):
        yield Sandbox.attach(Path(directory))
        return
    with Sandbox(tmp_path_factory.mktemp("sandbox"), OPTIONS) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def cluster(sandbox):
    return Cluster(sandbox)


@pytest.fixture(scope="session")
def kafka(sandbox):
    return Kafka(sandbox.kafka)


@pytest.fixture
def connect(sandbox):
    client = Connect(sandbox.connect_url())
    yield client
    for name in client.created:
        client.delete(name)


@pytest.fixture
def make_namespace(cluster):
    """Makes namespaces that are deleted after the test."""
    names = []

    def make(labels=None):
        name = unique("test")
        cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        names.append(name)
        # Pods are refused until this exists.
        eventually(lambda: cluster.get("ServiceAccount", "default", name), interval=0.02)
        return name

    yield make
    for name in names:
        cluster.delete("Namespace", name)


@pytest.fixture
def namespace(make_namespace):
    return make_namespace()


@pytest.fixture
def team(cluster, kafka, namespace):
    return Team(cluster, kafka, namespace)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Show the end of Weir's logs beside a failure."""
    report = yield
    if report.failed and (sandbox := getattr(item, "funcargs", {}).get("sandbox")):
        team = item.funcargs.get("team")
        for name in ("adapter", "controller"):
            if (log := sandbox.processes.log(name)).exists():
                lines = sandbox.log(name).splitlines()
                lines = [line for line in lines if not team or team.namespace in line or " Autoscaler " not in line]
                report.sections.append((str(log), "\n".join(lines[-25:])))
        if team:
            report.sections.append(("the namespace", team.describe()))
    return report
