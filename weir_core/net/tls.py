"""TLS contexts. One that is made from a Connection's settings always verifies."""

import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from weir_core.errors import WaitingError


def client_context(ca: str | None = None, cert: str | None = None, key: str | None = None) -> ssl.SSLContext:
    """Trust `ca`, or the system's roots without one, and present `cert` if it is given. Do not change the result."""
    if ca is None and cert is None:
        return _system_context()
    try:
        context = ssl.create_default_context(cadata=None if ca is None else _ascii(ca) or "-")
    except ssl.SSLError:
        raise WaitingError("InvalidCertificate", "tls.ca holds no PEM certificate") from None
    if cert is not None and key is not None:
        try:
            load_identity(context, cert, key)
        except ssl.SSLError:
            message = "tls.cert and tls.key must be a PEM certificate and its unencrypted private key"
            raise WaitingError("InvalidCertificate", message) from None
    return context


@cache
def _system_context() -> ssl.SSLContext:
    """Loading the system's roots blocks for some 50 ms."""
    return ssl.create_default_context()


def load_identity(context: ssl.SSLContext, cert: str, key: str) -> None:
    with _private_file(_ascii(f"{cert}\n{key}\n").encode()) as path:
        # Without a password callback, OpenSSL would prompt on the terminal for an encrypted key.
        context.load_cert_chain(path, password=lambda: b"")


def _ascii(pem: str) -> str:
    """Drop a byte-order mark and the accented comments of CA bundles, which `ssl` refuses."""
    return pem.encode("ascii", "ignore").decode()


@contextmanager
def _private_file(content: bytes) -> Iterator[str]:
    """`ssl` loads keys only from paths. On Linux this one never touches a disk."""
    if hasattr(os, "memfd_create"):
        with os.fdopen(os.memfd_create("key"), "wb", buffering=0) as memory:
            memory.write(content)
            yield f"/proc/self/fd/{memory.fileno()}"
    else:
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(content)
            yield file.name


@cache
def unverified_context() -> ssl.SSLContext:
    """Only in place of clear text, for a Connection that says nothing of TLS to a server that offers it.

    Such a Connection names no CA, and most servers sign for themselves.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
