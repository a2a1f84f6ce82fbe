"""Several servers of one HTTP system, of which one is asked for as long as it answers."""

import asyncio
import re
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from metrics_adapter.sources.base import Failure, QueryT, Result
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.net.http import encode_url
from weir_core.net.resolving import SILENT, most_telling
from weir_core.resources.access import URL_PATTERN, HttpSystem
from weir_core.sources.servers import MAX_FALLBACKS, RedundantSystem


def _at(endpoint: Endpoint, url: str) -> Endpoint:
    system = endpoint.system(HttpSystem).model_copy(update={"url": url})
    return replace(endpoint, spec=endpoint.spec.model_copy(update={endpoint.spec.system: system}))


class FallbackSource(PolledSource[QueryT]):
    def __init__(
        self,
        endpoint: Endpoint,
        open_one: Callable[[Endpoint], PolledSource[QueryT]],
        moves_on: Collection[str] = (),
        url: str = "",
    ) -> None:
        """The next server is asked when one is silent or failing, and for the reasons in `moves_on`.

        `url` stands in for the Connection's own. Raises WaitingError.
        """
        super().__init__(endpoint)
        system = endpoint.system(RedundantSystem)
        listed = [each.strip() for each in (endpoint.optional_text(system.url_from) or url).split(",")]
        if len(listed) > MAX_FALLBACKS + 1:
            raise WaitingError("InvalidConnection", f"urlFrom must hold at most {MAX_FALLBACKS + 1} URLs")
        urls = [*([system.url] if system.url else listed), *system.fallback_urls]
        # Checked before any client is made, since one that is made must be closed.
        if not all(re.fullmatch(URL_PATTERN, url) and encode_url(url) for url in urls):
            raise WaitingError("InvalidConnection", "urlFrom must hold http or https URLs with no credentials or query")
        if len({url.partition(":")[0] for url in urls}) > 1:
            raise WaitingError("InvalidConnection", "the URLs must all be https, or all http")
        self._servers = [self.own(open_one(_at(endpoint, url))) for url in urls]
        self._moves_on = {*SILENT, "UpstreamError", *moves_on}
        self._first = 0

    async def read(self, query: QueryT, timeout: float) -> Result:
        """A server may take all the time, since a query can be slow. The next read then begins with another."""
        deadline, first, failures = time.monotonic() + timeout, self._first, []
        for step in range(len(self._servers)):
            index = (first + step) % len(self._servers)
            result = await self._ask(index, query, deadline, timeout)
            if not isinstance(result, Failure) or result.reason not in self._moves_on:
                self._first = index
                return result
            failures.append(TransientError(result.reason, result.message))
            if result.reason == "Timeout":
                self._first = index + 1
                break
        raise most_telling(failures)

    async def _ask(self, index: int, query: QueryT, deadline: float, timeout: float) -> Result:
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await self._servers[index].read(query, timeout)
        except TransientError as error:
            return Failure(error.reason, error.message)
        except TimeoutError:
            return Failure("Timeout", f"the server gave no answer within {timeout:g}s")
