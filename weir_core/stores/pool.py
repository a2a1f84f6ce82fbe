"""Connections that log in to the same stores in the same way share the login, and each read of a secret."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from weir_core.endpoint import Endpoint
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.values import Fetched
from weir_core.stores.credentials import Credentials, fetched_in, new_slots, whole_secret
from weir_core.tasks import Tasks


@dataclass
class _Shared:
    credentials: Credentials
    users: dict[Fetched, set[Key]] = field(default_factory=dict)


class Pool:
    def __init__(self, kube: Kube, policy: AddressPolicy, on_change: Callable[[set[Key]], None]) -> None:
        """`on_change` hears of the Connections whose credentials have changed."""
        self.members: dict[Key, tuple[str, set[Fetched]]] = {}
        """Each Connection's login, and its secrets."""
        self._kube, self._policy, self._on_change = kube, policy, on_change
        self._shared: dict[str, _Shared] = {}
        self._slots = new_slots()
        self._closing = Tasks()

    def join(self, key: Key, logins: Endpoint, home: str) -> Credentials:
        """Call it again after an edit. A secret that is still read in the same way keeps its value."""
        login = logins.digest(home, logins.namespace, logins.spec.secret_stores)
        secrets = set(map(whole_secret, fetched_in(logins.spec, "")))
        if login not in self._shared:
            changed = partial(self._changed, login)
            self._shared[login] = _Shared(Credentials(logins, self._policy, self._kube, home, self._slots, changed))
        shared = self._shared[login]
        for secret in secrets:
            shared.users.setdefault(secret, set()).add(key)
        old_login, old_secrets = self.members.get(key, (login, set()))
        self.members[key] = login, secrets
        self._release(key, old_login, old_secrets - secrets if old_login == login else old_secrets)
        return shared.credentials

    def leave(self, key: Key) -> None:
        self._release(key, *self.members.pop(key))

    def _release(self, key: Key, login: str, secrets: set[Fetched]) -> None:
        shared = self._shared[login]
        for secret in secrets:
            shared.users[secret].remove(key)
            if not shared.users[secret]:
                del shared.users[secret]
                shared.credentials.forget(secret)
        if not shared.users:
            self._closing.spawn(self._shared.pop(login).credentials.close())

    def _changed(self, login: str, secret: Fetched) -> None:
        self._on_change(self._shared[login].users[secret])

    async def close(self) -> None:
        for key in list(self.members):
            self.leave(key)
        await self._closing.finish()
