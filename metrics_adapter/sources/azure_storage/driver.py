"""Counts the messages in Azure Storage queues, and the blobs in containers."""

import asyncio
import time
from typing import TYPE_CHECKING

from metrics_adapter.sources.azure_storage.trial import HARMLESS, Trial, is_for_one_resource, trial_queries
from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError, WeirError
from weir_core.net.http import HttpClient
from weir_core.pacing import paced
from weir_core.patterns import Pattern
from weir_core.sources.azure_storage import (
    AzureBlobsQuery,
    AzureQueueQuery,
    AzureStorageQuery,
    AzureStorageSystem,
    glob_to_regex,
)

if TYPE_CHECKING:
    from metrics_adapter.sources.azure_storage.sdk import Account

MAX_PEEK = 32
"""Azure's own limit."""
PAGE_SIZE = 500
"""A page is decoded on the event loop."""
_SPARE_PAGES = 20
"""For pages that are short, or full of folders."""
_TRIAL_TIMEOUT = 4.0
"""Less than any read's, so that a silent service does not fail the other."""


async def _messages(account: "Account", query: AzureQueueQuery, started: float) -> Result:
    total = await account.count_messages(query.name)
    if query.visible_only and total:
        visible = await account.count_visible(query.name, MAX_PEEK)
        if visible < MAX_PEEK:
            return Sample(visible, started, in_flight=max(total - visible, 0), hides_in_flight=True)
        total = max(total, visible)
    return Sample(total, started)


async def _blobs(account: "Account", query: AzureBlobsQuery, started: float) -> Result:
    glob = Pattern(glob_to_regex(query.glob)) if query.glob else None
    listed = counted = pages = 0
    async for names in account.blob_names(query, PAGE_SIZE):
        wanted = names[: query.limit - listed]
        listed, pages = listed + len(names), pages + 1
        counted += sum([glob.found_in(name) async for name in paced(wanted)]) if glob else len(wanted)
        if listed > query.limit or pages > query.limit // PAGE_SIZE + _SPARE_PAGES:
            if counted:
                return Sample(counted, started, awake=True, at_least=True)
            message = f"none of the first {query.limit:,} entries, the limit, counts; narrow prefix, or raise limit"
            return Failure("TooManyBlobs", message)
    return Sample(counted, started)


class AzureStorageSource(PolledSource[AzureStorageQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(AzureStorageSystem)
        if system.workload_identity and not endpoint.shared:
            message = "only a ClusterConnection may use the pod's own Azure identity; give a key or a SAS"
            raise WaitingError("InvalidConnection", message)
        self._endpoint = endpoint
        self._http = self.own(HttpClient(endpoint.policy, endpoint.tls_context(system.tls)))
        self._library = Library("azure_storage.sdk", "Azure's SDK", "azure-storage")
        self._account: Account | None = None

    async def read(self, query: AzureStorageQuery, timeout: float) -> Result:
        sdk = await self._library.load()
        if isinstance(query, Trial):
            return await self._try()
        started = time.monotonic()
        account = self._account = self._account or self.own(sdk.Account(self._endpoint, self._http))
        try:
            if query.queue:
                return await _messages(account, query.queue, started)
            assert query.blobs is not None
            return await _blobs(account, query.blobs, started)
        except WeirError:
            raise
        except Exception as error:  # the SDK's errors quote replies
            if type(error).__name__ == "AzureSigningError":
                return Failure("InvalidConnection", "the account's key is not base64; check the Secret")
            return Failure("BadResponse", "the answer is not that of Azure Storage; check the URL")

    async def _try(self) -> Result:
        harmless = (*HARMLESS, "AuthenticationFailed") if is_for_one_resource(self._endpoint) else HARMLESS
        started, queries = time.monotonic(), trial_queries(self._endpoint)
        results = await asyncio.gather(*(self._attempt(query, _TRIAL_TIMEOUT) for query in queries))
        failures = [each for each in results if isinstance(each, Failure) and each.reason not in harmless]
        return failures[0] if len(failures) == len(results) else Sample(0, started)


class AzureStorageDriver(Driver[AzureStorageQuery]):
    trial_query = Trial(queue=AzureQueueQuery(name="weir-doctor"))

    def open(self, endpoint: Endpoint) -> AzureStorageSource:
        return AzureStorageSource(endpoint)
