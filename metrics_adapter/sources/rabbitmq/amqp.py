"""One AMQP connection. The only module that imports aiormq."""

import asyncio
import logging
import ssl
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import aiormq
from aiormq import exceptions
from aiormq.abc import AbstractChannel
from aiormq.connection import TransportFactory

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.rabbitmq.address import Address
from metrics_adapter.sources.redial import DIAL_TIMEOUT, broken
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.meter import GOODBYE, Vet
from weir_core.net.resolving import RefusedError, explain_os_error, os_cause

_LARGEST_REPLY = 128 << 10
_METHOD_FRAME = 1
_NOT_AMQP = ("BadResponse", "the answer is not AMQP 0-9-1; check the URL's scheme and port")
_NO_PERMISSION = Failure(
    "QueueAccessDenied",
    "the user has no permission on this queue, which AMQP needs from RabbitMQ 4.2.6 on; give it read "
    "(configure on 4.2.6 and 4.3.0), or use the management API, which needs none",
)

logging.getLogger("aiormq").setLevel(logging.CRITICAL + 1)  # it quotes URLs and replies


def _greeting_vet() -> Vet:
    """aiormq would take the first bytes of any other protocol for the length of a frame, and wait for the rest."""
    greeted = False

    def vet(data: bytes) -> None:
        nonlocal greeted
        if not greeted and data[0] != _METHOD_FRAME:
            raise RefusedError(*_NOT_AMQP)
        greeted = True

    return vet


class AmqpLine(TransportFactory):
    """It opens aiormq's connection, so that it can also cut it."""

    def __init__(self, address: Address, tls: ssl.SSLContext | None, by_certificate: bool) -> None:
        self._address, self._tls = address, tls
        self._transport: asyncio.WriteTransport | None = None
        self._idle: list[AbstractChannel] = []
        user, password = (quote(part, safe="") for part in address.login or ("guest", "guest"))
        url = f"amqp://{user}:{password}@unused/?name=weir&auth={'external' if by_certificate else 'plain'}"
        self._connection = aiormq.Connection(url, transport_factory=self)
        self._connection.vhost = address.vhost

    async def create(self, url: object, **_: Any) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        with limited(_LARGEST_REPLY, make_vet=_greeting_vet):
            reader, writer = await asyncio.open_connection(self._address.host, self._address.port, ssl=self._tls)
        self._transport = writer.transport
        return reader, writer

    async def open(self) -> None:
        """Raises TransientError."""
        try:
            async with asyncio.timeout(DIAL_TIMEOUT):
                await self._connection.connect()
        except BaseException as error:
            self._abort()
            if isinstance(error, Exception):
                raise _explain_login(error, self._tls is not None) from None
            raise

    @property
    def alive(self) -> bool:
        return self._connection.is_opened

    async def ready(self, queue: str) -> int | Failure:
        """The count of ready messages. A passive declare creates nothing. Raises TransientError."""
        try:
            declare = aiormq.spec.Queue.Declare(queue=queue, passive=True)
        except ValueError:
            return Failure("InvalidQuery", "the AMQP client refuses a character in this name; use the management API")
        try:
            self._idle = [channel for channel in self._idle if not channel.is_closed]
            channel = self._idle.pop() if self._idle else await self._connection.channel(publisher_confirms=False)
            assert isinstance(channel, aiormq.Channel)
            count = (await channel.rpc(declare)).message_count
        except exceptions.ChannelNotFoundEntity:
            return Failure("QueueNotFound", "the vhost has no such queue, or the queue's node is down")
        except exceptions.ChannelAccessRefused:
            return _NO_PERMISSION
        except exceptions.ChannelLockedResource:
            return Failure("AccessDenied", "the queue is exclusive to another connection; use the management API")
        except Exception:
            raise broken() from None
        self._idle.append(channel)
        return Failure("BadResponse", "the answer holds no count") if count is None else count

    async def close(self) -> None:
        cut = asyncio.get_running_loop().call_later(GOODBYE, self._abort)
        try:
            with suppress(Exception):
                await self._connection.close(timeout=2 * GOODBYE)
        finally:
            cut.cancel()
            self._abort()

    def _abort(self) -> None:
        if self._transport:
            self._transport.abort()


def _explain_login(error: Exception, secure: bool) -> TransientError:
    """aiormq's texts quote the server's, so none of them is passed on."""
    if isinstance(error, TransientError):
        return error
    if isinstance(error, exceptions.ProbableAuthenticationError):
        return TransientError("AuthenticationFailed", "authentication failed; check the credentials")
    if isinstance(error, exceptions.AuthenticationError):
        message = "the server does not offer this login: PLAIN for a password, EXTERNAL for a certificate alone"
        return TransientError("AuthenticationFailed", message)
    # aiormq reports the server's refusal to open a vhost as a frame that it did not expect.
    if isinstance(error, exceptions.InvalidFrameError) and "Connection.OpenOk" in str(error.args):
        return TransientError("AccessDenied", "the vhost does not exist, is down or full, or is closed to this user")
    if isinstance(cause := os_cause(error), RefusedError | ssl.SSLError):
        return explain_os_error(cause)
    if isinstance(error, exceptions.AMQPConnectionError):
        hint = "tls.cert and tls.key" if secure else "the URL's scheme and port"
        return TransientError("Unreachable", f"the server closed the connection; if it always does, check {hint}")
    if isinstance(error, OSError):
        return explain_os_error(error)
    return TransientError(*_NOT_AMQP)
