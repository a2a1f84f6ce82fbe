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
from weir_core.kube.kinds import Document, Key
from weir_core.kube.secrets import texts_of
from weir_core.net.tls import load_identity
from weir_core.serving import RotatingContext

_FILE_POLL_SECONDS = 2

log = logging.getLogger(__name__)

Identity = tuple[str, str]
"""A certificate and its key."""


class Trust:
    def __init__(self, kube: Kube, source: Key | tuple[Path, Path]) -> None:
        """`source` is a Secret, which may come later, or two files. Raises InvalidError if those cannot be used."""
        self.front_proxy = FrontProxy()
        self.context = RotatingContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.current = _server_context(None, "")
        self.on_new_roots: list[Callable[[], None]] = []
        """Called when connections that are open may have been verified by a CA that is gone."""
        self._kube = kube
        self._source = source
        self._identity: Identity | None = None
        self._complaint = ""
        if not isinstance(source, Key):
            try:
                self._use(_read_files(source))
            except (OSError, ValueError) as error:
                message = f"--tls-cert-file and --tls-private-key-file: {_cause(error)}"
                raise InvalidError("InvalidCertificate", message) from None

    @property
    def missing(self) -> str | None:
        if self._identity is None:
            return f"Secret {self._source} has no serving certificate yet"
        if not self.front_proxy.ca:
            return "kube-system/extension-apiserver-authentication has not given the front proxy's CA"
        return None

    async def run(self) -> None:
        config = Informer(
            self._kube,
            kinds.CONFIG_MAP,
            lambda document: FrontProxy.parse(document.get("data") or {}),
            lambda _, old, new: self._set_front_proxy(new or FrontProxy()),
            namespaces=["kube-system"],
            params={"fieldSelector": "metadata.name=extension-apiserver-authentication"},
        )
        async with asyncio.TaskGroup() as group:
            group.create_task(config.run())
            source = self._source
            await (self._follow_secret(source) if isinstance(source, Key) else self._follow_files(source))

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

    async def _follow_secret(self, secret: Key) -> None:
        def identity(document: Document) -> Identity:
            data = texts_of(document)
            return data.get("tls.crt", ""), data.get("tls.key", "")

        def changed(_: Key, old: Identity | None, new: Identity | None) -> None:
            try:
                if new:
                    self._use(new)
            except (OSError, ValueError) as error:
                self._complain(error)

        log.info("taking the serving certificate from Secret %s", secret)
        only = {"fieldSelector": f"metadata.name={secret.name}"}
        await Informer(self._kube, kinds.SECRET, identity, changed, namespaces=[secret.namespace], params=only).run()

    async def _follow_files(self, files: tuple[Path, Path]) -> None:
        while True:
            await asyncio.sleep(_FILE_POLL_SECONDS)
            try:
                self._use(await asyncio.to_thread(_read_files, files))
            except (OSError, ValueError) as error:  # as between the writes of the two files
                self._complain(error)

    def _use(self, identity: Identity) -> None:
        if identity != self._identity:
            self.context.current = _server_context(identity, self.front_proxy.ca)
            self._identity, self._complaint = identity, ""
            log.info("loaded a serving certificate")

    def _complain(self, error: Exception) -> None:
        if self._complaint != _cause(error):
            self._complaint = _cause(error)
            log.warning("ignoring a new serving certificate: %s", self._complaint)


def _read_files(files: tuple[Path, Path]) -> Identity:
    return files[0].read_text("utf-8"), files[1].read_text("utf-8")


def _server_context(identity: Identity | None, ca: str) -> ssl.SSLContext:
    """It holds the front proxy's CA alone, because a peer's certificate does not say which root verified it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    if identity:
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
