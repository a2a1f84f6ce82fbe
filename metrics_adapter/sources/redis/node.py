"""One Redis server: a few connections that are kept open. The only module that imports redis-py."""

import asyncio
from contextlib import AbstractContextManager

from redis import exceptions
from redis.asyncio import Connection
from redis.crc import key_slot

from metrics_adapter.sources.redial import Attempts
from metrics_adapter.sources.redis.replies import Access, Address, Redirect, bad_response
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import explain_os_error, os_cause

MAX_LINKS = 4
_DIAL_TIMEOUT = 4.0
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


def slot_of(key: str) -> int:
    """A key's place in a cluster."""
    return key_slot(key.encode())


class Node:
    def __init__(self, address: Address, access: Access) -> None:
        self._address, self._access = address, access
        self._idle: list[Connection] = []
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
            with self._attempts.one():
                link = await self._open()
            return await self._use(link, command, asking)

    async def _use(self, link: Connection, command: tuple[str, ...], asking: bool) -> object:
        try:
            for words in [("ASKING",)] * asking + [command]:
                with self._limited():  # redis-py may reconnect here, and must not do so in the clear
                    await link.send_command(*words)
                reply = await link.read_response()
            return reply
        except exceptions.AskError as error:  # MovedError is one too
            return Redirect(error.host, error.port, not isinstance(error, exceptions.MovedError))
        except _FAULTS as error:
            raise _explain(error, words[0]) from None
        finally:
            self._idle.append(link)
            if self._closed or not link.is_connected:  # what broke or silenced one has most likely done so to all
                await self._drop_idle()

    async def _open(self) -> Connection:
        access = self._access
        link = Connection(
            host=self._address[0],
            port=self._address[1],
            username=access.username,
            password=access.password,
            db=access.database,
            protocol=2,
            driver_info=None,  # or it would send CLIENT SETINFO, which the user may have no right to
            socket_timeout=None,
            socket_connect_timeout=_DIAL_TIMEOUT,
        )
        try:
            with self._limited():
                await link.connect()  # type: ignore[no-untyped-call]
        except exceptions.NoPermissionError:
            raise TransientError("AuthenticationFailed", "the user may not choose a database; allow +select") from None
        except _FAULTS as error:
            raise _explain(error, "SELECT") from None
        return link

    def _limited(self) -> AbstractContextManager[None]:
        return limited(MAX_REPLY_BYTES, tls=self._access.tls)  # redis-py takes a client's key only from a file

    async def _drop_idle(self) -> None:
        while self._idle:
            await self._idle.pop().disconnect(nowait=True)

    async def close(self) -> None:
        self._closed = True
        await self._drop_idle()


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
    if (cause := os_cause(error)) and not isinstance(cause, ConnectionResetError | BrokenPipeError):
        return explain_os_error(cause)
    if isinstance(error, OSError | exceptions.ConnectionError | exceptions.TimeoutError):
        return TransientError("Unreachable", "the connection broke; if it always does, check tls, tls.cert and tls.key")
    return bad_response()
