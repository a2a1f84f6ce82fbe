"""The adapter's flags."""

from pathlib import Path

from weir_core.resources.base import Field
from weir_core.settings import ServerSettings


class AdapterSettings(ServerSettings):
    bind_address: str = ""
    """The address to serve the metrics APIs on. All addresses by default."""
    secure_port: int = Field(6443, ge=1, le=65535)
    """Their port."""
    tls_cert_file: Path
    """The serving certificate, in PEM. Read again when it changes."""
    tls_private_key_file: Path
    """Its private key."""
    metrics_auth: bool = True
    """Serve /metrics over TLS, to authorized tokens only. With false it is plain HTTP and open to all."""
