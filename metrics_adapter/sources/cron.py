"""A value that follows the clock."""

import time

from metrics_adapter.sources.base import Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.cron import window
from weir_core.kube.client import Kube
from weir_core.sources.cron import CronQuery


class CronSource(PolledSource[CronQuery]):
    def __init__(self, _kube: Kube) -> None:
        super().__init__(None)

    async def read(self, query: CronQuery, timeout: float) -> Result:
        is_open, _ = window(query.start, query.end, query.time_zone, time.time())
        return Sample(query.value if is_open else 0, time.monotonic())
