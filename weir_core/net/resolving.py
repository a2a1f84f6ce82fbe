"""Names, addresses and sockets, and why one failed."""

import os
import socket
import ssl
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from aiohappyeyeballs import start_connection

from weir_core.errors import TransientError, WeirError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.threads import in_thread

ErrorT = TypeVar("ErrorT", bound=WeirError)

SILENT = ("Timeout", "Unreachable")
"""The reasons for which a server gave no answer at all."""


class RefusedError(OSError):
    """Weir's own refusal of an address or a reply, as an error that client libraries expect of a socket."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message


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


async def resolve(host: str, port: int, policy: AddressPolicy) -> list[str]:
    """The IP addresses of `host` that may be used, at least one, for a client that the guarded loop does not see.

    Give the client these, and keep the name for TLS alone. Raises TransientError. The caller sets a deadline.
    """
    if not 0 < port < 65536:
        raise TransientError("Unreachable", "the server's port is not between 1 and 65535")
    try:
        found = [str(entry[4][0]) for entry in await in_thread(socket.getaddrinfo, host, port, 0, socket.SOCK_STREAM)]
    except (OSError, ValueError):
        raise TransientError("Unreachable", "the server's host name does not resolve") from None
    if allowed := [address for address in dict.fromkeys(found) if policy.permits(address)]:
        return allowed
    raise TransientError("AddressDenied", policy.refusal(found[0]) or "")


async def connect_to_any(found: Sequence[Any]) -> socket.socket:
    """A socket to the first to answer of `getaddrinfo`'s entries. Raises OSError. The caller sets a deadline."""
    return await start_connection(found, happy_eyeballs_delay=0.25)


def os_cause(error: BaseException | None) -> OSError | None:
    """The deepest OSError behind a client library's own error."""
    found = None
    while error and not isinstance(found, RefusedError | ssl.SSLError | TimeoutError):
        found = error if isinstance(error, OSError) else found
        error = error.__cause__ or error.__context__
    return found


def explain_os_error(error: OSError) -> TransientError:
    """Say why a socket or its TLS failed, without the error's own text."""
    if isinstance(error, RefusedError):
        return TransientError(error.reason, error.message)
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", "unknown cause")
        return TransientError("TLSFailed", f"the server's certificate was not accepted ({cause}); check tls.ca")
    if isinstance(error, ssl.SSLError):
        return TransientError("TLSFailed", "the TLS handshake failed; check the port, tls.cert and tls.key")
    if isinstance(error, TimeoutError | ConnectionAbortedError):  # the second ends a TLS handshake that takes too long
        return TransientError("Timeout", "the server gave no answer in time")
    if isinstance(error, socket.gaierror):
        return TransientError("Unreachable", "the server's host name does not resolve")
    cause = os.strerror(error.errno).lower() if error.errno else "the connection broke"
    return TransientError("Unreachable", f"the server cannot be reached: {cause}")
