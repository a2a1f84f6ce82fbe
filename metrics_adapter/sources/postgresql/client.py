"""A PostgreSQL session. The only module that imports asyncpg."""

import asyncio
import ssl
from contextlib import suppress
from typing import Any

import asyncpg

from metrics_adapter.sources.databases.login import Address, Login
from metrics_adapter.sources.databases.sql import Rows, explain_set_up, not_one_number
from metrics_adapter.sources.postgresql.dsn import SETTINGS
from metrics_adapter.sources.postgresql.errors import explain
from metrics_adapter.sources.postgresql.wire import Meter, OneSocketLoop, agree_on_tls, not_postgresql
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.resolving import dial, explain_os_error, most_telling

_TYPES = ("int2", "int4", "int8", "float4", "float8", "numeric", "text", "varchar", "bpchar")
# An advisory lock is the one thing that a query can leave in its session past a rollback.
_END = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()"
_STATEMENT_POOLING = (
    "PgBouncer pools by statement, which allows no read-only transaction; give this user pool_mode = transaction"
)


def _explain(error: Exception, meter: Meter) -> TransientError:
    if isinstance(error, TransientError):
        return error
    if meter.fault:
        return meter.fault
    if isinstance(error, OSError):
        return explain_os_error(error)
    if isinstance(error, asyncpg.ConnectionDoesNotExistError):
        cause = error.__cause__
        return explain_os_error(cause if isinstance(cause, OSError) else ConnectionError())
    if isinstance(error, asyncpg.PostgresError):
        return explain(getattr(error, "sqlstate", None))
    if isinstance(error, asyncpg.TargetServerAttributeNotMatched):
        return TransientError("Unreachable", "no server is in the state that target_session_attrs asks for")
    return not_postgresql()


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class Session:
    """It sets nothing for longer than a transaction and names no statement, as a pooler needs it."""

    def __init__(self, connection: Any, meter: Meter, login: Login) -> None:
        self._connection, self._meter = connection, meter
        self._settings = "".join(
            f"; SELECT pg_catalog.set_config('{name}', {_literal(login.options[name])}, true)"
            for name in SETTINGS
            if name in login.options
        )
        self.usable = True

    async def ask(self, query: str, limit: float) -> Rows:
        self.usable = False
        self._meter.reset()
        try:
            begin = f"BEGIN READ ONLY; SET LOCAL statement_timeout = {round(limit * 1000)}"
            try:
                await self._connection.execute(begin + self._settings)
            except asyncpg.PostgresError as error:
                if "statement pooling" in f"{error} {error.__cause__}":
                    raise TransientError("Unsupported", _STATEMENT_POOLING) from None
                raise explain_set_up(_explain(error, self._meter)) from None
            try:
                rows = await self._first_rows(query)
            except (asyncpg.PostgresError, TransientError):
                if not self._connection.is_closed():
                    await self._end()
                raise
            await self._end()
            return rows
        except Exception as error:
            if isinstance(error, asyncpg.InterfaceError) and not self._meter.fault:
                if self._connection.is_closed():
                    raise explain_os_error(ConnectionError()) from None
                raise TransientError("QueryFailed", "the query must have no parameters such as $1") from None
            raise _explain(error, self._meter) from None

    async def _first_rows(self, query: str) -> Rows:
        statement = await self._connection.prepare(query)  # the server prepares only a single statement
        columns = statement.get_attributes()
        if len(columns) != 1:
            raise not_one_number(f"{len(columns)} columns")
        if columns[0].type.name not in _TYPES:
            raise not_one_number("another type; cast it, or take extract(epoch FROM ...) of a time")
        cursor = await statement.cursor()
        return [tuple(row) for row in await cursor.fetch(2)]

    async def _end(self) -> None:
        """A session that cannot be cleaned, as on a server with no advisory locks, is not used again."""
        with suppress(asyncpg.PostgresError):
            await self._connection.execute(_END)
            self.usable = True

    def close(self) -> None:
        self._connection.terminate()


async def connect(login: Login, tls: ssl.SSLContext | None, policy: AddressPolicy, timeout: float) -> Session:
    """To the first host that will do. Raises TransientError."""
    share = timeout / len(login.addresses)
    failures = []
    for address in login.addresses:
        meter = Meter()
        try:
            async with asyncio.timeout(share):
                return Session(await _log_in(address, login, tls, policy, share, meter), meter, login)
        except Exception as error:
            failures.append(_explain(error, meter))
    raise most_telling(failures)


async def _log_in(
    address: Address, login: Login, tls: ssl.SSLContext | None, policy: AddressPolicy, timeout: float, meter: Meter
) -> Any:
    host, port = address
    connection = await dial(host, port, policy, timeout)
    try:
        secure = tls is not None and await agree_on_tls(connection, required=login.tls == "on")
    except BaseException:
        connection.close()
        raise
    try:
        # Whatever is left out here, asyncpg takes from the environment or from files in the home folder.
        return await asyncpg.connect(
            host=host,
            port=port,
            user=login.username,
            password=login.password,
            database=login.database or login.username,
            ssl=False,
            direct_tls=False,
            target_session_attrs=login.options.get("target_session_attrs", "any"),
            krbsrvname="postgres",
            gsslib="sspi",  # which only Windows has, so a server cannot ask for the pod's Kerberos identity
            server_settings={"application_name": "weir"},
            statement_cache_size=0,
            loop=OneSocketLoop(connection, tls if secure else None, host, meter),
        )
    except (asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        if not isinstance(error.__cause__ or error, asyncpg.InterfaceError):
            raise
        message = "authentication failed: the server asks for a method other than a password or a certificate"
        raise TransientError("AuthenticationFailed", message) from None
