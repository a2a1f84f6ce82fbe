"""A SQL Server session. The only module that imports python-tds.

The library's own connections block, follow a redirect to any address, and take a CA only from a file. So it only
encodes and decodes here, in memory, by classes that are not a stable interface, and `packets` has the socket.
"""

import asyncio
import io
import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from itertools import islice
from typing import Any, TypeVar

from pytds import tds_base
from pytds.tds_socket import _TdsSocket

from metrics_adapter.sources.databases.guards import NO_TLS
from metrics_adapter.sources.databases.login import Address, Login
from metrics_adapter.sources.databases.sql import Rows, not_one_number
from metrics_adapter.sources.mssql.errors import explain
from metrics_adapter.sources.mssql.packets import NOT_TDS, Packets
from metrics_adapter.sources.redial import broken
from weir_core.errors import TransientError
from weir_core.net.large_replies import decode
from weir_core.net.resolving import explain_os_error

T = TypeVar("T")

_ENGLISH = 0x0409

logging.getLogger("pytds").setLevel(logging.CRITICAL)  # it quotes the login and the server


class _Buffers:
    """What the library takes for a socket."""

    def __init__(self) -> None:
        self.sent: list[bytes] = []
        self.received = io.BytesIO()

    def sendall(self, packet: bytes, flags: int = 0) -> None:
        self.sent.append(bytes(packet))

    def recv_into(self, buffer: memoryview, size: int = 0, flags: int = 0) -> int:
        return self.received.readinto(buffer[:size])

    def close(self) -> None:
        """The session closes the real one."""


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise explain_os_error(error) from None
    except EOFError:
        raise broken() from None


class Session:
    def __init__(self, packets: Packets, login: Login, host: str) -> None:
        self.usable = False
        self._packets, self._buffers, self._login = packets, _Buffers(), tds_base._TdsLogin()
        own = self._login
        own.user_name, own.password, own.database = login.username, login.password, login.database
        own.server_name, own.app_name, own.library, own.readonly = host[:128], "weir", "weir", "intent" in login.options
        own.client_tz, own.client_lcid, own.option_flag2, own.bytes_to_unicode = (
            UTC,
            _ENGLISH,
            tds_base.TDS_ODBC_ON,
            True,
        )
        own.access_token = None
        self._connection = _TdsSocket(self._buffers, own, autocommit=True)
        self._tds = self._connection.main_session

    async def _exchange(self, read: Callable[[], T]) -> T:
        """Send what the library has written, and have it `read` the answer."""
        sent, self._buffers.sent = self._buffers.sent, []
        answer = await self._packets.exchange(sent)
        self._buffers.received = io.BytesIO(answer)

        def interpret() -> T:
            try:
                self._tds.begin_response()
                return read()
            except Exception:
                self._raise_errors()
                raise TransientError(*NOT_TDS) from None

        result = await decode(len(answer), interpret)
        self._raise_errors()
        return result

    def _raise_errors(self) -> None:
        if numbers := [each["msgno"] for each in self._tds.messages if each["marker"] == tds_base.TDS_ERROR_TOKEN]:
            raise explain(numbers) from None

    async def log_in(self) -> Address | None:
        """Returns where the server sends the client on to, as Azure SQL and availability groups do."""
        self._tds.tds7_send_login(self._login)
        if not await self._exchange(self._tds.process_login_tokens):
            raise TransientError(*NOT_TDS)
        self._tds._reader.set_block_size(1 << 16)  # the server chooses the size of its packets
        route = self._connection.route
        return (route["server"].partition("\\")[0], route["port"]) if route else None

    def _results(self) -> list[Rows]:
        results: list[Rows] = []
        while self._tds.state != tds_base.TDS_IDLE:
            if self._tds.find_result_or_done() and self._tds.more_rows:
                rows: Iterator[Any] = iter(self._tds.fetchone, None)
                results.append([tuple(row) for row in islice(rows, 2)])
                for _ in rows:  # an error may follow them
                    pass
        return results

    async def ask(self, query: str, limit: float) -> Rows:
        """The server has no time limit for a query. It ends the query, and rolls back, when the session is closed."""
        self.usable = False
        self._tds.submit_plain_query(f"SET LOCK_TIMEOUT {round(limit * 1000)}; BEGIN TRANSACTION;\n{query}\n;ROLLBACK")
        with _explaining():
            results = await self._exchange(self._results)
        self.usable = True
        if len(results) != 1:
            raise not_one_number(f"{len(results)} results")
        return results[0]

    def close(self) -> None:
        self._packets.close()


async def connect(login: Login, tls: ssl.SSLContext | None, timeout: float) -> Session:
    """Raises TransientError."""
    host, port = login.addresses[0]
    with _explaining():
        async with asyncio.timeout(timeout):
            for _ in range(3):  # once more without TLS, and once more where the server says
                packets = Packets(*await asyncio.open_connection(host, port))
                try:
                    if await packets.greet(host, tls):
                        session = Session(packets, login, host)
                        if not (route := await session.log_in()):
                            return session
                        host, port = route
                    elif login.tls == "on":
                        raise TransientError(*NO_TLS)
                    else:
                        tls = None
                except BaseException:
                    packets.close()
                    raise
                packets.close()
    raise TransientError("Redirected", "the server sends the login on again and again")
