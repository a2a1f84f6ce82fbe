"""Every Autoscaler, JobScaler and Metric in the cluster, each tied to its probes."""

import asyncio
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

from metrics_adapter.catalog.binding import Binder, Binding, Bound, result_of
from metrics_adapter.catalog.forecasts import Forecasts
from metrics_adapter.catalog.probes import Probes, failure_of
from metrics_adapter.catalog.sized_signals import Shared, SizedSignal, follow_sized, stop_unused
from metrics_adapter.catalog.wanted_tasks import WantedTasks
from metrics_adapter.readings.jobs import as_autoscaler, for_jobs, own_key, reading_key
from metrics_adapter.readings.staged import without_pods
from metrics_adapter.readings.verdicts import Verdict
from metrics_adapter.sources.base import Failure, Note, Result, Sample
from metrics_adapter.sources.kafka.consumers import of_consumers
from weir_core.connections import Connections
from weir_core.connectors import cluster_id
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key
from weir_core.kube.optional import OptionalInformer
from weir_core.pacing import paced
from weir_core.proxies import Proxy
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.job_scaler import Combine, JobScalerSpec
from weir_core.resources.learned import Learned
from weir_core.resources.signal import MetricSpec, Signal
from weir_core.resources.stored import Stored

_NOT_SIZED: Mapping[str, SizedSignal] = {}

Conditions = tuple[tuple[str, str, str], ...]
"""The type, the reason and the status of each."""


@lru_cache(256)
def _shared_copy(conditions: Conditions) -> Conditions:
    """Most Autoscalers have the same ones."""
    return conditions


class Standing(NamedTuple):
    """What the controller says of an Autoscaler. It is all None without a controller."""

    replicas: int | None
    recommendation: int | None
    floor: int | None
    ceiling: int | None
    floor_reason: str | None
    ceiling_reason: str | None
    ready: bool | None = None
    learned: tuple[Learned, ...] = ()
    ready_replicas: int | None = None
    conditions: Conditions = ()

    @classmethod
    def read(cls, document: Document) -> "Standing":
        status = document.get("status") or {}
        bounds = status.get("bounds") or {}
        low, high = (reason and sys.intern(reason) for reason in map(bounds.get, ("minReason", "maxReason")))
        counts = (status.get("replicas"), status.get("recommendation"), bounds.get("min"), bounds.get("max"))
        conditions = tuple((each["type"], each["reason"], each["status"]) for each in status.get("conditions") or ())
        ready = next((state == "True" for kind, _, state in conditions if kind == "Ready"), None)
        learned = tuple(map(Learned.parse_status, status.get("learned") or ()))
        return cls(*counts, low, high, ready, learned, status.get("readyReplicas"), _shared_copy(conditions))


@dataclass(frozen=True, slots=True)
class Listed:
    stored: Stored[AutoscalerSpec]
    standing: Standing
    combine: Combine | None = None
    """Only a JobScaler has one."""

    @classmethod
    def read(cls, document: Document, before: "Listed | None") -> "Listed":
        stored = Stored.read(AutoscalerSpec, document)
        # Bindings hold on to the spec that they were made from, so an equal one would double the memory.
        return cls(before.stored if before and before.stored == stored else stored, Standing.read(document))

    @classmethod
    def read_job_scaler(cls, document: Document) -> "Listed":
        stored, standing = Stored.read(JobScalerSpec, document), Standing.read(document)
        if isinstance(spec := stored.parsed, str):
            return cls(as_autoscaler(stored), standing)
        standing = standing._replace(floor=spec.min_replicas, floor_reason="MinReplicas")
        standing = standing._replace(ceiling=spec.max_replicas, ceiling_reason="MaxReplicas")
        return cls(as_autoscaler(stored), standing, spec.combine)


@dataclass(slots=True)
class Entry:
    stored: Stored[AutoscalerSpec]
    standing: Standing
    bound: Bound | None
    """None if the spec is invalid."""
    sized: Mapping[str, SizedSignal] = field(default_factory=lambda: _NOT_SIZED)
    combine: Combine | None = None


