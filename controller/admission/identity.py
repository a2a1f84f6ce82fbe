"""The webhook's serving certificate, followed in its Secret as it rotates."""

import logging
import ssl

from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key
from weir_core.kube.secrets import texts_of
from weir_core.net.tls import load_identity
from weir_core.serving import RotatingContext

log = logging.getLogger(__name__)


class Identity:
    """Until the Secret has a certificate, each handshake fails at once."""

    def __init__(self, kube: Kube, secret: Key) -> None:
        self.context = RotatingContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.current = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        only = {"fieldSelector": f"metadata.name={secret.name}"}
        self._informer = Informer(kube, kinds.SECRET, _pair, self._changed, namespaces=[secret.namespace], params=only)

    async def run(self) -> None:
        await self._informer.run()

    def _changed(self, key: Key, old: tuple[str, str] | None, new: tuple[str, str] | None) -> None:
        if new is None:
            return
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        try:
            load_identity(context, *new)
        except (OSError, ValueError):
            log.warning("ignoring Secret %s: it must hold a PEM certificate and its unencrypted private key", key)
            return
        self.context.current = context
        log.info("loaded the webhook's certificate")


def _pair(secret: Document) -> tuple[str, str]:
    data = texts_of(secret)
    return data.get("tls.crt", ""), data.get("tls.key", "")
