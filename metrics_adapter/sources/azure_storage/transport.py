"""Requests as Azure's SDK needs them, through the guarded HTTP client."""

from collections.abc import Mapping

from weir_core.errors import TransientError
from weir_core.net.http import HttpClient, Reply

_LONGEST_REQUEST = 30.0
_REFUSED = "authentication failed ({}); check the key, SAS or identity, the clock and the account's network rules"
_DENIED = "the login lacks a right ({}); check its role, or the SAS's services and permissions"
_FAILURES = {
    "QueueNotFound": ("QueueNotFound", "the queue does not exist ({}); check its name"),
    "ContainerNotFound": ("ContainerNotFound", "the container does not exist ({}); check its name"),
    **dict.fromkeys(("BlobNotFound", "InvalidRange"), ("BlobNotFound", "the blob does not exist, or is empty ({})")),
    "ServerBusy": ("Throttled", "Azure throttles the requests ({}); raise refreshInterval"),
    **dict.fromkeys(
        ("AuthenticationFailed", "AuthorizationFailure", "InvalidAuthenticationInfo"),
        ("AuthenticationFailed", _REFUSED),
    ),
    **dict.fromkeys(
        (f"Authorization{what}Mismatch" for what in ("Permission", "ResourceType", "Service")),
        ("AccessDenied", _DENIED),
    ),
}


async def exchange(http: HttpClient, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> Reply:
    """A successful reply. Any other raises TransientError, so the SDK never retries, follows or quotes one."""
    reply = await http.request(
        method, url, timeout=_LONGEST_REQUEST, headers=headers, body=body, may_follow=lambda _: False
    )
    if (code := reply.headers.get("x-ms-error-code", "")) in _FAILURES:
        reason, message = _FAILURES[code]
        raise TransientError(reason, message.format(code))
    reply.raise_for_status()
    return reply
