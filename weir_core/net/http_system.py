"""Requests to an HTTP system under a Connection's URL, TLS settings, login and headers."""

import re
from collections.abc import Mapping

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply
from weir_core.net.oauth import OAuthTokens, basic_authorization
from weir_core.resources.connection import URL_PATTERN, HttpSystem


def base_url(endpoint: Endpoint, system: HttpSystem) -> str:
    url = system.url or (endpoint.optional_text(system.url_from) or "").strip()
    if not re.fullmatch(URL_PATTERN, url):
        raise WaitingError("InvalidConnection", "urlFrom must hold an http or https URL with no credentials or query")
    return url.rstrip("/")


class HttpSystemClient:
    def __init__(self, endpoint: Endpoint, system: HttpSystem, policy: AddressPolicy) -> None:
        """Does no I/O. Raises WaitingError for settings that cannot be used."""
        self._url = base_url(endpoint, system)
        # A Secret made with `echo` ends in a newline, which no header can hold.
        self._headers = {header.name: endpoint.text(header).strip() for header in system.headers}
        if system.bearer_token:
            self._headers["Authorization"] = f"Bearer {endpoint.text(system.bearer_token).strip()}"
        if login := system.basic_auth:
            self._headers["Authorization"] = basic_authorization(
                endpoint.text(login.username), endpoint.text(login.password)
            )
        tls = endpoint.tls_context(system.tls)
        self._tokens = system.oauth and OAuthTokens(endpoint, system.oauth, policy)
        self._http = HttpClient(policy, tls)

    async def request(
        self, method: str, path: str, *, timeout: float, body: bytes | None = None, content_type: str = ""
    ) -> Reply:
        """`path` must already be percent-encoded. Raises TransientError."""
        headers: Mapping[str, str] = self._headers | ({"Content-Type": content_type} if content_type else {})
        if self._tokens:
            headers = {**headers, "Authorization": f"Bearer {await self._tokens.token()}"}
        return await self._http.request(method, self._url + path, timeout=timeout, headers=headers, body=body)

    async def close(self) -> None:
        await self._http.close()
        if self._tokens:
            await self._tokens.close()
