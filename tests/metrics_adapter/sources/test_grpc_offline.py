"""Plug-ins: the models and the KEDA mapping."""

import pytest

from tests.metrics_adapter.sources.imported import import_trigger
from tests.weir_cli.importing.test_import import run, scaled, workload
from weir_core.errors import InvalidError
from weir_core.sources.grpc import GrpcQuery

ADDRESS = {"scalerAddress": "plugin.shop.svc:9090"}


@pytest.mark.parametrize("data", [{"namespace": "bank"}, {"name": "a"}, {"metadata": [{"name": "a", "value": ""}] * 2}])
def test_a_signal_cannot_name_its_asker_or_repeat_an_entry(data):
    with pytest.raises(InvalidError, match=f"spec.{next(iter(data))}"):
        GrpcQuery.parse(data)


def test_a_variable_from_a_secret_goes_to_the_connection():
    held = {"secretKeyRef": {"name": "s", "key": "k"}}
    env = [{"name": "LOGIN", "valueFrom": held}, {"name": "QUEUE", "value": "jobs"}]
    trigger = {"type": "external", "metadata": ADDRESS | {"loginFromEnv": "LOGIN", "queueFromEnv": "QUEUE"}}
    code, (connection, autoscaler), report = run(scaled(trigger), workload(name="app", env=env))
    assert (code, connection["spec"]["grpc"]["metadata"]) == (0, [{"name": "loginFromEnv", **held}]), report
    assert {"name": "queueFromEnv", "value": "jobs"} in autoscaler["spec"]["signals"][0]["grpc"]["metadata"]


@pytest.mark.parametrize("entry", [{"apiToken": "canary"}, {"url": "amqp://weir:canary@broker"}])
def test_what_looks_like_a_credential_is_not_printed(entry):
    imported = import_trigger("external", ADDRESS | entry)
    assert [set(each) for each in imported.system["metadata"]] == [{"name", "secretKeyRef"}]


def test_tls_is_on_when_keda_would_have_it():
    assert "tls" not in import_trigger("external", ADDRESS).system
    assert import_trigger("external", ADDRESS | {"enableTLS": "true"}).system["tls"] == {}
    mutual = import_trigger("external", ADDRESS, ["caCert", "tlsClientCert", "tlsClientKey"])
    assert set(mutual.system["tls"]) == {"ca", "cert", "key"}


def test_a_socket_is_refused():
    assert "must be HOST:PORT" in import_trigger("external", {"scalerAddress": "unix:///plugin.sock"}).report
