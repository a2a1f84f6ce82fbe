"""A cache that Weir can work without, so that it may lack the permission for good."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TypeVar

from weir_core.backoff import backoff_delay
from weir_core.kube.client import ApiError
from weir_core.kube.informer import Informer

T = TypeVar("T")

log = logging.getLogger(__name__)


class OptionalInformer(Informer[T]):
    """When it is refused, it says so once, and asks again up to a minute apart."""

    def refused(self, namespace: str) -> bool:
        return any(scope in ("", namespace) for _, scope in self._refusals)

    @cached_property
    def _refusals(self) -> dict[tuple[str, str], int]:
        """How many in a row, by verb and scope."""
        return {}

    async def _list(self, scope: str) -> None:
        await self._once_allowed("list", super()._list, scope)

    async def _watch(self, scope: str) -> None:
        await self._once_allowed("watch", super()._watch, scope)

    async def _once_allowed(self, verb: str, call: Callable[[str], Awaitable[None]], scope: str) -> None:
        while True:
            count = self._refusals.pop((verb, scope), 0)
            try:
                return await call(scope)
            except ApiError as error:
                if error.status != 403:
                    raise
                log.log(logging.DEBUG if count else logging.WARNING, "watching %s: %s", self._kind.plural, error)
            self._refusals[verb, scope] = count + 1
            await asyncio.sleep(backoff_delay(count + 1, first=1, longest=60))
