"""Stand-ins for the token servers and the secret stores of Azure and Google, after their REST references and SDKs."""

import asyncio
import base64
import json
import time
from contextlib import contextmanager
from functools import cache
from threading import Thread

from aiohttp import web
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.metrics_adapter.sources.harness import CANARY

TENANT, CLIENT, PROJECT = "contoso", "weir", "shop-1"
CLIENT_SECRET = f"{CANARY}-horse"
POD_TOKEN = f"{CANARY}-of-the-pod"
GOOGLE = "https://www.googleapis.com/auth/cloud-platform"


@cache
def _private_key(_name):
    return rsa.generate_private_key(65537, 2048)


def key_file(url, name="known", **more):
    """A service account's key. Only the one named `known` is accepted."""
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    account = {"type": "service_account", "project_id": PROJECT, "client_email": f"weir@{PROJECT}.example"}
    key = {"private_key_id": CANARY, "private_key": _private_key(name).private_bytes(*form).decode()}
    return json.dumps(account | key | {"token_uri": f"{url}/token"} | more)


def entra(url, secret):
    """A Connection's login."""
    return {"tenantId": {"value": TENANT}, "clientId": {"value": CLIENT}, "clientSecret": secret, "authorityUrl": url}


def as_pod(monkeypatch, folder, url):
    """Give this process the identities that AKS and GKE give a pod, with the stand-in as their issuer."""
    (folder / "token").write_text(POD_TOKEN)
    azure = {"FEDERATED_TOKEN_FILE": folder / "token", "AUTHORITY_HOST": url, "TENANT_ID": TENANT, "CLIENT_ID": CLIENT}
    for name, value in azure.items():
        monkeypatch.setenv(f"AZURE_{name}", str(value))
    monkeypatch.setenv("GCE_METADATA_HOST", url.removeprefix("http://"))
    monkeypatch.delenv("CLOUDSDK_CORE_PROJECT", raising=False)


def error(status, code, **headers):
    return web.json_response({"error": {"code": code, "message": CANARY}}, status=status, headers=headers)


def _decoded(part):
    return base64.urlsafe_b64decode(part + "==")


class Clouds:
    def __init__(self):
        self.secrets = {}
        """By name, each version's text, oldest first."""
        self.down = None
        """The status of a gateway's own page, which then answers for the stores."""
        self._audiences = {}

    def routes(self):
        return [
            web.post("/{tenant}/oauth2/v2.0/token", self._entra),
            web.post("/token", self._google),
            web.get("/computeMetadata/v1/{path:.*}", self._metadata),
            web.get("/secrets/{name}/{version:[^/]*}", self._key_vault),
            web.get(f"/v1/projects/{PROJECT}/secrets/{{name}}/versions/{{version}}:access", self._secret_manager),
        ]

    def audience(self, request):
        """What the request's token was issued for, or None."""
        return self._audiences.get(request.headers.get("Authorization", "").removeprefix("Bearer "))

    def _grant(self, audience):
        now = int(time.time())
        claims = {"iss": f"https://sts.windows.net/{TENANT}/", "aud": audience, "exp": now + 3600}
        parts = ({"alg": "HS256"}, claims | {"iat": now - 60, "nbf": now - 60}, CANARY)
        token = ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
        self._audiences[token] = audience
        return web.json_response({"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    async def _entra(self, request):
        form = await request.post()
        client = (request.match_info["tenant"], form["client_id"], form["grant_type"], form["scope"][-9:])
        if client != (TENANT, CLIENT, "client_credentials", "/.default"):
            return error(400, "invalid_request")
        assertion = (form.get("client_assertion_type"), form.get("client_assertion"))
        federated = assertion == ("urn:ietf:params:oauth:client-assertion-type:jwt-bearer", POD_TOKEN)
        if federated or form.get("client_secret") == CLIENT_SECRET:
            return self._grant(form["scope"][:-9])
        return error(401, "invalid_client")

    async def _google(self, request):
        form = await request.post()
        signed, _, signature = form["assertion"].rpartition(".")
        header, claims = (json.loads(_decoded(part)) for part in signed.split("."))
        try:
            public = _private_key("known").public_key()
            public.verify(_decoded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            return error(400, "invalid_grant")
        right = ("urn:ietf:params:oauth:grant-type:jwt-bearer", "RS256", "https://oauth2.googleapis.com/token")
        if (form["grant_type"], header["alg"], claims["aud"]) != right or not 0 < claims["exp"] - claims["iat"] <= 3600:
            return error(400, "invalid_grant")
        return self._grant(claims["scope"])

    async def _metadata(self, request):
        if request.headers.get("Metadata-Flavor") != "Google":
            return web.Response(status=403)
        if request.match_info["path"] == "project/project-id":
            return web.Response(text=PROJECT)
        is_token = request.match_info["path"] == "instance/service-accounts/default/token"
        return self._grant(GOOGLE) if is_token else web.Response(status=404)

    def _secret(self, request, audience, newest, reply):
        if self.down:
            return web.Response(status=self.down, text=CANARY)
        if self.audience(request) != audience:
            return error(401, "Unauthorized")
        versions, version = self.secrets.get(request.match_info["name"]), request.match_info["version"]
        if not versions:
            return error(404, "SecretNotFound")
        return web.json_response(reply(versions[-1 if version == newest else int(version) - 1]))

    async def _key_vault(self, request):
        """A vault's tokens are for its domain, which is what follows the first dot."""
        assert request.query["api-version"] == "7.4"
        return self._secret(request, "https://0.0.1", "", lambda text: {"value": text})

    async def _secret_manager(self, request):
        def reply(text):
            return {"payload": {"data": base64.b64encode(text.encode()).decode()}}

        return self._secret(request, GOOGLE, "latest", reply)


@contextmanager
def serving(routes, port=0, tls=None):
    """Serves on loopback from a thread, and gives the URL that it has without TLS."""
    loop, app = asyncio.new_event_loop(), web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    (thread := Thread(target=loop.run_forever, daemon=True)).start()

    def run(step):
        asyncio.run_coroutine_threadsafe(step, loop).result(60)

    try:
        run(runner.setup())
        run(web.TCPSite(runner, "127.0.0.1", port, ssl_context=tls).start())
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        run(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
