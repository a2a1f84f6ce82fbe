"""One cluster under one identity: its brokers, the links to them, and its topics."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Collection
from typing import TypeVar

from metrics_adapter.sources.kafka import faults, protocol
from metrics_adapter.sources.kafka.batches import Scan
from metrics_adapter.sources.kafka.link import Dialing, Link
from metrics_adapter.sources.kafka.model import Address
from weir_core.errors import TransientError, WeirError
from weir_core.tasks import Tasks

T = TypeVar("T")

MAX_BROKERS = 1024
MAX_PARTITIONS = 200_000
_HEDGE_AFTER = 0.3
_SOON = 0.5
"""The least time between two reads of a topic's metadata that an answer hangs on."""
_SETTINGS_PERIOD = 60.0
_IDLE = 300.0


def due(read_at: float, period: float, now: float) -> bool:
    """Whether a new period has begun. All things with one period fall due together, and so share a request."""
    return read_at == -math.inf or read_at // period != now // period


class Topic:
    """What all queries share about one topic. A recreated topic gets a new one."""

    def __init__(self, name: str, info: protocol.TopicInfo, now: float) -> None:
        self.name = name
        self.info = info
        self.read_at = self.used_at = now
        self.suspect = False
        """An answer has contradicted `info`."""
        self.starts = [-1] * len(info.leaders)
        self.starts_read_at = self.settings_read_at = self.read_denied_until = -math.inf
        self.ends = [-1] * len(info.leaders)
        self.transactional = self.compacted = self.scanned = False
        self.scans: tuple[dict[int, Scan], ...] = ({}, {})
        """For read_uncommitted and read_committed, by `lag.scan_key`."""


class Cluster:
    def __init__(self, dialing: Dialing) -> None:
        self.tasks = Tasks()
        self.brokers: dict[int, Address] = {}
        self.topics: dict[str, Topic] = {}
        self._dialing = dialing
        self._links: dict[tuple[Address, bool], Link] = {}
        self._names: tuple[str, ...] = ()
        self._names_read_at = -math.inf
        self._refreshing = asyncio.Lock()

    def link(self, address: Address, bulk: bool = False) -> Link:
        """A broker has two links, so that fetching records never holds up offsets."""
        if (address, bulk) not in self._links:
            if len(self._links) >= 2 * MAX_BROKERS:
                raise TransientError("ResponseTooLarge", f"the cluster names over {MAX_BROKERS} brokers, the limit")
            self._links[address, bulk] = Link(address, self._dialing)
        return self._links[address, bulk]

    def failing(self) -> set[Address]:
        return {address for (address, bulk), link in self._links.items() if link.failures and not bulk}

    async def ask_any(self, ask: Callable[[Link], Awaitable[T]]) -> T:
        """Take the first answer, turning to one more broker whenever one fails or is slow. Raises WeirError."""

        async def attempt(address: Address) -> T | WeirError:
            try:
                return await ask(self.link(address))
            except WeirError as error:
                return error

        def rank(address: Address) -> tuple[bool, bool, bool, float]:
            link = self._links.get((address, False))
            state = (bool(link.failures), link.busy, -link.used_at) if link else (False, False, 0.0)
            return state[0], address not in advertised, state[1], state[2]

        advertised, seeds = set(self.brokers.values()), self._dialing.access.servers
        known = sorted(advertised, key=rank)[:8]
        left = sorted(dict.fromkeys([*known, *seeds]), key=rank, reverse=True)
        running: set[asyncio.Task[T | WeirError]] = set()
        errors: list[WeirError] = []
        while left or running:
            if left:
                running.add(self.tasks.spawn(attempt(left.pop())))
            done, running = await asyncio.wait(
                running, timeout=_HEDGE_AFTER if left else None, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                if not isinstance(result := task.result(), WeirError):
                    return result
                errors.append(result)
        # A refusal says more than a broker that happens to be down.
        raise min(errors, key=lambda error: error.reason in ("Unreachable", "Timeout"))

    async def names(self) -> tuple[str, ...]:
        """Every topic that a pattern may match; the same object until that changes. Raises WeirError."""
        async with self._refreshing:
            if due(self._names_read_at, min(60.0, max(10.0, len(self._names) / 50)), now := time.monotonic()):
                found = await self.metadata(None)
                names = tuple(sorted(name for name, info in found.items() if not info.internal))
                self._names, self._names_read_at = self._names if names == self._names else names, now
        return self._names

    async def refresh(self, names: Collection[str]) -> None:
        """Make sure that `topics` holds `names`, fresh enough. Raises WeirError."""
        async with self._refreshing:
            now = time.monotonic()
            period = min(60.0, max(10.0, len(self.topics) / 25))
            stale = []
            for name in names:
                if topic := self.topics.get(name):
                    topic.used_at = now
                    doubtful = topic.suspect or topic.info.error
                    if not (now - topic.read_at > _SOON if doubtful else due(topic.read_at, period, now)):
                        continue
                stale.append(name)
            if stale:
                found = await self.metadata(stale)
                for name in stale:
                    self._learn(name, found.get(name) or protocol.TopicInfo(faults.UNKNOWN_TOPIC, None, False, []), now)
                await self._read_settings([self.topics[name] for name in stale], now)

    async def metadata(self, names: list[str] | None) -> dict[str, protocol.TopicInfo]:
        """Also learns the brokers. Raises WeirError."""
        brokers, found = await self.ask_any(lambda link: link.ask(protocol.topic_metadata(names)))
        if len(brokers) > MAX_BROKERS or (names and sum(len(it.leaders) for it in found.values()) > MAX_PARTITIONS):
            limits = f"{MAX_BROKERS} brokers or {MAX_PARTITIONS} watched partitions"
            raise TransientError("ResponseTooLarge", f"the cluster has over {limits}, the limit for one Connection")
        self.brokers = brokers or self.brokers
        return found

    def _learn(self, name: str, info: protocol.TopicInfo, now: float) -> None:
        topic = self.topics.get(name)
        if topic is None or topic.info.identity != info.identity or len(info.leaders) < len(topic.starts):
            self.topics[name] = Topic(name, info, now)
            return
        added = [-1] * (len(info.leaders) - len(topic.starts))
        topic.info, topic.read_at, topic.suspect = info, now, False
        topic.starts += added
        topic.ends += added

    async def _read_settings(self, topics: list[Topic], now: float) -> None:
        topics = [it for it in topics if not it.info.error and due(it.settings_read_at, _SETTINGS_PERIOD, now)]
        if not topics:
            return
        call = protocol.compacted_topics([topic.name for topic in topics])

        async def ask(link: Link) -> set[str]:
            return await link.ask(call, optional=True) if call.offered(link.versions) or not link.versions else set()

        try:
            compacted = await self.ask_any(ask)
        except WeirError:
            compacted = set()  # It decides only a note.
        for topic in topics:
            topic.settings_read_at = now
            topic.compacted = topic.compacted or topic.name in compacted

    def tidy(self, unused_since: float) -> None:
        """Forget the topics that no query has used, and close the links that only served to bootstrap."""
        if not self._refreshing.locked():
            self.topics = {name: topic for name, topic in self.topics.items() if topic.used_at >= unused_since}
        advertised, now = set(self.brokers.values()), time.monotonic()
        for key, link in list(self._links.items()):
            spare = advertised and link.address not in advertised and not link.failures
            if not link.busy and now - link.used_at > (1.0 if spare else _IDLE):
                self._links.pop(key).close()

    def close(self) -> None:
        self.tasks.cancel()
        for link in self._links.values():
            link.close()
