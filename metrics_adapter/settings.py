"""The adapter's flags."""

from pathlib import Path

from weir_core.errors import InvalidError
from weir_core.kube.kinds import Key
from weir_core.resources.base import Field
from weir_core.settings import ServerSettings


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

    @property
    def certificate_source(self) -> Key | tuple[Path, Path]:
        """Raises InvalidError."""
        if self.tls_cert_file and self.tls_private_key_file:
            return self.tls_cert_file, self.tls_private_key_file
        if self.tls_secret and not self.tls_cert_file and not self.tls_private_key_file:
            return Key(self.weir_namespace, self.tls_secret)
        raise InvalidError("InvalidSetting", "give --tls-cert-file and --tls-private-key-file, or else --tls-secret")
