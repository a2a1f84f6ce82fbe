"""The --prometheus-* flags, against a real Prometheus that wants TLS and a client certificate."""

import shutil

import pytest

from metrics_adapter.rules import access
from metrics_adapter.rules.prometheus import Prometheus
from metrics_adapter.settings import AdapterSettings
from weir_cli.sandbox.pki import LOOPBACK, Authority
from weir_cli.sandbox.prometheus import Prometheus as Server
from weir_core.errors import TransientError

pytestmark = pytest.mark.servers("prometheus")


async def test_tls_files_and_the_pods_own_login(tmp_path, monkeypatch):
    authority = Authority(tmp_path / "pki")
    serving, own = authority.issue("serving", hosts=LOOPBACK), authority.issue("client")
    tls = {"cert_file": serving.cert, "key_file": serving.key, "client_ca_file": authority.cert}
    identity = {"prometheus_client_tls_cert_file": own.cert, "prometheus_client_tls_key_file": own.key}
    monkeypatch.setattr(access, "_SERVICE_ACCOUNT", tmp_path)
    shutil.copy(authority.cert, tmp_path / "ca.crt")
    (tmp_path / "token").write_text("pod")

    async def ask(**flags):
        settings = AdapterSettings.load({"prometheus_url": server.url, **flags})
        login = await access.Access.of(settings)
        client = Prometheus(login, settings.address_policy, settings.prometheus_verb, 10)
        try:
            assert await client.series("absent", 60) == ({}, False)
            return (await client.query("vector(3)")).series[0].value, await login.headers()
        finally:
            await client.close()

    with Server(
        tmp_path / "server", {"tls_server_config": tls | {"client_auth_type": "RequireAndVerifyClientCert"}}
    ) as server:
        assert await ask(prometheus_ca_file=authority.cert, prometheus_verb="POST", **identity) == (3, {})
        assert await ask(prometheus_auth_incluster=True, **identity) == (3, {"Authorization": "Bearer pod"})
        with pytest.raises(TransientError, match="--prometheus-ca-file"):
            await ask(**identity)
        with pytest.raises(TransientError, match="--prometheus-client-tls-cert-file"):
            await ask(prometheus_ca_file=authority.cert)
