"""One Redis server: a few sockets that are kept open, and a backoff for opening them."""

import asyncio
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from metrics_adapter.sources.library import Library
from metrics_adapter.sources.redial import Attempts
from metrics_adapter.sources.redis.replies import Address
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy

if TYPE_CHECKING:
    from metrics_adapter.sources.redis.link import Link

MAX_LINKS = 4
_DIAL_TIMEOUT = 4.0


@dataclass(frozen=True)
class Access:
    library: Library
    policy: AddressPolicy
    tls: ssl.SSLContext | None
    username: str | None
    password: str | None = field(repr=False)
    database: int = 0


class Node:
    def __init__(self, address: Address, access: Access) -> None:
        self._address, self._access = address, access
        self._idle: list[Link] = []
        self._turns = asyncio.Semaphore(MAX_LINKS)
        self._attempts = Attempts(first=0.2, longest=5)
        self._closed = False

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
        access = self._access
        module = await access.library.load()
        with self._attempts.one():
            link: Link = module.Link(access.username, access.password, access.database)
            try:
                await link.open(self._address, access.tls, access.policy, _DIAL_TIMEOUT)
            except BaseException:
                link.close()
                raise
        return link

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def close(self) -> None:
        self._closed = True
        self._drop_idle()
