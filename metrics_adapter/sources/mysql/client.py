"""A MySQL session. The only module that imports aiomysql."""

import logging
import ssl
import time
from contextlib import suppress
from typing import Any

import aiomysql

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, no_tls, too_large
from metrics_adapter.sources.databases.login import Login
from metrics_adapter.sources.databases.sql import Rows, explain_set_up, not_one_number
from metrics_adapter.sources.mysql.errors import TIME_LIMIT, explain
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.resolving import SILENT, explain_os_error, resolve

_CLIENT_SSL = 1 << 11
_CLIENT_MULTI_STATEMENTS = 1 << 16
_COM_RESET_CONNECTION = 0x1F
_CLEAR_PASSWORD = "mysql_clear_password"

logging.getLogger("aiomysql").disabled = True  # it quotes the server


def _explain(error: Exception) -> TransientError:
    if isinstance(error, TransientError):
        return error
    if isinstance(cause := error.__cause__ or error, OSError):
        return explain_os_error(cause)
    if isinstance(error, aiomysql.MySQLError) and error.args and isinstance(error.args[0], int):
        return explain(error.args[0])
    return TransientError("BadResponse", "the answer is not MySQL's to a query; check the host and the port")


class Session(aiomysql.Connection):  # type: ignore[misc]
    """aiomysql has no options for these guards, so they override its private methods."""

    def __init__(self, address: str, login: Login, tls: ssl.SSLContext | None) -> None:
        super().__init__(
            host=address,
            port=login.addresses[0][1],
            user=login.username,
            password=login.password.encode().decode("latin1"),  # it encodes a password as Latin-1
            db=login.database or None,
            charset="utf8mb4",
            conv={},
            autocommit=None,
            local_infile=False,
            ssl=tls,
            program_name="weir",
        )
        self.client_flag &= ~_CLIENT_MULTI_STATEMENTS
        self._login = login
        self._left = MAX_REPLY_BYTES
        self.usable = True

    async def _read_bytes(self, count: int) -> Any:
        self._left -= count
        if self._left < 0:
            self.close()
            raise too_large()
        return await super()._read_bytes(count)

    async def _request_authentication(self) -> None:
        self._host = self._login.addresses[0][0]  # the socket is connected: from here on it is only the name for TLS
        if not self.server_capabilities & _CLIENT_SSL:
            if self._login.tls == "on":  # aiomysql would go on in clear text
                raise no_tls()
            self.client_flag &= ~_CLIENT_SSL
            self._ssl_context = None
        self._vet_plugin(self._server_auth_plugin)
        await super()._request_authentication()

    async def _process_auth(self, plugin: bytes, packet: object) -> Any:
        self._vet_plugin(plugin.decode("latin1"))
        return await super()._process_auth(plugin, packet)

    def _vet_plugin(self, plugin: str) -> None:
        if plugin == _CLEAR_PASSWORD and (not self._ssl_context or self._login.tls == "unsaid"):
            message = "the server asks for the password in clear text, which Weir sends only over verified TLS; set tls"
            raise TransientError("AuthenticationFailed", message)

    async def ask(self, query: str, limit: float) -> Rows:
        self.usable, self._left = False, MAX_REPLY_BYTES
        try:
            try:
                await self._begin(limit)
            except aiomysql.MySQLError as error:
                raise explain_set_up(_explain(error)) from None
            try:
                rows = await self._first_rows(query, limit)
            except (aiomysql.MySQLError, TransientError):
                if not self.closed:
                    await self._end()
                raise
            await self._end()
            return rows
        except Exception as error:
            raise _explain(error) from None

    async def _begin(self, limit: float) -> None:
        mariadb = "MariaDB" in self.server_version
        settings = [
            "NAMES utf8mb4",
            f"max_statement_time = {limit:.3f}" if mariadb else f"max_execution_time = {round(limit * 1000)}",
            "sql_select_limit = 2",
            *(f"{name} = '{value}'" for name, value in self._login.options.items()),
        ]
        await self.query(f"SET {', '.join(settings)}")
        if "TiDB" in self.server_version:  # it refuses READ ONLY, but has no table whose rows a rollback leaves changed
            await self.query("START TRANSACTION")
        else:
            await self.query("SET SESSION TRANSACTION READ ONLY")  # it outlasts an implicit commit
            await self.query("START TRANSACTION READ ONLY")

    async def _first_rows(self, query: str, limit: float) -> Rows:
        began = time.monotonic()
        await self.query(query)
        if time.monotonic() - began >= limit - 0.002:  # SLEEP and BENCHMARK give a number when they are stopped
            raise TransientError("Timeout", TIME_LIMIT)
        if self._result.field_count != 1:
            raise not_one_number(f"{self._result.field_count} columns")
        rows: Rows = self._result.rows
        return rows

    async def _end(self) -> None:
        """A session that cannot be reset, as behind ProxySQL before 2.4, is not used again. Its answer stands."""
        with suppress(aiomysql.MySQLError, OSError):
            await self.rollback()
            await self._execute_command(_COM_RESET_CONNECTION, "")  # named locks and variables outlast a rollback
            await self._read_ok_packet()
            self.usable = True

    def close(self) -> None:
        if self._writer:
            self._writer.transport.abort()  # to close TLS in good order, it would wait for a silent server
        super().close()


async def connect(login: Login, tls: ssl.SSLContext | None, policy: AddressPolicy, timeout: float) -> Session:
    """Raises TransientError."""
    addresses = await resolve(*login.addresses[0], policy)
    for address in addresses:
        session = Session(address, login, tls)
        session.connect_timeout = timeout / len(addresses)
        try:
            await session._connect()
            return session
        except BaseException as error:
            session.close()
            if not isinstance(error, Exception):
                raise
            failure = _explain(error)
        if failure.reason not in SILENT:
            break
    raise failure
