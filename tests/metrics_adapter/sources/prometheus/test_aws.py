"""SigV4, checked by a verifier that shares no code with botocore, in front of the real Prometheus."""

import hashlib
import hmac
import os
import re
from urllib.parse import parse_qsl, quote, unquote

import pytest
from aiohttp import web

from tests.metrics_adapter.sources.harness import Reader, answer, endpoint, secret
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy

pytestmark = pytest.mark.servers("prometheus")

SECRETS = {"AKIDGIVEN": "canary-given", "AKIDPOD": "canary-pod", "ASIAROLE": "canary-role"}
GIVEN = {"accessKeyId": {"value": "AKIDGIVEN"}, "secretAccessKey": secret("key")}
ROLE = {"roleArn": "arn:aws:iam::123456789012:role/weir", "externalId": "shop"}
ASSUMED = """<AssumeRoleResponse><AssumeRoleResult><Credentials>
<AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>canary-role</SecretAccessKey>
<SessionToken>canary-session</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleResult></AssumeRoleResponse>"""
REFUSED = "<ErrorResponse><Error><Code>AccessDenied</Code><Message>canary</Message></Error></ErrorResponse>"


@pytest.fixture(autouse=True)
async def sts(serve, monkeypatch, tmp_path):
    """Leaves the SDK nothing to find but what a test gives it, and nowhere to go but this server."""

    async def handler(request):
        form = dict(parse_qsl(await request.text()))
        request_is_right = (form["RoleArn"], form.get("ExternalId")) == tuple(ROLE.values())
        if request_is_right and await signer(request, "sts"):
            return web.Response(text=ASSUMED)
        return web.Response(status=403, text=REFUSED)

    server = await serve(handler)
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    return server


@pytest.fixture
def pod_identity(sts, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIDPOD")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRETS["AKIDPOD"])


async def signer(request, service):
    """The key that signed the request as it arrived, or None."""
    pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/\S+, SignedHeaders=(\S+), Signature=(\w+)"
    key, names, signature = re.fullmatch(pattern, request.headers["Authorization"]).groups()
    path, _, query = request.raw_path.partition("?")
    pairs = sorted([quote(unquote(part), safe="") for part in pair.split("=")] for pair in query.split("&") if pair)
    canonical = [
        request.method,
        quote(path),
        "&".join(map("=".join, pairs)),
        "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";")),
        names,
        hashlib.sha256(await request.read()).hexdigest(),
    ]
    moment = request.headers["X-Amz-Date"]
    scope = [moment[:8], "eu-west-1", service, "aws4_request"]
    text = ["AWS4-HMAC-SHA256", moment, "/".join(scope), hashlib.sha256("\n".join(canonical).encode()).hexdigest()]
    digest = f"AWS4{SECRETS[key]}".encode()
    for step in (*scope, "\n".join(text)):
        digest = hmac.digest(digest, step.encode(), "sha256")
    token_is_right = request.headers.get("X-Amz-Security-Token") == ("canary-session" if key == "ASIAROLE" else None)
    return key if digest.hex() == signature and "host" in names.split(";") and token_is_right else None


@pytest.fixture
def workspace(serve, forward):
    async def start(key, aws, *, secret_key="canary-given\n", shared=False):
        async def handler(request):
            return await (forward if await signer(request, "aps") == key else answer(403, text="canary"))(request)

        url, headers = (await serve(handler)).url + "/workspaces/ws-1", [{"name": "X-Team", "value": "shop"}]
        return endpoint(url, {"key": secret_key}, shared=shared, aws={"region": "eu-west-1", **aws}, headers=headers)

    return start


@pytest.mark.parametrize("query", ['sum(up{a=~"é/*,:+ &=%20~"} or vector(2)) + 3', "5 # " + "long " * 1000])
async def test_given_keys_sign_short_and_long_queries(workspace, reader, sts, pod_identity, query):
    assert (await reader.outcome(await workspace("AKIDGIVEN", GIVEN), query), sts.requests) == (5, [])


async def test_a_wrong_key_is_refused(workspace, reader):
    assert await reader.outcome(await workspace("AKIDGIVEN", GIVEN, secret_key="canary-wrong")) == "AccessDenied"


@pytest.mark.parametrize(("aws", "shared", "caller"), [(GIVEN, False, "AKIDGIVEN"), ({}, True, "AKIDPOD")])
async def test_a_role_is_assumed_once(workspace, reader, sts, pod_identity, aws, shared, caller):
    where = await workspace("ASIAROLE", aws | ROLE, shared=shared)
    reader.watch(where)
    assert [await reader.outcome(where, query) for query in "23"] == [2, 3]
    assert [await signer(request, "sts") for request in sts.requests] == [caller]


async def test_sts_passes_the_address_list(workspace, serve, monkeypatch):
    elsewhere, strict = await serve(answer(text=ASSUMED), "127.0.0.2"), Reader(AddressPolicy.parse(["127.0.0.1"]))
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", elsewhere.url)
    found = await strict.outcome(await workspace("ASIAROLE", GIVEN | ROLE))
    await strict.probes.close()
    assert (found, elsewhere.requests) == ("AddressDenied", [])


async def test_a_refused_role_is_named(workspace, reader):
    failure = await reader.read(await workspace("AKIDGIVEN", GIVEN | ROLE | {"externalId": "wrong"}))
    assert (failure.reason, "(AccessDenied)" in failure.message) == ("AuthenticationFailed", True)


async def test_only_a_cluster_connection_gets_the_pods_identity(workspace, reader, sts, pod_identity):
    assert await reader.outcome(await workspace("AKIDPOD", {}, shared=True)) == 1
    for aws in ({}, ROLE, GIVEN | {"accessKeyId": {"value": " "}}):
        with pytest.raises(WaitingError, match="accessKeyId"):
            reader.watch(await workspace("AKIDPOD", aws))
    assert not sts.requests


async def test_a_pod_without_an_identity(workspace, reader):
    assert "NoCredentialsError" in (await reader.read(await workspace("AKIDPOD", {}, shared=True))).message
