"""The `scrape` source of one namespace. Nothing here is loaded, and no pod is watched, until a signal uses it."""

import asyncio
import resource
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from metrics_adapter.sources.base import Failure, Result, Source
from metrics_adapter.sources.scrape.reader import PodReader
from metrics_adapter.sources.scrape.scale import read_scale
from metrics_adapter.sources.scrape.target import TargetPods
from metrics_adapter.sources.scrape.total import Part
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError, WeirError
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.autoscaler import ScaleTargetRef
from weir_core.sources.scrape import Scrape
from weir_core.tasks import Tasks

_SCALE_INTERVAL = 15.0
_SCALE_MAX_AGE = 45.0
"""Without the API server, the pods' addresses may have passed to others."""


class TargetScrape(NamedTuple):
    namespace: str
    target: ScaleTargetRef
    scrape: Scrape


class ScrapeSource(Source[TargetScrape]):
    def __init__(
        self, kube: Kube, discovery: Discovery, policy: AddressPolicy, services: Mapping[str, Collection[str]]
    ) -> None:
        """`services` has the namespaces of the Services at each address."""
        self._kube, self._discovery, self._policy, self._services = kube, discovery, policy, services
        self._tasks = Tasks()
        self._targets: dict[TargetScrape, TargetPods] = {}
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # a socket for each pod, where 1,024 is a usual limit

    def watch(self, query: TargetScrape, interval: float, deliver: Callable[[Result], None]) -> Callable[[], None]:
        task = self._tasks.spawn(self._run(query, deliver))

        def stop() -> None:
            task.cancel()

        return stop

    async def inspect(self, query: TargetScrape) -> dict[str, Any]:
        parts = self._targets[query].parts() if query in self._targets else []
        return {"pods": [_shown(part, time.monotonic()) for part in sorted(parts)]}

    async def close(self) -> None:
        await self._tasks.close()

    async def _run(self, query: TargetScrape, deliver: Callable[[Result], None]) -> None:
        failures = 0
        while True:
            try:
                await self._follow(query, deliver)
                failures = 0
            except WeirError as error:
                deliver(Failure(error.reason, error.message))
                failures += 1
                await asyncio.sleep(backoff_delay(failures, longest=5))

    async def _follow(self, query: TargetScrape, deliver: Callable[[Result], None]) -> None:
        """Until the target has another selector. Raises WeirError."""
        read = partial(read_scale, self._kube, self._discovery, query.namespace, query.target)
        scale, read_at = await read(), time.monotonic()
        policy = replace(self._policy, namespace=query.namespace)
        reader_of = partial(PodReader, scrape=query.scrape, policy=policy, services=self._services)
        pods = self._targets[query] = TargetPods(self._kube, query.namespace, query.scrape.port, scale, reader_of)
        task = self._tasks.spawn(pods.run(deliver))
        try:
            while pods.scale.selector == scale.selector:
                await asyncio.sleep(1)
                if pods.came_or_went or time.monotonic() > read_at + _SCALE_INTERVAL:
                    pods.came_or_went = False
                    try:
                        pods.scale, read_at = await read(), time.monotonic()
                    except TransientError:
                        if time.monotonic() > read_at + _SCALE_MAX_AGE:
                            raise
                        await asyncio.sleep(backoff_delay(3, longest=5))
        finally:
            task.cancel()
            if self._targets.get(query) is pods:
                del self._targets[query]


def _shown(part: Part, now: float) -> dict[str, Any]:
    read = {"value": part.read.value, "ageSeconds": round(now - part.read.time, 3)} if part.read else {}
    return {"name": part.pod} | read | (part.doubt._asdict() if part.doubt else {})
