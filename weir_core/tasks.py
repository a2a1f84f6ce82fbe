"""Tasks that someone owns, so that none is left running."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
ItemT = TypeVar("ItemT")

log = logging.getLogger(__name__)


async def in_batches(work: Callable[[ItemT], Awaitable[T]], items: Sequence[ItemT], at_once: int) -> list[T]:
    """The results in order. An error is raised once the rest of its batch has ended."""
    found = []
    for first in range(0, len(items), at_once):
        for result in await asyncio.gather(*map(work, items[first : first + at_once]), return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            found.append(result)
    return found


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
            log.error("a background task failed", exc_info=error)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def finish(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)

    async def close(self) -> None:
        self.cancel()
        await self.finish()
