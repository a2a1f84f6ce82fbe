"""The part that all sources share which answer one query at a time."""

import asyncio
import logging
import math
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext
from functools import partial
from typing import Protocol, TypeVar

from metrics_adapter.sources.base import Failure, QueryT, Result, Source
from weir_core.endpoint import Endpoint
from weir_core.errors import WeirError
from weir_core.net.guard import guarded
from weir_core.net.large_replies import keeping_slot
from weir_core.tasks import Tasks

MAX_READS_IN_FLIGHT = 16
"""For each identity, so that one slow system holds up no other."""
_LONGEST_QUEUE = 3
"""How many timeouts a read may wait for its turn, while the reads ahead of it are being answered."""

log = logging.getLogger(__name__)


class Client(Protocol):
    async def close(self) -> None: ...


ClientT = TypeVar("ClientT", bound=Client)


def read_timeout(interval: float) -> float:
    return min(max(interval, 5.0), 30.0)


class PolledSource(Source[QueryT]):
    def __init__(self, endpoint: Endpoint | None) -> None:
        """Reads connect only where the endpoint may. There is none for a source that reads only the cluster."""
        self._guarded = partial(guarded, endpoint.policy) if endpoint else nullcontext
        self._tasks = Tasks()
        self._slots = asyncio.Semaphore(MAX_READS_IN_FLIGHT)
        self._answered = -math.inf
        self._clients = AsyncExitStack()

    def own(self, client: ClientT) -> ClientT:
        """Have `client` closed with this source, after its last read."""
        self._clients.push_async_callback(client.close)
        return client

    @abstractmethod
    async def read(self, query: QueryT, timeout: float) -> Result:
        """Ask once. May raise WeirError."""

    def watch(self, query: QueryT, interval: float, deliver: Callable[[Result], None]) -> Callable[[], None]:
        task = self._tasks.spawn(self._poll(query, interval, deliver))

        def stop() -> None:
            task.cancel()

        return stop

    async def _poll(self, query: QueryT, interval: float, deliver: Callable[[Result], None]) -> None:
        timeout = read_timeout(interval)
        while True:
            await self._take_slot(timeout, deliver)
            started = time.monotonic()  # after the queue, so that a burst of new queries stays spread out
            try:
                result = await self._attempt(query, timeout)
            finally:
                self._slots.release()
            if not (isinstance(result, Failure) and result.reason == "Timeout"):
                self._answered = time.monotonic()
            deliver(result)
            await asyncio.sleep(max(started + interval - time.monotonic(), interval / 10))

    async def _take_slot(self, timeout: float, deliver: Callable[[Result], None]) -> None:
        """Report a queue that is stuck or too long, but stay in it: going to the back could starve this query."""
        loop = asyncio.get_running_loop()
        alarm: asyncio.TimerHandle

        def check(waits: int) -> None:
            nonlocal alarm
            if waits < _LONGEST_QUEUE and time.monotonic() < self._answered + timeout:
                alarm = loop.call_later(timeout, check, waits + 1)
                return
            message = (
                f"the server is too slow for this many queries: all {MAX_READS_IN_FLIGHT} reads that may be under way "
                f"were taken for {waits * timeout:g}s; check the server, or raise refreshInterval"
            )
            deliver(Failure("TooManyReads", message))

        alarm = loop.call_later(timeout, check, 1)
        try:
            await self._slots.acquire()
        finally:
            alarm.cancel()

    async def _attempt(self, query: QueryT, timeout: float) -> Result:
        try:
            # The source's own deadline gives the better message. A large reply counts until it has been decoded.
            async with asyncio.timeout(timeout + 1), keeping_slot():
                with self._guarded():
                    return await self.read(query, timeout)
        except WeirError as error:
            return Failure(error.reason, error.message)
        except TimeoutError:
            return Failure("Timeout", f"the server gave no answer within {timeout:g}s")
        except Exception as error:  # a fault in one source must not end the adapter; its text may quote a reply
            log.error("%s failed with %s", type(self).__name__, type(error).__name__)
            return Failure("InternalError", f"reading failed with {type(error).__name__}; this is a bug in Weir")

    async def close(self) -> None:
        await self._tasks.close()
        with self._guarded():  # a client may connect to take its leave
            await self._clients.aclose()
