"""The adapter's memory: the latest result of each distinct query, shared by all who ask it."""

import asyncio
import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Source
from metrics_adapter.sources.registry import load_driver
from weir_core.duration import format_duration
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.pacing import wait_for_event
from weir_core.quantity import LARGEST_VALUE
from weir_core.tasks import Tasks

WARMING = Failure("Warming", "the first value has not been read yet")

_MAX_THRESHOLDS = 16
_FIRST_READ_PATIENCE = 2.0
"""How long after a query's start a request waits for its first result. A waiting request holds up an HPA worker."""


def max_age(interval: float) -> float:
    return max(10.0, 3 * interval)


def vet(result: Result) -> Result:
    """Refuse the numbers that the HPA misreads: it scales up on a negative one, and wraps on a huge one."""
    if isinstance(result, Sample):
        for value in (result.value, *(part.value for part in result.series)):
            if not 0 <= value <= LARGEST_VALUE:
                fault = "NaN" if math.isnan(value) else "negative" if value < 0 else "infinite or too large for the HPA"
                return Failure("InvalidValue", f"the value is {fault}")
    return result


def is_awake(result: Result, activation: float) -> bool:
    if isinstance(result, Failure):
        return result.awake
    return result.awake or result.value > activation or (result.flowing and not activation)


class Probe:
    """One query to one system. It is never replaced while in use, so holders keep a reference."""

    __slots__ = (
        "_arrived",
        "_max_age",
        "_result",
        "_started",
        "awake_at",
        "key",
        "listeners",
        "source",
        "stop",
        "users",
    )

    def __init__(self, key: tuple[Any, ...], source: Source[Any], interval: float, now: float) -> None:
        self.key = key
        self.source = source
        self.users = 0
        self.stop: Callable[[], None]
        self.awake_at: dict[float, float] = {}
        """For each activation threshold in use, when a result was last awake, in seconds since the epoch."""
        self.listeners: tuple[Callable[[Result], None], ...] = ()
        self._started = now
        self._max_age = max_age(interval)
        self._result: Result | None = None
        self._arrived: asyncio.Event | None = None

    def watch_activation(self, activation: float) -> None:
        if activation not in self.awake_at and len(self.awake_at) < _MAX_THRESHOLDS:
            self.awake_at[activation] = 0.0

    def deliver(self, result: Result) -> None:
        self._result = result = vet(result)
        for activation in self.awake_at:
            if is_awake(result, activation):
                self.awake_at[activation] = time.time()
        for listener in self.listeners:
            listener(result)
        if self._arrived:
            self._arrived.set()
            self._arrived = None

    def result(self, now: float) -> Result:
        result = self._result
        if isinstance(result, Failure) or now - (result.time if result else self._started) <= self._max_age:
            return result or WARMING
        return Failure("Stale", f"no value has been read for over {format_duration(self._max_age)}, the maximum age")

    @property
    def pending(self) -> bool:
        return self._result is None and time.monotonic() < self._started + _FIRST_READ_PATIENCE

    async def first_result(self, patience: float = _FIRST_READ_PATIENCE) -> None:
        """Wait briefly, if this is a new query."""
        if self._result is None and (left := self._started + patience - time.monotonic()) > 0:
            self._arrived = self._arrived or asyncio.Event()
            await wait_for_event(self._arrived, left)

    async def inspect(self) -> dict[str, Any]:
        return await self.source.inspect(self.key[1])


@dataclass
class _Client:
    source: Source[Any]
    probes: int = 0


class Probes:
    def __init__(self, policy: AddressPolicy) -> None:
        self.policy = policy
        self._drivers: dict[str, Driver[Any]] = {}
        self._clients: dict[str, _Client] = {}
        self._probes: dict[tuple[Any, ...], Probe] = {}
        self._closing = Tasks()

    def __len__(self) -> int:
        return len(self._probes)

    def driver(self, source: str) -> Driver[Any]:
        if source not in self._drivers:
            self._drivers[source] = load_driver(source, self.policy)
        return self._drivers[source]

    def acquire(self, endpoint: Endpoint, query: Hashable) -> Probe:
        """Start or join the reading of `query`, until `release`. Raises WeirError for an unusable endpoint."""
        driver = self.driver(endpoint.spec.system)
        return self.acquire_from(endpoint.identity, lambda: driver.open(endpoint), query, endpoint.refresh_interval)

    def acquire_from(
        self, identity: str, open_source: Callable[[], Source[Any]], query: Hashable, interval: float
    ) -> Probe:
        key = (identity, query, interval)
        probe = self._probes.get(key)
        if probe is None:
            client = self._clients.get(identity)
            if client is None:
                client = self._clients[identity] = _Client(open_source())
            probe = self._probes[key] = Probe(key, client.source, interval, time.monotonic())
            probe.stop = client.source.watch(query, interval, probe.deliver)
            client.probes += 1
        probe.users += 1
        return probe

    def release(self, probe: Probe) -> None:
        probe.users -= 1
        if probe.users:
            return
        probe.stop()
        del self._probes[probe.key]
        client = self._clients[probe.key[0]]
        client.probes -= 1
        if not client.probes:
            del self._clients[probe.key[0]]
            self._closing.spawn(client.source.close())

    async def close(self) -> None:
        await asyncio.gather(self._closing.finish(), *(client.source.close() for client in self._clients.values()))
        await asyncio.gather(*(driver.close() for driver in self._drivers.values()))
