"""The URL's scheme chooses between AMQP and the management API."""

import time
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Failure, Result, Sample, Source
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.rabbitmq.address import Address, read_address
from metrics_adapter.sources.rabbitmq.management import ManagementSource
from metrics_adapter.sources.redial import Redial
from weir_core.endpoint import Endpoint
from weir_core.resources.access import Tls
from weir_core.sources.rabbitmq import RabbitQuery, RabbitSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.rabbitmq.amqp import AmqpLine


class AmqpSource(PolledSource[RabbitQuery]):
    def __init__(self, endpoint: Endpoint, address: Address) -> None:
        super().__init__(endpoint)
        tls = endpoint.system(RabbitSystem).tls or Tls()
        self._address = address
        self._tls = endpoint.tls_context(tls if address.secure else None)
        self._by_certificate = tls.cert is not None and not (address.login and address.login[1])
        self._library = Library("rabbitmq.amqp", "aiormq", "rabbitmq")
        self._line = self.own(Redial(self._dial))

    async def _dial(self) -> "AmqpLine":
        amqp = await self._library.load()
        line: AmqpLine = amqp.AmqpLine(self._address, self._tls, self._by_certificate)
        await line.open()
        return line

    async def read(self, query: RabbitQuery, timeout: float) -> Result:
        if query.needs_management:
            return Failure("InvalidQuery", "queuePattern and rates need the management API; the URL is for AMQP")
        started = time.monotonic()
        count = await self._line.ask(lambda line: line.ready(query.queue or ""), timeout)
        if isinstance(count, Failure):
            return count
        # `Ready` asks for no more than AMQP shows. `Length` does, so nothing may be concluded from its 0.
        in_flight = 0 if query.measure == "Ready" else None
        return Sample(count, started, tally=Tally(count), in_flight=in_flight, hides_in_flight=True)


class RabbitDriver(Driver[RabbitQuery]):
    trial_query = RabbitQuery(queue="weir-doctor")
    harmless_in_trial = ("QueueNotFound", "QueueAccessDenied")  # no permission names this queue

    def open(self, endpoint: Endpoint) -> Source[RabbitQuery]:
        address = read_address(endpoint)
        return (AmqpSource if address.amqp else ManagementSource)(endpoint, address)
