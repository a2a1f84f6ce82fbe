"""Keeps one channel to the addresses of a plug-in that the policy permits."""

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from metrics_adapter.sources.library import Library
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.net.resolving import resolve, split_address
from weir_core.net.threads import in_thread
from weir_core.resources.access import HOST_PORT_PATTERN
from weir_core.sources.grpc import GrpcSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.grpc.wire import Plugin

_MAX_ADDRESSES = 16
_LOOKUP_GAP = 1.0


class Link:
    def __init__(self, endpoint: Endpoint) -> None:
        """Does no I/O. Raises WaitingError."""
        system = endpoint.system(GrpcSystem)
        self._address = system.address or (endpoint.optional_text(system.address_from) or "").strip()
        if not re.fullmatch(HOST_PORT_PATTERN, self._address):
            raise WaitingError("InvalidConnection", "addressFrom must hold HOST:PORT")
        endpoint.tls_context(system.tls)  # gRPC would not say what is wrong with a PEM text
        tls = system.tls
        self._pems = tls and [endpoint.optional_text(part) for part in (tls.ca, tls.cert, tls.key)]
        self._policy = endpoint.policy
        self._opening = asyncio.Lock()
        self._library = Library("grpc.wire", "grpcio", "grpc")
        self._tls: Any = None
        self._plugin: Plugin | None = None
        self._addresses: list[str] = []
        self._looked_up = -math.inf
        self._in_doubt = False

    async def _open(self) -> "Plugin":
        wire = await self._library.load()
        if self._pems and self._tls is None:
            self._tls = await in_thread(wire.credentials, *self._pems)
        if self._plugin is None or (self._in_doubt and time.monotonic() > self._looked_up + _LOOKUP_GAP):
            host, port = split_address(self._address)
            self._looked_up = time.monotonic()
            addresses = sorted(await resolve(host, port, self._policy))[:_MAX_ADDRESSES]
            self._in_doubt = False
            if addresses != self._addresses:
                await self.close()
                self._plugin, self._addresses = wire.Plugin(self._address, addresses, port, self._tls), addresses
        assert self._plugin is not None
        return self._plugin

    @asynccontextmanager
    async def plugin(self) -> AsyncIterator["Plugin"]:
        """After a failure to reach it, its name is looked up again. Raises WeirError."""
        async with self._opening:
            plugin = await self._open()
        try:
            yield plugin
        except TransientError as error:
            self._in_doubt |= error.reason in ("Unreachable", "Timeout", "TLSFailed")
            raise
        except (Exception, asyncio.CancelledError):
            # Closing a channel cancels its calls, which must not pass for the end of the task that made them.
            task = asyncio.current_task()
            if plugin is self._plugin or task is None or task.cancelling():
                raise
            raise TransientError("Unreachable", "the plug-in has moved to another address") from None

    async def close(self) -> None:
        plugin, self._plugin, self._addresses = self._plugin, None, []
        if plugin:
            await plugin.close()
