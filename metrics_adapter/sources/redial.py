"""Connecting again with backoff: for a pool, and for one lasting connection that serves all of a source's reads."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar

from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError, WeirError
from weir_core.tasks import Tasks

DIAL_TIMEOUT = 4.5
"""Less than any read's."""


class Line(Protocol):
    @property
    def alive(self) -> bool: ...

    async def close(self) -> None:
        """Returns soon, even if the server is silent."""


LineT = TypeVar("LineT", bound=Line)
T = TypeVar("T")


class Attempts:
    """Spaces out a pool's attempts to connect while they fail."""

    def __init__(self, *, first: float, longest: float) -> None:
        self._first, self._longest = first, longest
        self._failures = 0
        self._failure = ("", "")
        self._next = -math.inf

    @contextmanager
    def one(self) -> Iterator[None]:
        """Too soon after a TransientError, it raises that again."""
        if time.monotonic() < self._next:
            raise TransientError(*self._failure)
        try:
            yield
        except TransientError as error:
            self._failure = (error.reason, error.message)
            if time.monotonic() >= self._next:  # attempts that fail together count once
                self._failures += 1
                self._next = time.monotonic() + backoff_delay(self._failures, first=self._first, longest=self._longest)
            raise
        self._failures = 0


def broken() -> TransientError:
    return TransientError("Unreachable", "the connection broke before an answer came")


async def _settled(work: Awaitable[T]) -> T | Exception:
    try:
        return await work
    except Exception as error:
        return error


class Redial(Generic[LineT]):
    """Calls run as tasks of their own, since a client library may be slow to give up, or cancel its caller."""

    def __init__(self, dial: Callable[[], Coroutine[Any, Any, LineT]]) -> None:
        """`dial` raises WeirError, and ends within DIAL_TIMEOUT."""
        self._dial = dial
        self._tasks = Tasks()
        self._line: LineT | None = None
        self._dialling: asyncio.Task[None] | None = None
        self._failure: WeirError = broken()
        self._failures = 0
        self._next_dial = self._answered = -math.inf

    async def ask(self, question: Callable[[LineT], Awaitable[T]], timeout: float) -> T:
        """Raises WeirError, and what `question` raises."""
        began = time.monotonic()
        line = await self._connected(timeout)
        sent, call = time.monotonic(), self._tasks.spawn(_settled(question(line)))
        try:
            done, _ = await asyncio.wait([call], timeout=began + timeout - sent)
        finally:
            call.cancel()
        if not done:
            if self._answered < sent and line is self._line:  # one stuck queue must not cut the others off
                self._drop()
            raise TransientError("Timeout", f"the server gave no answer within {timeout:g}s")
        if call.cancelled():
            raise broken()
        if isinstance(answer := call.result(), Exception):
            raise answer
        self._answered = time.monotonic()
        return answer

    async def _connected(self, timeout: float) -> LineT:
        if self._line and not self._line.alive:
            self._drop()
        if not self._line and not self._dialling and time.monotonic() >= self._next_dial:
            self._dialling = self._tasks.spawn(self._connect())
        if self._dialling and not (await asyncio.wait([self._dialling], timeout=timeout))[0]:
            raise TransientError("Timeout", f"the server gave no answer within {timeout:g}s")
        if not self._line:
            raise type(self._failure)(self._failure.reason, self._failure.message)
        return self._line

    async def _connect(self) -> None:
        try:
            self._line, self._failures = await self._dial(), 0
        except WeirError as error:
            self._failure, self._failures = error, self._failures + 1
        finally:
            self._dialling, self._next_dial = None, time.monotonic() + backoff_delay(self._failures)

    def _drop(self) -> None:
        if self._line:
            self._tasks.spawn(self._line.close())
        self._line, self._failure = None, broken()

    async def close(self) -> None:
        line, self._line = self._line, None
        if line:
            await line.close()
        await self._tasks.close()
