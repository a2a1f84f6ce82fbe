"""A real Vault, with a real PostgreSQL for the secrets that it makes, and the sandbox's API server for its logins."""

import asyncio
import json
import ssl
from uuid import uuid4

import asyncpg
import pytest

from tests.controller.connections.test_connection_status import shows
from tests.metrics_adapter.sources.cases import CANARY, group, secret
from tests.metrics_adapter.sources.harness import Server, answer, until
from tests.metrics_adapter.sources.postgresql_case import Postgresql
from tests.metrics_adapter.sources.servers import Service, from_conda, listening
from tests.support.clouds import serving
from tests.support.waiting import eventually
from tests.weir_core.stores.rig import rigged
from tests.weir_core.stores.test_credentials_in_cluster import METRIC, grant_tokens, prometheus
from weir_cli.sandbox.web import WebClient
from weir_core.net.tls import load_identity
from weir_core.stores import vault as client

POLICY = """
path "kv/*" {capabilities = ["read"]}
path "old/*" {capabilities = ["read"]}
path "database/creds/*" {capabilities = ["read"]}
path "pki/issue/*" {capabilities = ["update"]}
"""


class Vault(Service):
    heavy = True

    def start(self):
        port, pair, self._audit = self.ports["main"], self.certificate, self.directory / "audit.log"
        self.url = f"https://127.0.0.1:{port}"
        listener = {"address": f"127.0.0.1:{port}", "tls_cert_file": str(pair.cert), "tls_key_file": str(pair.key)}
        config = {"storage": {"inmem": {}}, "listener": {"tcp": listener}, "api_addr": self.url}
        config |= {"disable_mlock": True, "disable_clustering": True}
        (self.directory / "vault.json").write_text(json.dumps(config))
        program = from_conda("vault", "vault==1.21.4") / "vault"
        self.spawn("main", [program, "server", "-config=vault.json"], listening(port))
        self._web = WebClient(self.url, self.authority.cert)
        made = self.write("sys/init", secret_shares=1, secret_threshold=1)
        self._web, (self._key,) = WebClient(self.url, self.authority.cert, made["root_token"]), made["keys"]
        self.unseal()
        self.write("sys/audit/file", type="file", options={"file_path": str(self._audit)})
        self.write("sys/policy/weir", policy=POLICY)
        for path, kind in {"kv": "kv-v2", "old": "kv", "database": "database", "pki": "pki"}.items():
            self.write(f"sys/mounts/{path}", type=kind)

    def unseal(self):
        self.write("sys/unseal", key=self._key)

    def write(self, path, method="POST", /, **body):
        def attempt():
            response = self._web.request(method, f"/v1/{path}", body)
            assert response.ok, response.text  # a new KV store refuses for a moment
            return [response.json() if response.text else None]

        return eventually(attempt)[0]

    def token(self, **more):
        return self.write("auth/token/create", policies=["weir"], **more)["auth"]["client_token"]

    def granted(self, path):
        """How many requests for a path have succeeded."""
        events = map(json.loads, self._audit.read_text().split("\n")[:-1])
        return sum(it["type"] == "response" and it["request"]["path"] == path and not it.get("error") for it in events)

    def store(self, **login):
        tls = {"ca": {"value": self.authority.cert.read_text()}}
        return {"vault": {"url": self.url, "tls": tls, **(login or {"token": secret("token")})}}


pytestmark = [pytest.mark.servers("services"), group(Vault)]


@pytest.fixture(scope="module")
def vault():
    with Vault() as vault:
        yield vault


def ref(path, key="word", **more):
    return {"vaultRef": {"path": path, "key": key, **more}}


async def test_both_versions_of_kv_rotate_and_a_sealed_vault_keeps_the_last_value(vault, caplog):
    vault.write("old/app", data=f"{CANARY}-user")
    vault.write("kv/data/app", data={"word": f"{CANARY}-1"})
    async with rigged() as rig:
        rig.login(token=CANARY)
        rig.connect(vault.store(), ref("kv/data/app"), ref("old/app", "data"))
        await rig.fails("Vault refuses the login")
        rig.login(token=vault.token() + "\n")
        await rig.gives(f"{CANARY}-1")
        vault.write("sys/seal")
        try:
            await until(lambda: caplog.text.count("HTTP 503; its last value stays in use") == 2, 60)
            assert rig.pair() == (f"{CANARY}-user", f"{CANARY}-1")
        finally:
            vault.unseal()
        vault.write("kv/data/app", data={"word": f"{CANARY}-2"})
        await rig.gives(f"{CANARY}-2")
        vault.write("kv/data/app", "DELETE")
        await rig.fails("no such secret")
        rig.connect(vault.store(), ref("sys/mounts"))
        await rig.fails("denied access")
    assert CANARY not in caplog.text


async def test_a_revoked_token_ends_the_value_at_once(vault):
    vault.write("old/revoked", word=CANARY)
    async with rigged() as rig:
        rig.login(token=(token := vault.token()))
        rig.connect(vault.store(), ref("old/revoked"))
        await rig.gives(CANARY)
        vault.write("auth/token/revoke", token=token)
        await rig.fails("Vault refuses the login")


