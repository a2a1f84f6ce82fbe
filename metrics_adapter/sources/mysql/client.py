"""A MySQL session. The only module that imports aiomysql."""

import logging
import ssl
import time
from contextlib import suppress
from typing import Any

import aiomysql

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, NO_TLS
from metrics_adapter.sources.databases.login import Login
from metrics_adapter.sources.databases.sql import Rows, explain_set_up, not_one_number
from metrics_adapter.sources.mysql.errors import TIME_LIMIT, explain
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import explain_os_error, os_cause

_CLIENT_SSL = 1 << 11
_CLIENT_MULTI_STATEMENTS = 1 << 16
_COM_RESET_CONNECTION = 0x1F
_CLEAR_PASSWORD = "mysql_clear_password"

logging.getLogger("aiomysql").disabled = True  # it quotes the server


def _explain(error: Exception) -> TransientError:
    if isinstance(error, TransientError):
        return error
    if cause := os_cause(error):
        return explain_os_error(cause)
    if isinstance(error, aiomysql.MySQLError) and error.args and isinstance(error.args[0], int):
        return explain(error.args[0])
    return TransientError("BadResponse", "the answer is not MySQL's to a query; check the host and the port")


class Session(aiomysql.Connection):  # type: ignore[misc]
    """aiomysql has no option to insist on TLS, to refuse a login plug-in or to reset a session.

    So this overrides and calls its private methods.
    """

    def __init__(self, login: Login, tls: ssl.SSLContext | None, timeout: float) -> None:
        super().__init__(
            host=login.addresses[0][0],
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
            connect_timeout=timeout,
        )
        self.client_flag &= ~_CLIENT_MULTI_STATEMENTS
        self._login = login
        self.usable = True

    async def _request_authentication(self) -> None:
        if not self.server_capabilities & _CLIENT_SSL:
            if self._login.tls == "on":  # aiomysql would go on in clear text
                raise TransientError(*NO_TLS)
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
        self.usable = False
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


async def connect(login: Login, tls: ssl.SSLContext | None, timeout: float) -> Session:
    """Raises TransientError."""
    session = Session(login, tls, timeout)
    try:
        with limited(MAX_REPLY_BYTES):
            await session._connect()
    except BaseException as error:
        session.close()
        if isinstance(error, Exception):
            raise _explain(error) from None
        raise
    return session
