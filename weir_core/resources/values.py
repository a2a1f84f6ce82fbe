"""Text that is given in place, or read from a Secret, a ConfigMap or a secret store."""

from typing import Annotated, ClassVar

from weir_core.resources.base import DnsLabel, Field, FieldError, Model, ObjectName, exactly_one_of, to_camel

CLUSTER_ONLY = "is only for a ClusterConnection; remove it, or change the kind"
API_SERVER = "api-server"
"""Stands for the audiences that the API server gives a token when it is asked for none."""

_STEP = r"\.*[-A-Za-z0-9_@:+=~][-A-Za-z0-9_@:+=~.]*"
VaultPath = Annotated[str, Field(pattern=rf"^{_STEP}(/{_STEP})*$", max_length=512)]
_Text = Annotated[str, Field(min_length=1, max_length=2048)]
_Word = Annotated[str, Field(pattern=r"^[-A-Za-z0-9_]+$", max_length=255)]


class KeyRef(Model):
    name: ObjectName
    """The object's name."""
    key: Annotated[str, Field(pattern=r"^[-._a-zA-Z0-9]+$", max_length=253)]
    """The key in its data."""
    namespace: DnsLabel | None = Field(None, json_schema_extra={"clusterOnly": True})
    """The object's namespace; Weir's own by default. Only in a ClusterConnection."""


class StoreRef(Model):
    store: ClassVar[str]
    """Its store's field in `secretStores`."""

    key: _Text | None = None
    """A field of the secret, which is then a JSON object. The whole secret by default."""


class VaultCertificate(Model):
    common_name: _Text
    """The name to certify."""
    alt_names: _Text | None = None
    """Further DNS names, with commas between."""
    ip_sans: _Text | None = None
    """IP addresses, likewise."""
    uri_sans: _Text | None = None
    """URIs, likewise."""
    ttl: _Word | None = None
    """Its lifetime, like `24h`; the role's by default."""


class VaultRef(StoreRef):
    path: VaultPath
    """The path in Vault's API, like `secret/data/kafka` or `database/creds/reader`."""
    key: _Text
    """A field of the secret."""
    certificate: VaultCertificate | None = None
    """Have a certificate issued, at a path like `pki/issue/ROLE`."""

    store = "vault"

    def check(self) -> None:
        if self.certificate and self.path.split("/")[-2:-1] != ["issue"]:
            raise FieldError("path", "must end in issue/ROLE for a certificate")


class AwsSecretRef(StoreRef):
    name: _Text
    """The secret's name or ARN."""
    version_id: _Text | None = None
    """One version of it."""
    version_stage: _Text | None = None
    """The version with this label; `AWSCURRENT` by default."""

    store = "aws"


class GcpSecretRef(StoreRef):
    name: _Word
    """The secret's id."""
    version: _Word = "latest"
    """A version's number or alias."""

    store = "gcp"


class AzureSecretRef(StoreRef):
    name: _Word
    """The secret's name."""
    version: _Word | None = None
    """One version of it; the newest by default."""

    store = "azure"


class ServiceAccountToken(Model):
    name: ObjectName
    """The ServiceAccount. Its annotation `weir.dev/token-audiences` must list the audience."""
    audience: Annotated[str, Field(pattern=r"^[^\s,]+$", max_length=512)] = API_SERVER
    """Who takes the token. By default that is the API server, so the token has all of the ServiceAccount's rights."""
    namespace: DnsLabel | None = Field(None, json_schema_extra={"clusterOnly": True})
    """Its namespace; Weir's own by default. Only in a ClusterConnection."""


Fetched = StoreRef | ServiceAccountToken
"""What Weir must ask for, and ask for again, since no watch brings it."""


class InSecret(Model):
    secret_key_ref: KeyRef
    """A key of a Secret labelled `weir.dev/readable: "true"`."""

    outlined = True

    @property
    def reference(self) -> KeyRef:
        return self.secret_key_ref


class _Sourced(Model):
    secret_key_ref: KeyRef | None = None
    """A key of a Secret labelled `weir.dev/readable: "true"`."""
    vault_ref: VaultRef | None = None
    """A secret in `secretStores.vault`."""
    aws_secret_ref: AwsSecretRef | None = None
    """A secret in `secretStores.aws`."""
    gcp_secret_ref: GcpSecretRef | None = None
    """A secret in `secretStores.gcp`."""
    azure_secret_ref: AzureSecretRef | None = None
    """A secret in `secretStores.azure`."""
    service_account_token: ServiceAccountToken | None = None
    """A short-lived token of a ServiceAccount."""

    outlined = True

    @property
    def reference(self) -> KeyRef | None:
        """The key of a Secret or a ConfigMap."""
        return self.secret_key_ref

    @property
    def fetched(self) -> Fetched | None:
        in_store = self.vault_ref or self.aws_secret_ref or self.gcp_secret_ref or self.azure_secret_ref
        return in_store or self.service_account_token

    @property
    def is_secret(self) -> bool:
        return bool(self.secret_key_ref or self.fetched)

    @property
    def holder(self) -> str:
        """The field that says where the text is, as users write it."""
        return next(to_camel(name) for name, part in self if part is not None)


SECRET_HOLDERS = tuple(map(to_camel, _Sourced.model_fields))


class SecretValue(_Sourced):
    rules = (exactly_one_of(*_Sourced.model_fields),)


class Value(_Sourced):
    value: Annotated[str, Field(max_length=262_144)] | None = None
    """The text itself."""
    config_map_key_ref: KeyRef | None = None
    """A key of a ConfigMap."""

    rules = (exactly_one_of("value", "config_map_key_ref", *_Sourced.model_fields),)

    @property
    def reference(self) -> KeyRef | None:
        return self.secret_key_ref or self.config_map_key_ref
