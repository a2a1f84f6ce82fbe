"""The credentials that are fetched with one set of logins, kept fresh in the background."""

import asyncio
import json
import logging
import math
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from weir_core.backoff import backoff_delay
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError, WeirError
from weir_core.kube.client import Kube
from weir_core.net.addresses import AddressPolicy
from weir_core.pacing import FairSlots
from weir_core.resources.connection import ConnectionSpec, values_in
from weir_core.resources.stores import SecretStores
from weir_core.resources.values import Fetched, SecretValue, StoreRef, Value
from weir_core.stores.base import NOT_FOUND, Secret, Store
from weir_core.stores.clouds import AwsSecrets, AzureSecrets, GoogleSecrets
from weir_core.stores.service_accounts import ServiceAccounts
from weir_core.stores.vault import Vault
from weir_core.summary import WARMING
from weir_core.tasks import Tasks

_DEADLINE = 30.0
_SOONEST = 0.5
_FINAL = (NOT_FOUND, "AccessDenied")
"""The store has answered that the secret is not to be had, so its last value ends at once."""

log = logging.getLogger(__name__)

Wanted = Mapping[Value | SecretValue, str]
"""Values that are fetched, each with the words that name it in a message."""


def fetched_in(spec: ConnectionSpec, owner: str) -> Wanted:
    return {value: f"{owner}, {path}.{value.holder}" for path, value in values_in(spec, "spec") if value.fetched}


def new_slots() -> FairSlots:
    """Bounds the reads under way, in all and for each namespace."""
    return FairSlots(64, 8)


class Credentials:
    """A secret is first read when it is first asked for. `on_change` follows when `texts` would answer otherwise."""

    def __init__(
        self,
        logins: Endpoint,
        policy: AddressPolicy,
        kube: Kube,
        home: str,
        slots: FairSlots,
        on_change: Callable[[Fetched], None] = lambda _: None,
    ) -> None:
        """`logins` has the texts that the stores' own logins need. `home` has the ServiceAccounts."""
        self._endpoint = replace(logins, policy=replace(policy, namespace=logins.namespace))
        self._settings = logins.spec.secret_stores or SecretStores()
        self._accounts = ServiceAccounts(kube, home)
        self._slots, self._on_change = slots, on_change
        self._stores: dict[str, Store] = {}
        self._known: dict[Fetched, str | Mapping[str, Any] | WeirError] = {}
        self._first_reads: dict[Fetched, asyncio.Event] = {}
        self._following: dict[Fetched, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    def texts(self, wanted: Wanted) -> dict[Value | SecretValue, str]:
        """From memory. Raises WaitingError."""
        self._start(wanted)
        return {value: self._text(value, where) for value, where in wanted.items()}

    async def first_reads(self, wanted: Wanted) -> None:
        """Wait until each has been read, or has failed."""
        self._start(wanted)
        for arrived in [self._first_reads[whole_secret(value)] for value in wanted]:
            await arrived.wait()

    def _start(self, wanted: Wanted) -> None:
        for value, where in wanted.items():
            if (secret := whole_secret(value)) not in self._first_reads:
                self._first_reads[secret] = asyncio.Event()
                self._following[secret] = self._tasks.spawn(self._follow(secret, where))

    def forget(self, secret: Fetched) -> None:
        if task := self._following.pop(secret, None):
            task.cancel()
            self._first_reads.pop(secret).set()
            self._known.pop(secret, None)

    def _text(self, value: Value | SecretValue, where: str) -> str:
        data, key = self._known.get(whole_secret(value)), getattr(value.fetched, "key", None)
        if data is None:
            raise WaitingError(WARMING, f"{where} has not been read yet")
        if isinstance(data, WeirError):
            raise WaitingError("SecretNotReadable", f"{where}: {data.message}")
        try:
            text = data if key is None else (json.loads(data) if isinstance(data, str) else data)[key]
        except (LookupError, RecursionError, TypeError, ValueError):
            text = None
        if not isinstance(text, str):
            raise WaitingError("KeyNotFound", f"{where}: the secret has no text under the key {key!r}")
        return text

    async def _follow(self, secret: Fetched, where: str) -> None:
        failures, expires, interval = 0, -math.inf, self._settings.interval
        while True:
            try:
                found = await self._read(secret)
            except WeirError as error:
                failures += 1
                if error.reason in _FINAL or time.monotonic() >= expires:
                    expires = -math.inf
                    self._record(secret, error)
                if failures == 1:
                    kept = "; its last value stays in use for now" * (expires > 0)
                    log.warning("reading %s: %s%s", where, error.message, kept)
                due = time.monotonic() + backoff_delay(failures, first=1, longest=interval)
                due = min(due, expires) if expires > 0 else due
            else:
                failures, expires = 0, min(time.monotonic() + self._settings.longest_use, found.expires)
                self._record(secret, found.data)
                due = min(time.monotonic() + interval * random.uniform(0.9, 1), found.renew_at)
            await asyncio.sleep(max(due - time.monotonic(), _SOONEST))

    async def _read(self, secret: Fetched) -> Secret:
        try:
            async with asyncio.timeout(_DEADLINE), self._slots.take(self._endpoint.namespace or self):
                store: Store = self._store(secret.store) if isinstance(secret, StoreRef) else self._accounts
                found = await store.read(secret)
            if not isinstance(found.data, str | dict):
                raise TypeError
        except WeirError:
            raise
        except TimeoutError:
            raise TransientError("Timeout", f"the store gave no answer within {_DEADLINE:g}s") from None
        except Exception:  # whose text may quote the reply
            raise TransientError("BadResponse", "the answer is not that of such a store; check its URL") from None
        return found

    def _store(self, name: str) -> Store:
        if name not in self._stores:
            settings = getattr(self._settings, name)
            if name == "vault":
                self._stores[name] = Vault(self._endpoint, settings, self._accounts)
            else:
                clouds: dict[str, Callable[[Endpoint, Any], Store]]
                clouds = {"aws": AwsSecrets, "gcp": GoogleSecrets, "azure": AzureSecrets}
                self._stores[name] = clouds[name](self._endpoint, settings)
        return self._stores[name]

    def _record(self, secret: Fetched, known: str | Mapping[str, Any] | WeirError) -> None:
        old, self._known[secret] = self._known.get(secret), known
        self._first_reads[secret].set()
        if repr(old) != repr(known):
            self._on_change(secret)

    async def close(self) -> None:
        await self._tasks.close()
        for store in self._stores.values():
            await store.close()


def whole_secret(value: Value | SecretValue) -> Fetched:
    """The fields of one secret come from one read, so that a user's name and its password change together."""
    ref = value.fetched
    assert ref is not None
    return ref.model_copy(update={"key": None}) if isinstance(ref, StoreRef) else ref
