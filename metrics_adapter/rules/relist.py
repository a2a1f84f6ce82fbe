"""Keeps the index of metrics current. A seriesQuery that fails keeps its last answer, and harms no other."""

import asyncio
import logging
import math
import time

from metrics_adapter.rules.index import Index, Listing, build_index
from metrics_adapter.rules.model import RuleSet
from metrics_adapter.rules.prometheus import Prometheus
from metrics_adapter.rules.resources import Resources, discover
from metrics_adapter.settings import AdapterSettings
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.kube.client import Kube
from weir_core.pacing import wait_for_event
from weir_core.telemetry import Gauge

_AT_ONCE = 4
_PUBLISH_AFTER = 2.0
"""How long the queries that have answered wait for a slow one."""

_METRICS = Gauge("weir_rules_metrics", "The metrics that rules offer.", ["api"])
_FAILING = Gauge("weir_rules_failing_series_queries", "The seriesQueries whose last relist failed.")
_SECONDS = Gauge("weir_rules_relist_duration_seconds", "How long the last relist took.")

log = logging.getLogger(__name__)


class Relister:
    def __init__(self, kube: Kube, prometheus: Prometheus, settings: AdapterSettings, rules: RuleSet) -> None:
        self.rules = rules
        self.index = Index()
        self.tried = asyncio.Event()
        """Set when the first relist has ended, however it went."""
        self.published = asyncio.Event()
        """Set from the first index on, which may come before a slow seriesQuery has answered."""
        self.failures: dict[str, str] = {}
        """By seriesQuery."""
        self._kube = kube
        self._prometheus = prometheus
        self._interval = settings.metrics_relist_interval
        self._max_age = settings.series_max_age
        self._discovery_interval = settings.discovery_interval
        self._listings: dict[str, Listing] = {}
        self._resources: Resources | None = None
        self._discovered = -math.inf
        self._changed = asyncio.Event()
        self._slots = asyncio.Semaphore(_AT_ONCE)

    @property
    def blind(self) -> bool:
        """Nothing has been listed, so nothing can be said not to exist."""
        return self._resources is None or (not self._listings and bool(self.rules.custom or self.rules.external))

    def use(self, rules: RuleSet) -> None:
        self.rules, self._discovered = rules, -math.inf
        self._changed.set()

    async def run(self) -> None:
        retries, due = 0, -math.inf
        while True:
            started = time.monotonic()
            whole = self._changed.is_set() or started >= due
            self._changed.clear()
            await self._relist(self.rules, whole)
            self.tried.set()
            if whole:
                due = time.monotonic() + self._interval
                _SECONDS.set(time.monotonic() - started)
            retries = retries + 1 if self.failures or self._resources is None else 0
            pause = backoff_delay(retries, first=1, longest=30) if retries else math.inf
            await wait_for_event(self._changed, min(pause, due - time.monotonic()))

    async def _relist(self, rules: RuleSet, whole: bool) -> None:
        """Unless `whole`, only what has failed is asked again."""
        places = {rule.series_query: rule.place for rule in reversed(rules.custom + rules.external)}
        self.failures = {query: cause for query, cause in self.failures.items() if query in places}
        self._listings = {query: listing for query, listing in self._listings.items() if query in places}
        async with asyncio.TaskGroup() as group:
            asked = [query for query in places if whole or query in self.failures]
            pending = {group.create_task(self._list(query, places[query])) for query in asked}
            await self._discover()
            # Only a first answer is worth an index of its own. After an edit, it could lack what the old rules served.
            while pending and not self.tried.is_set():
                done, pending = await asyncio.wait(pending, timeout=_PUBLISH_AFTER)
                if done and pending:
                    await self._publish(rules)
        await self._publish(rules)

    async def _list(self, query: str, place: str) -> None:
        try:
            async with self._slots:
                listing, partial = await self._prometheus.series(query, self._max_age)
        except TransientError as error:
            cause = f"the seriesQuery of {place} fails ({error.reason}): {error.message}"
            if self.failures.get(query) != cause:
                log.warning("%s", cause)
            self.failures[query] = cause
            return
        if self.failures.pop(query, None):
            log.info("the seriesQuery of %s works again", place)
        self._listings[query] = {**self._listings.get(query, {}), **listing} if partial else listing

    async def _discover(self) -> None:
        if time.monotonic() - self._discovered > self._discovery_interval:
            try:
                self._resources = await discover(self._kube, self._resources or Resources())
                self._discovered = time.monotonic()
            except TransientError as error:
                log.warning("listing the cluster's resources: %s", error)

    async def _publish(self, rules: RuleSet) -> None:
        _FAILING.set(len(self.failures))
        if self._resources is None:
            return
        index = await build_index(rules, self._listings, self._resources)
        for warning in sorted(index.warnings - self.index.warnings):
            log.warning("%s", warning)
        self.index = index
        self.published.set()
        _METRICS.labels("custom").set(sum(map(len, index.custom.values())))
        _METRICS.labels("external").set(sum(map(len, index.external.values())))
