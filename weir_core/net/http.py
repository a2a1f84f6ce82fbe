"""HTTP to the systems that Connections name: guarded addresses, deadlines and bounded replies."""

import asyncio
import json
import os
import socket
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from weir_core.cache import TTLCache
from weir_core.errors import TransientError, WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.large_replies import LARGE, keeping_slot, take_slot
from weir_core.net.resolving import RefusedError
from weir_core.net.threads import in_thread

MAX_RESPONSE_BYTES = 4 << 20
MAX_JSON_VALUES = 100_000
"""The time and the memory of decoding go with the count of values more than of bytes."""
MAX_RETRY_AFTER = 300.0

_PIECE_BYTES = 32 << 10
_MAX_REDIRECTS = 4
_MAX_PAUSED_URLS = 5000
_REDIRECTS = (301, 302, 303, 307, 308)
_BROKE = "the connection broke before a whole answer came"

ClientError = aiohttp.ClientError


def stream_timeout(total: float, silence: float | None = None) -> aiohttp.ClientTimeout:
    """A deadline for a whole request, and optionally for the gaps in its answer."""
    return aiohttp.ClientTimeout(total=total, sock_connect=10, sock_read=silence, ceil_threshold=total + 1)


def encode_url(url: str) -> str:
    """The form that goes on the wire, with no slash added. Raises WaitingError."""
    try:
        return str(URL(url))
    except ValueError:
        raise WaitingError("InvalidConnection", "a URL has a malformed host or port") from None


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    def json(self, number: Callable[[str], object] = float) -> Any:
        """Every number goes through `number`, integers too: decoding long ones as `int` takes quadratic time."""
        if len(self.body) > MAX_JSON_VALUES and sum(map(self.body.count, b",[{")) > MAX_JSON_VALUES:
            raise TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_JSON_VALUES:,} JSON values")
        try:
            # The hook is Python code, where the decoder's thread hands the GIL to the event loop.
            return json.loads(self.body, parse_int=number, parse_float=number, object_hook=lambda value: value)
        except (ValueError, RecursionError):
            message = f"the server's answer (HTTP {self.status}) is not JSON; check the URL"
            raise TransientError("BadResponse", message) from None

    def raise_for_status(self) -> None:
        if self.status == 401:
            raise TransientError("AuthenticationFailed", "authentication failed (HTTP 401); check the credentials")
        if self.status == 403:
            raise TransientError("AccessDenied", "the server denied access (HTTP 403); check the login's rights")
        if self.status == 429:
            raise TransientError("RateLimited", "the server has too many requests (HTTP 429); raise refreshInterval")
        if self.status in _REDIRECTS:
            raise TransientError("Redirected", f"the server redirects (HTTP {self.status}); give the final URL")
        if not 200 <= self.status < 300:
            raise TransientError("UpstreamError", f"the server answered HTTP {self.status}")


def retry_after(header: str, now: float, longest: float = MAX_RETRY_AFTER) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    try:
        seconds = float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - now
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), longest)


class _Resolver(AbstractResolver):
    """The event loop's own look-ups share a few threads, which one silent name server can fill.

    aiohttp makes one look-up at a time for each host, so the threads are bounded.
    """

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await in_thread(socket.getaddrinfo, host, port, family, socket.SOCK_STREAM)
        flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=str(address[0]), port=port, family=kind, proto=protocol, flags=flags)
            for kind, _, protocol, _, address in found
        ]

    async def close(self) -> None:
        pass


