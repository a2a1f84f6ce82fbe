"""OAuth 2.0: tokens that an issuer grants, and the grant for client credentials."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import quote_plus, urlencode

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.renewal import Renewed
from weir_core.resources.access import OAuth

TOKEN_TIMEOUT = 4.0
"""Less than any read's, so that a silent token server is named as the cause."""
_LIFETIME_IF_UNSTATED = 300.0
_LONGEST_LIFETIME = 86_400.0


def basic_authorization(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def without_newline(text: str) -> str:
    """A Secret made with `echo` ends in one."""
    return text.rstrip("\r\n")


def parse_grant(reply: Reply) -> tuple[str, float]:
    """The token in a token server's reply, and its lifetime in seconds."""
    if reply.status == 400:
        raise TransientError("AuthenticationFailed", "the request was refused; check the client and its scopes")
    reply.raise_for_status()
    try:
        grant = reply.json()
        token, lifetime = grant["access_token"], float(grant.get("expires_in") or _LIFETIME_IF_UNSTATED)
    except (KeyError, TypeError, ValueError):
        token, lifetime = None, 0
    if not (isinstance(token, str) and token and token.isascii() and token.isprintable() and lifetime > 0):
        raise TransientError("BadResponse", "the answer holds no live access_token")
    return token, min(lifetime, _LONGEST_LIFETIME)


class BearerTokens(ABC):
    """Tokens that an issuer grants, renewed as they age. It is a `Signer`."""

    issuer: ClassVar[str]

    def __init__(self, http: HttpClient) -> None:
        """`http` is for the issuer."""
        self._http = http
        self._token = Renewed(self._fetch)

    @abstractmethod
    async def ask(self) -> Reply:
        """Ask the issuer once. Raises TransientError."""

    async def post(self, url: str, form: Mapping[str, str], headers: Mapping[str, str] | None = None) -> Reply:
        headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
        body = urlencode(form, errors="replace").encode()
        return await self._http.request("POST", url, timeout=TOKEN_TIMEOUT, headers=headers, body=body)

    async def token(self) -> str:
        """Return a live token, or raise TransientError."""
        return await self._token.get()

    async def sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> dict[str, str]:
        return {**headers, "Authorization": f"Bearer {await self.token()}"}

    def refused(self) -> None:
        self._token.refused()

    async def _fetch(self) -> tuple[str, float]:
        try:
            return parse_grant(await self.ask())
        except TransientError as error:
            raise TransientError(error.reason, f"cannot get a token from {self.issuer}: {error.message}") from None

    async def close(self) -> None:
        await self._token.close()
        await self._http.close()


class OAuthTokens(BearerTokens):
    issuer = "oauth.tokenUrl"

    def __init__(self, endpoint: Endpoint, oauth: OAuth) -> None:
        self._url = encode_url(oauth.token_url)
        client = (quote_plus(without_newline(endpoint.text(part))) for part in (oauth.client_id, oauth.client_secret))
        self._headers = {"Authorization": basic_authorization(*client)}
        form = {"grant_type": "client_credentials", "scope": " ".join(oauth.scopes), "audience": oauth.audience}
        self._form = {name: text for name, text in form.items() if text}
        super().__init__(HttpClient(endpoint.policy, endpoint.tls_context(oauth.tls)))

    async def ask(self) -> Reply:
        return await self.post(self._url, self._form, self._headers)