async def test_a_token_is_renewed_however_seldom_its_secret_is_read(vault):
    vault.write("old/seldom", word=CANARY)
    before = vault.granted("auth/token/renew-self")
    async with rigged() as rig:
        rig.login(token=vault.token(period="30s"))
        rig.connect(vault.store() | {"refreshInterval": "1h"}, ref("old/seldom"))
        await until(lambda: rig.pair()[1] == CANARY and vault.granted("auth/token/renew-self") > before, 60)


async def test_a_database_login_is_renewed_and_then_replaced_as_a_pair(vault):
    with Postgresql() as database:
        port = database.ports["main"]
        url = f"postgresql://admin@127.0.0.1:{port}/shop?sslmode=disable"
        vault.write(
            "database/config/shop", plugin_name="postgresql-database-plugin", connection_url=url, allowed_roles="*"
        )
        create = "CREATE ROLE \"{{name}}\" LOGIN PASSWORD '{{password}}'"
        vault.write("database/roles/app", db_name="shop", creation_statements=create, default_ttl="24s", max_ttl="40s")
        async with rigged() as rig:
            rig.login(token=vault.token())
            rig.connect(vault.store(), ref("database/creds/app", "password"), ref("database/creds/app", "username"))
            await until(lambda: rig.pair()[0].startswith("v-"), 60)
            first = rig.pair()
            await until(lambda: rig.pair() != first, 90)
            user, password = rig.pair()
            await (
                await asyncpg.connect(host="127.0.0.1", port=port, database="shop", user=user, password=password)
            ).close()
            assert (vault.granted("database/creds/app"), vault.granted("sys/leases/renew") > 0) == (2, True)


async def test_a_certificate_and_its_key_come_from_one_issue_and_are_replaced_before_they_end(vault):
    vault.write("pki/root/generate/internal", common_name="ca", key_type="ec", ttl="1h")
    vault.write("pki/roles/app", allow_any_name=True, key_type="ec")
    asked = {"certificate": {"commonName": "weir", "ttl": "6s"}}
    async with rigged() as rig:
        rig.login(token=vault.token())
        rig.connect(vault.store(), *(ref("pki/issue/app", key, **asked) for key in ("private_key", "certificate")))
        await until(lambda: "BEGIN" in rig.pair()[0], 60)
        first = rig.pair()
        await until(lambda: rig.pair() != first, 60)
        for pair in (first, rig.pair()):
            load_identity(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), *pair)


async def test_no_path_is_asked_of_a_server_that_is_not_vault():
    await (other := Server(answer(text=json.dumps({"data": {"word": CANARY}})))).start("127.0.0.1")
    async with rigged() as rig:
        rig.login(token="any")
        rig.connect({"vault": {"url": other.url, "token": secret("token")}}, ref("private/page"))
        await rig.fails("not that of such a store")
    await other.close()
    assert {request.path for request in other.requests} == {"/v1/auth/token/lookup-self"}


@pytest.fixture
def login(vault, team):
    """A Kubernetes login, and a way to give it a role for the namespace's default ServiceAccount."""
    plane, mount = team.cluster.sandbox.control_plane, uuid4().hex
    vault.write(f"sys/auth/{mount}", type="kubernetes")
    trust = {"kubernetes_ca_cert": plane.authority.cert.read_text(), "token_reviewer_jwt": plane.admin_token}
    vault.write(f"auth/{mount}/config", kubernetes_host=plane.url, disable_local_ca_jwt=True, **trust)

    def with_role(**more):
        bound = {"bound_service_account_names": "default", "bound_service_account_namespaces": team.namespace}
        vault.write(f"auth/{mount}/role/weir", token_policies="weir", **bound, **more)
        return {"role": "weir", "mount": mount}

    return with_role


def test_the_servers_log_in_as_a_service_account_renew_and_log_in_again(vault, team, login):
    role, renewals = (
        login(audience="vault", token_ttl="6s", token_max_ttl="12s"),
        vault.granted("auth/token/renew-self"),
    )
    stores = vault.store(kubernetes=role | {"serviceAccountToken": {"name": "default", "audience": "vault"}})
    grant_tokens(team)
    vault.write("kv/data/prom", data={"word": "3"})
    with serving(prometheus(int)) as url:
        system = {"url": url, "bearerToken": ref("kv/data/prom")}
        team.apply("Connection", "guarded", {"prometheus": system, "secretStores": stores | {"refreshInterval": "1s"}})
        team.apply("Metric", "load", METRIC)
        team.refuses("load", "can list vault in its annotation")
        team.patch("ServiceAccount", {"metadata": {"annotations": {"weir.dev/token-audiences": "vault"}}}, "default")
        team.serves("load", 3)
        shows(team.cluster, "guarded", team.namespace, "Resolved")
        eventually(lambda: vault.granted("auth/token/renew-self") > renewals)
        eventually(lambda: vault.granted(f"auth/{role['mount']}/login") >= 4)  # two servers, twice each
        vault.write("kv/data/prom", data={"word": "4"})
        team.serves("load", 4)


async def test_a_cluster_connection_logs_in_with_the_pods_token(vault, team, login, monkeypatch, tmp_path):
    vault.write("old/pod", word=CANARY)
    monkeypatch.setattr(client, "POD_TOKEN", tmp_path / "token")
    async with rigged(shared=True) as rig:
        rig.connect(vault.store(kubernetes=login()), ref("old/pod"))
        await rig.fails("in no pod that has a token")
        client.POD_TOKEN.write_text(await asyncio.to_thread(team.cluster.token, "default", team.namespace))
        await rig.gives(CANARY)
