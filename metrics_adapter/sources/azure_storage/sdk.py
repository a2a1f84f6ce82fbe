"""The only module that imports Azure's SDK. Importing it is slow. All that the SDK sends goes through `exchange`."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from typing import Any

from azure.core.credentials import AzureNamedKeyCredential, AzureSasCredential
from azure.core.pipeline.policies import ContentDecodePolicy
from azure.core.pipeline.transport import AsyncHttpResponse, AsyncHttpTransport
from azure.core.utils import case_insensitive_dict
from azure.storage.blob.aio import BlobServiceClient
from azure.storage.queue.aio import QueueServiceClient

from metrics_adapter.sources.azure_storage.transport import exchange
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply
from weir_core.net.renewal import Renewed
from weir_core.net.threads import in_thread
from weir_core.net.tls import client_context
from weir_core.sources.azure_storage import AzureBlobsQuery, AzureStorageSystem, WorkloadIdentity

_API_VERSION = "2021-02-12"
"""The SDK's default is its newest, which some regions and emulators do not have yet."""
_SCOPE = "https://storage.azure.com/.default"
_TOKEN_DEADLINE = 10.0

logging.getLogger("azure").setLevel(logging.CRITICAL)  # it logs URLs and replies


class _Response(AsyncHttpResponse):  # type: ignore[misc]
    def __init__(self, request: Any, reply: Reply) -> None:
        super().__init__(request, None)
        self.status_code = reply.status
        self.headers = case_insensitive_dict(reply.headers.items())
        self.content_type = reply.headers.get("Content-Type")
        self.content = reply.body

    def body(self) -> bytes:
        return self.content


class _Transport(AsyncHttpTransport):  # type: ignore[misc]
    def __init__(self, http: HttpClient) -> None:
        self._http = http

    async def send(self, request: Any, **_: Any) -> Any:
        answer = await exchange(self._http, request.method, request.url, dict(request.headers), request.body)
        return _Response(request, answer)

    async def open(self) -> None:
        """The SDK has no say in the life of the HTTP client."""

    async def close(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        pass


class _PodIdentity:
    """Workload identity alone: the SDK's default chain would also run programs and ask the node's metadata service."""

    def __init__(self, identity: WorkloadIdentity, policy: AddressPolicy) -> None:
        self._identity = identity
        self._http = HttpClient(policy, client_context())
        self._token = Renewed(self._fetch)

    async def get_token(self, *_: str, **__: object) -> Any:
        return await self._token.get()

    def _credential(self) -> Any:
        from azure.identity.aio import WorkloadIdentityCredential

        ids = {"client_id": self._identity.client_id, "tenant_id": self._identity.tenant_id}
        return WorkloadIdentityCredential(**ids, transport=_Transport(self._http), retry_total=0)

    async def _fetch(self) -> tuple[Any, float]:
        try:
            async with asyncio.timeout(_TOKEN_DEADLINE):
                token = await (await in_thread(self._credential)).get_token(_SCOPE)
        except Exception as error:
            cause = error.message if isinstance(error, TransientError) else type(error).__name__
            message = f"authentication failed: Entra ID gave no token ({cause}); check the adapter's workload identity"
            raise TransientError("AuthenticationFailed", message) from None
        return token, token.expires_on - time.time()

    async def close(self) -> None:
        await self._token.close()
        await self._http.close()


class Account:
    """Its methods raise WeirError, or whatever the SDK makes of an answer that is not Azure's."""

    def __init__(self, endpoint: Endpoint, http: HttpClient) -> None:
        self._system = system = endpoint.system(AzureStorageSystem)
        self._endpoint = endpoint
        self._transport = _Transport(http)
        self._identity = _PodIdentity(system.workload_identity, endpoint.policy) if system.workload_identity else None
        self._services: dict[str, Any] = {}

    def _service(self, kind: str) -> Any:
        """Made on first use, since a connection string may hold the address of only one of them."""
        if kind not in self._services:
            try:
                service = self._open(kind)
            except (TypeError, ValueError):
                message = f"the Connection gives no usable address and login for the {kind} service; check its Secret"
                raise WaitingError("InvalidConnection", message) from None
            if service.scheme != "https" and (self._system.tls or self._identity):
                raise WaitingError("InvalidConnection", f"tls and workloadIdentity need an https URL for {kind}s")
            self._services[kind] = service
        return self._services[kind]

    def _open(self, kind: str) -> Any:
        system, text = self._system, self._endpoint.text
        client, url = (
            (QueueServiceClient, system.queue_url) if kind == "queue" else (BlobServiceClient, system.blob_url)
        )
        options = {"transport": self._transport, "api_version": _API_VERSION, "retry_total": 0}
        if system.connection_string:
            return client.from_connection_string(text(system.connection_string).strip("\ufeff \t\r\n"), **options)
        credential: Any = self._identity
        if system.account_key:
            credential = AzureNamedKeyCredential(system.account_name, text(system.account_key).strip())
        elif system.sas_token:
            credential = AzureSasCredential(text(system.sas_token).strip())
        url = url or f"https://{system.account_name}.{kind}.{system.endpoint_suffix or 'core.windows.net'}"
        return client(url, credential, **options)

    async def count_messages(self, queue: str) -> int:
        properties = await self._service("queue").get_queue_client(queue).get_queue_properties()
        return int(properties.approximate_message_count)

    async def count_visible(self, queue: str, most: int) -> int:
        return len(await self._service("queue").get_queue_client(queue).peek_messages(most))

    async def blob_names(self, query: AzureBlobsQuery, page_size: int) -> AsyncIterator[list[str]]:
        """Page by page. `walk_blobs` would hold the event loop far longer, to decode every property of each blob."""
        container = self._service("blob").get_container_client(query.container)
        level = {} if query.recursive else {"delimiter": query.delimiter}
        replies: list[Any] = []
        pages = container.list_blob_names(
            name_starts_with=query.prefix, results_per_page=page_size, params=level, raw_response_hook=replies.append
        )
        async for page in (reader := pages.by_page()):
            if reader.container is None:  # any other XML would pass for an empty list
                raise ValueError
            # An account with a hierarchical namespace lists its folders as blobs. The SDK drops what tells them apart.
            folders = {
                blob.findtext("Name")
                for blob in replies.pop().context[ContentDecodePolicy.CONTEXT_NAME].iter("Blob")
                if blob.findtext("Properties/ResourceType") == "directory"
            }
            yield [name async for name in page if name not in folders]

    async def close(self) -> None:
        if self._identity:
            await self._identity.close()
