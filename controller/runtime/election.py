"""Leader election on a Lease. All times are this process's monotonic clock, so clock skew does not matter."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from weir_core.errors import TransientError
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import LEASE, Document, Key
from weir_core.telemetry import Gauge

log = logging.getLogger(__name__)

_LEADER = Gauge("weir_controller_leader", "1 while this replica leads.")


_DURATION = 15
"""How long others wait on a Lease that is not renewed."""
_RENEW_DEADLINE = 10.0
"""How long the leader works on without a renewal."""
_RETRY = 2.0


async def seize(kube: Kube, key: Key, identity: str, seconds: int, owners: list[Document]) -> None:
    """Take the Lease from whoever has it, and return once they can write no more. Raises TransientError."""
    metadata = {"ownerReferences": owners}
    spec = {"holderIdentity": identity, "leaseDurationSeconds": seconds, "renewTime": _now()}
    lease = await kube.find(LEASE.path(*key))
    if lease is None:
        await kube.create(LEASE.path(key.namespace), LEASE.document(key, **metadata) | {"spec": spec})
        return
    await kube.patch(LEASE.path(*key), {"metadata": metadata, "spec": spec})
    await asyncio.sleep(_RENEW_DEADLINE)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Elector:
    def __init__(self, kube: Kube, lease: Key, identity: str) -> None:
        self._kube = kube
        self._key = lease
        self._identity = identity
        self._deadline = -math.inf
        self._seen: tuple[object, float] = (None, 0.0)

    def fence(self) -> None:
        """Call before each write. A process that was frozen can wake up past its deadline, with work under way."""
        if time.monotonic() >= self._deadline:
            raise TransientError("NotLeader", "this replica no longer holds the Lease")

    async def run(self, lead: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Run `lead` whenever the Lease is ours, and cancel it before the Lease can expire."""
        try:
            while True:
                while not await self._try():  # noqa: ASYNC110
                    await asyncio.sleep(_RETRY)
                log.info("leading as %s", self._identity)
                _LEADER.set(1)
                async with asyncio.TaskGroup() as group:
                    work = group.create_task(lead())
                    await self._keep()
                    work.cancel()
                _LEADER.set(0)
                log.warning("lost the Lease; stopped working")
        finally:
            await self._release()

    async def _keep(self) -> None:
        while (left := self._deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await asyncio.sleep(_RETRY)
                    await self._try()

    async def _try(self) -> bool:
        started = time.monotonic()
        try:
            async with asyncio.timeout(_RENEW_DEADLINE / 2):
                lease = await self._kube.find(LEASE.path(*self._key))
                if lease is None:
                    await self._kube.create(LEASE.path(self._key.namespace), self._claimed(LEASE.document(self._key)))
                elif self._is_free(lease.get("spec") or {}):
                    await self._kube.replace(LEASE.path(*self._key), self._claimed(lease))
                else:
                    self._deadline = -math.inf
                    return False
        except (TransientError, TimeoutError) as error:
            if not (isinstance(error, ApiError) and error.status == 409):
                log.warning("Lease %s: %s", self._key, str(error) or "the API server gave no answer in time")
            return False
        self._deadline = started + _RENEW_DEADLINE
        return True

    def _is_free(self, spec: Document) -> bool:
        if spec != self._seen[0]:
            self._seen = (spec, time.monotonic())
        expired = time.monotonic() - self._seen[1] > (spec.get("leaseDurationSeconds") or _DURATION)
        return expired or spec.get("holderIdentity") in (None, "", self._identity)

    def _claimed(self, lease: Document) -> Document:
        now = _now()
        spec = dict(lease.get("spec") or {})
        if spec.get("holderIdentity") != self._identity:
            spec |= {"acquireTime": now, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        spec |= {"holderIdentity": self._identity, "renewTime": now, "leaseDurationSeconds": _DURATION}
        return lease | {"spec": spec}

    async def _release(self) -> None:
        """So that the next leader need not wait for the Lease to expire."""
        held, self._deadline = time.monotonic() < self._deadline, -math.inf
        with suppress(TransientError, TimeoutError):
            async with asyncio.timeout(_RETRY):
                lease = await self._kube.find(LEASE.path(*self._key)) if held else None
                if lease and lease["spec"].get("holderIdentity") == self._identity:
                    lease["spec"]["holderIdentity"] = ""
                    await self._kube.replace(LEASE.path(*self._key), lease)
