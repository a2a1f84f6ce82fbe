"""Asks a plug-in for its metrics, and whether the workload must run."""

import math
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Result, Sample
from metrics_adapter.sources.grpc.link import Link
from metrics_adapter.sources.grpc.push import PushedQuery
from metrics_adapter.sources.polling import PolledSource, read_timeout
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.sources.grpc import AskedQuery, GrpcQuery, GrpcSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.grpc.wire import Plugin, Subject

MAX_METRICS = 16
_STREAM_LIFETIME = 3600.0


def divisors(targets: dict[str, float], query: GrpcQuery) -> dict[str, float]:
    """The metrics to read among those that a plug-in lists, each with what its value is divided by."""
    if query.metric_name:
        targets = {name: target for name, target in targets.items() if name == query.metric_name}
    if not targets:
        raise TransientError("MetricNotFound", "the plug-in lists no such metric; check metricName and metadata")
    if len(targets) > (MAX_METRICS if query.divide_by_target else 1):
        cure = f"set metricName, or divideByTarget for up to {MAX_METRICS}"
        raise TransientError("TooManyMetrics", f"the plug-in lists {len(targets)} metrics; {cure}")
    if not query.divide_by_target:
        return dict.fromkeys(targets, 1.0)
    if not all(0 < target < math.inf for target in targets.values()):
        raise TransientError("InvalidValue", "the plug-in's target is not a positive number")
    return targets


def total(values: list[float]) -> float:
    if not values:
        raise TransientError("EmptyResult", "the plug-in gives no value for its metric")
    if not all(0 <= value < math.inf for value in values):
        raise TransientError("InvalidValue", "the plug-in's value is negative, infinite or NaN")
    return sum(values)


class GrpcSource(PolledSource[GrpcQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(GrpcSystem)
        self._link: Link[Plugin] = self.own(Link(endpoint, "grpc.wire", "Plugin"))
        self._metadata = {entry.name: endpoint.text(entry) for entry in system.metadata}
        # A key such as `url` could have the plug-in send an administrator's Secret to a tenant's server.
        guarded = endpoint.shared and any(entry.is_secret for entry in system.metadata)
        self._signal_keys = system.signal_keys if guarded else None

    def _subject(self, query: GrpcQuery) -> "Subject":
        """Call it only with a plug-in at hand: by then the libraries are loaded."""
        from metrics_adapter.sources.grpc.wire import Subject

        name, namespace = (query.name, query.namespace) if isinstance(query, AskedQuery) else ("", "")
        return Subject(name, namespace, {entry.name: entry.value for entry in query.metadata} | self._metadata)

    async def read(self, query: GrpcQuery, timeout: float) -> Result:
        started = time.monotonic()
        async with self._link.channel() as plugin:
            return await self._ask(plugin, query, started, lambda: started + timeout - time.monotonic())

    async def _ask(self, plugin: "Plugin", query: GrpcQuery, started: float, left: Callable[[], float]) -> Sample:
        subject = self._subject(query)
        if query.metric_name and not query.divide_by_target:
            metrics = {query.metric_name: 1.0}
        else:
            metrics = divisors(await plugin.targets(subject, left()), query)
        value = max([total(await plugin.values(subject, name, left())) / by for name, by in metrics.items()])
        active = await plugin.is_active(subject, left())
        return Sample(value if active or query.on_inactive == "Keep" else 0.0, started, awake=active)

    def watch(self, query: GrpcQuery, interval: float, deliver: Callable[[Result], None]) -> Callable[[], None]:
        for entry in query.metadata:
            if self._signal_keys is not None and entry.name not in self._signal_keys:
                message = f"the ClusterConnection has a Secret, so its owner must list {entry.name} in grpc.signalKeys"
                raise WaitingError("ConnectionNotAllowed", message)
        if not query.push:
            return super().watch(query, interval, deliver)
        pushed, timeout = PushedQuery(deliver), read_timeout(interval)

        async def read() -> Result:
            await self._take_slot(timeout, deliver)
            try:
                return await self._attempt(query, timeout)
            finally:
                self._slots.release()

        async def stream() -> AsyncGenerator[bool, None]:
            async with (
                self._link.channel() as plugin,
                aclosing(plugin.pushes(self._subject(query), _STREAM_LIFETIME)) as pushes,
            ):
                async for active in pushes:
                    yield active

        tasks = [self._tasks.spawn(pushed.poll(read, interval)), self._tasks.spawn(pushed.listen(stream))]

        def stop() -> None:
            while tasks:  # a cancelled task that is kept holds on to its call, and so to the socket
                tasks.pop().cancel()

        return stop


class GrpcDriver(Driver[GrpcQuery]):
    trial_query = AskedQuery(name="weir-doctor", namespace="")
    # A plug-in that answers at all is there, although it knows no such object.
    harmless_in_trial = ("PluginFailed", "AccessDenied", "MetricNotFound", "TooManyMetrics", "EmptyResult")

    def open(self, endpoint: Endpoint) -> GrpcSource:
        return GrpcSource(endpoint)
