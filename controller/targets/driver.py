"""Carries a ScaleProxy out on its connector. All of Connect's I/O is here, so a slow Connect holds up no reconcile."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.runtime.conditions import Cause
from controller.targets.conflicts import WriterConflict
from controller.targets.tasks import STEADY_AFTER, UNASSIGNED_FOR, ConnectorState, may_write
from weir_core.backoff import backoff_delay
from weir_core.connectors import Connector
from weir_core.errors import TransientError, WeirError
from weir_core.pacing import wait_for_event
from weir_core.telemetry import Counter

_AT_REST = 5.0
_WHILE_MOVING = 0.5
_FIRST_PATIENCE = 3.0
"""Connect can answer 500 about a connector that it has only just made."""
_REPORT_AFTER = 10.0
"""How long a rebalance or a failing call goes unreported."""

_SETTLING = Cause("TasksSettling", "the next change waits until all the connector's tasks are running")
_WORKERS = Cause("WaitingForWorkers", "new tasks wait for new workers, for at most connector.workerWait")
_WRITES = Counter("weir_controller_connector_writes", "Changes of tasks.max that Connect accepted.")

log = logging.getLogger(__name__)


class Order(NamedTuple):
    tasks: int
    worker_wait: float = 0.0


@dataclass(frozen=True)
class Hooks:
    changed: Callable[[], None]
    wrote: Callable[[int, int], None]
    fence: Callable[[], None]
    workers_ready: Callable[[str, float], Awaitable[bool]]
    """Whether the workers, of this KafkaConnect if any, have caught up with an order of this monotonic time."""


class ConnectorDriver:
    def __init__(self, identity: object, connector: Connector, conflict: WriterConflict, hooks: Hooks) -> None:
        self.identity = identity
        self.connector = connector
        self.seen: ConnectorState | None = None
        self.error: WeirError | None = None
        """Why the connector cannot be read."""
        self.trouble: Cause | None = None
        """Why the order is not carried out."""
        self._conflict = conflict
        self._hooks = hooks
        self._order: Order | None = None
        self._ordered = self._pending_since = self._changed = math.inf
        self._configured_at = self._unassigned_since = math.inf
        self._missing_since = math.inf
        """Since when Connect has answered nothing but that there is no such connector."""
        self._strimzi_cluster = ""
        self._written: int | None = None
        self._wake = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    def order(self, order: Order | None) -> None:
        """None leaves the connector alone."""
        if order != self._order:
            if not (order and self._order and order.tasks == self._order.tasks):
                self._ordered = time.monotonic()
            self._order = order
            self._wake.set()

    def stop(self) -> asyncio.Task[None]:
        self._task.cancel()
        return self._task

    async def _run(self) -> None:
        failures, failing_since = 0, math.inf
        try:
            while True:
                self._wake.clear()
                before, read = (self.seen, self.trouble, str(self.error)), False
                try:
                    seen = await self._read()
                    read, self.error, self._missing_since = True, None, math.inf
                    self.trouble = await self._carry_out(seen)
                    failures, failing_since = 0, math.inf
                except WeirError as error:
                    failures, failing_since = failures + 1, min(failing_since, time.monotonic())
                    self._failed(error, read, time.monotonic() - failing_since)
                if before != (self.seen, self.trouble, str(self.error)):
                    self._hooks.changed()
                await wait_for_event(self._wake, backoff_delay(failures, longest=5) if failures else self._pause())
        except Exception:
            log.exception("following a connector")
            self.identity = None  # so that the reconciler starts another
            asyncio.get_running_loop().call_later(_AT_REST, self._hooks.changed)
        finally:
            await self.connector.close()

    def _pause(self) -> float:
        return _WHILE_MOVING if time.monotonic() - self._changed < 2 * STEADY_AFTER or self.trouble else _AT_REST

    def _failed(self, error: WeirError, read: bool, lasted: float) -> None:
        now, missing = time.monotonic(), error.reason == "ConnectorNotFound"
        self._missing_since = min(self._missing_since, now) if missing else math.inf
        # A worker that is catching up with the config topic, as after an outage, does not know every connector yet.
        passing = isinstance(error, TransientError) or (missing and now - self._missing_since < _REPORT_AFTER)
        if isinstance(error, TransientError) and lasted < _FIRST_PATIENCE:
            return
        if not read and not (passing and self.seen):
            self.seen, self.error = None, error
        elif not passing or lasted >= _REPORT_AFTER:
            self.trouble = Cause(error.reason, f"Kafka Connect: {error.message}")

    async def _read(self) -> ConnectorState:
        config, status = await self.connector.read()
        now, old = time.monotonic(), self.seen
        if old is None or (old.tasks_max, old.status) != (config.tasks_max, status):
            self._changed = now
        if old and self._order and config.tasks_max not in (None, old.tasks_max, self._written):
            self._conflict.saw_reset(config.tasks_max or 0, time.time())
        if old is None or old.tasks_max != config.tasks_max:
            self._configured_at = now
        unassigned = "UNASSIGNED" in (status.state, *status.tasks)
        self._unassigned_since = min(self._unassigned_since, now) if unassigned else math.inf
        self._strimzi_cluster = config.strimzi_cluster
        self.seen = ConnectorState(
            config.tasks_max,
            status,
            steady=now - self._changed >= STEADY_AFTER,
            current=now - self._configured_at >= self.connector.status_age,
            overdue=now - self._unassigned_since >= UNASSIGNED_FOR,
        )
        return self.seen

    async def _carry_out(self, seen: ConnectorState) -> Cause | None:
        order, now = self._order, time.monotonic()
        if order is None or order.tasks == seen.configured or seen.held:
            self._pending_since = math.inf
            return None
        self._pending_since = min(self._pending_since, now)
        waited = now - self._pending_since
        if not may_write(seen, order.tasks):
            return _SETTLING if not seen.settled and waited >= _REPORT_AFTER else None
        may_wait = order.tasks > seen.configured and waited < order.worker_wait
        if may_wait and not await self._hooks.workers_ready(self._strimzi_cluster, self._ordered):
            return _WORKERS
        if order != self._order:
            return None
        self._hooks.fence()
        self._written = order.tasks  # a write that times out may still land
        await self.connector.set_tasks(order.tasks)
        self.seen = replace(seen, tasks_max=order.tasks, steady=False, overdue=False)
        self._changed = self._configured_at = time.monotonic()
        self._pending_since = self._unassigned_since = math.inf
        _WRITES.inc()
        self._hooks.wrote(seen.configured, order.tasks)
        return None
