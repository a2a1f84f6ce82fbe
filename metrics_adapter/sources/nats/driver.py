"""The Connection chooses between the client protocol and the monitoring endpoint."""

import itertools
import time
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Failure, Result, Source
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.nats.access import read_access
from metrics_adapter.sources.nats.consumers import interpret
from metrics_adapter.sources.nats.monitoring import MonitoringSource
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.redial import Redial
from weir_core.endpoint import Endpoint
from weir_core.sources.nats import NatsQuery, NatsSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.nats.client import NatsLine


class NatsSource(PolledSource[NatsQuery]):
    def __init__(self, endpoint: Endpoint, system: NatsSystem) -> None:
        super().__init__(endpoint)
        self._access = read_access(endpoint, system)
        self._library = Library("nats.client", "nats-py", "nats")
        self._dials = itertools.count()
        self._line = self.own(Redial(self._dial))

    async def _dial(self) -> "NatsLine":
        client = await self._library.load()
        line: NatsLine = await client.connect(self._access, next(self._dials))
        return line

    async def read(self, query: NatsQuery, timeout: float) -> Result:
        started, subject = time.monotonic(), f"{self._access.api}.CONSUMER.INFO.{query.stream}.{query.consumer}"
        answer = await self._line.ask(lambda line: line.request(subject), timeout)
        return answer if isinstance(answer, Failure) else interpret(answer, started)


class NatsDriver(Driver[NatsQuery]):
    trial_query = NatsQuery(stream="weir-doctor", consumer="weir-doctor")
    harmless_in_trial = ("AccessDenied", "ConsumerNotFound", "StreamNotFound")  # no permission names this stream

    def open(self, endpoint: Endpoint) -> Source[NatsQuery]:
        system = endpoint.system(NatsSystem)
        if system.monitoring:
            return MonitoringSource(endpoint, system.monitoring)
        return NatsSource(endpoint, system)
