"""One sandbox for all the tests here. With WEIR_SANDBOX_DIR set, it is one that `weir sandbox up` started."""

import os
from pathlib import Path

import pytest

from tests.support.cluster import Cluster, Connect
from tests.support.kafka import Kafka, unique
from tests.support.waiting import eventually
from weir_cli.sandbox.sandbox import Sandbox


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    if directory := os.environ.get("WEIR_SANDBOX_DIR"):
        yield Sandbox.attach(Path(directory))
        return
    with Sandbox(tmp_path_factory.mktemp("sandbox")) as sandbox:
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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Show the end of Weir's logs beside a failure."""
    report = yield
    if report.failed and (sandbox := getattr(item, "funcargs", {}).get("sandbox")):
        for name in ("adapter", "controller"):
            if (log := sandbox.processes.log(name)).exists():
                report.sections.append((str(log), "\n".join(sandbox.log(name).splitlines()[-25:])))
    return report
