"""Trying a Connection from where the adapter stands, for `weir doctor`."""

import asyncio
import time

from metrics_adapter.catalog.queries import WARMING, Queries
from metrics_adapter.sources.base import Failure
from metrics_adapter.status import StatusError
from weir_core.connections import Connections
from weir_core.errors import WeirError
from weir_core.kube.kinds import Key

_MAX_AT_ONCE = 16
_PATIENCE = 12.0


class Checks:
    def __init__(self, connections: Connections, queries: Queries) -> None:
        self._connections = connections
        self._queries = queries
        self._slots = asyncio.Semaphore(_MAX_AT_ONCE)

    async def check(self, connection: Key) -> Failure | None:
        """A key with no namespace is a ClusterConnection's."""
        if self._slots.locked():
            raise StatusError(429, f"{_MAX_AT_ONCE} checks, the limit, are under way")
        async with self._slots:
            try:
                await self._connections.first_reads(connection)
                endpoint = self._connections.resolve_own(connection)
                driver = self._queries.driver(endpoint.spec.system)
                running = self._queries.acquire(endpoint, driver.trial_query)
            except WeirError as error:
                return Failure(error.reason, error.message)
            try:
                await running.first_result(_PATIENCE)
                result = running.result(time.monotonic())
            finally:
                self._queries.release(running)
        if result is WARMING or (isinstance(result, Failure) and result.reason == "Stale"):
            return Failure("Timeout", "the server gave no answer")
        return result if isinstance(result, Failure) and result.reason not in driver.harmless_in_trial else None
