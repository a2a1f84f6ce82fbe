"""How to try a Connection, which may be good for only one of the account's services."""

import re

from weir_core.endpoint import Endpoint
from weir_core.sources.azure_storage import AzureBlobsQuery, AzureQueueQuery, AzureStorageQuery, AzureStorageSystem

HARMLESS = ("QueueNotFound", "ContainerNotFound", "AccessDenied")

_QUERIES = {
    "queue": AzureStorageQuery(queue=AzureQueueQuery(name="weir-doctor")),
    "blob": AzureStorageQuery(blobs=AzureBlobsQuery(container="weir-doctor")),
}


class Trial(AzureStorageQuery):
    """Stands for all of `trial_queries`, of which one must pass."""


def trial_queries(endpoint: Endpoint) -> list[AzureStorageQuery]:
    """For the services whose addresses the Connection names, or else for both."""
    system = endpoint.system(AzureStorageSystem)
    text = (endpoint.optional_text(system.connection_string) or "").lower()
    urls = {"queue": system.queue_url, "blob": system.blob_url}
    named = [kind for kind, url in urls.items() if url or f"{kind}endpoint=" in text]
    return [_QUERIES[kind] for kind in named or urls]


def is_for_one_resource(endpoint: Endpoint) -> bool:
    """Whether the login is the SAS of one queue or container. On any other, Azure refuses it as it does a wrong one."""
    system = endpoint.system(AzureStorageSystem)
    text = endpoint.optional_text(system.sas_token or system.connection_string) or ""
    fields = set(re.findall(r"(?:^|[?&=])(sig|ss)=", text.strip()))
    return fields == {"sig"}  # only an account's SAS lists services
