"""The tasks wanted of a Kafka Connect cluster."""

import time

from metrics_adapter.sources.base import Driver, Result, Sample, Series
from metrics_adapter.sources.polling import PolledSource
from weir_core.connect import ConnectClient, ConnectorStatus, configured_tasks
from weir_core.endpoint import Endpoint
from weir_core.sources.kafka_connect import ConnectQuery


def tasks_wanted(configured: int | None, status: ConnectorStatus) -> int:
    """A connector that has settled wants the tasks that it made, however many more it is allowed."""
    if status.state == "STOPPED":
        return 0
    if configured is None or (status.tasks and status.state in ("RUNNING", "PAUSED", "FAILED")):
        return len(status.tasks)
    return max(configured, len(status.tasks))


class ConnectSource(PolledSource[ConnectQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = self.own(ConnectClient(endpoint))

    async def read(self, query: ConnectQuery, timeout: float) -> Result:
        started = time.monotonic()
        series = tuple(
            Series({"connector": name, "worker": status.worker}, tasks_wanted(configured_tasks(config), status))
            for name, (config, status) in (await self._client.connectors(timeout)).items()
        )
        return Sample(sum(part.value for part in series), started, series)


class ConnectDriver(Driver[ConnectQuery]):
    trial_query = ConnectQuery()

    def open(self, endpoint: Endpoint) -> ConnectSource:
        return ConnectSource(endpoint)
