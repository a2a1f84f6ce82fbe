"""The serving certificate and the front proxy's CA, both followed as they rotate."""

import asyncio
import logging
import ssl
from collections.abc import Callable
from pathlib import Path

from metrics_adapter.auth.front_proxy import FrontProxy
from weir_core.errors import InvalidError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.net.tls import load_identity
from weir_core.serving import RotatingContext

_FILE_POLL_SECONDS = 2

log = logging.getLogger(__name__)


class Trust:
    def __init__(self, kube: Kube, cert_file: Path, key_file: Path) -> None:
        """Raises InvalidError if the files cannot be used."""
        self.front_proxy = FrontProxy()
        self.context = RotatingContext(ssl.PROTOCOL_TLS_SERVER)
        self.on_new_roots: list[Callable[[], None]] = []
        """Called when connections that are open may have been verified by a CA that is gone."""
        self._files = (cert_file, key_file)
        try:
            self._identity = self._read_files()
            self.context.current = _server_context(self._identity, "")
        except (OSError, ValueError) as error:
            message = f"--tls-cert-file and --tls-private-key-file: {_cause(error)}"
            raise InvalidError("InvalidCertificate", message) from None
        self._config = Informer(
            kube,
            kinds.CONFIG_MAP,
            lambda document: FrontProxy.parse(document.get("data") or {}),
            lambda _, old, new: self._set_front_proxy(new or FrontProxy()),
            namespaces=["kube-system"],
            params={"fieldSelector": "metadata.name=extension-apiserver-authentication"},
        )

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._config.run())
            await self._follow_files()

    def _set_front_proxy(self, front_proxy: FrontProxy) -> None:
        if front_proxy.ca != self.front_proxy.ca:
            try:
                self.context.current = _server_context(self._identity, front_proxy.ca)
            except (ssl.SSLError, TypeError):
                log.error("the front proxy's CA in extension-apiserver-authentication is not PEM; trusting nobody")
                front_proxy, self.context.current = FrontProxy(), _server_context(self._identity, "")
            for notify in self.on_new_roots:
                notify()
        self.front_proxy = front_proxy

    async def _follow_files(self) -> None:
        complaint = ""
        while True:
            await asyncio.sleep(_FILE_POLL_SECONDS)
            try:
                identity = await asyncio.to_thread(self._read_files)
                if identity != self._identity:
                    self.context.current = _server_context(identity, self.front_proxy.ca)
                    self._identity, complaint = identity, ""
                    log.info("serving with a new certificate")
            except (OSError, ValueError) as error:  # as between the writes of the two files
                if complaint != (complaint := _cause(error)):
                    log.warning("keeping the old serving certificate: %s", complaint)

    def _read_files(self) -> tuple[str, str]:
        return self._files[0].read_text("utf-8"), self._files[1].read_text("utf-8")


def _server_context(identity: tuple[str, str], ca: str) -> ssl.SSLContext:
    """It holds the front proxy's CA alone, because a peer's certificate does not say which root verified it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    load_identity(context, *identity)
    if ca:
        context.load_verify_locations(cadata=ca)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as in Go, the CA may be an intermediate
        context.verify_mode = ssl.CERT_OPTIONAL
    return context


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"cannot read {error.filename}: {error.strerror}"
    return "they must hold a PEM certificate and its unencrypted private key"
