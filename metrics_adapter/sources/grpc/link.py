"""Keeps one channel to the addresses of a gRPC server that the policy permits."""

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from metrics_adapter.sources.library import Library
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.net.resolving import resolve, split_address
from weir_core.net.threads import in_thread
from weir_core.resources.access import HOST_PORT_PATTERN
from weir_core.sources.grpc import GrpcServer

if TYPE_CHECKING:
    from metrics_adapter.sources.grpc.channel import Channel

ChannelT = TypeVar("ChannelT", bound="Channel")

_MAX_ADDRESSES = 16
_LOOKUP_GAP = 1.0


def bearer(token: str | None) -> dict[str, str]:
    """The header for a token, if there is one. Raises WaitingError."""
    text = (token or "").strip()
    if not (text.isascii() and text.isprintable()):
        raise WaitingError("InvalidConnection", "the token or key must be one line of ASCII text")
    return {"authorization": f"Bearer {text}"} if text else {}


class Link(Generic[ChannelT]):
    def __init__(self, endpoint: Endpoint, module: str, kind: str, server_name: str | None = None) -> None:
        """`kind` is the Channel's class in `module`, which is loaded on first use. Does no I/O. Raises WaitingError."""
        system = endpoint.system(GrpcServer)
        self._address = system.address or (endpoint.optional_text(system.address_from) or "").strip()
        if not re.fullmatch(HOST_PORT_PATTERN, self._address):
            raise WaitingError("InvalidConnection", "addressFrom must hold HOST:PORT")
        endpoint.tls_context(system.tls)  # gRPC would not say what is wrong with a PEM text
        tls = system.tls
        self._pems = tls and [endpoint.optional_text(part) for part in (tls.ca, tls.cert, tls.key)]
        self._policy = endpoint.policy
        self._opening = asyncio.Lock()
        self._library = Library(module, "grpcio", "grpc")
        self._kind, self._authority = kind, server_name or self._address
        self._tls: Any = None
        self._channel: ChannelT | None = None
        self._addresses: list[str] = []
        self._looked_up = -math.inf
        self._in_doubt = False

    async def _open(self) -> ChannelT:
        kind = getattr(await self._library.load(), self._kind)
        if self._pems and self._tls is None:
            self._tls = await in_thread(kind.credentials, *self._pems)
        if self._channel is None or (self._in_doubt and time.monotonic() > self._looked_up + _LOOKUP_GAP):
            host, port = split_address(self._address)
            self._looked_up = time.monotonic()
            addresses = sorted(await resolve(host, port, self._policy))[:_MAX_ADDRESSES]
            self._in_doubt = False
            if addresses != self._addresses:
                await self.close()
                self._channel, self._addresses = kind(self._authority, addresses, port, self._tls), addresses
        assert self._channel is not None
        return self._channel

    @asynccontextmanager
    async def channel(self) -> AsyncIterator[ChannelT]:
        """After a failure to reach it, its name is looked up again. Raises WeirError."""
        async with self._opening:
            channel = await self._open()
        try:
            yield channel
        except TransientError as error:
            self._in_doubt |= error.reason in ("Unreachable", "Timeout", "TLSFailed")
            raise
        except (Exception, asyncio.CancelledError):
            # Closing a channel cancels its calls, which must not pass for the end of the task that made them.
            task = asyncio.current_task()
            if channel is self._channel or task is None or task.cancelling():
                raise
            raise TransientError("Unreachable", "the server has moved to another address") from None

    async def close(self) -> None:
        channel, self._channel, self._addresses = self._channel, None, []
        if channel:
            await channel.close()
