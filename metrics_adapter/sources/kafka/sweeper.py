"""Keeps all the queries of one identity swept, in as few sweeps as their intervals allow."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from metrics_adapter.sources.kafka.cluster import Cluster
from metrics_adapter.sources.kafka.groups import Group
from metrics_adapter.sources.kafka.lag import scan_key
from metrics_adapter.sources.kafka.link import Dialing
from metrics_adapter.sources.kafka.model import Access, Credentials, Outcome, Query, Unknown
from metrics_adapter.sources.kafka.scanner import Scanner
from metrics_adapter.sources.kafka.spelling import Speller
from metrics_adapter.sources.kafka.sweep import Sweep
from metrics_adapter.sources.kafka.trend import describe
from metrics_adapter.sources.kafka.watch import Watch
from weir_core.net.addresses import AddressPolicy
from weir_core.net.tls import client_context
from weir_core.pacing import wait_for_event

log = logging.getLogger(__name__)

_GATHER = 0.02
_BETWEEN_SWEEPS = 0.1
"""New watches wait this long at most, so that a burst of them shares its requests."""
_TIDY_PERIOD = 10.0
_MOVED = frozenset({"CoordinatorUnavailable", "PartitionUnavailable"})
_RETRY_AFTER = 0.6

Publish = Callable[[int, float, Outcome | None], None]
"""Takes a watch's key, when the sweep began, and the outcome: None if it equals the one before."""


class Sweeper:
    def __init__(self, access: Access, policy: AddressPolicy | None, credentials: Credentials, publish: Publish):
        """Without a policy, every address is allowed. Raises WeirError for unusable certificates."""
        tls = client_context(*access.tls) if access.tls else None
        self._cluster = Cluster(Dialing(access, tls, policy, credentials))
        self._scanner = Scanner(self._cluster)
        self._speller = Speller(self._cluster)
        self._publish = publish
        self._watches: dict[int, Watch] = {}
        self._groups: dict[tuple[str, bool], Group] = {}
        self._wake = asyncio.Event()
        self._next = math.inf
        self._cluster.tasks.spawn(self._schedule())

    def watch(self, key: int, query: Query, interval: float) -> None:
        named = query.group, query.share
        group = self._groups.get(named) or self._groups.setdefault(named, Group(*named))
        group.users += 1
        self._watches[key] = Watch(key, query, interval, group)
        self._wake.set()

    def unwatch(self, key: int) -> None:
        if watch := self._watches.pop(key, None):
            watch.group.users -= 1
            if not watch.group.users:
                del self._groups[watch.group.name, watch.group.share]

    def partitions(self, key: int) -> list[dict[str, object]]:
        """The rows behind a watch's last outcome; none if that was unknown."""
        watch, now = self._watches.get(key), time.time()
        if watch is None or isinstance(watch.last, Unknown):
            return []
        return [describe(topic, row, now) for topic in watch.trend.topics() for row in watch.trend.rows(topic)]

    def close(self) -> None:
        self._cluster.close()

    async def _schedule(self) -> None:
        tidied = time.monotonic()
        while True:
            self._wake.clear()
            now = time.monotonic()
            if now - tidied > _TIDY_PERIOD:
                tidied = now
                self._tidy(now)
            ready = []
            self._next = now + _TIDY_PERIOD
            for watch in self._watches.values():
                if watch.busy:
                    continue
                if watch.due <= now:
                    watch.busy = True
                    ready.append(watch)
                elif watch.due < self._next:
                    self._next = watch.due
            if ready:
                for share in {watch.query.share for watch in ready}:
                    self._cluster.tasks.spawn(self._sweep([it for it in ready if it.query.share == share]))
                await asyncio.sleep(_BETWEEN_SWEEPS)
            await wait_for_event(self._wake, self._next - time.monotonic())
            await asyncio.sleep(_GATHER)

    async def _sweep(self, watches: Sequence[Watch]) -> None:
        unfinished, began = set(watches), time.monotonic()

        def finish(watch: Watch, outcome: Outcome) -> None:
            unfinished.discard(watch)
            self._finish(watch, outcome, began)

        try:
            await Sweep(self._cluster, self._scanner, self._speller, len(self._groups), began, finish).run(watches)
        except Exception:
            log.exception("a Kafka sweep failed")
            for watch in list(unfinished):
                finish(watch, Unknown("InternalError", "the sweep failed; see the adapter's log"))

    def _finish(self, watch: Watch, outcome: Outcome, began: float) -> None:
        now, first_try = time.monotonic(), watch.due >= 0
        watch.busy = False
        if isinstance(outcome, Unknown) and outcome.reason in _MOVED and first_try and outcome != watch.last:
            # A leader or a coordinator that has just moved is found again before anyone is told.
            watch.busy, watch.due = True, -1.0
            asyncio.get_running_loop().call_later(_RETRY_AFTER, self._release, watch)
            return
        # Ticks lie on one grid, so that watches which began apart are swept together.
        watch.due = (now // watch.interval + 1) * watch.interval
        if watch.due < self._next:
            self._next = watch.due
            self._wake.set()
        if watch.key in self._watches:
            changed, watch.last = outcome != watch.last, outcome
            self._publish(watch.key, began, outcome if changed else None)

    def _release(self, watch: Watch) -> None:
        watch.busy = False
        self._wake.set()

    def _tidy(self, now: float) -> None:
        longest = max((watch.interval for watch in self._watches.values()), default=0.0)
        self._cluster.tidy(now - 60 - 2 * longest)
        # A scan is kept as long as some group stands at its position.
        readers: dict[str, list[Watch]] = defaultdict(list)
        for watch in self._watches.values():
            for name in watch.trend.topics():
                readers[name].append(watch)
        for name, topic in self._cluster.topics.items():
            used = {scan_key(row.partition, row.position) for watch in readers[name] for row in watch.trend.rows(name)}
            for scans in topic.scans:
                for key in scans.keys() - used:
                    del scans[key]
