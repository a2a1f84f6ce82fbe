"""The secret stores of a Connection: where each is, and how to log in to it."""

from weir_core.resources.access import Aws, ShortText, Tls, Url
from weir_core.resources.base import Duration, Model, Rule, exactly_one_of
from weir_core.resources.clouds import Entra, Google
from weir_core.resources.values import SecretValue, ServiceAccountToken, VaultPath

_INTERVAL = 60.0
_MAX_AGE = 3600.0


class VaultKubernetes(Model):
    role: ShortText
    """The role in Vault."""
    mount: VaultPath = "kubernetes"
    """Where the login method is mounted."""
    service_account_token: ServiceAccountToken | None = None
    """Who logs in. Without it Weir sends its pod's own token, which only a ClusterConnection may do."""


class VaultStore(Model):
    url: Url
    """Vault's address, without `/v1`."""
    namespace: VaultPath | None = None
    """A Vault namespace."""
    tls: Tls | None = None
    """TLS settings for an https URL; the system's roots by default."""
    token: SecretValue | None = None
    """A Vault token, which Weir renews."""
    kubernetes: VaultKubernetes | None = None
    """Log in with a ServiceAccount's token."""

    rules = (exactly_one_of("token", "kubernetes"),)


class AwsStore(Aws):
    url: Url | None = None
    """The service's URL, in place of the region's public one."""


class AzureStore(Entra):
    url: Url
    """The vault's URL, like `https://NAME.vault.azure.net`."""


class SecretStores(Model):
    vault: VaultStore | None = None
    """HashiCorp Vault, for `vaultRef`."""
    aws: AwsStore | None = None
    """AWS Secrets Manager, for `awsSecretRef`."""
    gcp: Google | None = None
    """Google Secret Manager, for `gcpSecretRef`."""
    azure: AzureStore | None = None
    """Azure Key Vault, for `azureSecretRef`."""
    refresh_interval: Duration | None = None
    """How often a secret is read again, from 1s to 1h; 1m by default."""
    max_age: Duration | None = None
    """How long a secret is used after its last good read, while its store fails. Up to 24h; 1h by default."""

    outlined = True
    rules = (
        Rule("must be between 1s and 1h", None, lambda stores: 1 <= stores.interval <= 3600, "refreshInterval"),
        Rule(
            "must be between refreshInterval and 24h",
            None,
            lambda stores: stores.interval <= stores.longest_use <= 86_400,
            "maxAge",
        ),
    )

    @property
    def interval(self) -> float:
        return _INTERVAL if self.refresh_interval is None else self.refresh_interval

    @property
    def longest_use(self) -> float:
        return max(_MAX_AGE, self.interval) if self.max_age is None else self.max_age

    @property
    def as_pod(self) -> dict[str, str]:
        """The stores that Weir logs in to as its own pod, each with the field that it lacks."""
        kubernetes = self.vault and self.vault.kubernetes
        lacking = {
            "vault": kubernetes and not kubernetes.service_account_token and "kubernetes.serviceAccountToken",
            "aws": self.aws and not self.aws.access_key_id and "accessKeyId",
            "gcp": self.gcp and not self.gcp.service_account_key and "serviceAccountKey",
            "azure": self.azure and not self.azure.client_secret and "clientSecret",
        }
        return {store: field for store, field in lacking.items() if field}
