"""Text that is given in place or read from a Secret or a ConfigMap."""

from typing import Annotated

from weir_core.resources.base import DnsLabel, Field, Model, ObjectName, exactly_one_of

CLUSTER_ONLY = "is only for a ClusterConnection; remove it, or change the kind"


class KeyRef(Model):
    name: ObjectName
    """The object's name."""
    key: Annotated[str, Field(pattern=r"^[-._a-zA-Z0-9]+$", max_length=253)]
    """The key in its data."""
    namespace: DnsLabel | None = Field(None, json_schema_extra={"clusterOnly": True})
    """The object's namespace; Weir's own by default. Only in a ClusterConnection."""


class SecretValue(Model):
    secret_key_ref: KeyRef
    """A key of a Secret labelled `weir.dev/readable: "true"`."""

    outlined = True

    @property
    def reference(self) -> KeyRef:
        return self.secret_key_ref


class Value(Model):
    value: Annotated[str, Field(max_length=262_144)] | None = None
    """The text itself."""
    secret_key_ref: KeyRef | None = None
    """A key of a Secret labelled `weir.dev/readable: "true"`."""
    config_map_key_ref: KeyRef | None = None
    """A key of a ConfigMap."""

    outlined = True
    rules = (exactly_one_of("value", "secret_key_ref", "config_map_key_ref"),)

    @property
    def reference(self) -> KeyRef | None:
        return self.secret_key_ref or self.config_map_key_ref
