"""OAuth 2.0 client credentials."""

import asyncio
import base64
import time
from collections.abc import Callable
from urllib.parse import quote_plus, urlencode

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient
from weir_core.resources.connection import OAuth

_TIMEOUT = 5.0
_LIFETIME_IF_UNSTATED = 300.0
_RENEW_AT = 0.75
_RETRY_AFTER = 2.0


def basic_authorization(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


class OAuthTokens:
    """Hands out one token, and renews it once three quarters of its life have passed."""

    def __init__(
        self, endpoint: Endpoint, oauth: OAuth, policy: AddressPolicy, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._url = oauth.token_url
        self._login = basic_authorization(
            quote_plus(endpoint.text(oauth.client_id)), quote_plus(endpoint.text(oauth.client_secret))
        )
        scope = {"scope": " ".join(oauth.scopes)} if oauth.scopes else {}
        self._form = urlencode({"grant_type": "client_credentials", **scope}).encode()
        self._http = HttpClient(policy, endpoint.tls_context(oauth.tls))
        self._clock = clock
        self._lock = asyncio.Lock()
        self._token = ""
        self._failure = ("", "")
        self._expires = self._next_fetch = float("-inf")

    async def token(self) -> str:
        """Return a live token, or raise TransientError. A failed renewal goes unnoticed while the old one lasts."""
        async with self._lock:
            if self._clock() >= self._next_fetch:
                try:
                    await self._fetch()
                except TransientError as error:
                    self._failure = (error.reason, f"cannot get a token from oauth.tokenUrl: {error.message}")
                    self._next_fetch = self._clock() + _RETRY_AFTER
            if self._clock() >= self._expires:
                raise TransientError(*self._failure)
            return self._token

    async def _fetch(self) -> None:
        started = self._clock()
        headers = {"Authorization": self._login, "Content-Type": "application/x-www-form-urlencoded"}
        reply = await self._http.request("POST", self._url, timeout=_TIMEOUT, headers=headers, body=self._form)
        if reply.status == 400:
            raise TransientError("AuthenticationFailed", "the request was refused; check the client and its scopes")
        reply.raise_for_status()
        try:
            grant = reply.json()
            token, lifetime = grant["access_token"], float(grant.get("expires_in") or _LIFETIME_IF_UNSTATED)
        except (KeyError, TypeError, ValueError):
            token, lifetime = None, 0
        if not token or not isinstance(token, str) or not self._clock() < started + lifetime:
            raise TransientError("BadResponse", "the answer holds no live access_token")
        self._token, self._expires, self._next_fetch = token, started + lifetime, started + lifetime * _RENEW_AT

    async def close(self) -> None:
        await self._http.close()
