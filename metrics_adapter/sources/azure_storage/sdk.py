"""The only module that imports Azure's SDK. Importing it is slow. All that the SDK sends goes through `exchange`."""

import logging
from collections.abc import AsyncIterator
from types import SimpleNamespace
from typing import Any

from azure.core.credentials import AccessToken, AzureNamedKeyCredential, AzureSasCredential
from azure.core.pipeline.policies import ContentDecodePolicy
from azure.core.pipeline.transport import AsyncHttpResponse, AsyncHttpTransport
from azure.core.utils import case_insensitive_dict
from azure.storage.blob.aio import BlobServiceClient
from azure.storage.queue.aio import QueueServiceClient

from metrics_adapter.sources.azure_storage.transport import exchange
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.entra import EntraTokens
from weir_core.net.http import HttpClient, Reply
from weir_core.sources.azure_storage import AzureBlobsQuery, AzureStorageSystem

_API_VERSION = "2021-02-12"
"""The SDK's default is its newest, which some regions and emulators do not have yet."""
_SMALL_BLOB = 16 << 10

logging.getLogger("azure").setLevel(logging.CRITICAL)  # it logs URLs and replies


class _Response(AsyncHttpResponse):  # type: ignore[misc]
    def __init__(self, request: Any, reply: Reply) -> None:
        super().__init__(request, None)
        self.status_code = reply.status
        self.headers = case_insensitive_dict(reply.headers.items())
        self.content_type = reply.headers.get("Content-Type")
        self.content = reply.body
        self.is_stream_consumed = True

    def body(self) -> bytes:
        return self.content

    def stream_download(self, *_: object, **__: object) -> Any:
        return SimpleNamespace(response=self, content_length=len(self.content))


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


class _Credential:
    """The SDK's own credentials would also run programs and ask the node's metadata service."""

    def __init__(self, tokens: EntraTokens) -> None:
        self._tokens = tokens

    async def get_token(self, *_: str, **__: object) -> Any:
        return AccessToken(await self._tokens.token(), 0)  # so the SDK keeps none, and asks each time


class Account:
    """Its methods raise WeirError, or whatever the SDK makes of an answer that is not Azure's."""

    def __init__(
        self, endpoint: Endpoint, system: AzureStorageSystem, http: HttpClient, tokens: EntraTokens | None
    ) -> None:
        self._system = system
        self._endpoint = endpoint
        self._transport = _Transport(http)
        self._identity = tokens and _Credential(tokens)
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
                raise WaitingError("InvalidConnection", f"tls and a login with Entra ID need an https URL for {kind}s")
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

    async def peek(self, queue: str, most: int) -> list[float | None]:
        """When each of the first visible messages was sent. None for one that a worker has had before."""
        messages = await self._service("queue").get_queue_client(queue).peek_messages(most)
        return [None if each.dequeue_count else each.inserted_on.timestamp() for each in messages]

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

    async def blob_metadata(self, container: str, name: str) -> dict[str, str]:
        return dict((await self._service("blob").get_blob_client(container, name).get_blob_properties()).metadata)

    async def small_blob(self, container: str, name: str) -> bytes:
        """A larger one is cut short."""
        download = await self._service("blob").get_blob_client(container, name).download_blob(0, _SMALL_BLOB)
        return bytes(await download.readall())
