"""What every secret store gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from weir_core.errors import TransientError
from weir_core.net.http import Reply

TIMEOUT = 5.0
"""For one request."""
NOT_FOUND = "NotFound"

MAX_KEPT = 4096
"""The most leases or tokens that one login remembers."""

_LARGEST_REPLY = 256 << 10


@dataclass(frozen=True)
class Secret:
    """Its times are by `time.monotonic()`."""

    data: str | Mapping[str, Any] = field(repr=False)
    renew_at: float = math.inf
    """When it must be read again at the latest, to keep it alive or to replace it."""
    expires: float = math.inf


class Store(Protocol):
    async def read(self, ref: Any) -> Secret:
        """Raises WeirError, or whatever a reply of another shape causes."""

    async def close(self) -> None: ...


def document_in(reply: Reply) -> Any:
    """Raises TransientError."""
    if reply.status in (403, 404):
        reply.json()  # a gateway's own page is an outage, and no word on the secret
    if reply.status == 404:
        raise TransientError(NOT_FOUND, "the store has no such secret; check the reference")
    if reply.status == 429:
        raise TransientError("RateLimited", "the store has too many requests; raise secretStores.refreshInterval")
    reply.raise_for_status()
    if len(reply.body) > _LARGEST_REPLY:
        raise TransientError("ResponseTooLarge", f"the answer is over the limit of {_LARGEST_REPLY >> 10} KiB")
    return reply.json()
