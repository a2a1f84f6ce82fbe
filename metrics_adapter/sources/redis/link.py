"""One socket to one Redis server. The only module that imports redis-py.

redis-py speaks the protocol and logs in. Its pools and its cluster and sentinel clients are not used: they open their
own sockets, which must pass the address policy here, and retry past a read's deadline.
"""

import asyncio
import ssl

from redis import exceptions
from redis._parsers import _AsyncRESP2Parser
from redis.asyncio.connection import Connection

from metrics_adapter.sources.redis.replies import Address, Redirect, bad_response
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.resolving import dial, explain_os_error

MAX_REPLY_BYTES = 512 << 10
"""Enough for the list of some 3,000 groups of one stream."""

_FAULTS = (exceptions.RedisError, OSError, ValueError, RecursionError)
_BY_CODE = {
    "BUSY": ("UpstreamError", "Redis is busy with a script"),
    "CLUSTERDOWN": ("UpstreamError", "the cluster is down, or no node serves the key's slot"),
    "DENIED": ("AccessDenied", "Redis is in protected mode; give it a password"),
    "LOADING": ("UpstreamError", "Redis is still loading its data"),
    "MASTERDOWN": ("UpstreamError", "the server is a replica that has lost its master"),
    "WRONGTYPE": ("WrongKeyType", "the key changed its type while it was read"),
}


class _Reader(asyncio.StreamReader):
    """Takes no more than `allowance` bytes."""

    allowance = MAX_REPLY_BYTES

    def feed_data(self, data: bytes) -> None:  # type: ignore[override]
        self.allowance -= len(data)
        if self.allowance >= 0:
            super().feed_data(data)
        else:
            message = f"the answer is over the limit of {MAX_REPLY_BYTES >> 10} KiB"
            self.set_exception(TransientError("ResponseTooLarge", message))
            self._transport.abort()  # type: ignore[attr-defined]


class _Dialed(Connection):
    """Uses the streams that it is given, and so never resolves a name or opens a socket."""

    streams: tuple[asyncio.StreamReader, asyncio.StreamWriter]

    async def _connect(self) -> None:
        self._reader, self._writer = self.streams


class Link:
    """Its methods raise TransientError, and the caller sets their deadline. After any failure it must be closed."""

    def __init__(self, username: str | None, password: str | None, database: int) -> None:
        self._reader = _Reader()
        self._transport: asyncio.Transport | None = None
        self._connection = _Dialed(
            username=username,
            password=password,
            db=database,
            protocol=2,
            parser_class=_AsyncRESP2Parser,  # the same whether or not hiredis is installed
            driver_info=None,  # or it would send CLIENT SETINFO, which the user may have no right to
            socket_timeout=None,
            socket_connect_timeout=None,
        )

    async def open(self, address: Address, tls: ssl.SSLContext | None, policy: AddressPolicy, timeout: float) -> None:
        loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(self._reader)
        socket = await dial(*address, policy, timeout)
        try:
            self._transport, _ = await loop.create_connection(
                lambda: protocol, sock=socket, ssl=tls, server_hostname=address[0] if tls else None
            )
            writer = asyncio.StreamWriter(self._transport, protocol, self._reader, loop)
            self._connection.streams = (self._reader, writer)
            await self._connection.connect()  # type: ignore[no-untyped-call]
        except exceptions.NoPermissionError:
            raise TransientError("AuthenticationFailed", "the user may not choose a database; allow +select") from None
        except _FAULTS as error:
            raise _explain(error, "SELECT") from None

    async def call(self, *command: str) -> object:
        """The reply, or a Redirect."""
        self._reader.allowance = MAX_REPLY_BYTES
        try:
            await self._connection.send_command(*command)
            return await self._connection.read_response()
        except exceptions.AskError as error:  # MovedError is one too
            return Redirect(error.host, error.port, not isinstance(error, exceptions.MovedError))
        except _FAULTS as error:
            raise _explain(error, command[0]) from None

    @property
    def alive(self) -> bool:
        """Whether it can take another command, as it can after a refusal."""
        return bool(self._connection.is_connected) and not (self._reader.at_eof() or self._reader.exception())

    def close(self) -> None:
        """At once: an orderly end of TLS would wait for a server that may be silent."""
        if self._transport:
            self._transport.abort()
        self._connection._close()  # type: ignore[no-untyped-call]


def _explain(error: Exception, command: str) -> TransientError:
    """redis-py's texts quote the server, so none of them is passed on."""
    code = getattr(error, "status_code", None)
    if isinstance(error, exceptions.AuthenticationError | exceptions.AuthenticationWrongNumberOfArgsError):
        return TransientError("AuthenticationFailed", "authentication failed; check the username and password")
    if isinstance(error, exceptions.NoPermissionError):
        return TransientError("AccessDenied", f"the user may not run {command}, or not on this key; check its ACL")
    if code in _BY_CODE:
        return TransientError(*_BY_CODE[code])
    if isinstance(error, exceptions.ResponseError) and command == "SELECT":
        return TransientError("InvalidConnection", "the server has no such database; check database")
    if isinstance(error, exceptions.MaxClientsReachedError):
        return TransientError("UpstreamError", "Redis has as many clients as it allows")
    if isinstance(error, exceptions.ResponseError):
        return TransientError("UpstreamError", f"the server refused {command}; check the address, cluster and sentinel")
    cause = error if isinstance(error, OSError) else error.__cause__ or error.__context__
    if isinstance(cause, ssl.SSLError):
        return explain_os_error(cause)
    if isinstance(error, OSError | exceptions.ConnectionError | exceptions.TimeoutError):
        return TransientError("Unreachable", "the connection broke; if it always does, check tls, tls.cert and tls.key")
    return bad_response()
