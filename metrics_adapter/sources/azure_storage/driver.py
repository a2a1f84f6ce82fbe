"""Counts the messages in Azure Storage queues, and the blobs in containers."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from metrics_adapter.sources.azure_storage.trial import HARMLESS, Trial, is_for_one_resource, trial_queries
from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError, WeirError
from weir_core.logins.entra import EntraTokens
from weir_core.net.http import HttpClient
from weir_core.pacing import paced
from weir_core.patterns import Pattern
from weir_core.sources.azure_storage import (
    AzureBlobsQuery,
    AzureQueueQuery,
    AzureStorageQuery,
    AzureStorageSystem,
    MeteredAzureQuery,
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


async def _messages(account: "Account", query: AzureQueueQuery, started: float, *, metered: bool) -> Result:
    total = await account.count_messages(query.name)
    if not (query.visible_only or metered):
        return Sample(total, started)
    sent = await account.peek(query.name, MAX_PEEK) if total else []
    visible, total = len(sent), max(total, len(sent))
    age = max((time.time() - each for each in sent if each), default=None)
    if visible == MAX_PEEK:
        return Sample(total, started, tally=Tally(total, mixed=True, age=age))
    if not query.visible_only:
        return Sample(total, started, tally=Tally(visible, total - visible, age=age))
    return Sample(
        visible, started, tally=Tally(visible, age=age), in_flight=total - visible, hides_in_flight=bool(total)
    )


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


class LazyAccount:
    """A storage account, whose SDK is loaded on first use."""

    def __init__(self, endpoint: Endpoint, system: AzureStorageSystem) -> None:
        """Does no I/O. Raises WaitingError."""
        self._endpoint, self._system = endpoint, system
        tls, login = endpoint.tls_context(system.tls), system.entra_login
        self._tokens = login and EntraTokens(endpoint, login, "https://storage.azure.com")
        self._http = HttpClient(endpoint.policy, tls)
        self._library = Library("azure_storage.sdk", "Azure's SDK", "azure-storage")
        self._account: Account | None = None

    @asynccontextmanager
    async def opened(self) -> AsyncIterator["Account"]:
        """Any failure in the block becomes a WeirError, since the SDK's errors quote replies."""
        sdk = await self._library.load()
        self._account = self._account or sdk.Account(self._endpoint, self._system, self._http, self._tokens)
        try:
            yield self._account
        except WeirError:
            raise
        except Exception as error:
            if type(error).__name__ == "AzureSigningError":
                raise WaitingError("InvalidConnection", "the account's key is not base64; check the Secret") from None
            raise TransientError("BadResponse", "the answer is not that of Azure Storage; check the URL") from None

    async def close(self) -> None:
        await self._http.close()
        if self._tokens:
            await self._tokens.close()


class AzureStorageSource(PolledSource[AzureStorageQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._endpoint = endpoint
        self._account = self.own(LazyAccount(endpoint, endpoint.system(AzureStorageSystem)))

    async def read(self, query: AzureStorageQuery, timeout: float) -> Result:
        async with self._account.opened() as account:
            if isinstance(query, Trial):
                return await self._try()
            if query.queue:
                return await _messages(
                    account, query.queue, time.monotonic(), metered=isinstance(query, MeteredAzureQuery)
                )
            assert query.blobs is not None
            return await _blobs(account, query.blobs, time.monotonic())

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
