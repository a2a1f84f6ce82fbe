"""From a Connection to a login, for the mechanisms that no local broker offers."""

import json
import logging
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from unittest.mock import MagicMock
from urllib.parse import parse_qs

import pytest

from metrics_adapter.sources.kafka import access, protocol
from metrics_adapter.sources.kafka.access import Login, parse_servers
from tests.metrics_adapter.sources.kafka.harness import LOOPBACK, endpoint, secret
from weir_core.errors import TransientError, WaitingError

KEYS = {"accessKeyId": {"value": "GIVEN"}, "secretAccessKey": secret("key")}
ROLE = {"roleArn": "arn:aws:iam::123456789012:role/weir", "externalId": "shop"}


@pytest.fixture
def sts(monkeypatch, tmp_path):
    """The only AWS that these tests can reach. The pod's own identity is two variables."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            seen.requests.append((form, self.headers["Authorization"]))
            self.send_response(seen.status)
            self.end_headers()
            self.wfile.write(
                b"<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId>"
                b"<SecretAccessKey>s</SecretAccessKey><SessionToken>session</SessionToken>"
                b"</Credentials></AssumeRoleResult></AssumeRoleResponse>"
            )

        def log_message(self, *_):
            pass

    seen = SimpleNamespace(requests=[], status=200)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        variables = {
            "AWS_ENDPOINT_URL_STS": f"http://127.0.0.1:{server.server_port}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": str(tmp_path / "none"),
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
            "AWS_ACCESS_KEY_ID": "OWN",
            "AWS_SECRET_ACCESS_KEY": "own-secret",
            "no_proxy": "127.0.0.1",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield seen
        server.shutdown()


def msk(shared=False, tls=True, **aws):
    sasl = {"mechanism": "AWS_MSK_IAM", "aws": {"region": "eu-west-1", **aws}}
    return Login(
        endpoint("127.0.0.1:1", {"key": "given-secret\n"}, shared, sasl=sasl, tls={} if tls else None), LOOPBACK
    )


async def first_message(login):
    return json.loads(protocol.mechanism(login.access, "broker", await login.credentials()).auth_bytes())


async def test_msk_signs_with_the_given_keys_as_botocore_would(sts):
    from botocore.auth import SigV4QueryAuth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    message = await first_message(msk(**KEYS))
    signer = SigV4QueryAuth(Credentials("GIVEN", "given-secret"), "kafka-cluster", "eu-west-1", expires=900)
    request = AWSRequest("GET", "https://broker/", params={"Action": "kafka-cluster:Connect"})
    request.context["timestamp"] = message["x-amz-date"]
    signer._modify_request_before_signing(request)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    assert (message["x-amz-signature"], sts.requests) == (expected, [])


async def test_only_a_cluster_connection_gets_the_pods_identity(sts):
    for aws in ({}, ROLE):
        with pytest.raises(WaitingError, match="only a ClusterConnection"):
            msk(**aws)
    assert (await first_message(msk(shared=True)))["x-amz-credential"].startswith("OWN/")


async def test_a_role_is_assumed_once_with_the_given_keys(sts):
    login = msk(**KEYS, **ROLE)
    for _ in range(2):
        message = await first_message(login)
        assert (message["x-amz-credential"][:8], message["x-amz-security-token"]) == ("ASSUMED/", "session")
    [(form, authorization)] = sts.requests
    assert (form["ExternalId"], "Credential=GIVEN/" in authorization) == (["shop"], True)


async def test_a_refused_role_is_not_asked_for_again_at_once(sts):
    sts.status, login = 403, msk(**KEYS, **ROLE)
    for _ in range(2):
        with pytest.raises(TransientError, match="authentication failed"):
            await login.credentials()
    assert len(sts.requests) == 1


def test_msk_needs_tls():
    with pytest.raises(WaitingError, match="needs TLS"):
        msk(tls=False, **KEYS)


def test_kerberos_asks_for_the_brokers_service_and_only_in_a_cluster_connection(monkeypatch):
    def login(shared):
        sasl = {"mechanism": "GSSAPI", "kerberos": {"serviceName": "streams"}}
        return Login(endpoint("127.0.0.1:1", shared=shared, sasl=sasl), LOOPBACK)

    with pytest.raises(WaitingError, match="ClusterConnection"):
        login(shared=False)
    monkeypatch.setattr(access, "find_spec", lambda _: None)
    with pytest.raises(WaitingError, match="kerberos extra"):
        login(shared=True)

    gssapi = MagicMock()
    gssapi.SecurityContext().step.return_value = b"ticket"
    monkeypatch.setitem(sys.modules, "gssapi", gssapi)
    monkeypatch.setattr(access, "find_spec", lambda _: gssapi)
    assert protocol.mechanism(login(shared=True).access, "broker", {}).auth_bytes() == b"ticket"
    assert gssapi.Name.call_args.args == ("streams@broker",)


def test_a_scram_name_is_escaped_and_the_password_is_never_shown(caplog):
    caplog.set_level(logging.DEBUG)
    sasl = {"mechanism": "SCRAM-SHA-256", "username": {"value": "CN=a,O=b"}, "password": secret("password")}
    login = Login(endpoint("127.0.0.1:1", {"password": "hunter2"}, sasl=sasl), LOOPBACK)
    assert protocol.mechanism(login.access, "broker", {}).auth_bytes().startswith(b"n,,n=CN=3Da=2CO=3Db,r=")
    assert "hunter2" not in repr(login.access) + caplog.text
    assert not logging.getLogger("kafka.admin").isEnabledFor(logging.DEBUG)


def test_bootstrap_servers():
    assert parse_servers("SSL://a.example:9093, [::1]:9092\n") == (("a.example", 9093), ("::1", 9092))
    for text in ("", "hunter2", "a:1,hunter2:0", "hunter2:70000", ",".join(["a:1"] * 65)):
        with pytest.raises(WaitingError) as refusal:
            parse_servers(text)
        assert "hunter2" not in refusal.value.message


def test_a_bad_certificate_is_refused_when_the_source_opens():
    with pytest.raises(WaitingError, match=r"tls\.ca"):
        Login(endpoint("127.0.0.1:1", tls={"ca": {"value": "not PEM"}}), LOOPBACK)
