"""A MySQL session. The only module that imports aiomysql."""

import logging
import ssl
import time
from contextlib import suppress
from typing import Any

import aiomysql

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES
from metrics_adapter.sources.databases.login import Login
from metrics_adapter.sources.databases.sql import Rows, explain_set_up, not_one_number
from metrics_adapter.sources.mysql.errors import TIME_LIMIT, explain
from metrics_adapter.sources.mysql.handshake import CLIENT_SSL, NOT_MYSQL, Handshake
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import RefusedError, explain_os_error, os_cause

_CLIENT_MULTI_STATEMENTS = 1 << 16
_COM_RESET_CONNECTION = 0x1F

logging.getLogger("aiomysql").disabled = True  # it quotes the server


def _explain(error: Exception) -> TransientError:
    if isinstance(error, TransientError):
        return error
    if cause := os_cause(error):
        return explain_os_error(cause)
    if isinstance(error, aiomysql.MySQLError) and error.args and isinstance(error.args[0], int):
        return explain(error.args[0])
    return TransientError(*NOT_MYSQL)


class Session(aiomysql.Connection):  # type: ignore[misc]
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

    async def open(self) -> None:
        handshake = Handshake(self._login.tls, self._go_without_tls)
        failures: list[OSError] = []  # aiomysql loses the cause if it is still setting up the socket
        try:
            with limited(MAX_REPLY_BYTES, make_vet=lambda: handshake.vet, on_failure=failures.append):
                await self.ping(reconnect=True)  # `aiomysql.connect` would allow several statements in a query
        except Exception as error:
            refusals = [each for each in failures if isinstance(each, RefusedError) and each.reason != "AddressDenied"]
            raise _explain(refusals[0] if refusals else error) from None
        handshake.done = True

    def _go_without_tls(self) -> None:
        self.client_flag &= ~CLIENT_SSL

    async def show_warnings(self) -> None:
        """A cursor would fetch them and print them, and they quote data."""

    async def _run(self, statement: str) -> Any:
        cursor = await self.cursor()
        await cursor.execute(statement)
        return cursor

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
        await self._run(f"SET {', '.join(settings)}")
        if "TiDB" in self.server_version:  # it refuses READ ONLY, but has no table whose rows a rollback leaves changed
            await self._run("START TRANSACTION")
        else:
            await self._run("SET SESSION TRANSACTION READ ONLY")  # it outlasts an implicit commit
            await self._run("START TRANSACTION READ ONLY")

    async def _first_rows(self, query: str, limit: float) -> Rows:
        began = time.monotonic()
        cursor = await self._run(query)
        if time.monotonic() - began >= limit - 0.002:  # SLEEP and BENCHMARK give a number when they are stopped
            raise TransientError("Timeout", TIME_LIMIT)
        if (columns := len(cursor.description or ())) != 1:
            raise not_one_number(f"{columns} columns")
        rows: Rows = await cursor.fetchall()
        return rows

    async def _end(self) -> None:
        """A session that cannot be reset, as behind ProxySQL before 2.4, is not used again. Its answer stands.

        aiomysql has no public call for a reset. With a version that lacks these private ones, each read logs in anew.
        """
        with suppress(aiomysql.MySQLError, OSError, AttributeError):
            await self.rollback()
            await self._execute_command(_COM_RESET_CONNECTION, "")  # named locks and variables outlast a rollback
            await self._read_ok_packet()
            self.usable = True


async def connect(login: Login, tls: ssl.SSLContext | None, timeout: float) -> Session:
    """Raises TransientError."""
    session = Session(login, tls, timeout)
    try:
        await session.open()
    except BaseException:
        session.close()
        raise
    return session
