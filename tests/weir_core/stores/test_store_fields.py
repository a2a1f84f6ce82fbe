"""What the models refuse of stores and their references."""

import pytest

from tests.support.team import resource
from weir_core.checks import faults_of

SECRET = {"secretKeyRef": {"name": "a", "key": "b"}}
REF = {"vaultRef": {"path": "secret/data/a", "key": "b"}}
VAULT = {"url": "https://vault", "token": SECRET}
ELSEWHERE = {"serviceAccountToken": {"name": "a", "namespace": "kube-system"}}


def faults(kind, token, **stores):
    spec = {"prometheus": {"url": "https://p", "bearerToken": token}} | ({"secretStores": stores} if stores else {})
    return [fault.field.removeprefix("spec.") for fault in faults_of(resource(kind, "a", spec))]


def vault_ref(path, **more):
    return {"vaultRef": {"path": path, "key": "b", **more}}


@pytest.mark.parametrize("kind", ["Connection", "ClusterConnection"])
@pytest.mark.parametrize(
    ("token", "stores", "field"),
    [
        (REF, {}, "prometheus.bearerToken.vaultRef"),
        ({"awsSecretRef": {"name": "a"}}, {"vault": VAULT}, "prometheus.bearerToken.awsSecretRef"),
        (REF | SECRET, {"vault": VAULT}, "prometheus.bearerToken"),
        ("hunter2", {}, "prometheus.bearerToken"),
        ({"value": "hunter2"}, {}, "prometheus.bearerToken.value"),
        (REF, {"vault": VAULT | {"token": REF}}, "secretStores.vault.token.vaultRef"),
        (REF, {"vault": VAULT | {"tls": {"ca": REF}}}, "secretStores.vault.tls.ca.vaultRef"),
        (REF, {"vault": VAULT, "gcp": {"serviceAccountKey": REF}}, "secretStores.gcp.serviceAccountKey.vaultRef"),
        (REF, {"vault": VAULT, "maxAge": "30s"}, "secretStores.maxAge"),
        (vault_ref("secret/../../metrics"), {"vault": VAULT}, "prometheus.bearerToken.vaultRef.path"),
        (vault_ref("secret/a?list=true"), {"vault": VAULT}, "prometheus.bearerToken.vaultRef.path"),
        (vault_ref("kv/a", certificate={"commonName": "a"}), {"vault": VAULT}, "prometheus.bearerToken.vaultRef.path"),
    ],
)
def test_the_fault_names_its_field(kind, token, stores, field):
    assert faults(kind, token, **stores) == [field]


@pytest.mark.parametrize(
    ("token", "stores", "field"),
    [
        (ELSEWHERE, {}, "prometheus.bearerToken.serviceAccountToken.namespace"),
        (SECRET, {"aws": {"region": "eu-west-1"}}, "secretStores.aws.accessKeyId"),
        (SECRET, {"gcp": {}}, "secretStores.gcp.serviceAccountKey"),
        (SECRET, {"azure": {"url": "https://a.vault.azure.net"}}, "secretStores.azure.clientSecret"),
        (
            REF,
            {"vault": {"url": "https://vault", "kubernetes": {"role": "a"}}},
            "secretStores.vault.kubernetes.serviceAccountToken",
        ),
        (
            REF,
            {"vault": {"url": "https://vault", "kubernetes": {"role": "a", **ELSEWHERE}}},
            "secretStores.vault.kubernetes.serviceAccountToken.namespace",
        ),
    ],
)
def test_only_a_cluster_connection_is_the_pod_or_reaches_into_another_namespace(token, stores, field):
    assert faults("Connection", token, **stores) == [field]
    assert faults("ClusterConnection", token, **stores) == []