class Catalog:
    def __init__(self, kube: Kube, probes: Probes, *, weir_namespace: str, namespaces: Sequence[str]) -> None:
        self.autoscalers: dict[Key, Entry] = {}
        """By the name of the Reading, so with each JobScaler as `job:NAME`."""
        self.metrics: dict[Key, Binding] = {}
        self.synced = False
        self.connections = Connections(kube, self._touch_scope, weir_namespace=weir_namespace, namespaces=namespaces)
        self._binder = Binder(kube, self.connections, probes, weir_namespace)
        self._autoscalers: Informer[Listed] = Informer(
            kube, kinds.AUTOSCALER, self._read, self._listed, namespaces=namespaces
        )
        self._job_scalers = OptionalInformer(
            kube, kinds.JOB_SCALER, Listed.read_job_scaler, self._job_scaler_listed, namespaces=namespaces
        )
        read_metric = partial(Stored.read, MetricSpec)
        self._metrics = Informer(kube, kinds.METRIC, read_metric, self._touch, namespaces=namespaces)
        self._proxies = Informer(kube, kinds.SCALE_PROXY, Proxy.read, self._proxy_changed, namespaces=namespaces)
        self._forecasts = Forecasts(kube, namespaces)
        self._wanted_tasks: WantedTasks | None = None
        self._dirty: set[Key] = set()
        self._dirty_scopes: set[str | None] = set()
        self._wake = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            parts = (self.connections, self._autoscalers, self._metrics, self._proxies)
            for part in parts:
                group.create_task(part.run())
            group.create_task(self._forecasts.run())
            group.create_task(self._job_scalers.run())  # readiness must not hang on a CRD that an upgrade left out
            for part in parts:
                await part.synced.wait()
            while True:
                self._wake.clear()
                await self._rebind_dirty()
                self.synced = True
                await self._wake.wait()

    def verdicts(self, entry: Entry, now: float) -> dict[str, Verdict]:
        if entry.bound is None:
            return {}
        try:
            return self._verdicts(entry, entry.bound, now)
        except Exception as error:
            failure = failure_of(error, "working out the wish")
            return {name: Verdict(name, failure) for name in entry.bound.judge.names}

    def _verdicts(self, entry: Entry, bound: Bound, now: float) -> dict[str, Verdict]:
        count = self.count(entry)
        results = {name: of_consumers(result_of(binding, now), count) for name, binding in bound.bindings.items()}
        for signal in entry.stored.spec.signals:
            if signal.kafka_connect is not None:
                results[signal.name] = self._with_wanted_tasks(results[signal.name], entry.stored.key, signal)
            if signal.forecast:
                ahead = self._forecasts.ahead(entry.stored.key, signal.name, signal.forecast.lead, time.time())
                if isinstance(ahead, Failure):  # an unknown value would keep the HPA from scaling down
                    ahead = Sample(0.0, now, notes=(Note(ahead.reason, ahead.message),))
                results[signal.forecast_name] = ahead
        ready = None
        if entry.stored.spec.staged and (proxy := self._proxies.items.get(entry.stored.key)):
            ready = proxy.status.ready_replicas
            results |= dict(without_pods(entry.stored.spec, results, count, now))
        verdicts = bound.judge.verdicts(results, count, entry.sized, ready)
        return for_jobs(entry.stored.spec, verdicts) if entry.combine else verdicts

    def count(self, entry: Entry) -> int | None:
        """The target's real count."""
        proxy = self._proxies.items.get(entry.stored.key)
        return proxy.status.replicas if proxy and proxy.owner_uid == entry.stored.uid else entry.standing.replicas

    def metric_result(self, key: Key, now: float) -> Result:
        result, stored = of_consumers(result_of(self.metrics[key], now), None), self._metrics.items.get(key)
        if stored and not isinstance(spec := stored.parsed, str) and spec.kafka_connect is not None:
            return self._with_wanted_tasks(result, key, spec)
        return result

    def _with_wanted_tasks(self, result: Result, asker: Key, question: Signal | MetricSpec) -> Result:
        if isinstance(result, Failure) or question.connection_ref is None:
            return result
        try:
            cluster = cluster_id(self.connections.resolve(asker.namespace, question.connection_ref, "kafka_connect"))
        except Exception as error:
            return failure_of(error, "counting the wanted tasks")
        if self._wanted_tasks is None:
            self._wanted_tasks = WantedTasks(self._proxies.items)
        return self._wanted_tasks.added_to(result, asker.namespace, cluster)

    def _shared(self, key: Key) -> Shared:
        entry = self.autoscalers.get(key)
        if entry and entry.bound and entry.stored.spec.staged:  # a consumer that is cut off goes on consuming
            return Shared(entry.standing.replicas, entry.standing.learned)
        return Shared(self.count(entry), entry.standing.learned) if entry else Shared()

    def _read(self, document: Document) -> Listed:
        return Listed.read(document, self._autoscalers.items.get(Key.of(document)))

    def _touch(self, key: Key, *_: object) -> None:
        self._dirty.add(key)
        self._wake.set()

    def _touch_scope(self, namespace: str | None) -> None:
        self._dirty_scopes.add(namespace)
        self._wake.set()

    def _listed(self, key: Key, old: Listed | None, new: Listed | None) -> None:
        entry = self.autoscalers.get(key)
        if entry and new and entry.stored == new.stored:
            entry.standing = new.standing
        else:
            self._touch(key)

    def _job_scaler_listed(self, key: Key, old: Listed | None, new: Listed | None) -> None:
        self._listed(reading_key(key), old, new)

    def _proxy_changed(self, key: Key, old: Proxy | None, new: Proxy | None) -> None:
        self._wanted_tasks = None
        if (old and old.status.pod_selector) != (new and new.status.pod_selector):
            self._touch(key)

    async def _rebind_dirty(self) -> None:
        keys, scopes, self._dirty, self._dirty_scopes = self._dirty, self._dirty_scopes, set(), set()
        if scopes:
            keys.update(key for key in (*self.autoscalers, *self.metrics) if None in scopes or key.namespace in scopes)
        async for key in paced(keys):
            self._rebind_autoscaler(key)
            self._rebind_metric(key)

    def _rebind_autoscaler(self, key: Key) -> None:
        own = own_key(key)
        listed = (self._autoscalers if own == key else self._job_scalers).items.get(own)
        old = self.autoscalers.pop(key, None)
        entry = None
        if listed:
            entry = self.autoscalers[key] = Entry(listed.stored, listed.standing, None, combine=listed.combine)
            try:
                self._bind(key, entry, old)
            except Exception as error:
                entry.stored = replace(entry.stored, parsed=failure_of(error, "starting its queries").message)
        if old and old.bound:
            if old.bound.config and not (entry and entry.bound):
                old.bound.config.stop()
            stop_unused(old.sized, entry.sized if entry else _NOT_SIZED)
            self._binder.unbind(old.bound)

    def _bind(self, key: Key, entry: Entry, old: Entry | None) -> None:
        if isinstance(spec := entry.stored.parsed, str):
            return
        proxy, rebind = self._proxies.items.get(key), partial(self._touch, key)
        bound = self._binder.bind(own_key(key), spec, proxy, old.bound if old else None, rebind)
        reusable = old.sized if old and old.stored.uid == entry.stored.uid else _NOT_SIZED
        entry.sized = follow_sized(spec, bound.bindings, reusable, partial(self._shared, key)) or _NOT_SIZED
        entry.bound = bound

    def _rebind_metric(self, key: Key) -> None:
        stored, old = self._metrics.items.get(key), self.metrics.pop(key, None)
        if stored and isinstance(stored.parsed, str):
            self.metrics[key] = Failure("InvalidSpec", stored.parsed)
        elif stored:
            self.metrics[key] = self._binder.bind_metric(key, stored.spec)
        if old is not None:
            self._binder.release(old)
