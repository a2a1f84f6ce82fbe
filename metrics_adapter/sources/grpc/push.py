"""A query whose plug-in may also speak first."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace

from metrics_adapter.sources.base import Note, Result, Sample
from weir_core.errors import WeirError
from weir_core.pacing import wait_for_event

HOLD = 10.0
"""How long a push keeps the signal awake whatever IsActive says, so that the controller cannot miss it."""
_READ_GAP = 1.0
_PUSH_GAP = 0.01
_FIRST_RETRY = 1.0
_LAST_RETRY = 30.0


class PushedQuery:
    """Run `poll` and `listen` side by side."""

    def __init__(self, deliver: Callable[[Result], None]) -> None:
        self._deliver = deliver
        self._last: Result | None = None
        self._held_until = -math.inf
        self._notes: tuple[Note, ...] = ()
        self._read_again = asyncio.Event()

    def _publish(self) -> None:
        if (result := self._last) is None:
            return
        if time.monotonic() < self._held_until:
            result = replace(result, awake=True)
        self._deliver(replace(result, notes=self._notes) if isinstance(result, Sample) else result)

    async def poll(self, read: Callable[[], Awaitable[Result]], interval: float) -> None:
        """Read every `interval`, after a push, and when a hold ends."""
        while True:
            self._read_again.clear()
            due = time.monotonic() + interval
            self._last = await read()
            if time.monotonic() < self._held_until:
                due = min(due, self._held_until)
            self._publish()
            await asyncio.sleep(_READ_GAP)
            await wait_for_event(self._read_again, due - time.monotonic())

    async def listen(self, open_stream: Callable[[], AsyncGenerator[bool, None]]) -> None:
        retry = _FIRST_RETRY
        while True:
            opened, self._notes = time.monotonic(), ()
            try:
                async with aclosing(open_stream()) as pushes:
                    async for active in pushes:
                        retry = _FIRST_RETRY
                        self._pushed(active)
                        await asyncio.sleep(_PUSH_GAP)
            except WeirError as error:
                self._notes = (Note("PushBroken", f"pushes do not arrive: {error.message}"),)
                self._publish()
            if time.monotonic() - opened > _LAST_RETRY:
                retry = _FIRST_RETRY
            await asyncio.sleep(retry)
            retry = min(2 * retry, _LAST_RETRY)
            self._read_again.set()  # a push may have been missed

    def _pushed(self, active: bool) -> None:
        if active:
            now = time.monotonic()
            was_held, self._held_until = now < self._held_until, now + HOLD
            if not was_held:
                self._publish()
        self._read_again.set()
