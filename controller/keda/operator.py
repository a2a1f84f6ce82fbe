"""Whether KEDA's operator runs, by its Lease. As in any election, a renewal counts when it is seen, not by its date."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from weir_core.duration import parse_time
from weir_core.errors import TransientError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import LEASE, Document, Key

LEASE_NAME = "operator.keda.sh"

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
    def __init__(self, kube: Kube, namespace: str, on_change: Callable[[], None]) -> None:
        self._kube = kube
        self._key = Key(namespace, LEASE_NAME)
        self._on_change = on_change
        self._sighting = Sighting()

    @property
    def state(self) -> State:
        return self._sighting.state

    async def run(self) -> None:
        failures = 0
        while True:
            before = self._sighting
            try:
                lease = (await self._kube.find(LEASE.path(*self._key)) or {}).get("spec") or {}
            except TransientError as error:  # KEDA may have been unable to renew, so its time starts anew
                failures, self._sighting = failures + 1, before._replace(since=time.monotonic())
                log.log(
                    logging.WARNING if failures.bit_count() == 1 else logging.DEBUG, "Lease %s: %s", self._key, error
                )
            else:
                failures, self._sighting = 0, next_sighting(before, lease, time.monotonic(), time.time())
            if self.state != before.state:
                role = "previews" if self.state == "Running" else "runs"
                log.info("KEDA's operator is %s, by Lease %s; Weir %s its objects", self.state.lower(), self._key, role)
                self._on_change()
            await asyncio.sleep(_INTERVAL)
