"""Azure Key Vault and Google Secret Manager on stand-ins, and with them what all stores share."""

import json
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.metrics_adapter.sources.harness import CANARY, secret, until
from tests.support.clouds import CLIENT_SECRET, Clouds, as_pod, entra, key_file, serving
from tests.weir_core.stores.rig import rigged
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.kinds import Key
from weir_core.kube.secrets import encoded
from weir_core.net.addresses import AddressPolicy


class Kind(NamedTuple):
    holder: str
    stores: dict
    as_pod: dict
    login: str
    wrong_login: str

    def ref(self, name="db", **more):
        return {self.holder: {"name": name, **more}}


@pytest.fixture
def clouds():
    clouds = Clouds()
    clouds.secrets["db"] = [f"{CANARY}-1"]
    with serving(clouds.routes()) as clouds.url:
        yield clouds


@pytest.fixture
def azure(clouds):
    stores = {"azure": {"url": clouds.url, **entra(clouds.url, secret("key"))}}
    return Kind("azureSecretRef", stores, {"azure": {"url": clouds.url}}, CLIENT_SECRET, CANARY)


@pytest.fixture
def gcp(clouds):
    stores = {"gcp": {"url": clouds.url, "serviceAccountKey": secret("key")}}
    return Kind(
        "gcpSecretRef", stores, {"gcp": {"url": clouds.url}}, key_file(clouds.url), key_file(clouds.url, "other")
    )


@pytest.fixture(params=["azure", "gcp"])
def kind(request):
    return request.getfixturevalue(request.param)


async def test_a_secret_is_read_rotated_pinned_and_withdrawn(clouds, kind):
    async with rigged() as rig:
        rig.login(key=kind.wrong_login)
        rig.connect(kind.stores, kind.ref())
        await rig.fails("cannot get a token")
        assert rig.ready() == ("False", "SecretNotReadable")
        rig.login(key=kind.login)
        await rig.gives(f"{CANARY}-1")
        assert rig.ready() == ("True", "Resolved")
        clouds.secrets["db"].append(f"{CANARY}-2")
        await rig.gives(f"{CANARY}-2")
        rig.connect(kind.stores, kind.ref(version="1"))
        await rig.gives(f"{CANARY}-1")
        del clouds.secrets["db"]
        await rig.fails(f"spec.prometheus.basicAuth.password.{kind.holder}: the store has no such secret")


async def test_the_fields_of_a_secret_in_json(clouds, azure):
    clouds.secrets["pair"] = [json.dumps({"user": "app", "word": CANARY, "port": 1})]
    async with rigged() as rig:
        rig.login(key=azure.login)
        rig.connect(azure.stores, azure.ref("pair", key="word"), azure.ref("pair", key="user"))
        await rig.gives(CANARY)
        assert rig.pair() == ("app", CANARY)
        for name, key in (("pair", "absent"), ("pair", "port"), ("db", "word")):
            rig.connect(azure.stores, azure.ref(name, key=key))
            await rig.fails(f"no text under the key {key!r}", "KeyNotFound")


async def test_an_outage_keeps_the_last_value_through_an_edit_but_not_past_the_logins_secret(clouds, azure, caplog):
    async with rigged() as rig:
        rig.login(key=azure.login)
        rig.connect(azure.stores, azure.ref())
        await rig.gives(f"{CANARY}-1")
        clouds.down = 404
        await until(lambda: "its last value stays in use" in caplog.text, 60)
        rig.login(key=azure.login, other="x")
        rig.connect(azure.stores, azure.ref(), {"value": "renamed"})
        await until(lambda: rig.pair()[0] != "weir")
        assert rig.pair() == ("renamed", f"{CANARY}-1")

        rig.cluster.remove(kinds.SECRET, "login")
        await rig.fails("Secret shop/login does not exist")
        rig.login(key=azure.login)
        await rig.fails("HTTP 404")
    assert CANARY not in caplog.text


async def test_the_last_value_ends_at_its_maximum_age_and_comes_back_with_the_store(clouds, azure):
    async with rigged() as rig:
        rig.login(key=azure.login)
        rig.connect(azure.stores | {"maxAge": "1s"}, azure.ref())
        await rig.gives(f"{CANARY}-1")
        clouds.down = 503
        await rig.fails("HTTP 503")
        clouds.down = None
        await rig.gives(f"{CANARY}-1")


