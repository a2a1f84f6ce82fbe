"""Logins that Prometheus leaves to a proxy: a checking one stands in front of the real server."""

import base64
import itertools
from urllib.parse import parse_qsl

import pytest
from aiohttp import web

from tests.metrics_adapter.sources.harness import answer, endpoint, latest, never_answer, outcome, secret, until
from weir_core.errors import WaitingError

pytestmark = pytest.mark.servers("prometheus")


@pytest.fixture
def proxy(serve, forward):
    def start(accepts):
        async def handler(request):
            if accepts(request.headers):
                return await forward(request)
            return web.Response(status=401, text=f"canary {request.headers}")

        return serve(handler)

    return start


@pytest.mark.parametrize(
    ("token", "expected"), [("canary-1", 1), ("canary-1\n", 1), ("canary-2", "AuthenticationFailed")]
)
async def test_bearer_token(proxy, reader, token, expected):
    server = await proxy(lambda headers: headers.getall("Authorization") == ["Bearer canary-1"])
    overridden = [{"name": "authorization", "value": "old"}]
    where = endpoint(server.url, {"token": token}, bearerToken=secret("token"), headers=overridden)
    assert await reader.outcome(where) == expected


async def test_tenants_of_one_server_are_kept_apart(proxy, reader):
    server = await proxy(lambda headers: headers["X-Scope-OrgID"] == "canary-shop")
    headers = [{"name": "X-Scope-OrgID", **secret("id")}]
    probes = [reader.watch(endpoint(server.url, {"id": name}, headers=headers)) for name in ("canary-shop", "other")]
    await until(lambda: "Warming" not in map(outcome, probes))
    assert list(map(outcome, probes)) == [1, "AuthenticationFailed"]


@pytest.mark.parametrize(
    ("url", "settings", "complaint"),
    [
        ("http://127.0.0.1:1", {"bearerToken": secret("text")}, "one line"),
        ("http://127.0.0.1:1", {"headers": [{"name": "content-length", "value": "0"}]}, "Content-Length"),
        ("http://127.0.0.1:1", {"tls": {}}, "not https"),
        ("https://127.0.0.1:1", {"tls": {"ca": secret("text")}}, "tls.ca"),
        ("https://127.0.0.1:1", {"tls": {"cert": secret("text"), "key": secret("text")}}, "tls.key"),
        ("http://127.0.0.1:99999", {}, "port"),
        (None, {"urlFrom": secret("text")}, "urlFrom"),
    ],
)
async def test_unusable_settings_are_refused_before_any_request(reader, url, settings, complaint):
    with pytest.raises(WaitingError, match=complaint) as refusal:
        reader.watch(endpoint(url, {"text": "canary\r\nX-More: 1"}, **settings))
    assert "canary" not in refusal.value.message


async def test_an_address_from_a_secret(prometheus, reader):
    assert await reader.outcome(endpoint(None, {"url": prometheus.url + "\n"}, urlFrom=secret("url"))) == 1


def oauth(url, issuer, client_secret="canary:s+t\n"):
    client = {"tokenUrl": issuer.url, "clientId": {"value": "weir"}, "clientSecret": secret("secret")}
    return endpoint(url, {"secret": client_secret}, oauth=client | {"scopes": ["metrics", "read"], "audience": "urn:a"})


def issuing(lifetime):
    serials = itertools.count(1)

    async def handler(request):
        form = dict(parse_qsl(await request.text()))
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"weir:canary%3As%2Bt").decode():
            return web.json_response({"error": "canary"}, status=401)
        if form != {"grant_type": "client_credentials", "scope": "metrics read", "audience": "urn:a"}:
            return web.json_response({"error": "canary"}, status=400)
        return web.json_response({"access_token": f"canary-{next(serials)}", "expires_in": lifetime})

    return handler


async def test_many_queries_share_one_token(serve, proxy, reader):
    issuer = await serve(issuing(3600))
    server = await proxy(lambda headers: headers["Authorization"] == "Bearer canary-1")
    probes = [reader.watch(oauth(server.url, issuer), str(number)) for number in range(40)]
    await until(lambda: "Warming" not in map(outcome, probes))
    assert (list(map(outcome, probes)), len(issuer.requests)) == (list(range(40)), 1)


async def test_a_token_is_renewed_with_no_gap(serve, proxy, reader):
    issuer = await serve(issuing(2))
    server = await proxy(lambda headers: headers["Authorization"].startswith("Bearer canary-"))
    probe, seen = reader.watch(oauth(server.url, issuer)), set()

    def renewed():
        seen.add(outcome(probe))
        return any(request.headers["Authorization"] == "Bearer canary-2" for request in server.requests)

    await until(renewed)
    assert seen <= {"Warming", 1}


@pytest.mark.parametrize(
    ("handler", "reason"),
    [
        (issuing(60), "AuthenticationFailed"),
        (answer(500, text="canary"), "UpstreamError"),
        (answer(text="canary"), "BadResponse"),
        (answer(307, headers={"Location": "/canary"}), "Redirected"),
        (never_answer, "Timeout"),
    ],
)
async def test_a_failing_token_server_is_named_and_not_hammered(serve, proxy, reader, handler, reason):
    issuer, server = await serve(handler), await proxy(lambda _: True)
    probes = [reader.watch(oauth(server.url, issuer, "canary-wrong"), str(number)) for number in range(10)]
    await until(lambda: "Warming" not in map(outcome, probes))
    assert {(outcome(probe), "oauth.tokenUrl" in latest(probe).message) for probe in probes} == {(reason, True)}
    assert (len(issuer.requests), server.requests) == (1, [])
