"""Which server a key's command goes to.

redis-py's own cluster and sentinel clients need CLUSTER SLOTS, COMMAND and SENTINEL MASTERS, which the documented ACLs
do not grant.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from metrics_adapter.sources.redis.node import Node, slot_of
from metrics_adapter.sources.redis.replies import Access, Address, Redirect, advertised, master_address
from weir_core.errors import TransientError
from weir_core.net.resolving import SILENT, most_telling

T = TypeVar("T")

MAX_NODES = 256
_MAX_REDIRECTS = 5
_SHORTEST_TRY = 1.0
_ABOUT_THE_KEY = ("AccessDenied", "ResponseTooLarge", "WrongKeyType")
"""No other server would answer differently."""


class _Nodes:
    """The most recently used, since a server may advertise any number."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._nodes: dict[Address, Node] = {}

    async def call(self, address: Address, *command: str, asking: bool = False) -> object:
        node = self._nodes.pop(address) if address in self._nodes else Node(address, self._access)
        self._nodes[address] = node
        if len(self._nodes) > MAX_NODES:
            await self._nodes.pop(next(iter(self._nodes))).close()
        return await node.call(*command, asking=asking)

    async def close(self) -> None:
        while self._nodes:
            await self._nodes.popitem()[1].close()


async def _first_answer(addresses: list[Address], ask: Callable[[Address], Awaitable[T]], deadline: float) -> T:
    """Ask each in turn. One that fails goes to the back of `addresses`, so that it holds up no later read."""
    failures = []
    for left, address in zip(range(len(addresses), 0, -1), list(addresses), strict=True):
        try:
            async with asyncio.timeout(max(_SHORTEST_TRY, (deadline - time.monotonic()) / left)):
                return await ask(address)
        except TimeoutError:
            failures.append(TransientError("Timeout", "the server gave no answer in time"))
        except TransientError as error:
            if error.reason in _ABOUT_THE_KEY:
                raise
            failures.append(error)
        if address in addresses:
            addresses.remove(address)
            addresses.append(address)
    raise most_telling(failures)


class Topology(ABC):
    def __init__(self, addresses: Sequence[Address], access: Access) -> None:
        self._given = list(dict.fromkeys(addresses))
        self._nodes = _Nodes(access)

    @abstractmethod
    async def call(self, key: str, command: tuple[str, ...], deadline: float) -> object:
        """Raises TransientError. The caller enforces `deadline`, which is by `time.monotonic()`."""

    async def _call_alone(self, address: Address, command: tuple[str, ...]) -> object:
        reply = await self._nodes.call(address, *command)
        if isinstance(reply, Redirect):
            raise TransientError("InvalidConnection", "the server is a node of a cluster; set cluster: true")
        return reply

    async def close(self) -> None:
        await self._nodes.close()


class Standalone(Topology):
    async def call(self, key: str, command: tuple[str, ...], deadline: float) -> object:
        return await self._call_alone(self._given[0], command)


class Sentinels(Topology):
    """They are asked before each command: after a fail-over, a master that is cut off still answers with old data."""

    def __init__(self, addresses: Sequence[Address], access: Access, master: str, own_access: Access) -> None:
        super().__init__(addresses, access)
        self._master = master
        self._sentinels = _Nodes(own_access)
        self._current: Address | None = None

    async def call(self, key: str, command: tuple[str, ...], deadline: float) -> object:
        address = await _first_answer(self._given, self._ask_sentinel, deadline)
        if address != self._current:
            await self._nodes.close()
            self._current = address
        return await self._call_alone(address, command)

    async def _ask_sentinel(self, address: Address) -> Address:
        try:
            reply = await self._sentinels.call(address, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._master)
        except TransientError as error:
            # AccessDenied stands for a key's rights, which a trial of the Connection overlooks.
            reason = "AuthenticationFailed" if error.reason == "AccessDenied" else error.reason
            raise TransientError(reason, f"at the sentinels: {error.message}") from None
        return master_address(reply)

    async def close(self) -> None:
        await super().close()
        await self._sentinels.close()


class Cluster(Topology):
    """Learns each slot's owner from the nodes' redirections, which needs no right to the CLUSTER commands."""

    def __init__(self, addresses: Sequence[Address], access: Access) -> None:
        super().__init__(addresses, access)
        self._owners: dict[int, Address] = {}
        self._known = list(self._given)
        """Whom to ask for a slot with no known owner: the given nodes, and the latest that they have named."""

    async def call(self, key: str, command: tuple[str, ...], deadline: float) -> object:
        slot = slot_of(key)

        async def ask(address: Address) -> tuple[Address, object]:
            return address, await self._nodes.call(address, *command)

        try:
            answer = await self._ask_owner(slot, ask)
            address, reply = answer or await _first_answer(self._known, ask, deadline)
            once = False
            for _ in range(_MAX_REDIRECTS):
                if not isinstance(reply, Redirect):
                    if not once:
                        self._learn(slot, address)
                    return reply
                address, once = advertised(reply.host or address[0], reply.port), reply.once
                reply = await self._nodes.call(address, *command, asking=once)
            raise TransientError("UpstreamError", "the cluster's nodes do not agree on which of them has the key")
        except asyncio.CancelledError:
            self._owners.pop(slot, None)
            raise

    async def _ask_owner(self, slot: int, ask: Callable[[Address], Awaitable[T]]) -> T | None:
        """None if there is none, or it is gone and a replica may have taken over."""
        if slot not in self._owners:
            return None
        try:
            return await ask(self._owners[slot])
        except TransientError as error:
            self._owners.pop(slot, None)
            if error.reason in SILENT:
                return None
            raise

    def _learn(self, slot: int, owner: Address) -> None:
        self._owners[slot] = owner
        if owner not in self._known:
            self._known.append(owner)
            if len(self._known) > MAX_NODES:
                self._known.remove(next(address for address in self._known if address not in self._given))
