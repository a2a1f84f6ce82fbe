"""Small tools for running work side by side."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Coroutine, Mapping
from typing import Any, TypeVar

T = TypeVar("T")
K = TypeVar("K")

log = logging.getLogger(__name__)

PATIENCE = 0.5
"""How long the brokers that have answered wait for the rest, so as to go on in one batch."""


class Tasks:
    """Keeps background tasks alive, and ends them together."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("a Kafka task failed", exc_info=error)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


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
