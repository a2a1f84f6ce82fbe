"""The part that all sources share which answer one query at a time."""

import asyncio
import logging
import time
from abc import abstractmethod
from collections.abc import Callable

from metrics_adapter.sources.base import Failure, QueryT, Result, Source
from weir_core.errors import WeirError

MAX_READS_IN_FLIGHT = 16
"""For each identity, so that one slow system holds up no other."""

log = logging.getLogger(__name__)


def read_timeout(interval: float) -> float:
    return min(max(interval, 5.0), 30.0)


class PolledSource(Source[QueryT]):
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        self._slots = asyncio.Semaphore(MAX_READS_IN_FLIGHT)

    @abstractmethod
    async def read(self, query: QueryT, timeout: float) -> Result:
        """Ask once. May raise WeirError."""

    def watch(self, query: QueryT, interval: float, deliver: Callable[[Result], None]) -> Callable[[], None]:
        task = asyncio.create_task(self._poll(query, interval, deliver))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

        def stop() -> None:
            task.cancel()

        return stop

    async def _poll(self, query: QueryT, interval: float, deliver: Callable[[Result], None]) -> None:
        while True:
            started = time.monotonic()
            deliver(await self._attempt(query, read_timeout(interval)))
            await asyncio.sleep(max(started + interval - time.monotonic(), interval / 10))

    async def _attempt(self, query: QueryT, timeout: float) -> Result:
        try:
            await asyncio.wait_for(self._slots.acquire(), timeout)
        except TimeoutError:
            message = f"the server is too slow: {MAX_READS_IN_FLIGHT} reads, the limit, were under way for {timeout:g}s"
            return Failure("TooManyReads", message)
        try:
            async with asyncio.timeout(timeout + 1):  # the source's own deadline gives the better message
                return await self.read(query, timeout)
        except WeirError as error:
            return Failure(error.reason, error.message)
        except TimeoutError:
            return Failure("Timeout", f"the server gave no answer within {timeout:g}s")
        except Exception as error:  # a fault in one source must not end the adapter; its text may quote a reply
            log.error("%s failed with %s", type(self).__name__, type(error).__name__)
            return Failure("InternalError", f"reading failed with {type(error).__name__}; this is a bug in Weir")
        finally:
            self._slots.release()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
