"""The events after a consumer group's checkpoints."""

import re
import time
from functools import partial

from metrics_adapter.sources.azure_event_hubs import checkpoints
from metrics_adapter.sources.azure_event_hubs.management import MAX_REQUESTS, session
from metrics_adapter.sources.azure_messaging import Namespace
from metrics_adapter.sources.azure_storage.driver import LazyAccount
from metrics_adapter.sources.base import Driver, Failure, Note, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.reasons import GROUP_NOT_FOUND
from metrics_adapter.sources.rest import WRONG_SHAPE
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WeirError
from weir_core.net.tls import client_context
from weir_core.sources.azure_event_hubs import NAME_PATTERN, EventHubsQuery, EventHubsSystem
from weir_core.tasks import in_batches

_BLOBS_AT_ONCE = 16
_NO_BLOB = ("BlobNotFound", "ContainerNotFound")
_NO_CHECKPOINTS = Note(
    GROUP_NOT_FOUND, "the group has no checkpoint; check consumerGroup, container and checkpointFormat"
)


class EventHubsSource(PolledSource[EventHubsQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(EventHubsSystem)
        tls = endpoint.tls_context(system.tls)
        self._namespace = self.own(Namespace(endpoint, "https://eventhubs.azure.net/"))
        self._tls = (tls or client_context()) if self._namespace.secure else None
        self._storage = self.own(LazyAccount(endpoint, system.checkpoint_store))

    async def read(self, query: EventHubsQuery, timeout: float) -> Result:
        entity = self._namespace.entity
        if entity and query.event_hub and entity.lower() != query.event_hub.lower():
            return Failure("InvalidConnection", "the connection string's EntityPath names another event hub")
        try:
            return await self._measure(query, entity or query.event_hub or "weir-doctor", time.monotonic())
        except WRONG_SHAPE:
            return Failure("BadResponse", "the answer is not that of Event Hubs; check the address")

    async def _measure(self, query: EventHubsQuery, hub: str, started: float) -> Result:
        audience = f"sb://{self._namespace.host}/{hub}"
        token = await self._namespace.token(audience)
        kind = "jwt" if self._namespace.entra else "servicebus.windows.net:sastoken"
        read = {"operation": "READ", "name": hub, "security_token": token}
        async with session(self._namespace.host, self._tls) as hubs:
            await hubs.ask("$cbs", [{"operation": "put-token", "type": kind, "name": audience}], token)
            (found,) = await hubs.ask("$management", [read | {"type": "com.microsoft:eventhub"}])
            ids = found["partition_ids"]
            if not 0 < len(ids) <= MAX_REQUESTS or not all(re.fullmatch(NAME_PATTERN, each) for each in ids):
                raise ValueError
            blobs = [checkpoints.blob_name(query, self._namespace.host, hub, each) for each in ids]
            # First, so that none is newer than its partition's end.
            done = await in_batches(partial(self._checkpoint, query), blobs, _BLOBS_AT_ONCE)
            requests = [read | {"type": "com.microsoft:partition", "partition": each} for each in ids]
            lag = sum(map(checkpoints.lag, await hubs.ask("$management", requests), done))
        notes = (_NO_CHECKPOINTS,) if lag and set(done) == {None} else ()
        return Sample(lag, started, partitions=len(ids), notes=notes)

    async def _checkpoint(self, query: EventHubsQuery, name: str) -> int | None:
        try:
            async with self._storage.opened() as account:
                if query.checkpoint_format == "BlobMetadata":
                    return checkpoints.sequence_number(await account.blob_metadata(query.container, name))
                return checkpoints.in_lease(await account.small_blob(query.container, name))
        except WeirError as error:
            if error.reason in _NO_BLOB:
                return None
            raise TransientError(error.reason, f"checkpointStore: {error.message}") from None


class EventHubsDriver(Driver[EventHubsQuery]):
    trial_query = EventHubsQuery(container="weir-doctor")
    harmless_in_trial = ("EventHubNotFound",)

    def open(self, endpoint: Endpoint) -> EventHubsSource:
        return EventHubsSource(endpoint)
