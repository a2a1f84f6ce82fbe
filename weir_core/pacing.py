"""Sharing the event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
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
