"""Telling kube-apiserver from other callers, who must not learn what scales what.

It shows a webhook no credentials unless the cluster's own flags say so. So the token is in the path that it is told
to call, where only a reader of the ValidatingWebhookConfiguration can see it.
"""

import asyncio
import hmac
import logging
import secrets
from typing import NamedTuple

from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key

_PREFIX = "/resources/"

log = logging.getLogger(__name__)


class _Registration(NamedTuple):
    version: str
    path: str
    """Empty while it has no token."""

    @classmethod
    def read(cls, document: Document) -> "_Registration":
        path = document["webhooks"][0]["clientConfig"]["service"].get("path") or ""
        return cls(document["metadata"]["resourceVersion"], path if path.startswith(_PREFIX) else "")


class Callers:
    def __init__(self, kube: Kube, name: str) -> None:
        self._kube = kube
        self._key = Key("", name)
        self._changed = asyncio.Event()
        self._informer = Informer(
            kube,
            kinds.VALIDATING_WEBHOOKS,
            _Registration.read,
            lambda *_: self._changed.set(),
            params={"fieldSelector": f"metadata.name={name}"},
        )

    def knows(self, path: str) -> bool:
        found = self._informer.items.get(self._key)
        return bool(found and found.path and hmac.compare_digest(path.encode(errors="replace"), found.path.encode()))

    async def run(self) -> None:
        await self._informer.run()

    async def keep_token(self) -> None:
        """For the leader: make one up wherever the chart gave none."""
        failures = 0
        while True:
            self._changed.clear()
            found = self._informer.items.get(self._key)
            try:
                if found and not found.path:
                    await self._write(found.version)
            except TransientError as error:
                failures += 1
                log.warning("giving the webhook a token: %s", error)
                await asyncio.sleep(backoff_delay(failures))
                continue
            failures = 0
            await self._changed.wait()

    async def _write(self, version: str) -> None:
        patch = [
            {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
            {"op": "add", "path": "/webhooks/0/clientConfig/service/path", "value": _PREFIX + secrets.token_hex(24)},
        ]
        self._informer.remember(await self._kube.patch(kinds.VALIDATING_WEBHOOKS.path(*self._key), patch))
