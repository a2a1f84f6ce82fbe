"""Credentials that expire."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from weir_core.errors import TransientError

T = TypeVar("T")

_RENEW_AT = 0.75
_FIRST_RETRY = 2.0
_LAST_RETRY = 30.0


class Renewed(Generic[T]):
    """Hands out one credential, and renews it in the background once three quarters of its life have passed.

    `fetch` returns a credential and its lifetime in seconds, or raises TransientError. It must have its own deadline.
    """

    def __init__(
        self, fetch: Callable[[], Awaitable[tuple[T, float]]], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._fetch = fetch
        self._clock = clock
        self._value: T | None = None
        self._fetching: asyncio.Task[None] | None = None
        self._failure = ("", "")
        self._retry = _FIRST_RETRY
        self._fetched = self._expires = self._next_fetch = -math.inf

    async def get(self) -> T:
        """Raises TransientError. A slow or failed renewal goes unnoticed while the old credential lasts."""
        if self._fetching is None and self._clock() >= self._next_fetch:
            self._fetching = asyncio.create_task(self._renew())
        if self._fetching and self._clock() >= self._expires:
            await asyncio.wait([self._fetching])  # unlike a plain await, a caller who gives up does not cancel it
        if self._value is None or self._clock() >= self._expires:
            raise TransientError(*self._failure)
        return self._value

    def refused(self) -> None:
        """A server did not take the credential, which may have been revoked. Renew it early, but not in a loop."""
        self._next_fetch = min(self._next_fetch, self._fetched + _LAST_RETRY)

    async def _renew(self) -> None:
        self._fetched = started = self._clock()
        self._failure = ("AuthenticationFailed", "the issuer gave no live credential")
        try:
            self._value, lifetime = await self._fetch()
        except TransientError as error:
            self._failure = (error.reason, error.message)
        else:
            self._expires = started + lifetime
            if self._clock() < self._expires:
                self._next_fetch, self._retry = started + lifetime * _RENEW_AT, _FIRST_RETRY
        finally:
            self._fetching = None
            if self._next_fetch <= started:
                self._next_fetch, self._retry = self._clock() + self._retry, min(2 * self._retry, _LAST_RETRY)

    async def close(self) -> None:
        if fetching := self._fetching:
            fetching.cancel()
            await asyncio.wait([fetching])
