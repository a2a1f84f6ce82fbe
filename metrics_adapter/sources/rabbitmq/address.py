"""Where a RabbitMQ Connection leads, once its URL is taken apart."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.oauth import without_newline
from weir_core.net.resolving import bracketed
from weir_core.sources.rabbitmq import RabbitSystem

_PORTS = {"amqp": 5672, "amqps": 5671, "http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    prefix: str
    """The path that the management API is under, still encoded."""
    vhost: str
    login: tuple[str, str] | None = field(repr=False)

    @property
    def amqp(self) -> bool:
        return self.scheme.startswith("amqp")

    @property
    def secure(self) -> bool:
        return self.scheme.endswith("s")

    @property
    def base_url(self) -> str:
        return f"{self.scheme}://{bracketed(self.host)}:{self.port}{self.prefix}"


def _invalid(message: str) -> WaitingError:
    return WaitingError("InvalidConnection", message)


def read_address(endpoint: Endpoint) -> Address:
    """The URL's query is ignored: in other clients it names local files and turns verification off."""
    system = endpoint.system(RabbitSystem)
    text = system.url or (endpoint.optional_text(system.url_from) or "").strip()
    try:
        url = urlsplit(text)
        port = url.port
        if url.scheme not in _PORTS or not url.hostname or "@" in url.fragment + url.query or re.search(r"\s", text):
            raise ValueError
    except ValueError:
        raise _invalid("the URL must be amqp(s):// or http(s)://, with any password in it percent-encoded") from None
    if url.password and not (system.url_from and system.url_from.is_secret):
        raise _invalid("a URL with a password must come from a Secret")
    login = (unquote(url.username), unquote(url.password or "")) if url.username else None
    if system.username and system.password:
        login = without_newline(endpoint.text(system.username)), without_newline(endpoint.text(system.password))
    amqp = url.scheme.startswith("amqp")
    prefix, _, vhost = ("", "", url.path[1:]) if amqp else url.path.rpartition("/")
    vhost = system.vhost or unquote(vhost) or "/"
    address = Address(url.scheme, url.hostname, port or _PORTS[url.scheme], prefix.rstrip("/"), vhost, login)
    if vhost in (".", "..") or len(vhost.encode()) > 255:
        raise _invalid("the vhost must be at most 255 bytes, and neither . nor ..")
    if system.tls and not address.secure:
        raise _invalid("tls is set, but the URL is not amqps or https; mend one of them")
    if system.oauth and amqp:
        raise _invalid("oauth is only for the management API, and the URL is for AMQP")
    return address
