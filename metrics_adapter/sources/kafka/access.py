"""From the resource models to the plain data that the child takes."""

import re
from collections.abc import Mapping
from importlib.util import find_spec

from metrics_adapter.sources.kafka.model import Access, Address, Query
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.aws_login import AwsKeys, own_sts_url
from weir_core.logins.oauth import OAuthTokens
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.access import HOST_PORT_PATTERN
from weir_core.sources.kafka import KafkaQuery, KafkaSystem, MeteredQuery

_MAX_SERVERS = 64


def parse_servers(text: str) -> tuple[Address, ...]:
    """Read `HOST:PORT,...`, where each may have a listener's prefix. The text may be a Secret's, so is never quoted."""
    servers: list[Address] = []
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


def plain_query(query: KafkaQuery) -> Query:
    topics = tuple(dict.fromkeys(query.topics)) if query.topics else None
    return Query(
        query.group or "",
        topics,
        query.topic_pattern,
        query.partitions,
        earliest=query.offset_reset_policy == "earliest",
        read_committed=query.isolation_level == "read_committed",
        metered=isinstance(query, MeteredQuery),
        share=query.share_group is not None,
    )


class Login:
    """An endpoint's `access`, and its short-lived credentials. Does no I/O when made; raises WeirError."""

    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        endpoint, self.policy = endpoint.under(policy), policy
        system = endpoint.system(KafkaSystem)
        listed = ",".join(system.bootstrap_servers or ()) or endpoint.optional_text(system.bootstrap_servers_from)
        servers, text = parse_servers(listed or ""), endpoint.optional_text
        tls = (text(system.tls.ca), text(system.tls.cert), text(system.tls.key)) if system.tls else None
        if tls and any(part is not None for part in tls):
            endpoint.tls_context(system.tls)  # Refuses bad PEM here, where the error reaches a condition.
        sasl, login, extensions = system.sasl, {}, {}
        self._tokens: OAuthTokens | None = None
        self._keys: AwsKeys | None = None
        if sasl and sasl.username and sasl.password:
            # A Secret made with `echo` ends in a newline.
            user, password = (endpoint.text(value).rstrip("\r\n") for value in (sasl.username, sasl.password))
            login = {"username": user, "password": password}
        elif sasl and sasl.oauth:
            extensions = sasl.oauth.extensions or {}
            self._tokens = OAuthTokens(endpoint, sasl.oauth)
        elif sasl and sasl.aws:
            if not tls:
                raise WaitingError("InvalidConnection", "AWS_MSK_IAM needs TLS; add `tls: {}`")
            login = {"region": sasl.aws.region}
            self._keys = AwsKeys(endpoint, sasl.aws, own_sts_url())
        elif sasl and sasl.kerberos:
            if not endpoint.shared:
                raise WaitingError("InvalidConnection", "GSSAPI uses the pod's own keytab; use a ClusterConnection")
            if find_spec("gssapi") is None:
                raise WaitingError("MissingLibrary", "GSSAPI needs the gssapi package; install the kerberos extra")
            login = {"service": sasl.kerberos.service_name}
        self.access = Access(servers, tls, sasl.mechanism if sasl else None, login, extensions)

    async def credentials(self) -> Mapping[str, str]:
        """Raises WeirError."""
        if self._tokens:
            return {"token": await self._tokens.token()}
        return await self._keys.get() if self._keys else {}

    async def close(self) -> None:
        if self._tokens:
            await self._tokens.close()
        if self._keys:
            await self._keys.close()
