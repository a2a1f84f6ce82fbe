"""Whether KEDA's operator runs, by its Lease. As in any election, a renewal counts when it is seen, not by its date."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from weir_core.duration import parse_time
from weir_core.errors import TransientError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import LEASE, Document, Key

LEASE_NAME = "operator.keda.sh"

_BY_NAME = {"fieldSelector": f"metadata.name={LEASE_NAME}"}
_INTERVAL = 2.0
_USUAL_DURATION = 15
_DURATIONS = 4
"""KEDA never gives its Lease up, so each restart leaves a gap of one duration and more. That is no hand-over."""
_SKEW = 300.0

log = logging.getLogger(__name__)

State = Literal["Unknown", "Running", "Stopped"]


class Sighting(NamedTuple):
    state: State = "Unknown"
    lease: Document | None = None
    """Its spec: empty if there is no Lease, and None before the first look."""
    since: float = 0.0
    """Since when it is known to have been like that."""
    patience: float = _USUAL_DURATION * _DURATIONS


def next_sighting(before: Sighting, lease: Document, now: float, date: float) -> Sighting:
    """`now` is monotonic, and `date` is Unix time."""
    seconds, renewed = lease.get("leaseDurationSeconds"), lease.get("renewTime")
    patience = seconds * _DURATIONS if seconds else before.patience
    if before.lease is None:
        long_gone = not renewed or date - parse_time(renewed) > patience + _SKEW
        return Sighting("Stopped" if long_gone else "Unknown", lease, now, patience)
    if renewed and renewed != before.lease.get("renewTime") and lease.get("holderIdentity"):
        return Sighting("Running", lease, now, patience)
    return Sighting("Stopped" if now - before.since >= patience else before.state, lease, before.since, patience)


class Operator:
    """`on_change` follows when `state` changes, or whether there is any `elsewhere`."""

    def __init__(self, kube: Kube, namespace: str, on_change: Callable[[], None]) -> None:
        self._kube = kube
        self._home = namespace
        self._on_change = on_change
        self._sightings: dict[str, Sighting] = {}
        self._looking = asyncio.Lock()
        self._searched = -math.inf

    @property
    def state(self) -> State:
        """By the Lease in KEDA's namespace."""
        return self._sightings.get(self._home, Sighting()).state

    @property
    def elsewhere(self) -> list[str]:
        """The other namespaces in which an operator may be running. Any tenant can write such a Lease."""
        return sorted(name for name, each in self._sightings.items() if name != self._home and each.state != "Stopped")

    async def is_gone(self) -> bool:
        """Whether none runs anywhere. A yes rests on a search that began after this call. Raises TransientError."""
        asked = time.monotonic()
        async with self._looking:
            if self._searched <= asked and self.state == "Stopped" and not self.elsewhere:
                await self._look(everywhere=True)
        return self.state == "Stopped" and not self.elsewhere

    async def run(self) -> None:
        failures = 0
        while True:
            try:
                async with self._looking:
                    await self._look(everywhere=bool(self.elsewhere))
                failures = 0
            except TransientError as error:  # KEDA may have been unable to renew, so its time starts anew
                failures, now = failures + 1, time.monotonic()
                self._sightings = {name: each._replace(since=now) for name, each in self._sightings.items()}
                log.log(logging.WARNING if failures.bit_count() == 1 else logging.DEBUG, "KEDA's Lease: %s", error)
            await asyncio.sleep(_INTERVAL)

    async def _look(self, *, everywhere: bool) -> None:
        """A search of all namespaces has the API server read each node's Lease too, so it is not done at rest."""
        started, before = time.monotonic(), (self.state, self.elsewhere)
        listed = self._kube.list(LEASE.path("" if everywhere else self._home), _BY_NAME)
        leases: dict[str, Document] = {Key.of(each).namespace: each.get("spec") or {} async for each in listed}
        leases.setdefault(self._home, {})
        if everywhere:
            self._searched, followed = started, {*leases, *self.elsewhere}
            self._sightings = {name: each for name, each in self._sightings.items() if name in followed}
        for name in {*leases, *self.elsewhere}:
            with suppress(ValueError):  # the API server takes the year 0, which no operator writes
                old = self._sightings.get(name, Sighting())
                self._sightings[name] = next_sighting(old, leases.get(name, {}), time.monotonic(), time.time())
        if self.state != before[0]:
            role = "previews" if self.state == "Running" else "runs"
            key = Key(self._home, LEASE_NAME)
            log.info("KEDA's operator is %s, by Lease %s; Weir %s its objects", self.state.lower(), key, role)
        for name in set(self.elsewhere).difference(before[1]):
            message = "Lease %s is outside --keda-namespace; Weir previews what has KEDA's finalizer while it is held"
            log.warning(message, Key(name, LEASE_NAME))
        if (self.state, bool(self.elsewhere)) != (before[0], bool(before[1])):
            self._on_change()
