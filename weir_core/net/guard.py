"""The one check on the connections that client libraries make: an event loop that judges every address.

Code under `guarded`, and every task that it starts, connects only where the policy permits, whatever names, redirects
or advertised nodes lead it there. The loop does not see threads, child processes or gRPC, which check for themselves.
"""

import asyncio
import socket
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from ssl import SSLContext
from typing import Any

import uvloop

from weir_core.net.addresses import NOWHERE, AddressPolicy
from weir_core.net.meter import Meter, Vet
from weir_core.net.resolving import RefusedError, connect_to_any
from weir_core.net.threads import in_thread

_HANDSHAKE_TIMEOUT = 10.0


@dataclass(frozen=True)
class _Guard:
    policy: AddressPolicy
    max_reply: int | None = None
    tls: SSLContext | None = None
    make_vet: Callable[[], Vet] | None = None
    on_failure: Callable[[OSError], None] = lambda _: None
    name_servers: Collection[tuple[str, int]] = ()
    probe_timeout: float | None = None

    def refusal(self, address: Any) -> str | None:
        if not isinstance(address, tuple):
            return "a Connection may not lead to a Unix socket"
        return self.policy.refusal(address[0])

    def permitted(self, found: list[Any]) -> list[Any]:
        """Of `getaddrinfo`'s entries."""
        return [entry for entry in found if not self.refusal(entry[4])]

    def check(self, address: Any) -> None:
        if refusal := self.refusal(address):
            raise RefusedError("AddressDenied", refusal)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.on_failure(error)
            raise


_CLOSED = _Guard(NOWHERE)
_current: ContextVar[_Guard | None] = ContextVar("guard", default=_CLOSED)
"""None for Weir's own tasks. A task that a library starts in an empty context has the default, and reaches nothing."""


@contextmanager
def _applied(guard: _Guard) -> Iterator[None]:
    if not isinstance(asyncio.get_running_loop(), GuardedLoop):
        raise RuntimeError("this event loop checks no address")
    token = _current.set(guard)
    try:
        yield
    finally:
        _current.reset(token)


def guarded(policy: AddressPolicy) -> AbstractContextManager[None]:
    """Connect only where `policy` permits. Elsewhere, the client library gets a RefusedError."""
    return _applied(_Guard(policy))


def limited(
    max_reply: int,
    *,
    tls: SSLContext | None = None,
    make_vet: Callable[[], Vet] | None = None,
    on_failure: Callable[[OSError], None] = lambda _: None,
    name_servers: Collection[tuple[str, int]] = (),
    probe_timeout: float | None = None,
) -> AbstractContextManager[None]:
    """Within `guarded`, put a Meter on each new connection.

    `tls` is used from the first byte, for a library that cannot be given a context. `on_failure` is for one that
    drops the cause of a failure. `name_servers` is for one that asks them itself: a connection that the loop makes to
    one of them has no policy, TLS or Meter. `probe_timeout` is for one that tries a name's addresses in turn, and would
    wait for a silent one: a look-up tries them all for that long, and lists first the one that answers.
    """
    outer = _current.get() or _CLOSED
    return _applied(
        replace(
            outer,
            max_reply=max_reply,
            tls=tls,
            make_vet=make_vet,
            on_failure=on_failure,
            name_servers=name_servers,
            probe_timeout=probe_timeout,
        )
    )


class GuardedLoop(uvloop.Loop):
    def __init__(self) -> None:
        super().__init__()
        _current.set(None)  # for the code that makes the loop, and so for the tasks that descend from it

    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> Any:
        """uvloop's own look-ups share a few threads, which one Connection's silent name server could fill."""
        if not (guard := _current.get()):
            return await super().getaddrinfo(host, port, **options)
        with guard.reporting():
            if not 0 < int(port) < 65536:
                raise RefusedError("Unreachable", "the server's port is not between 1 and 65535")
            try:
                found = await in_thread(lambda: socket.getaddrinfo(host, port, **options))
            except ValueError:  # such as a label that is too long
                raise socket.gaierror from None
            permitted = guard.permitted(found)
            # uvloop's `sock_connect` looks up its IP address here too, and gets an entry for each type of socket.
            if guard.probe_timeout and len({entry[4][0] for entry in permitted}) > 1:
                async with asyncio.timeout(guard.probe_timeout):
                    with await connect_to_any(permitted) as probe:
                        answering = probe.getpeername()[0]
                return sorted(permitted, key=lambda entry: entry[4][0] != answering)
            return found

    async def sock_connect(self, sock: socket.socket, address: Any) -> None:
        """Under a guard, `address` must hold an IP address: a name could resolve to another than was judged."""
        if not (guard := _current.get()):
            return await super().sock_connect(sock, address)
        with guard.reporting():
            guard.check(address)
            return await super().sock_connect(sock, address)

    async def create_unix_connection(self, protocol_factory: Any, path: Any = None, **options: Any) -> Any:
        if guard := _current.get():
            guard.check(path)
        return await super().create_unix_connection(protocol_factory, path, **options)

    async def create_connection(self, protocol_factory: Any, host: Any = None, port: Any = None, **options: Any) -> Any:
        if not (guard := _current.get()) or (host, port) in guard.name_servers:
            return await super().create_connection(protocol_factory, host, port, **options)
        sock = options.pop("sock", None) or await self._dial(guard, host, port)
        if tls := guard.tls or options.get("ssl"):
            options |= {"ssl": tls, "server_hostname": options.get("server_hostname") or host}
        try:
            with guard.reporting():
                guard.check(sock.getpeername())  # the library may have connected it without the loop
                if guard.max_reply is None:
                    return await super().create_connection(protocol_factory, sock=sock, **options)
                if tls:
                    options["ssl_handshake_timeout"] = _HANDSHAKE_TIMEOUT
                vet = guard.make_vet() if guard.make_vet else None
                meter = Meter(protocol_factory(), guard.max_reply, vet, guard.on_failure)
                await super().create_connection(lambda: meter, sock=sock, **options)
                return meter, meter.get_protocol()
        except BaseException:
            sock.close()
            raise

    async def _dial(self, guard: _Guard, host: str, port: int) -> socket.socket:
        found = await self.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        permitted = guard.permitted(found)
        return await connect_to_any(permitted or found[:1])  # with none permitted, `sock_connect` says why

    async def start_tls(self, transport: Any, protocol: Any, sslcontext: SSLContext, **options: Any) -> Any:
        """A Meter moves on top of TLS, so that it goes on counting and vetting the replies."""
        if not isinstance(meter := transport, Meter):
            return await super().start_tls(transport, protocol, sslcontext, **options)
        meter.set_protocol(protocol)
        secure = await super().start_tls(meter.transport, meter, sslcontext, **options)
        if secure is None:
            raise ConnectionError
        meter.transport = secure
        return meter
