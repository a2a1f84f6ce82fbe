"""The servers and the login of a NATS Connection."""

import re
import ssl
from dataclasses import dataclass, field

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.oauth import without_newline
from weir_core.net.resolving import split_address
from weir_core.resources.access import HOST_PORT_PATTERN, Tls
from weir_core.sources.nats import NatsSystem

MAX_SERVERS = 16

_SEED = "SU[A-Z2-7]{56}"


@dataclass(frozen=True)
class Access:
    servers: tuple[tuple[str, int], ...]
    tls: ssl.SSLContext | None
    login: dict[str, str] = field(repr=False)
    """By the names of nats-py's options."""
    api: str
    inbox_prefix: str


def _invalid(message: str) -> WaitingError:
    return WaitingError("InvalidConnection", message)


def read_access(endpoint: Endpoint, system: NatsSystem) -> Access:
    """Does no I/O. Raises WaitingError."""
    written = system.servers or (endpoint.optional_text(system.servers_from) or "").replace(",", " ").split()
    bare = [re.sub("^(nats|tls)://", "", server).removesuffix("/") for server in written]
    servers = [server if re.search(":[0-9]+$", server) else f"{server}:4222" for server in bare]
    if not 0 < len(servers) <= MAX_SERVERS or not all(re.fullmatch(HOST_PORT_PATTERN, each) for each in servers):
        raise _invalid(f"serversFrom must hold 1 to {MAX_SERVERS} of HOST:PORT or nats://HOST:PORT, with no login")
    tls = system.tls or (Tls() if any(server.startswith("tls://") for server in written) else None)
    return Access(
        tuple(map(split_address, servers)),
        endpoint.tls_context(tls),
        _login(endpoint, system),
        f"$JS.{system.domain}.API" if system.domain else "$JS.API",
        system.inbox_prefix or "_INBOX",
    )


def _login(endpoint: Endpoint, system: NatsSystem) -> dict[str, str]:
    if system.username and system.password:
        user, password = (without_newline(endpoint.text(part)) for part in (system.username, system.password))
        return {"user": user, "password": password}
    if system.token:
        return {"token": endpoint.text(system.token).strip()}
    if system.nkey:
        if not (seed := re.search(rf"\b{_SEED}\b", endpoint.text(system.nkey))):
            raise _invalid("nkey must hold a user's seed: 58 characters that start with SU")
        return {"nkeys_seed_str": seed[0]}
    if system.credentials:
        return {"user_credentials": _tidy_credentials(endpoint.text(system.credentials))}
    return {}


def _tidy_credentials(text: str) -> str:
    """nats-py's own reader trips over CRLF, and never returns from a file that has no JWT."""
    jwt = re.search(r"BEGIN NATS USER JWT-+\s+([-\w]+\.[-\w]+\.[-\w]+)", text, re.ASCII)
    seed = re.search(rf"BEGIN USER NKEY SEED-+\s+({_SEED})\b", text)
    if not jwt or not seed:
        raise _invalid("credentials must hold the text of a .creds file, with a user's JWT and seed")
    return f"-----BEGIN NATS USER JWT-----\n{jwt[1]}\n-----BEGIN USER NKEY SEED-----\n{seed[1]}\n"
