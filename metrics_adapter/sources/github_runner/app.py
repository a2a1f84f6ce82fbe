"""The tokens of a GitHub App's installation."""

import json
import time

from metrics_adapter.sources.rest import segment
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.http_system import base_url
from weir_core.logins.jwt import signed_jwt
from weir_core.logins.oauth import TOKEN_TIMEOUT, BearerTokens
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.sources.github_runner import GithubApp, GithubSystem

_TOKEN_LIFETIME = 3600
_CLOCK_DRIFT = 60


class AppTokens(BearerTokens):
    issuer = "GitHub for the App"

    def __init__(self, endpoint: Endpoint, system: GithubSystem, app: GithubApp) -> None:
        self._url = encode_url(base_url(endpoint, system))
        self._id, self._installation, self._key = (
            endpoint.text(part).strip() for part in (app.id, app.installation_id, app.private_key)
        )
        super().__init__(HttpClient(endpoint.policy, endpoint.tls_context(system.tls)))

    async def ask(self) -> Reply:
        """GitHub's answer, in OAuth's words."""
        now = int(time.time())
        try:
            proof = await signed_jwt({"iss": self._id, "iat": now - _CLOCK_DRIFT, "exp": now + 300}, self._key)
        except ValueError:
            raise TransientError("InvalidConnection", "app.privateKey is no unencrypted RSA key in PEM") from None
        url = f"{self._url}/app/installations/{segment(self._installation)}/access_tokens"
        reply = await self._http.request(
            "POST", url, timeout=TOKEN_TIMEOUT, headers={"Authorization": f"Bearer {proof}"}
        )
        if reply.status == 404:
            raise TransientError("AuthenticationFailed", "the App has no such installation; check app.installationId")
        reply.raise_for_status()
        token = answer.get("token") if isinstance(answer := reply.json(), dict) else None
        return Reply(200, json.dumps({"access_token": token, "expires_in": _TOKEN_LIFETIME}).encode())
