"""A Connection with every Secret and ConfigMap in it read."""

import hashlib
import json
import ssl
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from weir_core.net.addresses import NOWHERE, AddressPolicy
from weir_core.net.tls import client_context
from weir_core.resources.access import Tls
from weir_core.resources.base import Model
from weir_core.resources.connection import ConnectionSpec
from weir_core.resources.registry import SOURCES
from weir_core.resources.values import SecretValue, Value

SystemT = TypeVar("SystemT", bound=Model)


@dataclass(frozen=True)
class Endpoint:
    spec: ConnectionSpec
    texts: Mapping[Value | SecretValue, str] = field(default_factory=dict, repr=False)
    """What each reference in `spec` holds."""
    shared: bool = False
    """Whether it comes from a ClusterConnection, and so may use the pod's own cloud identity."""
    namespace: str = ""
    """A plain Connection's."""
    services: Mapping[str, Collection[str]] = field(default_factory=dict, compare=False, repr=False)
    """The namespaces of the Services at each address in the cluster."""
    policy: AddressPolicy = field(default=NOWHERE, compare=False, repr=False)
    """Where it may connect to. That is nowhere until `under` has been called."""

    def system(self, model: type[SystemT]) -> SystemT:
        """The Connection's settings, for a reader that knows which kind they are."""
        system = getattr(self.spec, self.spec.system)
        assert isinstance(system, model)
        return system

    @property
    def confined(self) -> bool:
        return bool(self.namespace) and SOURCES[self.spec.system].confined

    def under(self, policy: AddressPolicy) -> "Endpoint":
        """With the server's policy, as it holds for this Connection."""
        services = self.services if self.confined else None
        return replace(self, policy=replace(policy, namespace=self.namespace, services=services))

    def text(self, value: Value | SecretValue) -> str:
        return value.value if isinstance(value, Value) and value.value is not None else self.texts[value]

    def optional_text(self, value: Value | SecretValue | None) -> str | None:
        return None if value is None else self.text(value)

    def tls_context(self, tls: Tls | None) -> ssl.SSLContext | None:
        return None if tls is None else client_context(*map(self.optional_text, (tls.ca, tls.cert, tls.key)))

    @property
    def refresh_interval(self) -> float:
        return self.spec.refresh_interval or SOURCES[self.spec.system].refresh_interval

    @cached_property
    def identity(self) -> str:
        """Equal for two endpoints exactly when they may share a client and its cached values."""
        return self.digest(self.spec.system, self.shared, self.confined and self.namespace, self.system(Model))

    def digest(self, *parts: object) -> str:
        """Of plain values and parts of the spec, with each reference's text in its place."""
        return hashlib.sha256(json.dumps(self._inline(parts), sort_keys=True).encode()).hexdigest()

    def _inline(self, node: object) -> object:
        if isinstance(node, Value | SecretValue):
            return [getattr(node, "name", None), self.text(node)]
        if isinstance(node, Model):
            return {name: self._inline(child) for name, child in node}
        return [self._inline(child) for child in node] if isinstance(node, tuple) else node
