"""The Connection chooses between the client protocol and the monitoring endpoint."""

import itertools
import time
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Failure, Result, Source
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.nats.access import Access, read_access
from metrics_adapter.sources.nats.consumers import interpret
from metrics_adapter.sources.nats.monitoring import MonitoringSource
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.redial import Redial
from weir_core.endpoint import Endpoint
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.nats import NatsQuery

if TYPE_CHECKING:
    from metrics_adapter.sources.nats.client import NatsLine


class NatsSource(PolledSource[NatsQuery]):
    def __init__(self, access: Access, policy: AddressPolicy) -> None:
        super().__init__()
        self._access, self._policy = access, policy
        self._library = Library("nats.client", "nats-py", "nats")
        self._dials = itertools.count()
        self._line = Redial(self._dial)

    async def _dial(self) -> "NatsLine":
        client = await self._library.load()
        line: NatsLine = await client.connect(self._access, self._policy, next(self._dials))
        return line

    async def read(self, query: NatsQuery, timeout: float) -> Result:
        started, subject = time.monotonic(), f"{self._access.api}.CONSUMER.INFO.{query.stream}.{query.consumer}"
        answer = await self._line.ask(lambda line: line.request(subject), timeout)
        return answer if isinstance(answer, Failure) else interpret(answer, started)

    async def close(self) -> None:
        await super().close()
        await self._line.close()


class NatsDriver(Driver[NatsQuery]):
    unit = "messages"
    trial_query = NatsQuery(stream="weir-doctor", consumer="weir-doctor")
    harmless_in_trial = ("AccessDenied", "ConsumerNotFound", "StreamNotFound")  # no permission names this stream

    def open(self, endpoint: Endpoint) -> Source[NatsQuery]:
        system = endpoint.spec.nats
        assert system is not None
        if system.monitoring:
            return MonitoringSource(endpoint, system.monitoring, self.policy)
        return NatsSource(read_access(endpoint, system), self.policy)
