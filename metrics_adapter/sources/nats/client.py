"""One connection to one NATS server. The only module that imports nats-py."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from nats import errors
from nats.aio.client import Client, RawCredentials

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.nats.access import Access
from metrics_adapter.sources.nats.consumers import NO_JETSTREAM
from metrics_adapter.sources.redial import DIAL_TIMEOUT, broken
from weir_core.errors import TransientError, WaitingError, WeirError
from weir_core.net.guard import limited
from weir_core.net.meter import GOODBYE
from weir_core.net.resolving import bracketed, explain_os_error, most_telling
from weir_core.net.tls import unverified_context

_LARGEST_MESSAGE = 1 << 20
_NO_DEADLINE = 3600
"""Redial has the deadline."""

logging.getLogger("nats").setLevel(logging.CRITICAL + 1)  # it quotes URLs and replies


class _Client(Client):
    async def _process_info(self, info: dict[str, Any], initial_connection: bool = False) -> None:
        """Use TLS if it is offered, and keep no advertised address. nats-py has no option for either.

        It would compare each advertised address with all that it has, on the event loop and before any callback.
        """
        offered = info.get("tls_available") and not (info.get("tls_required") or info.get("tls_verify"))
        if initial_connection and offered and not self.options.get("tls"):
            self.options["tls"], info["tls_required"] = unverified_context(), True


class NatsLine:
    """nats-py gets one server, and never reconnects by itself."""

    def __init__(self) -> None:
        self._client = _Client()
        self._open = False
        self._waiting: dict[asyncio.Future[Failure | None], str] = {}
        self._no_inbox: Failure | None = None

    async def open(self, access: Access, host: str, port: int) -> None:
        login: dict[str, Any] = dict(access.login)
        if "user_credentials" in login:
            login["user_credentials"] = RawCredentials(login["user_credentials"])  # plain text would name a file
        try:
            await self._client.connect(
                [f"nats://{bracketed(host)}:{port}"],
                name="weir",
                allow_reconnect=False,
                connect_timeout=_NO_DEADLINE,
                error_cb=self._on_error,
                closed_cb=self._on_closed,
                tls=access.tls,
                inbox_prefix=access.inbox_prefix,
                **login,
            )
        except BaseException:
            await self.close()
            raise
        self._open = True

    async def _on_error(self, error: Exception) -> None:
        if not self._open:
            raise error  # or nats-py would try the address again and again
        # A refused request gets no reply, only this notice.
        text = str(error).lower()
        if "permissions violation for subscription" in text:
            self._no_inbox = Failure(
                "AccessDenied", "the user may not subscribe to replies; allow it, or set inboxPrefix"
            )
        denied = Failure("AccessDenied", "the user may not publish to this consumer's CONSUMER.INFO subject")
        for waiter, subject in self._waiting.items():
            if not waiter.done() and (self._no_inbox or f'publish to "{subject.lower()}"' in text):
                waiter.set_result(self._no_inbox or denied)

    async def _on_closed(self) -> None:
        for waiter in self._waiting:
            if not waiter.done():
                waiter.set_result(None)

    @property
    def alive(self) -> bool:
        """A refused subscription is not tried again on the same connection."""
        return self._client.is_connected and not self._no_inbox

    async def request(self, subject: str) -> bytes | Failure:
        """Raises TransientError."""
        notice: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._waiting[notice] = subject
        reply = asyncio.create_task(self._client.request(subject, timeout=_NO_DEADLINE))
        try:
            await asyncio.wait([notice, reply], return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._waiting[notice]
            reply.cancel()
        if reply.done() and not reply.cancelled():
            if reply.exception() is None:
                return reply.result().data
            if isinstance(reply.exception(), errors.NoRespondersError):
                return NO_JETSTREAM
        if notice.done() and isinstance(refusal := notice.result(), Failure):
            return refusal
        raise broken()

    async def close(self) -> None:
        with suppress(Exception):
            async with asyncio.timeout(GOODBYE):
                await self._client.close()
        await self._on_closed()


async def connect(access: Access, first: int) -> NatsLine:
    """Try each server from the `first` on, so that silent ones cannot always use up the time. Raises WeirError."""
    count, failures = len(access.servers), []
    with suppress(TimeoutError):
        async with asyncio.timeout(DIAL_TIMEOUT):
            for host, port in (access.servers[(first + index) % count] for index in range(count)):
                try:
                    async with asyncio.timeout(DIAL_TIMEOUT / min(count, 2)):
                        with limited(_LARGEST_MESSAGE):
                            await (line := NatsLine()).open(access, host, port)
                    return line
                except Exception as error:
                    failures.append(_explain(error))
    failures.append(_explain(TimeoutError()))
    raise most_telling(failures)


def _explain(error: Exception) -> WeirError:
    """nats-py's texts quote the server's, so none of them is passed on."""
    if isinstance(error, WeirError):
        return error
    if isinstance(error, ImportError):
        return WaitingError("MissingLibrary", "this login needs the nkeys library; install the nats extra")
    if isinstance(error, OSError):
        return explain_os_error(error)
    if isinstance(error, errors.SecureConnWantedError):
        return TransientError("TLSFailed", "tls is set, but the server offers no TLS")
    text = str(error).lower()
    if "authorization violation" in text or "authentication" in text:
        return TransientError("AuthenticationFailed", "authentication failed; check the credentials")
    if "maximum" in text or "empty response" in text:
        return TransientError("Unreachable", "the server is full, closed the connection or is not NATS; check the port")
    return TransientError("BadResponse", "the answer is not that of a NATS server; check the port")
