"""Tokens of the ServiceAccounts whose owners allow that."""

import time

from weir_core.cache import LRUCache
from weir_core.duration import parse_time
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Key
from weir_core.resources.values import API_SERVER, ServiceAccountToken
from weir_core.stores.base import MAX_KEPT, NOT_FOUND, Secret

AUDIENCES_ANNOTATION = "weir.dev/token-audiences"

_LIFETIME = 3600
_SHORTEST_LIFETIME = 600
"""The API server's own."""
_RENEW_AT = 0.75
_NO_RIGHT = "Weir may not make tokens for it; an administrator can allow that with the chart value serviceAccountTokens"


class ServiceAccounts:
    """Whoever can make a Connection need not have the right to make tokens, so the ServiceAccount must agree."""

    def __init__(self, kube: Kube, namespace: str) -> None:
        """`namespace` is for references that name none."""
        self._kube = kube
        self._namespace = namespace
        self._made: LRUCache[ServiceAccountToken, tuple[str, Secret]] = LRUCache(MAX_KEPT)

    async def read(self, ref: ServiceAccountToken) -> Secret:
        """The annotation is checked each time. The token stays the same while it is young."""
        account = Key(ref.namespace or self._namespace, ref.name)
        try:
            uid = await self._consent(account, ref.audience)
            of_uid, token = self._made.get(ref, ("", None))
            if token is None or of_uid != uid or time.monotonic() >= token.renew_at:
                token = await self._make(account, ref.audience)
                self._made[ref] = uid, token
        except ApiError as error:
            if error.status == 403:
                raise TransientError("AccessDenied", f"ServiceAccount {account}: {_NO_RIGHT}") from None
            if error.status == 404:
                raise TransientError(NOT_FOUND, f"ServiceAccount {account} does not exist") from None
            raise
        return token

    async def _consent(self, account: Key, audience: str) -> str:
        metadata = await self._kube.metadata(kinds.SERVICE_ACCOUNT.path(*account))
        allowed = (metadata.get("annotations") or {}).get(AUDIENCES_ANNOTATION, "")
        if audience not in map(str.strip, allowed.split(",")):
            message = f"ServiceAccount {account} does not allow it; its owner can list {audience} in its annotation"
            raise TransientError("AccessDenied", f"{message} {AUDIENCES_ANNOTATION}")
        return str(metadata["uid"])

    async def _make(self, account: Key, audience: str) -> Secret:
        spec = {"expirationSeconds": _LIFETIME, "audiences": [] if audience == API_SERVER else [audience]}
        started = time.monotonic()
        status = (await self._kube.ask(kinds.SERVICE_ACCOUNT.path(*account, "token"), {"spec": spec}))["status"]
        lifetime = min(max(parse_time(status["expirationTimestamp"]) - time.time(), _SHORTEST_LIFETIME), _LIFETIME)
        return Secret(status["token"], started + lifetime * _RENEW_AT, started + lifetime)

    async def close(self) -> None:
        pass
