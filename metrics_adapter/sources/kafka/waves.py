"""Gathers the answers of brokers that are asked side by side."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from typing import Any, TypeVar

K = TypeVar("K")

PATIENCE = 0.5
"""How long the brokers that have answered wait for the rest, so as to go on in one batch."""


async def waves(tasks: Mapping[K, asyncio.Task[Any]], laggards: Collection[K]) -> AsyncIterator[list[K]]:
    """Yield the keys of finished tasks in as few batches as `PATIENCE` allows. Nobody waits for `laggards`."""
    left = dict(tasks)
    while left:
        await asyncio.wait(left.values(), return_when=asyncio.FIRST_COMPLETED)
        if expected := [task for key, task in left.items() if not task.done() and key not in laggards]:
            await asyncio.wait(expected, timeout=PATIENCE)
        done = [key for key, task in left.items() if task.done()]
        for key in done:
            del left[key]
        yield done
