"""The room that large replies share in a process, fairly among namespaces, and the thread that decodes them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from weir_core.errors import TransientError
from weir_core.pacing import FairSlots

T = TypeVar("T")

LARGE = 64 << 10
"""A reply of more bytes needs a slot."""
SLOTS = 12
SLOTS_A_NAMESPACE = 2
QUEUE_A_NAMESPACE = 48
"""A reply that waits holds a socket's buffer."""

_DECODED_ON_LOOP = 16 << 10
_DECODER = ThreadPoolExecutor(1, "decoder")
"""One thread, since each would compete with the event loop for the GIL."""


class _Room:
    def __init__(self) -> None:
        self.holders: dict[asyncio.Task[Any] | None, AsyncExitStack | None] = {}
        """By task, what will give its slot back. None once it has one."""
        self._slots = FairSlots(SLOTS, SLOTS_A_NAMESPACE)

    def slot(self, owner: Hashable) -> AbstractAsyncContextManager[None]:
        if self._slots.admitted[owner] >= QUEUE_A_NAMESPACE:
            message = f"{QUEUE_A_NAMESPACE} answers over {LARGE >> 10} KiB are under way in this namespace, the limit"
            raise TransientError("TooManyReads", f"{message}; ask for less, as by wrapping queries in sum()")
        return self._slots.take(owner)


_ROOMS: WeakKeyDictionary[asyncio.AbstractEventLoop, _Room] = WeakKeyDictionary()


def _room() -> _Room:
    loop = asyncio.get_running_loop()
    return _ROOMS.get(loop) or _ROOMS.setdefault(loop, _Room())


@asynccontextmanager
async def keeping_slot() -> AsyncIterator[None]:
    """A slot that this task takes within the block is kept to its end. Of nested blocks, the outermost counts."""
    holders, task = _room().holders, asyncio.current_task()
    if task in holders:
        yield
        return
    try:
        async with AsyncExitStack() as holders[task]:
            yield
    finally:
        del holders[task]


async def take_slot(owner: Hashable, patience: float) -> None:
    """Within `keeping_slot`. `owner` is a namespace, or an administrator's client. Raises TransientError."""
    room, task = _room(), asyncio.current_task()
    if (stack := room.holders[task]) is not None:
        try:
            async with asyncio.timeout(patience):
                await stack.enter_async_context(room.slot(owner))
        except TimeoutError:
            message = f"other answers over {LARGE >> 10} KiB took all the room for {patience:g}s; ask for less"
            raise TransientError("TooManyReads", message) from None
        room.holders[task] = None


async def decode(size: int, work: Callable[[], T]) -> T:
    """Run `work`, which decodes so many bytes, off the event loop unless they are few."""
    return work() if size < _DECODED_ON_LOOP else await asyncio.get_running_loop().run_in_executor(_DECODER, work)
