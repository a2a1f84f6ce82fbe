"""KEDA's secret stores and bound tokens, in an import and in the controller."""

import json

import pytest

from tests.controller.keda import test_plan as live
from tests.controller.keda.manifests import authentication, prometheus, scaled, trigger
from tests.metrics_adapter.sources.harness import CANARY, secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.weir_cli.importing.test_import import run
from weir_core.kube.secrets import texts_of
from weir_core.resources.connection import ConnectionSpec

TA, CTA = "TriggerAuthentication", "ClusterTriggerAuthentication"
URL = "https://vault.example"
VAULT = {"address": URL, "authentication": "kubernetes", "role": "weir", "mount": "k8s"}
IN_VAULT = {"path": "secret/data/prom", "key": "token"}
AS_READER = VAULT | {"credential": {"serviceAccountName": "reader"}}
VAULT_STORE = {
    "vault": {"url": URL, "kubernetes": {"role": "weir", "mount": "k8s", "serviceAccountToken": {"name": "reader"}}}
}


def held(key):
    return {"valueFrom": secret(key)}


def documents(field, store, entry, kind=TA, parameter="bearerToken"):
    entries = [{"parameter": parameter, **entry}]
    login = authentication(kind=kind, **{field: store | {"secrets": entries} if store else entries})
    return scaled(prometheus("https://prom.example", 1, kind, authModes="bearer")), login


def imported(*given):
    code, printed, report = run(*given, flags=["-n", "shop"])
    assert CANARY not in json.dumps(printed) + report
    return code, printed[0] if printed else None, report


STORES = [
    ("hashiCorpVault", AS_READER, IN_VAULT, VAULT_STORE, {"vaultRef": IN_VAULT}),
    (
        "hashiCorpVault",
        AS_READER,
        {"path": "/pki/issue/a", "key": "private_key", "type": "pki", "pkiData": {"commonName": "a", "ttl": "1h"}},
        VAULT_STORE,
        {"vaultRef": {"path": "pki/issue/a", "key": "private_key", "certificate": {"commonName": "a", "ttl": "1h"}}},
    ),
    (
        "azureKeyVault",
        {"vaultUri": URL, "credentials": {"tenantId": "t", "clientId": "c", "clientSecret": held("a")}},
        {"name": "prom", "version": "1f"},
        {"azure": {"url": URL, "tenantId": {"value": "t"}, "clientId": {"value": "c"}, "clientSecret": secret("a")}},
        {"azureSecretRef": {"name": "prom", "version": "1f"}},
    ),
    (
        "gcpSecretManager",
        {"credentials": {"clientSecret": held("a")}},
        {"id": "prom"},
        {"gcp": {"serviceAccountKey": secret("a")}},
        {"gcpSecretRef": {"name": "prom"}},
    ),
    (
        "awsSecretManager",
        {
            "region": "r",
            "credentials": {"accessKey": held("a"), "accessSecretKey": held("b"), "accessToken": held("c")},
        },
        {"name": "prom", "secretKey": "token", "versionStage": "AWSPENDING"},
        {
            "aws": {
                "region": "r",
                "accessKeyId": secret("a"),
                "secretAccessKey": secret("b"),
                "sessionToken": secret("c"),
            }
        },
        {"awsSecretRef": {"name": "prom", "key": "token", "versionStage": "AWSPENDING"}},
    ),
    ("boundServiceAccountToken", None, {"serviceAccountName": "a"}, None, {"serviceAccountToken": {"name": "a"}}),
]


@pytest.mark.parametrize(("field", "store", "entry", "stores", "reference"), STORES)
def test_a_store_with_a_login_of_its_own_takes_a_plain_connection(field, store, entry, stores, reference):
    code, connection, report = imported(*documents(field, store, entry))
    translation = live.run(*documents(field, store, entry), live.secret(a="1", b="2", c="3"))

    assert (code, connection["kind"]) == (0, "Connection"), report
    assert (connection["spec"].get("secretStores"), connection["spec"]["prometheus"]["bearerToken"]) == (
        stores,
        reference,
    )
    assert translation.fault == ""
    assert ConnectionSpec.parse(translation.logins[0].connection["spec"]).prometheus.bearer_token.fetched


@pytest.mark.parametrize(
    ("field", "store", "entry"),
    [
        ("hashiCorpVault", VAULT, IN_VAULT),
        ("azureKeyVault", {"vaultUri": URL, "podIdentity": {"provider": "azure-workload"}}, {"name": "a"}),
        ("gcpSecretManager", {"podIdentity": {"provider": "gcp"}}, {"id": "a"}),
        ("awsSecretManager", {"region": "r", "podIdentity": {"provider": "aws", "roleArn": "arn"}}, {"name": "a"}),
    ],
)
def test_a_store_that_is_read_as_the_pod_takes_a_cluster_connection_and_a_trusted_namespace(field, store, entry):
    given = documents(field, store, entry)

    assert imported(*given)[1]["kind"] == "ClusterConnection"
    assert "keda.trustedNamespaces" in live.run(*given).fault
    assert live.run(*given, trusted=["shop"]).fault == ""


def test_a_service_account_is_in_the_namespace_where_keda_looks_for_it():
    def spec(*given):
        return live.run(*documents(*given, CTA)).logins[0].connection["spec"]

    login = spec("hashiCorpVault", AS_READER, IN_VAULT)["secretStores"]["vault"]["kubernetes"]
    bound = spec("boundServiceAccountToken", None, {"serviceAccountName": "a"})["prometheus"]["bearerToken"]

    assert [each["serviceAccountToken"]["namespace"] for each in (login, bound)] == ["shop", "keda"]


def test_a_vault_token_in_clear_text_goes_into_a_secret():
    given = documents(
        "hashiCorpVault", {"address": URL, "authentication": "token", "credential": {"token": CANARY}}, IN_VAULT
    )

    code, _, report = imported(*given)
    (login,) = live.run(*given).logins

    assert (code, "put it in a new Secret app-vault" in report) == (1, True)
    assert (list(texts_of(login.secret).values()), CANARY in json.dumps(login.connection)) == ([CANARY], False)


def test_a_file_of_kedas_pod_and_a_setting_in_a_store_are_refused():
    with_file = documents("hashiCorpVault", VAULT | {"credential": {"serviceAccount": "/other"}}, IN_VAULT)
    kafka = scaled(trigger("kafka", TA, bootstrapServers="a.b:9092", consumerGroup="g"))
    _, with_setting = documents("hashiCorpVault", AS_READER, IN_VAULT, parameter="tls")

    assert "give serviceAccountName" in live.run(*with_file, trusted=["shop"]).fault
    assert "Weir needs tls in place" in live.run(kafka, with_setting).fault


def test_an_aws_session_token_is_carried_over():
    keys = ["awsAccessKeyID", "awsSecretAccessKey", "awsSessionToken"]

    found = import_trigger("aws-sqs-queue", {"queueURL": "orders", "awsRegion": "r"}, keys)

    assert (found.code, found.system["sessionToken"]) == (0, secret("awsSessionToken"))
