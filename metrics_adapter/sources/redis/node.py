"""One Redis server: a few sockets that are kept open, and a backoff for opening them."""

import asyncio
import ssl
import time
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from metrics_adapter.sources.redis.replies import Address
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.threads import in_thread

if TYPE_CHECKING:
    from metrics_adapter.sources.redis.link import Link

MAX_LINKS = 4
_DIAL_TIMEOUT = 4.0
_LONGEST_BACKOFF = 5.0


@dataclass(frozen=True)
class Access:
    policy: AddressPolicy
    tls: ssl.SSLContext | None
    username: str | None
    password: str | None = field(repr=False)
    database: int = 0


class Node:
    _link_class: "type[Link] | None" = None

    def __init__(self, address: Address, access: Access) -> None:
        self._address, self._access = address, access
        self._idle: list[Link] = []
        self._turns = asyncio.Semaphore(MAX_LINKS)
        self._failures = 0
        self._failure = ("", "")
        self._retry_at = 0.0
        self._closed = False

    @classmethod
    async def load(cls) -> "type[Link]":
        """Import redis-py, off the event loop."""
        if cls._link_class is None:
            cls._link_class = (await in_thread(import_module, "metrics_adapter.sources.redis.link")).Link
        return cls._link_class

    async def call(self, *command: str, asking: bool = False) -> object:
        """The reply, or a Redirect. Raises TransientError. The caller sets the deadline."""
        async with self._turns:
            if self._idle:
                try:
                    return await self._use(self._idle.pop(), command, asking)
                except TransientError as error:
                    if error.reason != "Unreachable":  # else the server may only have closed an idle socket
                        raise
            return await self._use(await self._open(), command, asking)

    async def _use(self, link: "Link", command: tuple[str, ...], asking: bool) -> object:
        try:
            if asking:
                await link.call("ASKING")
            return await link.call(*command)
        finally:
            if link.alive and not self._closed:
                self._idle.append(link)
            else:
                link.close()
                self._drop_idle()  # what broke or silenced one has most likely done so to all

    async def _open(self) -> "Link":
        if time.monotonic() < self._retry_at:
            raise TransientError(*self._failure)
        access = self._access
        link = (await self.load())(access.username, access.password, access.database)
        try:
            await link.open(self._address, access.tls, access.policy, _DIAL_TIMEOUT)
        except BaseException as error:
            link.close()
            if isinstance(error, TransientError):
                self._failures += 1
                self._failure = (error.reason, error.message)
                self._retry_at = time.monotonic() + backoff_delay(self._failures, longest=_LONGEST_BACKOFF)
            raise
        self._failures = 0
        return link

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def close(self) -> None:
        self._closed = True
        self._drop_idle()
