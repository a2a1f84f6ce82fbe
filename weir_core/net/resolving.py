"""Name resolution under the address policy, for clients that are not HTTP (`http.HttpClient` guards its own).

Give the client library the address or the socket that comes from here, and keep the name for TLS alone. If the library
resolves the name again, it may get another answer than the one that was judged.
"""

import asyncio
import os
import socket
import ssl
from collections.abc import Iterable, Sequence
from typing import TypeVar

from weir_core.errors import TransientError, WeirError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.threads import in_thread

ErrorT = TypeVar("ErrorT", bound=WeirError)

SILENT = ("Timeout", "Unreachable")
"""The reasons for which a server gave no answer at all."""


def split_address(address: str) -> tuple[str, int]:
    """The parts of what matches `access.HOST_PORT_PATTERN`."""
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def bracketed(host: str) -> str:
    """As it stands before a port."""
    return f"[{host}]" if ":" in host else host


def most_telling(failures: Iterable[ErrorT]) -> ErrorT:
    """Of the failures at several addresses: an answer says more than a silence."""
    return min(failures, key=lambda failure: failure.reason in SILENT)


def resolve_blocking(host: str, port: int, policy: AddressPolicy) -> list[str]:
    """`resolve`, for a client that runs in a thread."""
    if not 0 < port < 65536:
        raise TransientError("Unreachable", "the server's port is not between 1 and 65535")
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)]
    except (OSError, ValueError):
        raise TransientError("Unreachable", "the server's host name does not resolve") from None
    if allowed := [address for address in dict.fromkeys(found) if policy.permits(address)]:
        return allowed
    raise TransientError("AddressDenied", policy.refusal(found[0]) or "")


async def resolve(host: str, port: int, policy: AddressPolicy) -> list[str]:
    """The IP addresses of `host` that may be used, at least one. Raises TransientError. The caller sets a deadline."""
    return await in_thread(resolve_blocking, host, port, policy)


async def dial(host: str, port: int, policy: AddressPolicy, timeout: float) -> socket.socket:
    """A connected, non-blocking socket to the first permitted address that answers. Raises TransientError."""
    try:
        async with asyncio.timeout(timeout):
            addresses = await resolve(host, port, policy)
            return await connect_to_any(addresses, port, timeout / len(addresses))
    except OSError as error:
        raise explain_os_error(error) from None


async def connect_to_any(addresses: Sequence[str], port: int, timeout_of_each: float) -> socket.socket:
    """The addresses have been judged. Raises the last one's OSError."""
    failure = OSError()
    for address in addresses:
        try:
            async with asyncio.timeout(timeout_of_each):
                return await _connect(address, port)
        except OSError as error:
            failure = error
    raise failure


async def _connect(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    connection = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)  # or asyncio leaves Nagle's delay on
    try:
        connection.setblocking(False)
        await asyncio.get_running_loop().sock_connect(connection, (address, port))
    except BaseException:
        connection.close()
        raise
    return connection


def explain_os_error(error: OSError) -> TransientError:
    """Say why a socket or its TLS failed, without the error's own text."""
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", "unknown cause")
        return TransientError("TLSFailed", f"the server's certificate was not accepted ({cause}); check tls.ca")
    if isinstance(error, ssl.SSLError):
        return TransientError("TLSFailed", "the TLS handshake failed; check the port, tls.cert and tls.key")
    if isinstance(error, TimeoutError):
        return TransientError("Timeout", "the server gave no answer in time")
    if isinstance(error, socket.gaierror):
        return TransientError("Unreachable", "the server's host name does not resolve")
    cause = os.strerror(error.errno).lower() if error.errno else "the connection broke"
    return TransientError("Unreachable", f"the server cannot be reached: {cause}")
