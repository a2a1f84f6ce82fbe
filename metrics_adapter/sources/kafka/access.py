"""From a Connection to what the child needs: addresses, certificates and a login."""

import re
from collections.abc import Mapping

from metrics_adapter.sources.kafka.model import Access, Address
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.oauth import OAuthTokens
from weir_core.resources.connection import HOST_PORT_PATTERN

_MAX_SERVERS = 64


def parse_servers(text: str) -> tuple[Address, ...]:
    """Read `HOST:PORT,...`, where each may have a listener's prefix. The text may be a Secret's, so is never quoted."""
    servers = []
    for entry in text.replace(",", " ").split():
        address = re.sub(r"^\w+://", "", entry)
        host, _, port = address.rpartition(":")
        if not re.fullmatch(HOST_PORT_PATTERN, address) or not 0 < int(port) < 65536:
            servers = []
            break
        servers.append((host.strip("[]"), int(port)))
    if not 0 < len(servers) <= _MAX_SERVERS:
        message = f"the bootstrap servers must be 1 to {_MAX_SERVERS} of HOST:PORT, separated by commas"
        raise WaitingError("InvalidConnection", message)
    return tuple(servers)


class Login:
    """An endpoint's `access`, and its short-lived credentials. Does no I/O when made; raises WeirError."""

    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        system = endpoint.spec.kafka
        assert system
        listed = ",".join(system.bootstrap_servers or ()) or endpoint.optional_text(system.bootstrap_servers_from)
        servers, text = parse_servers(listed or ""), endpoint.optional_text
        tls = (text(system.tls.ca), text(system.tls.cert), text(system.tls.key)) if system.tls else None
        if tls and any(part is not None for part in tls):
            endpoint.tls_context(system.tls)  # Refuses bad PEM here, where the error reaches a condition.
        sasl, login, extensions = system.sasl, {}, {}
        self._tokens: OAuthTokens | None = None
        if sasl and sasl.username and sasl.password:
            # A Secret made with `echo` ends in a newline.
            user, password = (endpoint.text(value).rstrip("\r\n") for value in (sasl.username, sasl.password))
            login = {"username": user, "password": password}
        elif sasl and sasl.oauth:
            extensions = sasl.oauth.extensions or {}
            self._tokens = OAuthTokens(endpoint, sasl.oauth, policy)
        self.access = Access(servers, tls, sasl.mechanism if sasl else None, login, extensions)

    async def credentials(self) -> Mapping[str, str]:
        return {"token": await self._tokens.token()} if self._tokens else {}

    async def close(self) -> None:
        if self._tokens:
            await self._tokens.close()
