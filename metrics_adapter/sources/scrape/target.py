"""Follows the pods that a target's selector matches, and keeps a reader for each that runs."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import partial

from metrics_adapter.sources.base import Failure, Result
from metrics_adapter.sources.scrape.pod import Pod
from metrics_adapter.sources.scrape.reader import PodReader
from metrics_adapter.sources.scrape.scale import Scale
from metrics_adapter.sources.scrape.total import PATIENCE, Part, part_of, total_of
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Key
from weir_core.tasks import Tasks

MAX_PODS = 5000

_TICK = 0.25
_STAGGER = 0.0015
"""Between the first reads of two pods."""
_REFUSAL_LASTS = 10.0
"""Longer than an informer waits before it asks again."""
_TOO_MANY = Failure("TooManyPods", f"a scrape reads at most {MAX_PODS:,} pods")


class TargetPods:
    def __init__(
        self, kube: Kube, namespace: str, port: int | str, scale: Scale, reader_of: Callable[[Pod], PodReader]
    ) -> None:
        self.scale = scale
        """Its owner keeps the count current."""
        self.came_or_went = False
        """Set when a pod has, which is when that count may have changed."""
        self._namespace = namespace
        self._reader_of = reader_of
        self._tasks = Tasks()
        self._readers: dict[str, tuple[PodReader, asyncio.Task[None]]] = {}
        self._short_since = math.inf
        read, params = partial(Pod.read, port), {"labelSelector": scale.selector}
        self._cache = Informer(kube, kinds.POD, read, self._changed, namespaces=[namespace], params=params)

    async def run(self, deliver: Callable[[Result], None]) -> None:
        self._tasks.spawn(self._cache.run())
        try:
            while True:
                await asyncio.sleep(_TICK)
                if time.monotonic() < self._cache.refused_at + _REFUSAL_LASTS:
                    message = f"the adapter may not list and watch pods in {self._namespace}; run `weir doctor`"
                    deliver(Failure("AccessDenied", message))
                elif self._cache.synced.is_set():
                    deliver(self._result())
        finally:
            await self._tasks.close()

    def parts(self) -> list[Part]:
        now, clock = time.monotonic(), time.time()
        parts = []
        for (_, name), pod in self._cache.items.items():
            assert pod is not None
            last = self._readers[name][0].last if name in self._readers else _TOO_MANY if pod.address else None
            parts.append(part_of(name, pod, last, now, clock))
        return parts

    def _result(self) -> Result:
        parts, now = self.parts(), time.monotonic()
        missing = max(0, self.scale.replicas - len(parts))
        self._short_since = min(self._short_since, now) if missing else math.inf
        return total_of(parts, missing if now < self._short_since + PATIENCE else 0, now)

    def _changed(self, key: Key, old: Pod | None, new: Pod | None) -> None:
        self.came_or_went = self.came_or_went or not (old and new)
        if running := self._readers.get(key.name):
            reader, task = running
            if new and new.process == reader.pod.process:
                return
            task.cancel()
            del self._readers[key.name]
        if new and new.address and len(self._readers) < MAX_PODS:
            reader = self._reader_of(new)
            self._readers[key.name] = reader, self._tasks.spawn(reader.run(len(self._readers) * _STAGGER))
