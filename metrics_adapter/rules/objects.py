"""The names and labels of objects, from metadata-only watches that run only while requests need them."""

import asyncio
import sys
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from metrics_adapter.rules.resources import Resource
from metrics_adapter.status import StatusError
from weir_core.cache import Leases, LRUCache
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key
from weir_core.kube.optional import OptionalInformer
from weir_core.pacing import wait_for_event
from weir_core.selectors import Selector
from weir_core.telemetry import Gauge

IDLE_SECONDS = 600.0

_PATIENCE = 5.0
_NAMESPACES_APART = 32
"""Past so many watches of one resource, a single one for the whole cluster serves the other namespaces."""

_WATCHES = Gauge("weir_rules_watches", "The metadata watches that are running for rules.")

ObjectLabels = Mapping[str, str]


class _Scope(NamedTuple):
    resource: Resource
    fields: str
    namespace: str


class _Watch:
    def __init__(self, kube: Kube, scope: _Scope, namespaces: Sequence[str]) -> None:
        self.by_namespace: dict[str, dict[str, ObjectLabels]] = {}
        self._shared: LRUCache[frozenset[tuple[str, str]], ObjectLabels] = LRUCache(256)
        self.informer = OptionalInformer(
            kube,
            scope.resource.kind,
            self._labels,
            self._changed,
            namespaces=[scope.namespace] if scope.namespace else namespaces,
            params={"fieldSelector": scope.fields} if scope.fields else None,
        )
        self.task = asyncio.create_task(self.informer.run())

    def _labels(self, document: Document) -> ObjectLabels:
        """A workload's pods have the same labels, and so share one copy."""
        given = document["metadata"].get("labels") or {}
        labels = {sys.intern(key): sys.intern(value) for key, value in given.items()}
        return self._shared.setdefault(frozenset(labels.items()), labels)

    def _changed(self, key: Key, _: ObjectLabels | None, labels: ObjectLabels | None) -> None:
        objects = self.by_namespace.setdefault(key.namespace, {})
        if labels is not None:
            objects[key.name] = labels
            return
        del objects[key.name]
        if not objects:
            del self.by_namespace[key.namespace]


class Objects:
    def __init__(self, kube: Kube, namespaces: Sequence[str]) -> None:
        self._kube = kube.metadata_only()
        self._namespaces = namespaces
        self._watches: Leases[_Scope, _Watch] = Leases(IDLE_SECONDS, lambda _, watch: watch.task.cancel())

    async def matching(
        self, resource: Resource, namespace: str, selector: Selector, fields: str = ""
    ) -> dict[str, dict[str, ObjectLabels]]:
        """By namespace and name, both sorted. An empty `namespace` means all. Raises StatusError."""
        watch = await self._synced(self._scope(_Scope(resource, fields, namespace)))
        verdicts: dict[int, bool] = {}

        def chosen(labels: ObjectLabels) -> bool:
            if (verdict := verdicts.get(id(labels))) is None:
                verdict = verdicts[id(labels)] = selector.matches(labels)
            return verdict

        found = {}
        for each in [namespace] if namespace else sorted(watch.by_namespace):
            objects = watch.by_namespace.get(each, {})
            if names := sorted(name for name, labels in objects.items() if chosen(labels)):
                found[each] = {name: objects[name] for name in names}
        return found

    def stop_idle(self, now: float) -> None:
        self._watches.expire(now)
        _WATCHES.set(len(self._watches))

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(IDLE_SECONDS / 10)
                self.stop_idle(time.monotonic())
        finally:
            self.stop_idle(float("inf"))

    def _scope(self, wanted: _Scope) -> _Scope:
        if wanted in self._watches or sum(scope[:2] == wanted[:2] for scope in self._watches) < _NAMESPACES_APART:
            return wanted
        return wanted._replace(namespace="")

    async def _synced(self, scope: _Scope) -> _Watch:
        watch = self._watches.get(scope)
        if watch is None or watch.task.done():
            watch = _Watch(self._kube, scope, self._namespaces)
        self._watches[scope], started = watch, time.monotonic()
        _WATCHES.set(len(self._watches))
        while not watch.informer.refused(scope.namespace):
            if watch.informer.synced.is_set():
                return watch
            if time.monotonic() - started > _PATIENCE:
                raise StatusError(503, f"Warming: this replica has not listed the {scope.resource} yet")
            await wait_for_event(watch.informer.synced, 0.05)
        raise StatusError(503, f"Weir may not list and watch {scope.resource}; add them to the chart's rules.objects")
