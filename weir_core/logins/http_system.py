"""Requests to an HTTP system under a Connection's URL, TLS settings, login and headers."""

import re
from collections.abc import Callable, Mapping
from typing import Protocol

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.oauth import OAuthTokens, basic_authorization, without_newline
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.resources.access import URL_PATTERN, HttpSystem

_FRAMING = ("Connection", "Content-Length", "Content-Type", "Transfer-Encoding", "Upgrade")


class Signer(Protocol):
    """A login of a system's own, such as a signature or a token that expires."""

    async def sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> dict[str, str]:
        """`headers`, with the login. Raises TransientError."""

    def refused(self) -> None:
        """The server answered 401, so a token may have been revoked."""

    async def close(self) -> None: ...


def base_url(endpoint: Endpoint, system: HttpSystem) -> str:
    url = system.url or (endpoint.optional_text(system.url_from) or "").strip()
    if not re.fullmatch(URL_PATTERN, url):
        raise WaitingError("InvalidConnection", "urlFrom must hold an http or https URL with no credentials or query")
    return url.rstrip("/")


def _fixed_headers(endpoint: Endpoint, system: HttpSystem) -> dict[str, str]:
    spelling = {name.lower(): name for name in ("Authorization", *_FRAMING)}
    headers = {
        spelling.setdefault(header.name.lower(), header.name): endpoint.text(header).strip()
        for header in system.headers
    }
    if system.bearer_token:
        headers["Authorization"] = f"Bearer {endpoint.text(system.bearer_token).strip()}"
    if login := system.basic_auth:
        user, password = (without_newline(endpoint.text(part)) for part in (login.username, login.password))
        headers["Authorization"] = basic_authorization(user, password)
    for name, value in headers.items():
        if name in _FRAMING:
            raise WaitingError("InvalidConnection", f"Weir sets the header {name} itself; take it out of headers")
        if not value.isprintable():
            raise WaitingError("InvalidConnection", f"the value for the header {name} must be one line of text")
    return headers


class HttpSystemClient:
    def __init__(
        self, endpoint: Endpoint, system: HttpSystem, signer: Signer | None = None, *, to_peers: bool = False
    ) -> None:
        """Does no I/O. Raises WaitingError for settings that cannot be used."""
        self.url = encode_url(base_url(endpoint, system))
        if system.tls and not self.url.startswith("https:"):
            raise WaitingError("InvalidConnection", "tls is set, but the URL is not https; mend one of them")
        self._headers = _fixed_headers(endpoint, system)
        self._signer = signer
        tls = endpoint.tls_context(system.tls)
        self._tokens = system.oauth and OAuthTokens(endpoint, system.oauth)
        self._http = HttpClient(endpoint.policy, tls, to_peers=to_peers)

    async def request(
        self,
        method: str,
        path: str,
        *,
        timeout: float,
        body: bytes | None = None,
        content_type: str = "",
        headers: Mapping[str, str] | None = None,
        may_follow: Callable[[str], bool] | None = None,
    ) -> Reply:
        """`path` must already be percent-encoded. Raises TransientError."""
        url = self.url + path
        headers = {**(headers or {}), **self._headers} | ({"Content-Type": content_type} if content_type else {})
        if self._tokens:
            headers["Authorization"] = f"Bearer {await self._tokens.token()}"
        if self._signer:
            headers = await self._signer.sign(method, url, headers, body)
        reply = await self._http.request(
            method, url, timeout=timeout, headers=headers, body=body, may_follow=may_follow
        )
        for login in (self._tokens, self._signer):
            if login and reply.status == 401:
                login.refused()
        return reply

    async def close(self) -> None:
        await self._http.close()
        if self._tokens:
            await self._tokens.close()
        if self._signer:
            await self._signer.close()