class HttpClient:
    """Raises TransientError for every failure, with a message that holds no URL, header or body."""

    def __init__(self, policy: AddressPolicy, tls: ssl.SSLContext | None = None, *, to_peers: bool = False) -> None:
        """`to_peers` is as in `follow`."""
        self._policy, self._to_peers = policy, to_peers
        self._keeps_to_origin = tls is not None or bool(policy.namespace)
        self._quiet_until: TTLCache[str, float] = TTLCache(_MAX_PAUSED_URLS, MAX_RETRY_AFTER)
        """By URL, so that the pause that one query is told of silences no other."""
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls or True, resolver=_Resolver(), socket_factory=self._guarded_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            # Inflating would let a server buy much of the event loop's time with few bytes.
            headers={"User-Agent": "weir", "Accept-Encoding": "identity"},
            auto_decompress=False,
            read_bufsize=_PIECE_BYTES,
            timeout=aiohttp.ClientTimeout(),  # `request` has one deadline for all of its hops
        )

    def _guarded_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        """Every connection starts here, after name resolution, so redirects and DNS tricks cannot get around it."""
        family, kind, protocol, _, address = info
        if refusal := self._policy.refusal(address[0]):
            raise RefusedError("AddressDenied", refusal)
        return socket.socket(family, kind, protocol)

    async def request(
        self,
        method: str,
        url: str,
        *,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        sink: Callable[[bytes], None] | None = None,
        may_follow: Callable[[str], bool] | None = None,
    ) -> Reply:
        """`url` is sent as it is, so it must already be encoded.

        With `sink`, the body of a successful reply goes there in small pieces, and has no limit but the deadline.
        `may_follow` judges each URL that a redirect leads to, beside the rules of `follow`.
        """
        if time.monotonic() < self._quiet_until.get(url, 0.0):
            raise TransientError("RateLimited", "the server asked for a pause (Retry-After); raise refreshInterval")
        try:
            async with asyncio.timeout(timeout), keeping_slot():
                target = URL(url, encoded=True)
                for _ in range(_MAX_REDIRECTS + 1):
                    async with self._session.request(
                        method, target, headers=headers, data=body, allow_redirects=False
                    ) as response:
                        location = response.headers.get("Location")
                        if response.status in (429, 503):
                            pause = retry_after(response.headers.get("Retry-After", ""), time.time())
                            self._quiet_until[url] = time.monotonic() + pause
                        if sink and response.status == 200:
                            async for piece in response.content.iter_chunked(_PIECE_BYTES):
                                sink(piece)
                                await asyncio.sleep(0)
                            return Reply(response.status, b"", response.headers)
                        # A redirected write can turn into a GET, whose success would pass for the write's.
                        if method != "GET" or response.status not in _REDIRECTS or not location:
                            return Reply(response.status, await self._read(response, timeout), response.headers)
                    private = bool(headers) or self._keeps_to_origin
                    target = follow(target, location, private=private, to_peers=self._to_peers)
                    if may_follow and not may_follow(str(target)):
                        message = "the server redirects to a URL where the login may not follow; give the final URL"
                        raise TransientError("Redirected", message)
                raise TransientError("BadResponse", "the server's redirects lead nowhere")
        except TimeoutError:
            raise TransientError("Timeout", f"the server gave no answer within {timeout:g}s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            failure = explain_failure(error)
            # Under TLS 1.3 a server refuses a client's certificate after the handshake, often with a bare reset.
            if failure.message == _BROKE and url.startswith("https:"):
                failure = TransientError(failure.reason, f"{_BROKE}; if it always does, check tls.cert and tls.key")
            raise failure from None

    async def _read(self, response: aiohttp.ClientResponse, timeout: float) -> bytes:
        pieces, size = [], 0
        async for piece in response.content.iter_any():
            pieces.append(piece)
            size += len(piece)
            if max(size, response.content_length or 0) > MAX_RESPONSE_BYTES:
                message = f"the answer is over the limit of {MAX_RESPONSE_BYTES >> 20} MiB"
                raise TransientError("ResponseTooLarge", message)
            if size > LARGE:
                await take_slot(self._policy.namespace or self, timeout / 2)
        return b"".join(pieces)

    async def close(self) -> None:
        await self._session.close()


def follow(url: URL, location: str, *, private: bool, to_peers: bool = False) -> URL:
    """Where a redirect leads. A `private` request stays at its origin.

    One with a login, headers or TLS settings is private: without its tenant header, the answer may be another tenant's.
    So is a plain Connection's, whose server could else have Weir ask for any path at any address.
    `to_peers` is for a cluster whose servers send a request on to the one that has the answer. It may then go to
    another host and port, with the same scheme and path.
    """
    try:
        target = url.join(URL(location)).with_user(None)
        moved = (target.scheme, target.host, target.port) != (url.scheme, url.host, url.port)
    except ValueError:
        raise TransientError("BadResponse", "the server's redirects lead nowhere") from None
    if target.scheme not in (url.scheme, "https"):
        raise TransientError("Redirected", "the server redirects to a URL that is not https; give the final URL")
    if moved and private and not (to_peers and (target.scheme, target.raw_path) == (url.scheme, url.raw_path)):
        message = "the server redirects to another origin, where this request may not follow; give the final URL"
        raise TransientError("Redirected", message)
    return target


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
    if isinstance(error, aiohttp.ClientResponseError):
        return TransientError("BadResponse", "the answer is not valid HTTP; check the URL's scheme and port")
    if isinstance(error, ValueError):
        return TransientError("InvalidConnection", "the URL or a header is malformed")
    return TransientError("Unreachable", _BROKE)


def _explain_connect_failure(error: OSError) -> TransientError:
    # With several addresses to try, the causes come joined in the text of one plain OSError.
    if isinstance(error, RefusedError) or (error.errno is None and "--allow-cidr" in str(error)):
        return TransientError("AddressDenied", str(error))
    cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
    return TransientError("Unreachable", f"the server cannot be reached: {cause}")
