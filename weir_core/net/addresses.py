"""Which addresses Weir may connect to on behalf of a Connection."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network

# Loopback (connecting to an unspecified address reaches it too), link-local, and EC2's IPv6 metadata address.
DENIED_BY_DEFAULT = ("127.0.0.0/8", "0.0.0.0/8", "::1/128", "::/128", "169.254.0.0/16", "fe80::/10", "fd00:ec2::/32")
_NAT64 = IPv6Network("64:ff9b::/96")


@dataclass(frozen=True)
class AddressPolicy:
    """The most specific matching range decides; `deny` beats `allow`, which beats the defaults, at equal length."""

    allow: tuple[Network, ...] = ()
    deny: tuple[Network, ...] = ()
    namespace: str = ""
    """That of the plain Connection that it is for. Empty where an administrator gave the address."""
    services: Mapping[str, Collection[str]] | None = field(default=None, compare=False, repr=False)
    """The namespaces of the Services at each address. With it, an address in no range must be its own or public."""

    @classmethod
    def parse(cls, allow: Iterable[str] = (), deny: Iterable[str] = ()) -> "AddressPolicy":
        return cls(_networks(allow), _networks(deny))

    def permits(self, resolved: str) -> bool:
        """Judge an IP address. Always pass the very address that will be connected to, never a name."""
        return self.refusal(resolved) is None

    def refusal(self, resolved: str) -> str | None:
        """Why `permits` does not."""
        address = ip_address(resolved.partition("%")[0])
        if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
            address = IPv4Address(address.packed[-4:])
        verdicts = [
            (network.prefixlen, rank, permitted)
            for rank, (networks, permitted) in enumerate(((_DEFAULTS, False), (self.allow, True), (self.deny, False)))
            for network in networks
            if address in network
        ]
        if verdicts:
            return None if max(verdicts)[2] else denial_message(resolved)
        if self.services is None:
            return None
        holders = self.services.get(str(address))
        if self.namespace in holders if holders else address.is_global:
            return None
        return (
            f"the address {resolved} is not public, and is no Service's in namespace {self.namespace}; name one as "
            f"NAME.{self.namespace}.svc, or ask an administrator for a ClusterConnection or for --allow-cidr"
        )


def denial_message(resolved: str) -> str:
    return f"the address {resolved} is on Weir's deny list; an administrator can open it with --allow-cidr"


def _networks(ranges: Iterable[str]) -> tuple[Network, ...]:
    return tuple(ip_network(text, strict=False) for text in ranges)


_DEFAULTS = _networks(DENIED_BY_DEFAULT)
NOWHERE = AddressPolicy.parse(deny=["0.0.0.0/0", "::/0"])
