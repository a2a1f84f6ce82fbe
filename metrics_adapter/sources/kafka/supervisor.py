"""Keeps the child process running, and carries messages to and from it."""

import asyncio
import contextlib
import logging
import os
import sys
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from metrics_adapter.sources.kafka import pipe
from weir_core.backoff import backoff_delay

log = logging.getLogger(__name__)

SILENT_BEATS = 8
"""A child that misses this many heartbeats is hung."""
_SETTLED = 30.0
_MESSAGES_A_TURN = 100


class Supervisor:
    """`state` gives the messages that bring a new child up to date; `lost` is told of each child's end."""

    def __init__(
        self,
        state: Callable[[], Iterable[pipe.Message]],
        receive: Callable[[pipe.Message], None],
        lost: Callable[[], Awaitable[None]],
    ) -> None:
        self._state, self._receive, self._lost = state, receive, lost
        self._process: asyncio.subprocess.Process | None = None
        self._outbox: deque[pipe.Message] = deque()
        self._posted = asyncio.Event()
        self._silent = 0
        self._task = asyncio.create_task(self._supervise())

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def send(self, message: pipe.Message) -> None:
        """Dropped while there is no child, since the next one starts from `state`."""
        if self._process:
            self._outbox.append(message)
            self._posted.set()

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def _supervise(self) -> None:
        failures = 0
        while True:
            began = time.monotonic()
            try:
                await self._run_child()
            except* (OSError, EOFError) as errors:
                hung = errors.subgroup(TimeoutError)
                log.warning("the Kafka reader %s; starting another", "hangs" if hung else "has stopped")
            except* Exception:
                log.exception("the Kafka reader's messages could not be handled; starting another")
            failures = 1 if time.monotonic() - began > _SETTLED else failures + 1
            await self._lost()
            await asyncio.sleep(backoff_delay(failures))

    async def _run_child(self) -> None:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "MALLOC_ARENA_MAX": "1"},
        )
        assert process.stdin
        assert process.stdout
        try:
            self._process, self._silent, self._outbox = process, 0, deque(self._state())
            async with asyncio.TaskGroup() as running:
                running.create_task(self._write(process.stdin))
                running.create_task(self._read(process.stdout))
                running.create_task(self._listen())
        finally:
            self._process = None
            self._outbox.clear()
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            process.stdin.close()
            await process.stdout.read()  # The end is reported only once the pipe is drained.
            await process.wait()

    async def _write(self, stdin: asyncio.StreamWriter) -> None:
        while True:
            self._posted.clear()
            while outbox := self._outbox:
                stdin.write(b"".join(pipe.pack(outbox.popleft()) for _ in range(min(len(outbox), _MESSAGES_A_TURN))))
                await stdin.drain()
                await asyncio.sleep(0)
            await self._posted.wait()

    async def _read(self, stdout: asyncio.StreamReader) -> None:
        while True:
            self._receive(await pipe.receive(stdout))
            self._silent = 0
            await asyncio.sleep(0)  # Reading what is already buffered would never let a request in.

    async def _listen(self) -> None:
        """Counts beats and not seconds, so that a pause of the server itself is not held against the child."""
        while self._silent < SILENT_BEATS:
            self._silent += 1
            await asyncio.sleep(pipe.HEARTBEAT)
        raise TimeoutError
