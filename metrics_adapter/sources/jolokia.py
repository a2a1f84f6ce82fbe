"""The part that ActiveMQ Classic and Artemis share: a queue's MBean, read through Jolokia."""

from abc import abstractmethod
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, no_data, number
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.resources.access import HttpSystem
from weir_core.sources.jolokia import BrokerQueue

QueueT = TypeVar("QueueT", bound=BrokerQueue)

_DENIED = Failure(
    "AccessDenied", "Jolokia denies access; check the login, and set an Origin header that jolokia-access.xml allows"
)


class JolokiaSource(RestSource[QueueT]):
    api = "Jolokia"
    total: ClassVar[str]
    """The queue's attribute that counts each message until it is acknowledged."""
    delivered: ClassVar[str]
    """The one that counts those of them which consumers hold."""
    serving: ClassVar[tuple[str, bool]]
    """An attribute of the broker, and its value unless the broker is a standby."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        given = any(header.name.lower() == "origin" for header in endpoint.system(HttpSystem).headers)
        # Jolokia refuses an https origin on a request that a proxy has decrypted.
        self._origin = {} if given else {"Origin": f"http://{urlsplit(self._http.url).netloc}"}

    @abstractmethod
    def mbeans(self, query: QueueT) -> tuple[str, str]:
        """The broker's name in JMX, and what the queue's adds to it."""

    async def measure(self, query: QueueT, started: float, timeout: float) -> Result:
        broker, queue = self.mbeans(query)
        if (counts := await self._attributes(f"{broker},{queue}", [self.total, self.delivered], timeout)) is not None:
            total = number(counts[self.total])
            return Sample(total, started, in_flight=max(min(number(counts[self.delivered]), total), 0))
        attribute, serves = self.serving
        if (state := await self._attributes(broker, [attribute], timeout)) is None:
            return Failure("NotFound", f"there is no broker {query.broker} at this URL; mend its name")
        if state[attribute] is not serves:
            return Failure("UpstreamError", "this broker is a standby, which has no queues; ask the active one")
        return no_data(query.on_empty, started, f"the broker has no queue {query.queue}", "QueueNotFound")

    async def _attributes(self, mbean: str, names: list[str], timeout: float) -> Any:
        """None if there is no such MBean. Jolokia gives its own status in the body."""
        body = {"type": "read", "mbean": mbean, "attribute": names}
        answer = await self.ask("/", timeout, body=body, headers=self._origin, refusals={403: _DENIED})
        if answer["status"] == 200:
            return dict(answer["value"])
        if answer["status"] == 403:
            raise TransientError(_DENIED.reason, _DENIED.message)
        if answer["error_type"] == "javax.management.InstanceNotFoundException":
            return None
        message = f"Jolokia cannot read the MBean (status {number(answer['status']):g}); check the login's rights"
        raise TransientError("UpstreamError", message)
