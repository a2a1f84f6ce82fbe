"""The CRDs stay small, and what they leave to the models is refused all the same."""

import json

import pytest

from weir_core.checks import KINDS, faults_of, shows_newer_crd
from weir_core.resources.crds import DEFINITIONS, custom_resource_definition
from weir_core.resources.stored import Stored

LIMIT = 128_000
SECRET = {"secretKeyRef": {"name": "a", "key": "b"}}
OAUTH = {"tokenUrl": "https://t", "clientId": {"value": "weir"}, "clientSecret": SECRET}


def size(crd):
    return len(json.dumps(crd, separators=(",", ":")))


def resource(kind, spec):
    metadata = {"name": "a", "namespace": "b", "uid": "1", "creationTimestamp": "2024-01-01T00:00:00Z"}
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


def connection(**system):
    return resource("Connection", {"prometheus": {"url": "https://p", **system}})


def guarded(**query):
    guard = {"name": "g", "connectionRef": {"name": "p"}, "limit": {"max": 1}, **query}
    signal = {"name": "s", "connectionRef": {"name": "p"}, "prometheus": {"query": "up"}, "target": {"value": 1}}
    spec = {"scaleTargetRef": {"name": "a"}, "maxReplicas": 2, "signals": [signal], "staging": {"guards": [guard]}}
    return resource("Autoscaler", spec)


def test_every_crd_is_under_the_limit():
    sizes = {each.kind.name: size(custom_resource_definition(each)) for each in DEFINITIONS}

    assert {kind: count for kind, count in sizes.items() if count >= LIMIT} == {}


LEFT_TO_THE_MODELS = [
    (connection(tls={"ca": {}}), "spec.prometheus.tls.ca"),
    (connection(tls={"ca": SECRET | {"value": "x"}}), "spec.prometheus.tls.ca"),
    (connection(tls={"cert": SECRET}), "spec.prometheus.tls"),
    (connection(tls={"insecure": True}), "spec.prometheus.tls.insecure"),
    (connection(bearerToken={"secretKeyRef": {"name": "a"}}), "spec.prometheus.bearerToken.secretKeyRef.key"),
    (
        connection(bearerToken={"secretKeyRef": {"name": "../a", "key": "b"}}),
        "spec.prometheus.bearerToken.secretKeyRef.name",
    ),
    (
        connection(headers=[{"name": "a", "configMapKeyRef": {"name": "a", "key": "b", "namespace": "c"}}]),
        "spec.prometheus.headers[0].configMapKeyRef.namespace",
    ),
    (connection(oauth=OAUTH | {"scopes": "all"}), "spec.prometheus.oauth.scopes"),
    (guarded(prometheus={}), "spec.staging.guards[0].prometheus.query"),
    (guarded(prometheus={"query": "up", "onEmty": "Zero"}), "spec.staging.guards[0].prometheus.onEmty"),
]


@pytest.mark.parametrize(("document", "field"), LEFT_TO_THE_MODELS, ids=[case[1] for case in LEFT_TO_THE_MODELS])
def test_validate_the_webhook_and_the_condition_name_the_field(document, field):
    (fault,) = faults_of(document)

    assert fault.field == field
    assert not shows_newer_crd(document["kind"], fault)
    assert Stored.read(KINDS[document["kind"]].spec, document).parsed.startswith(f"{field}: ")


def test_an_unknown_field_that_the_crd_would_have_pruned_shows_a_newer_crd():
    (fault,) = faults_of(connection(timeout="1s"))

    assert shows_newer_crd("Connection", fault)


def test_a_null_in_an_outlined_block_is_no_value():
    document = connection(oauth=OAUTH | {"scopes": None})

    assert faults_of(document) == []
    assert Stored.read(KINDS["Connection"].spec, document).spec.prometheus.oauth.scopes == ()
