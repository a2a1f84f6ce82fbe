"""A source that is not used costs no memory, `weir import keda` needs no extra, and a missing one is named."""

import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.metrics_adapter.sources.cases import Reader, endpoint, secret
from weir_core.net.addresses import AddressPolicy

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PROGRAM = """
import sys
import metrics_adapter.server, weir_cli.main

def show():
    print(*(getattr(module, "__file__", None) for module in list(sys.modules.values())), sep="\\t")

show()
import metrics_adapter.sources.redis.topology
show()
"""


def extras_among(files):
    extras = [text for extra, texts in PROJECT["optional-dependencies"].items() if extra != "dev" for text in texts]
    names = {Requirement(text).name for text in extras}
    installed = (found for name in names for found in metadata.distributions(name=name))
    return {found.name for found in installed if files & {str(found.locate_file(path)) for path in found.files}}


def test_the_adapter_and_the_keda_mappings_import_no_extra():
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    at_start, once_used = (set(line.split("\t")) for line in done.stdout.splitlines())

    assert extras_among(at_start) == set()
    assert extras_among(once_used) == {"redis"}


DATABASE = {"host": "127.0.0.1", "username": {"value": "weir"}, "password": secret("it")}


@pytest.mark.parametrize(
    ("source", "module", "system"),
    [
        ("azureStorage", "azure_storage.sdk", {"connectionString": secret("it")}),
        ("grpc", "grpc.wire", {"address": "127.0.0.1:1"}),
        ("mongodb", "mongodb.client", DATABASE),
        ("mysql", "mysql.client", DATABASE),
        ("nats", "nats.client", {"servers": ["127.0.0.1:1"]}),
        ("postgresql", "postgresql.client", DATABASE),
        ("rabbitmq", "rabbitmq.amqp", {"url": "amqp://127.0.0.1:1"}),
        ("redis", "redis.topology", {"addresses": ["127.0.0.1:1"]}),
    ],
)
async def test_a_missing_extra_is_named(monkeypatch, source, module, system):
    monkeypatch.setitem(sys.modules, f"metrics_adapter.sources.{module}", None)
    reader, where = Reader(AddressPolicy()), endpoint(source, system, {"it": ""})
    failure = await reader.read(where, reader.probes.driver(where.spec.system).trial_query)
    await reader.probes.close()
    assert failure.reason == "MissingLibrary"
    extra = failure.message.split()[-2]
    assert (extra, extra in PROJECT["optional-dependencies"]) == (where.spec.system.replace("_", "-"), True)
