"""Telling kube-apiserver from other callers, who must not learn what scales what.

It shows a webhook no credentials unless the cluster's own flags say so. So the token is in the path that it is told
to call, where only a reader of the ValidatingWebhookConfiguration can see it.
"""

import hmac
import secrets
from typing import NamedTuple

from controller.runtime.reconciler import Outcome, Reconciler
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key

_PREFIX = "/resources/"


class _Registration(NamedTuple):
    version: str
    path: str
    """Empty while it has no token."""

    @classmethod
    def read(cls, document: Document) -> "_Registration":
        path = document["webhooks"][0]["clientConfig"]["service"].get("path") or ""
        return cls(document["metadata"]["resourceVersion"], path if path.startswith(_PREFIX) else "")


class Callers(Reconciler):
    """Every replica knows the token. The leader reconciles: it makes one up wherever the chart gave none."""

    name = "the token of webhook"

    def __init__(self, kube: Kube, name: str) -> None:
        super().__init__()
        self._kube = kube
        self._key = Key("", name)
        self._informer = Informer(
            kube,
            kinds.VALIDATING_WEBHOOKS,
            _Registration.read,
            lambda key, *_: self.add(key),
            params={"fieldSelector": f"metadata.name={name}"},
        )

    def knows(self, path: str) -> bool:
        found = self._informer.items.get(self._key)
        return bool(found and found.path and hmac.compare_digest(path.encode(errors="replace"), found.path.encode()))

    async def run(self) -> None:
        await self._informer.run()

    async def reconcile(self, key: Key) -> Outcome:
        found = self._informer.items.get(key)
        if found and not found.path:
            path = _PREFIX + secrets.token_hex(24)
            patch = [
                {"op": "replace", "path": "/metadata/resourceVersion", "value": found.version},
                {"op": "add", "path": "/webhooks/0/clientConfig/service/path", "value": path},
            ]
            self._informer.remember(await self._kube.patch(kinds.VALIDATING_WEBHOOKS.path(*key), patch))
        return None
