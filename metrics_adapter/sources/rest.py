"""The part that sources share whose server answers HTTP requests in JSON."""

import json
import math
import time
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import quote, urlencode

from metrics_adapter.sources.base import Failure, QueryT, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.http_system import HttpSystemClient, Signer
from weir_core.net.http import Reply, retry_after
from weir_core.net.large_replies import decode
from weir_core.resources.access import HttpSystem

LONGEST_PAUSE = 3600.0
"""A quota is often for an hour."""

WRONG_SHAPE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What comes of indexing into a reply of another shape."""

Refusals = Mapping[int, Failure]
"""What an HTTP status means for one request, where the server says more with it than HTTP does."""


def segment(name: str) -> str:
    """A user's name as one step of a path, so that it can lead nowhere else."""
    if name in ("", ".", ".."):
        raise TransientError("InvalidQuery", "a name in a URL's path cannot be empty, . or ..")
    return quote(name, safe="")


def number(found: object) -> float:
    """A number in a reply, which some servers write as text. Raises TypeError or ValueError."""
    if isinstance(found, bool) or not isinstance(found, int | float | str):
        raise TypeError
    return float(found)


def no_data(on_empty: str, started: float, what: str, reason: str = "EmptyResult") -> Result:
    """The result for a query with `onEmpty` that found nothing. `what` says so, like "the query gives no series"."""
    if on_empty == "Zero":
        return Sample(0.0, started, empty=True)
    return Failure(reason, f"{what}; mend it, or set onEmpty: Zero if that means no work")


class RestSource(PolledSource[QueryT]):
    """A subclass implements `measure`, and indexes into the replies: one of another shape becomes `BadResponse`."""

    api: ClassVar[str]
    """What should answer, like "Graphite's render API"."""
    redirects_to_peers: ClassVar[bool] = False
    """Whether a server sends a GET on to another of its cluster, where the login must then follow."""

    def __init__(self, endpoint: Endpoint, signer: Signer | None = None, system: HttpSystem | None = None) -> None:
        """`system` is for a Connection whose own model is no HttpSystem."""
        super().__init__(endpoint)
        system = system or endpoint.system(HttpSystem)
        self._http = self.own(HttpSystemClient(endpoint, system, signer, to_peers=self.redirects_to_peers))
        self._paused_until = -math.inf

    @abstractmethod
    async def measure(self, query: QueryT, started: float, timeout: float) -> Result:
        """`started` is the time for the Sample. All its requests share one deadline. May raise WeirError."""

    def pause_after(self, reply: Reply, now: float) -> float:
        """For how many seconds the server wants no request. `now` is by the wall clock."""
        asked = reply.headers.get("Retry-After", "") if reply.status in (403, 429, 503) else ""
        return retry_after(asked, now, LONGEST_PAUSE)

    async def read(self, query: QueryT, timeout: float) -> Result:
        try:
            return await self.measure(query, time.monotonic(), timeout)
        except WRONG_SHAPE:
            return Failure("BadResponse", f"the answer is not that of {self.api}; check the URL")

    async def request(
        self,
        path: str,
        timeout: float,
        *,
        parameters: Mapping[str, Any] | None = None,
        body: object = None,
        method: str = "",
        headers: Mapping[str, str] | None = None,
        refusals: Refusals | None = None,
    ) -> Reply:
        """A successful reply to a GET, or to a POST of `body` as JSON. `path` must be encoded. Raises TransientError.

        A quota is for the login, so a pause that one query is told of holds for all of this Connection's.
        """
        if (left := self._paused_until - time.monotonic()) > 0:
            raise _rate_limited(left)
        reply = await self._http.request(
            method or ("GET" if body is None else "POST"),
            f"{path}?{urlencode(parameters, doseq=True, quote_via=quote)}" if parameters else path,
            timeout=timeout,
            body=None if body is None else json.dumps(body).encode(),
            content_type="" if body is None else "application/json",
            headers=headers,
        )
        if pause := min(self.pause_after(reply, time.time()), LONGEST_PAUSE):
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
            if reply.status >= 400:
                raise _rate_limited(pause)
        if refusal := (refusals or {}).get(reply.status):
            raise TransientError(refusal.reason, refusal.message)
        reply.raise_for_status()
        return reply

    async def ask(self, path: str, timeout: float, **request: Any) -> Any:
        """The JSON of that reply, in which every number is a float."""
        reply = await self.request(path, timeout, **request)
        return await decode(len(reply.body), reply.json)


def _rate_limited(seconds: float) -> TransientError:
    within = "a minute" if seconds <= 60 else "an hour"  # a countdown would rewrite the condition at every read
    return TransientError("RateLimited", f"the server asked for a pause of up to {within}; raise refreshInterval")
