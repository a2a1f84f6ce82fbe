"""Where a database is and how to log in, from a Connection's fields or from a connection string.

No client library sees a connection string, since they all take options that name files or the pod's identity. No
message here quotes any part of one: with a stray separator in the password, any part may be the password.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn
from urllib.parse import unquote

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.oauth import without_newline
from weir_core.sources.databases import HOST_PATTERN, DatabaseSystem

MAX_HOSTS = 16
MAX_STRING_LENGTH = 16_384

TlsMode = Literal["off", "unsaid", "offered", "on"]
"""`unsaid` and `offered` use TLS if the server has it. Only `unsaid` takes any certificate."""
Address = tuple[str, int]


@dataclass(frozen=True)
class Login:
    addresses: tuple[Address, ...]
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    database: str = ""
    tls: TlsMode = "unsaid"
    forbids_tls: bool = False
    """The string turns TLS off in so many words."""
    options: Mapping[str, str] = field(default_factory=dict)
    """What else the source takes from the string."""


def refuse(why: str, name: str = "connectionString") -> NoReturn:
    raise WaitingError("InvalidConnection", f"{name} {why}") from None


def address(host: str, port: str | int, names: tuple[str, str] = ("connectionString",) * 2) -> Address:
    if host.startswith(("/", "@")) or host.endswith(".sock"):
        refuse("names a Unix socket; Weir connects only over TCP", names[0])
    if len(host) > 253 or not re.fullmatch(HOST_PATTERN, host):
        refuse("has no valid host name or IP address", names[0])
    if not re.fullmatch("[0-9]{1,5}", str(port)) or not 0 < int(port) < 65536:
        refuse("has a port that is not a number between 1 and 65535", names[1])
    return host, int(port)


def split_host(text: str) -> tuple[str, str]:
    """From HOST, HOST:PORT, [IPV6] or [IPV6]:PORT."""
    if bracketed := re.fullmatch(r"\[([^\]]*)\](?::(.*))?", text):
        return bracketed[1], bracketed[2] or ""
    host, _, port = text.partition(":")
    return host, port


def decoded(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeError:
        refuse("has a percent escape that is not UTF-8; write a % itself as %25")


def parameters(query: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in query.split("&") if part]
    if not all(equals for _, equals, _ in pairs):
        refuse("has an option with no value")
    return {decoded(name): decoded(value) for name, _, value in pairs}


@dataclass(frozen=True, repr=False)
class Url:
    """SCHEME://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?OPTIONS, which `urlsplit` cannot take."""

    username: str
    password: str
    hosts: list[tuple[str, str]]
    database: str
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Url":
        rest, _, query = text.partition("://")[2].partition("?")
        authority, _, database = rest.partition("/")
        if "@" in database or ("@" in query.partition("=")[0]):
            refuse("has a / or a ? before its @; percent-encode the user and the password")
        user, _, hosts = authority.rpartition("@")
        username, _, password = user.partition(":")
        parts = [split_host(decoded(host)) for host in hosts.split(",")]
        return cls(decoded(username), decoded(password), parts, decoded(database), parameters(query))


def vet_options(given: Collection[str], known: Collection[str], refused: Mapping[str, str]) -> None:
    """`refused` says why, for each option that Weir knows and will not take."""
    for name, why in refused.items():
        if name in given:
            refuse(f"has the option {name}, which {why}")
    for place, name in enumerate(given, 1):
        if name not in known:
            refuse(f"has an option that Weir does not take (number {place} in it); see the source's page in the docs")


def read_login(endpoint: Endpoint, system: DatabaseSystem, default_port: int, parse: Callable[[str], Login]) -> Login:
    """Raises WaitingError."""
    if system.connection_string:
        text = endpoint.text(system.connection_string).removeprefix("\ufeff").strip()
        if len(text) > MAX_STRING_LENGTH:
            refuse(f"is over the limit of {MAX_STRING_LENGTH:,} characters")
        login = parse(text)
    else:
        host = system.host or (endpoint.optional_text(system.host_from) or "").strip()
        port = endpoint.text(system.port_from).strip() if system.port_from else system.port or default_port
        login = Login(
            (address(host, port, ("host" if system.host else "hostFrom", "portFrom")),),
            without_newline(endpoint.optional_text(system.username) or ""),
            without_newline(endpoint.optional_text(system.password) or ""),
            system.database or without_newline(endpoint.optional_text(system.database_from) or ""),
        )
    if len(login.addresses) > MAX_HOSTS:
        refuse(f"names over {MAX_HOSTS} hosts, the limit")
    if any("\0" in text for text in (login.username, login.password, login.database, *login.options.values())):
        refuse("must not hold a NUL character", "the login")  # it would end a field of the protocol, and begin another
    if system.tls and login.forbids_tls:
        refuse("turns TLS off, but tls is set; mend one of them")
    return replace(login, tls="on") if system.tls else login
