"""Consumer groups: where each is coordinated, what it has committed, and who is in it."""

import math
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from metrics_adapter.sources.kafka import faults, protocol
from metrics_adapter.sources.kafka.cluster import Cluster, due
from metrics_adapter.sources.kafka.link import Link
from metrics_adapter.sources.kafka.model import Address
from weir_core.backoff import backoff_delay
from weir_core.errors import WeirError

T = TypeVar("T")

_BATCH = 2500
"""Groups in one request, which keeps an answer well under the size limit."""
_SOON = 3.0
"""The least time between two descriptions of a group that an answer hangs on."""


class Group:
    __slots__ = (
        "assignor",
        "commits_mark",
        "coordinator",
        "described_at",
        "failures",
        "fault",
        "members",
        "modern",
        "name",
        "retry_at",
        "subscription",
        "unsettled",
        "users",
    )

    def __init__(self, name: str) -> None:
        self.name = name
        self.users = self.failures = 0
        self.coordinator: Address | None = None
        self.fault: tuple[str, str] = ("", "")
        """Why there is no coordinator."""
        self.retry_at = self.described_at = -math.inf
        self.members: int | None = None
        self.subscription: tuple[str, ...] = ()
        self.assignor = ""
        self.modern = False
        """It speaks KIP-848."""
        self.unsettled = False
        """It has members, but showed no subscription: a rebalance was under way."""
        self.commits_mark = (0, 0)

    def lose_coordinator(self, error: WeirError) -> None:
        self.coordinator, self.fault = None, (error.reason, error.message)
        self.failures += 1
        self.retry_at = time.monotonic() + (backoff_delay(self.failures - 1, longest=5.0) if self.failures > 1 else 0)


async def _each(
    link: Link, api: int, make: Callable[[Sequence[str]], protocol.Call[dict[str, T]]], names: list[str]
) -> dict[str, T]:
    """Ask about all `names`: in batches, or one by one of a broker before Kafka 3.0."""
    found: dict[str, T] = {}
    done = 0
    while done < len(names):
        batch = names[done : done + _BATCH]
        found |= await link.ask(make(batch))
        done += len(batch) if link.versions[api][1] >= protocol.BATCHED_SINCE[api] else 1
    return found


async def locate(cluster: Cluster, groups: Sequence[Group]) -> None:
    """Give each group a coordinator, or a fault."""
    now = time.monotonic()
    lost = [group for group in groups if group.coordinator is None and now >= group.retry_at]
    if not lost:
        return
    names = [group.name for group in lost]
    try:
        found = await cluster.ask_any(lambda link: _each(link, protocol.FIND_COORDINATOR, protocol.coordinators, names))
    except WeirError as error:
        for group in lost:  # The links back off, so the groups need not.
            group.fault = (error.reason, error.message)
        return
    addresses: dict[Address, Address] = {}
    for group in lost:
        code, address = found.get(group.name, (faults.COORDINATOR_NOT_AVAILABLE, ("", 0)))
        if code:
            group.lose_coordinator(faults.group_fault(code, group.name))
        else:
            group.coordinator = addresses.setdefault(address, address)


async def read_commits(
    cluster: Cluster, address: Address, groups: Sequence[Group], watched: int
) -> dict[str, protocol.Commits]:
    """The commits of one coordinator's groups, whose members it also keeps fresh. A group left out has a fault."""
    try:
        link = cluster.link(address)
        answers = await _each(link, protocol.OFFSET_FETCH, protocol.commits, [group.name for group in groups])
        found, stale, now = {}, [], time.monotonic()
        period = min(30.0, max(10.0, watched / 100))
        for group in groups:
            commits = answers.get(group.name, faults.COORDINATOR_NOT_AVAILABLE)
            if isinstance(commits, int):
                group.lose_coordinator(faults.group_fault(commits, group.name))
                continue
            found[group.name], group.failures = commits, 0
            if due(group.described_at, _SOON if _in_doubt(group, commits) else period, now):
                stale.append(group)
        for start in range(0, len(stale), _BATCH):
            await _describe(link, stale[start : start + _BATCH], found, now)
    except WeirError as error:
        for group in groups:
            group.coordinator, group.fault = None, (error.reason, error.message)
        return {}
    return found


def _mark(commits: protocol.Commits) -> tuple[int, int]:
    return hash(frozenset(commits)), sum(sum(offsets.values()) for offsets in commits.values())


def _in_doubt(group: Group, commits: protocol.Commits) -> bool:
    """Whether the commits suggest that the group is no longer as it was described."""
    if group.unsettled or not (commits or group.subscription):
        return True
    if group.members == 0:
        return _mark(commits) != group.commits_mark
    return hash(frozenset(commits)) != group.commits_mark[0]


async def _describe(link: Link, groups: Sequence[Group], commits: dict[str, protocol.Commits], now: float) -> None:
    found: dict[str, protocol.Membership] = {}
    # Each kind of group is "not found" by the other kind's request, so the kind that it last was is tried first.
    for first_try in (True, False):
        for modern, make in ((False, protocol.classic_groups), (True, protocol.consumer_groups)):
            asked = [it for it in groups if it.name not in found and (it.modern == modern) == first_try]
            call = make([group.name for group in asked])
            if asked and call.offered(link.versions):
                answers = await link.ask(call)
                for group in asked:
                    if (answer := answers.get(group.name)) and not answer.error:
                        found[group.name], group.modern = answer, modern
    for group in groups:
        answer, own = found.get(group.name), commits[group.name]
        group.described_at, group.commits_mark = now, _mark(own)
        # With commits, a group that neither request knows is of a third kind, and may well have members.
        group.members = answer.members if answer else None if own else 0
        group.unsettled = bool(answer and answer.members and not answer.topics)
        if not group.unsettled:
            group.subscription = tuple(sorted(answer.topics)) if answer else ()
        if answer and answer.topics:
            group.assignor = answer.assignor
