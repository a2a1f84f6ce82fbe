"""HashiCorp Vault: a token and leases that are kept alive, and replaced before they end."""

import asyncio
import json
import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

from weir_core.cache import LRUCache
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.kube.kinds import POD_NAMESPACE
from weir_core.logins.http_system import HttpSystemClient
from weir_core.net.http import Reply
from weir_core.resources.access import HttpSystem
from weir_core.resources.stores import VaultStore
from weir_core.resources.values import VaultRef
from weir_core.stores.base import MAX_KEPT, NOT_FOUND, TIMEOUT, Secret, document_in
from weir_core.stores.service_accounts import ServiceAccounts

POD_TOKEN = POD_NAMESPACE.with_name("token")

_REFUSED = (400, 403, 404)
"""What Vault answers for a token or a lease that cannot be renewed."""


@dataclass(frozen=True)
class _Lease:
    """Of a token or a secret. Half of its life is left for renewing it."""

    id: str = field(repr=False)
    began: float
    seconds: float
    full_seconds: float
    """What it first had. Vault gives less once the end of its longest life is near."""
    data: Any = field(default=None, repr=False)

    @classmethod
    def new(cls, name: str, began: float, seconds: float, data: Any = None) -> "_Lease":
        """Vault says 0 for no end."""
        return cls(name, began, seconds or math.inf, seconds or math.inf, data)

    @property
    def renew_at(self) -> float:
        return self.began + self.seconds / 2

    def renewed(self, began: float, seconds: float) -> "_Lease | None":
        return replace(self, began=began, seconds=seconds) if seconds > self.full_seconds / 2 else None


class Vault:
    """A Connection chooses the path, so a login comes first, and only a reply in Vault's form is taken."""

    def __init__(self, endpoint: Endpoint, store: VaultStore, accounts: ServiceAccounts) -> None:
        if store.kubernetes and not (store.kubernetes.service_account_token or endpoint.shared):
            message = "only a ClusterConnection may log in as Weir's own pod; set kubernetes.serviceAccountToken"
            raise WaitingError("InvalidConnection", message)
        self._store, self._accounts = store, accounts
        self._given = (endpoint.optional_text(store.token) or "").strip()
        self._http = HttpSystemClient(endpoint, HttpSystem(url=store.url, tls=store.tls))
        self._token: _Lease | None = None
        self._leases: LRUCache[VaultRef, _Lease] = LRUCache(MAX_KEPT)
        self._logging_in = asyncio.Lock()

    async def read(self, ref: VaultRef) -> Secret:
        token = await self._live_token()
        try:
            secret = await self._read(ref, token)
        except TransientError as error:
            # Vault says the same of a revoked token as of a forbidden path.
            if error.reason != "AccessDenied" or (fresh := await self._live_token(doubted=token)).id == token.id:
                raise
            secret, token = await self._read(ref, fresh), fresh
        return replace(secret, renew_at=min(secret.renew_at, token.renew_at))

    async def _read(self, ref: VaultRef, token: _Lease) -> Secret:
        started, lease = time.monotonic(), self._leases.get(ref)
        if lease and started >= lease.renew_at:
            lease = await self._renew(lease, "sys/leases/renew", token, {"lease_id": lease.id}) if lease.id else None
        if lease is None:
            asked = ref.certificate and ref.certificate.model_dump(exclude_none=True)
            found = document_in(await self._call(ref.path, token.id, asked))
            data, lease_id = found["data"], found["lease_id"]
            if ref.certificate:
                data["ca_chain"] = "\n".join(data.get("ca_chain") or ())
                lease = _Lease.new("", started, max(data["expiration"] - time.time(), 1), data)
            elif lease_id:  # it was made for this read, so the next read would give another
                lease = _Lease.new(lease_id, started, found["lease_duration"], data)
            elif isinstance(data.get("metadata"), dict) and "data" in data:  # the second version of KV
                if data["data"] is None:
                    raise TransientError(NOT_FOUND, "that version of the secret has been deleted")
                return Secret(data["data"])
            else:
                return Secret(data)
        self._leases[ref] = lease
        ends_with = token if lease.id else lease
        return Secret(lease.data, lease.renew_at, min(each.began + each.seconds for each in (lease, ends_with)))

    async def _live_token(self, doubted: _Lease | None = None) -> _Lease:
        async with self._logging_in:
            old = self._token
            if old and old is not doubted and time.monotonic() < old.renew_at:
                return old
            self._token = (old and await self._renew(old, "auth/token/renew-self", old, {})) or await self._log_in()
            if old and old.id != self._token.id:  # Vault revokes a token's leases when it ends
                for ref in [ref for ref, lease in self._leases.items() if lease.id]:
                    del self._leases[ref]
            return self._token

    async def _renew(self, lease: _Lease, path: str, token: _Lease, body: dict[str, str]) -> _Lease | None:
        started, reply = time.monotonic(), await self._call(path, token.id, body)
        if reply.status in _REFUSED:
            return None
        found = document_in(reply)
        return lease.renewed(started, (found.get("auth") or found)["lease_duration"])

    async def _log_in(self) -> _Lease:
        started = time.monotonic()
        if login := self._store.kubernetes:
            account = login.service_account_token
            jwt = (await self._accounts.read(account)).data if account else _pod_token()
            reply = await self._call(f"auth/{login.mount}/login", "", {"role": login.role, "jwt": jwt})
        else:
            reply = await self._call("auth/token/lookup-self", self._given)
        if reply.status in _REFUSED:
            reply.json()  # or it is a gateway's own page
            cure = "check the role, the mount and the audience" if login else "check the token"
            # Vault also refuses a Kubernetes login while it cannot reach the API server, so that is no final word.
            reason = "AccessDenied" if reply.status == 403 and not login else "AuthenticationFailed"
            raise TransientError(reason, f"Vault refuses the login (HTTP {reply.status}); {cure}")
        found = document_in(reply)
        if login:
            return _Lease.new(found["auth"]["client_token"], started, float(found["auth"]["lease_duration"]))
        # In its last second, a token that ends has a ttl of 0 too.
        return _Lease.new(self._given, started, float(found["data"]["ttl"]) or bool(found["data"]["expire_time"]))

    async def _call(self, path: str, token: str, body: object = None) -> Reply:
        headers = {"X-Vault-Token": token, "X-Vault-Namespace": self._store.namespace}
        return await self._http.request(
            "GET" if body is None else "POST",
            f"/v1/{path}",
            timeout=TIMEOUT,
            body=None if body is None else json.dumps(body).encode(),
            headers={name: text for name, text in headers.items() if text},
        )

    async def close(self) -> None:
        await self._http.close()


def _pod_token() -> str:
    """From the file, since a kubeconfig's token may be a person's."""
    try:
        return POD_TOKEN.read_text().strip()
    except OSError:
        message = "this process is in no pod that has a token; set kubernetes.serviceAccountToken"
        raise TransientError("AuthenticationFailed", message) from None