async def test_the_pods_identity_is_for_a_cluster_connection_and_the_status_says_who_did_not_try_it(
    clouds, kind, monkeypatch, tmp_path
):
    as_pod(monkeypatch, tmp_path, clouds.url)
    async with rigged() as rig:
        rig.connect(kind.as_pod, kind.ref())
        await rig.fails("only a ClusterConnection may log in as Weir's own pod", "InvalidConnection")
    async with rigged(shared=True) as rig:
        rig.connect(kind.as_pod, kind.ref())
        await until(lambda: rig.connections.stored(rig.key))
        assert rig.ready() == ("True", "StoreNotChecked")
        await rig.gives(f"{CANARY}-1")


async def test_a_store_and_its_token_server_pass_the_address_guard(kind):
    async with rigged(policy=AddressPolicy()) as rig:
        rig.login(key=kind.login)
        rig.connect(kind.stores, kind.ref())
        await rig.fails("is on Weir's deny list")
        assert "cannot get a token" in rig.pair()[1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"type": "external_account", "credential_source": {"file": "token"}}, "of the type service_account"),
        ({"type": "external_account", "credential_source": {"executable": {"command": "true"}}}, "of the type"),
        ({"token_uri": "file:///token"}, "must be an http or https URL"),
        ({"private_key": CANARY}, "is no RSA key"),
        ({"project_id": "../other"}, "names no project"),
        (None, "a key file in JSON"),
    ],
)
async def test_a_key_file_names_no_file_and_no_command(clouds, gcp, changes, cause):
    async with rigged() as rig:
        rig.login(key=key_file(clouds.url, **changes) if changes else f'["{CANARY}"]')
        rig.connect(gcp.stores, gcp.ref())
        await rig.fails(cause)


async def test_a_confined_cluster_connection_is_not_the_pod(clouds, azure, monkeypatch, tmp_path):
    as_pod(monkeypatch, tmp_path, clouds.url)
    vault = {"vault": {"url": clouds.url, "kubernetes": {"role": "weir"}}}
    async with rigged(shared=True) as rig:
        rig.connect(azure.as_pod, azure.ref())
        await rig.gives(f"{CANARY}-1")
        rig.labels = {"weir.dev/confined-to": "shop"}
        rig.connect(azure.as_pod, azure.ref())
        await rig.fails("only a ClusterConnection may use the pod's own Azure identity")
        rig.connect(vault, {"vaultRef": {"path": "a", "key": "b"}})
        await rig.fails("only a ClusterConnection may log in as Weir's own pod")


async def test_connections_with_the_same_login_share_each_read_until_the_last_one_goes(clouds, azure):
    def put(name, namespace):
        rig.cluster.put(kinds.SECRET, name, namespace, data={"key": encoded(azure.login)})
        store = azure.stores["azure"] | {"clientSecret": {"secretKeyRef": {"name": name, "key": "key"}}}
        spec = {"prometheus": {"url": f"http://{name}", "bearerToken": azure.ref()}}
        stores = {"azure": store, "refreshInterval": "1h"}
        rig.cluster.put(kinds.CONNECTION, name, namespace, spec=spec | {"secretStores": stores})

    def texts(key):
        with suppress(WaitingError):
            return rig.connections.resolve_own(key).texts

    async def token(name, namespace="shop"):
        """Each first read gives another."""
        clouds.secrets["db"].append(name)
        put(name, namespace)
        found = await until(lambda: texts(Key(namespace, name)), 60)
        return next(text for value, text in found.items() if value.fetched)

    async def remove(name):
        rig.cluster.remove(kinds.CONNECTION, name)
        await until(lambda: not rig.connections.stored(Key("shop", name)))

    async with rigged() as rig:
        assert [await token("a"), await token("b"), await token("c", "other")] == ["a", "a", "c"]
        await remove("a")
        assert await token("d") == "a"
        await remove("b")
        await remove("d")
        assert await token("e") == "e"
