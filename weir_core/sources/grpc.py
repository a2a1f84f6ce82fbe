"""The `grpc` source: plug-ins that speak the protocol of KEDA's external scalers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

from weir_core.resources.access import HostPort, Tls
from weir_core.resources.base import Field, FieldError, Model, exactly_one_of
from weir_core.resources.values import Value

if TYPE_CHECKING:
    from weir_core.kube.kinds import Key

EntryName = Annotated[str, Field(min_length=1, max_length=253)]


def _check_unique(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise FieldError("metadata", f"the name {name} is there twice")
        seen.add(name)


class ConnectionEntry(Value):
    name: EntryName
    """The key in `scalerMetadata`."""


class GrpcSystem(Model):
    address: HostPort | None = None
    """The plug-in, as HOST:PORT."""
    address_from: Value | None = None
    """The same, from a Secret or a ConfigMap."""
    tls: Tls | None = None
    """Turns TLS on; `{}` trusts the system's roots."""
    metadata: Annotated[tuple[ConnectionEntry, ...], Field(max_length=32)] = ()
    """Entries of `scalerMetadata` for every signal, such as credentials. A signal cannot replace them."""
    signal_keys: Annotated[tuple[EntryName, ...], Field(max_length=64)] = ()
    """In a ClusterConnection with a Secret in `metadata`, the only keys that signals may add. None by default."""

    rules = (exactly_one_of("address", "address_from"),)

    def check(self) -> None:
        _check_unique(entry.name for entry in self.metadata)


class SignalEntry(Model):
    name: EntryName
    """The key in `scalerMetadata`."""
    value: Annotated[str, Field(max_length=16_384)]
    """Its value. A credential belongs in the Connection's `metadata`."""


class GrpcQuery(Model):
    metadata: Annotated[tuple[SignalEntry, ...], Field(max_length=64)] = ()
    """What the plug-in gets as `scalerMetadata`, beside the Connection's entries."""
    metric_name: EntryName | None = None
    """The metric to read. By default, what the plug-in lists in GetMetricSpec."""
    divide_by_target: bool = False
    """Serve the value divided by the plug-in's own target, for a signal's target of 1. The largest metric wins."""
    on_inactive: Literal["Zero", "Keep"] = "Zero"
    """The value while IsActive is false. With `Keep`, a value above `activation` is awake all the same."""
    push: bool = False
    """Also listen to StreamIsActive, so that the plug-in can wake the workload at once."""

    def check(self) -> None:
        _check_unique(entry.name for entry in self.metadata)

    def asked_by(self, key: "Key") -> "AskedQuery":
        # A JobScaler's key has the name of its Reading, `job:NAME`.
        return AskedQuery(**dict(self) | {"namespace": key.namespace, "name": key.name.rpartition(":")[2]})


class AskedQuery(GrpcQuery):
    """With the object that asks. These are no fields of a signal, so that nobody can claim another's namespace."""

    namespace: str
    name: str
