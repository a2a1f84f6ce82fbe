"""The adapter's flags."""

from pathlib import Path
from typing import Literal

from weir_core.errors import InvalidError
from weir_core.kube.kinds import Key
from weir_core.resources.base import Field
from weir_core.settings import Seconds, SeriesLabels, ServerSettings


class AdapterSettings(ServerSettings):
    bind_address: str = ""
    """The address to serve the metrics APIs on. All addresses by default."""
    secure_port: int = Field(6443, ge=1, le=65535)
    """Their port."""
    tls_cert_file: Path | None = None
    """The serving certificate, in PEM. Read again when it changes."""
    tls_private_key_file: Path | None = None
    """Its private key."""
    tls_secret: str | None = None
    """In place of those two, a TLS Secret in Weir's namespace, which is watched."""
    metrics_auth: bool = True
    """Serve /metrics over TLS, to authorized tokens only. With false it is plain HTTP and open to all."""
    history_connection: str | None = None
    """The ClusterConnection of the Prometheus that scrapes Weir, which holds the history of Kafka signals."""
    series_labels: SeriesLabels = Field(default_factory=list)
    """Labels of Autoscalers to put on their series, `team` as `label_team`; repeat it or use commas."""
    rules: Path | None = None
    """A config file of prometheus-adapter's. Read again when it changes."""
    config: Path | None = None
    """The same as --rules."""
    default_rules: bool = False
    """Put the default rules of prometheus-adapter's chart before those of the file."""
    prometheus_url: str = Field("https://localhost", repr=False)
    """The Prometheus that rules read."""
    prometheus_verb: Literal["GET", "POST"] = "GET"
    """How to ask it. A GET that is refused as too long is sent again as a POST."""
    prometheus_timeout: Seconds = Field("10s")  # type: ignore[assignment]
    """The deadline for a rule's query."""
    prometheus_header: list[str] = Field(default_factory=list, repr=False)
    """NAME=VALUE, sent with each request. Repeatable; the variable takes a JSON list."""
    prometheus_token_file: Path | None = None
    """A bearer token for it. Read again for each request."""
    prometheus_ca_file: Path | None = None
    """The CA of its certificate. The system's roots by default."""
    prometheus_client_tls_cert_file: Path | None = None
    """A client certificate for it."""
    prometheus_client_tls_key_file: Path | None = None
    """That certificate's key."""
    prometheus_auth_incluster: bool = False
    """Log in to it with the pod's ServiceAccount token, and trust the cluster's CA."""
    prometheus_auth_config: Path | None = None
    """Log in to it with the credentials and TLS settings of this kubeconfig."""
    metrics_relist_interval: Seconds = Field("10m")  # type: ignore[assignment]
    """How often to list the series that rules make metrics of."""
    metrics_max_age: Seconds | None = None
    """How far back that list looks. The relist interval by default, and never less."""
    discovery_interval: Seconds = Field("10m")  # type: ignore[assignment]
    """How often, at most, a relist looks for new kinds of objects."""

    @property
    def rules_file(self) -> Path | None:
        """Raises InvalidError."""
        if self.rules and self.config and self.rules != self.config:
            raise InvalidError("InvalidSetting", "--rules and --config are the same flag; give one")
        return self.rules or self.config

    @property
    def series_max_age(self) -> float:
        """Raises InvalidError."""
        if self.metrics_max_age and self.metrics_max_age < self.metrics_relist_interval:
            raise InvalidError("InvalidSetting", "--metrics-max-age must not be less than --metrics-relist-interval")
        return self.metrics_max_age or self.metrics_relist_interval

    @property
    def certificate_source(self) -> Key | tuple[Path, Path]:
        """Raises InvalidError."""
        if self.tls_cert_file and self.tls_private_key_file:
            return self.tls_cert_file, self.tls_private_key_file
        if self.tls_secret and not self.tls_cert_file and not self.tls_private_key_file:
            return Key(self.weir_namespace, self.tls_secret)
        raise InvalidError("InvalidSetting", "give --tls-cert-file and --tls-private-key-file, or else --tls-secret")
