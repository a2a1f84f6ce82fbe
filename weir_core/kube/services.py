"""Which namespace's Service each address in the cluster belongs to."""

from collections.abc import Sequence
from ipaddress import ip_address

from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import SERVICE, Document, Key, Kind

_ENDPOINT_SLICE = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
# Only those that Kubernetes makes from a selector: a slice that somebody wrote can name any address.
_OF_HEADLESS_SERVICES = (
    "service.kubernetes.io/headless,endpointslice.kubernetes.io/managed-by=endpointslice-controller.k8s.io"
)

_Held = frozenset[tuple[str, str]]
"""Addresses, each with the namespace that may reach it."""


def _of_service(service: Document) -> _Held:
    """One without a selector can lead anywhere, so it is nobody's."""
    spec = service["spec"]
    namespace = Key.of(service).namespace if spec.get("selector") else ""
    return frozenset((str(ip_address(each)), namespace) for each in spec.get("clusterIPs") or () if each != "None")


def _of_slice(endpoints: Document) -> _Held:
    found = (address for endpoint in endpoints.get("endpoints") or () for address in endpoint["addresses"])
    return frozenset((str(ip_address(address)), Key.of(endpoints).namespace) for address in found)


class ServiceAddresses:
    """A headless Service's addresses are its pods'."""

    def __init__(self, kube: Kube, namespaces: Sequence[str]) -> None:
        self.namespaces_at: dict[str, list[str]] = {}
        """By address. It is kept current in place."""
        headless = {"labelSelector": _OF_HEADLESS_SERVICES}
        self.informers = (
            Informer(kube, SERVICE, _of_service, self._changed, namespaces=namespaces),
            Informer(kube, _ENDPOINT_SLICE, _of_slice, self._changed, namespaces=namespaces, params=headless),
        )

    def _changed(self, _: Key, old: _Held | None, new: _Held | None) -> None:
        for address, namespace in new or ():
            self.namespaces_at.setdefault(address, []).append(namespace)
        for address, namespace in old or ():
            self.namespaces_at[address].remove(namespace)
            if not self.namespaces_at[address]:
                del self.namespaces_at[address]
