"""HTTP to the systems that Connections name: guarded addresses, deadlines and bounded replies."""

import json
import os
import socket
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy, denial_message

MAX_RESPONSE_BYTES = 4 << 20

ClientError = aiohttp.ClientError


def stream_timeout(total: float, silence: float | None = None) -> aiohttp.ClientTimeout:
    """A deadline for a whole request, and optionally for the gaps in its answer."""
    return aiohttp.ClientTimeout(total=total, sock_connect=10, sock_read=silence, ceil_threshold=total + 1)


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = field(repr=False)

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            message = f"the server's answer (HTTP {self.status}) is not JSON; check the URL"
            raise TransientError("BadResponse", message) from None

    def raise_for_status(self) -> None:
        if self.status == 401:
            raise TransientError("AuthenticationFailed", "authentication failed (HTTP 401); check the credentials")
        if self.status == 403:
            raise TransientError("AccessDenied", "the server denied access (HTTP 403); check the login's rights")
        if not 200 <= self.status < 300:
            raise TransientError("UpstreamError", f"the server answered HTTP {self.status}")


class _DeniedError(OSError):
    pass


class HttpClient:
    """Raises TransientError for every failure, with a message that holds no URL, header or body."""

    def __init__(self, policy: AddressPolicy, tls: ssl.SSLContext | None = None) -> None:
        self._policy = policy
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls or True, socket_factory=self._guarded_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "weir"},
        )

    def _guarded_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        """Every connection starts here, after name resolution, so redirects and DNS tricks cannot get around it."""
        family, kind, protocol, _, address = info
        if not self._policy.permits(address[0]):
            raise _DeniedError(denial_message(address[0]))
        return socket.socket(family, kind, protocol)

    async def request(
        self,
        method: str,
        url: str,
        *,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Reply:
        try:
            async with self._session.request(
                method,
                url,
                headers=headers,
                data=body,
                timeout=stream_timeout(timeout),
                # A redirected write can turn into a GET, whose success would pass for the write's.
                allow_redirects=method == "GET",
                max_redirects=4,
            ) as response:
                return Reply(response.status, await _read_bounded(response))
        except TimeoutError:
            raise TransientError("Timeout", f"the server gave no answer within {timeout:g}s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise explain_failure(error) from None

    async def close(self) -> None:
        await self._session.close()


async def _read_bounded(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_RESPONSE_BYTES >> 20} MiB")
    return bytes(body)


def explain_failure(error: BaseException) -> TransientError:
    """Say why a request failed. aiohttp's own texts quote URLs and replies, so none of them is passed on."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "unknown cause")
        return TransientError("TLSFailed", f"the server's certificate was not accepted ({cause}); check tls.ca")
    if isinstance(error, aiohttp.ClientSSLError) or isinstance(error.__cause__, ssl.SSLError):
        return TransientError("TLSFailed", "the TLS handshake failed; check the URL's scheme, tls.cert and tls.key")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return TransientError("Unreachable", "the server's host name does not resolve")
    if isinstance(error, aiohttp.ClientConnectorError):
        return _explain_connect_failure(error.os_error)
    if isinstance(error, aiohttp.TooManyRedirects | aiohttp.RedirectClientError):
        return TransientError("BadResponse", "the server's redirects lead nowhere")
    if isinstance(error, ValueError):
        return TransientError("InvalidConnection", "the URL or a header is malformed")
    return TransientError("Unreachable", "the connection broke before a whole answer came")


def _explain_connect_failure(error: OSError) -> TransientError:
    # With several addresses to try, the causes come joined in the text of one plain OSError.
    if isinstance(error, _DeniedError) or (error.errno is None and "deny list" in str(error)):
        return TransientError("AddressDenied", str(error))
    cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
    return TransientError("Unreachable", f"the server cannot be reached: {cause}")
