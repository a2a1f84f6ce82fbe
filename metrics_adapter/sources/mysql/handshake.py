"""Checks on a MySQL server's side of the login, made before the client library sees it."""

import re
from collections.abc import Callable

from metrics_adapter.sources.databases.guards import NO_TLS
from metrics_adapter.sources.databases.login import TlsMode
from weir_core.net.resolving import RefusedError

CLIENT_SSL = 1 << 11
NOT_MYSQL = ("BadResponse", "the answer is not MySQL's to a query; check the host and the port")

_HEADER_BYTES = 4
_ERROR = b"\xff"
_GREETING = re.compile(rb".[^\0]*\0.{13}(?P<capabilities>..)", re.DOTALL)
_CLEAR_PASSWORD = b"mysql_clear_password"


class Handshake:
    """aiomysql has no option to insist on TLS, or to refuse a login plug-in."""

    def __init__(self, tls: TlsMode, on_no_tls: Callable[[], None]) -> None:
        self._tls, self._on_no_tls = tls, on_no_tls
        self._received = bytearray()
        self._greeted = False
        self._verified = tls in ("on", "offered")
        self.done = False

    def vet(self, data: bytes) -> None:
        """Takes all that the server sends, before TLS and within it. Raises RefusedError."""
        if self.done:
            return
        self._received += data
        end = _HEADER_BYTES + int.from_bytes(self._received[:3], "little")
        if not self._greeted and len(self._received) >= end:
            self._greeted = True
            self._vet_greeting(bytes(self._received[_HEADER_BYTES:end]))
        if not self._verified and _CLEAR_PASSWORD in self._received:
            message = "the server asks for the password in clear text, which Weir sends only over verified TLS; set tls"
            raise RefusedError("AuthenticationFailed", message)

    def _vet_greeting(self, packet: bytes) -> None:
        if packet.startswith(_ERROR):
            return
        if not (greeting := _GREETING.match(packet)):
            raise RefusedError(*NOT_MYSQL)
        if not int.from_bytes(greeting["capabilities"], "little") & CLIENT_SSL:
            if self._tls == "on":
                raise RefusedError(*NO_TLS)
            self._verified = False
            self._on_no_tls()
