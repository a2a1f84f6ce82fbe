"""Sharing the event loop."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

T = TypeVar("T")

_TURN = 0.001


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Yield each item, letting requests in after every millisecond of work. Pass a copy of anything that changes."""
    turn_ends = time.monotonic() + _TURN
    for item in items:
        yield item
        if time.monotonic() > turn_ends:
            await asyncio.sleep(0)
            turn_ends = time.monotonic() + _TURN


async def wait_for_event(event: asyncio.Event, seconds: float) -> None:
    """Return when `event` is set, or after `seconds`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class FairSlots:
    """A semaphore of which one slow owner, such as a namespace, can take only its own share."""

    def __init__(self, in_all: int, each: int) -> None:
        self.admitted: Counter[Hashable] = Counter()
        """By owner, those who hold a slot or wait for one. The caller bounds it."""
        self._each = each
        self._all = asyncio.Semaphore(in_all)
        self._shares: dict[Hashable, asyncio.Semaphore] = {}

    @asynccontextmanager
    async def take(self, owner: Hashable) -> AsyncIterator[None]:
        self.admitted[owner] += 1
        try:
            async with self._shares.setdefault(owner, asyncio.Semaphore(self._each)), self._all:
                yield
        finally:
            self.admitted[owner] -= 1
            if not self.admitted[owner]:
                del self.admitted[owner], self._shares[owner]
