"""The guarded HTTP client as Azure Storage needs it: with the reply's headers, and with no redirects."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from yarl import URL

from weir_core.errors import TransientError
from weir_core.net.http import ClientError, HttpClient, Reply, _read_bounded, explain_failure

_LONGEST_REQUEST = 30.0
_REFUSED = "authentication failed ({}); check the key, SAS or identity, the clock and the account's network rules"
_DENIED = "the login lacks a right ({}); check its role, or the SAS's services and permissions"
_FAILURES = {
    "QueueNotFound": ("QueueNotFound", "the queue does not exist ({}); check its name"),
    "ContainerNotFound": ("ContainerNotFound", "the container does not exist ({}); check its name"),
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


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class StorageHttp(HttpClient):
    async def exchange(self, method: str, url: str, headers: Mapping[str, str], body: object) -> Answer:
        """A successful answer. Any other raises TransientError, so the SDK never retries, follows or quotes one."""
        try:
            async with (
                asyncio.timeout(_LONGEST_REQUEST),
                self._session.request(
                    method, URL(url, encoded=True), headers=headers, data=body, allow_redirects=False
                ) as response,
            ):
                answer = Answer(response.status, response.headers, await _read_bounded(response))
        except TimeoutError:
            raise TransientError("Timeout", f"the server gave no answer within {_LONGEST_REQUEST:g}s") from None
        except (ClientError, OSError, ValueError) as error:
            raise explain_failure(error) from None
        if (code := answer.headers.get("x-ms-error-code", "")) in _FAILURES:
            reason, message = _FAILURES[code]
            raise TransientError(reason, message.format(code))
        Reply(answer.status, b"").raise_for_status()
        return answer
