"""The active messages of Service Bus queues and subscriptions, from the management API's Atom feeds."""

from functools import partial
from xml.etree import ElementTree

from metrics_adapter.sources.azure_messaging import Namespace
from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.combine import COMBINE
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.rest import RestSource, no_data, segment
from weir_core.endpoint import Endpoint
from weir_core.net.large_replies import decode
from weir_core.patterns import Pattern
from weir_core.resources.access import HttpSystem
from weir_core.sources.azure_service_bus import ServiceBusQuery, ServiceBusSystem

PAGE_SIZE = 100
"""Azure's own limit."""
MAX_LISTED = 10_000

_ATOM = "{http://www.w3.org/2005/Atom}"
_NOT_FOUND = Failure("QueueNotFound", "there is no such queue, topic or subscription; create it or mend the name")
_REFUSALS = {
    401: Failure("AuthenticationFailed", "authentication failed (HTTP 401); check the login, which needs Manage"),
    404: _NOT_FOUND,
}


def _counts(body: bytes, kind: str) -> dict[str, float]:
    """By name, of the queues or the subscriptions in one entry or in a feed."""
    try:
        root = ElementTree.fromstring(body)
    except ElementTree.ParseError:
        raise ValueError from None
    if root.tag not in (f"{_ATOM}entry", f"{_ATOM}feed"):
        raise ValueError
    return {
        entry.findtext(f"{_ATOM}title", ""): int(found.findtext("{*}CountDetails/{*}ActiveMessageCount", ""))
        for entry in root.iter(f"{_ATOM}entry")
        for found in entry.iterfind(f"{_ATOM}content/{{*}}{kind}Description")
    }


def _active(count: float, started: float) -> Sample:
    """A message that a worker has locked is still active."""
    return Sample(count, started, tally=Tally(count, mixed=True))


def _path(name: str) -> str:
    return "".join(f"/{segment(step)}" for step in name.split("/"))


class ServiceBusSource(RestSource[ServiceBusQuery]):
    api = "Azure Service Bus"

    def __init__(self, endpoint: Endpoint) -> None:
        namespace = Namespace(endpoint, "https://servicebus.azure.net/")
        url = f"http{'s' * namespace.secure}://{namespace.host}"
        super().__init__(endpoint, namespace, HttpSystem(url=url, tls=endpoint.system(ServiceBusSystem).tls))
        self._entity = namespace.entity

    async def measure(self, query: ServiceBusQuery, started: float, timeout: float) -> Result:
        if self._entity and query == ServiceBusDriver.trial_query:  # its key may be for that queue or topic alone
            query = query.model_copy(update={"queue": self._entity})
        parent, kind = (f"{_path(query.topic)}/subscriptions", "Subscription") if query.topic else ("", "Queue")
        if not query.use_regex:
            # For a queue that does not exist, Azure answers 200 with an empty feed.
            found = await self._get(parent + _path(query.queue or query.subscription or ""), kind, timeout, {})
            return _active(sum(found.values()), started) if found else _NOT_FOUND
        pattern, listed = Pattern(query.pattern), dict[str, float]()
        for skip in range(0, MAX_LISTED + 1, PAGE_SIZE):
            page = await self._get(parent or "/$Resources/queues", kind, timeout, {"$skip": skip, "$top": PAGE_SIZE})
            listed |= {name: count for name, count in page.items() if pattern.found_in(name)}
            if len(page) < PAGE_SIZE:
                break
        else:
            return Failure("ResponseTooLarge", f"the list has over {MAX_LISTED:,} entries, the limit")
        if not listed:
            return no_data(query.on_empty, started, "no name matches the pattern", _NOT_FOUND.reason)
        return _active(COMBINE[query.operation](listed.values()), started)

    async def _get(self, path: str, kind: str, timeout: float, paging: dict[str, int]) -> dict[str, float]:
        reply = await self.request(path, timeout, parameters={"api-version": "2021-05", **paging}, refusals=_REFUSALS)
        return await decode(len(reply.body), partial(_counts, reply.body, kind))


class ServiceBusDriver(Driver[ServiceBusQuery]):
    trial_query = ServiceBusQuery(queue="weir-doctor")
    harmless_in_trial = (_NOT_FOUND.reason,)

    def open(self, endpoint: Endpoint) -> ServiceBusSource:
        return ServiceBusSource(endpoint)
