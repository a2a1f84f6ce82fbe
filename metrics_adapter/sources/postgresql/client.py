"""A PostgreSQL session. The only module that imports asyncpg."""

import asyncio
import ssl
from contextlib import suppress
from typing import Any

import asyncpg

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, NO_TLS, vet_scram
from metrics_adapter.sources.databases.login import Address, Login
from metrics_adapter.sources.databases.sql import Rows, explain_set_up, not_one_number
from metrics_adapter.sources.postgresql.dsn import SETTINGS
from metrics_adapter.sources.postgresql.errors import explain
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import RefusedError, explain_os_error, most_telling, os_cause

_TYPES = ("int2", "int4", "int8", "float4", "float8", "numeric", "text", "varchar", "bpchar")
# An advisory lock is the one thing that a query can leave in its session past a rollback.
_END = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()"
_STATEMENT_POOLING = (
    "PgBouncer pools by statement, which allows no read-only transaction; give this user pool_mode = transaction"
)
_NOT_POSTGRESQL = ("BadResponse", "the answer is not PostgreSQL's; check the host and the port")


def _explain(error: Exception) -> TransientError:
    if isinstance(error, TransientError):
        return error
    if isinstance(error, OSError | asyncpg.ConnectionDoesNotExistError):
        return explain_os_error(os_cause(error) or ConnectionError())
    if isinstance(error, asyncpg.PostgresError):
        return explain(getattr(error, "sqlstate", None))
    if isinstance(error, asyncpg.TargetServerAttributeNotMatched):
        return TransientError("Unreachable", "no server is in the state that target_session_attrs asks for")
    return TransientError(*_NOT_POSTGRESQL)


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class Session:
    """It sets nothing for longer than a transaction and names no statement, as a pooler needs it."""

    def __init__(self, connection: Any, login: Login) -> None:
        self._connection = connection
        self._settings = "".join(
            f"; SELECT pg_catalog.set_config('{name}', {_literal(login.options[name])}, true)"
            for name in SETTINGS
            if name in login.options
        )
        self.usable = True

    async def ask(self, query: str, limit: float) -> Rows:
        self.usable = False
        try:
            begin = f"BEGIN READ ONLY; SET LOCAL statement_timeout = {round(limit * 1000)}"
            try:
                await self._connection.execute(begin + self._settings)
            except asyncpg.PostgresError as error:
                if "statement pooling" in f"{error} {error.__cause__}":
                    raise TransientError("Unsupported", _STATEMENT_POOLING) from None
                raise explain_set_up(_explain(error)) from None
            try:
                rows = await self._first_rows(query)
            except (asyncpg.PostgresError, TransientError):
                if not self._connection.is_closed():
                    await self._end()
                raise
            await self._end()
            return rows
        except Exception as error:
            if isinstance(error, asyncpg.InterfaceError):
                if self._connection.is_closed():
                    raise explain_os_error(ConnectionError()) from None
                raise TransientError("QueryFailed", "the query must have no parameters such as $1") from None
            raise _explain(error) from None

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


class _LoginVet:
    """Reads along until the login is done, since asyncpg sets no limit on what a server may ask."""

    def __init__(self, asks_for_tls: bool) -> None:
        self._expected = b"SE" if asks_for_tls else b"REv"
        self._received = b""
        self.done = False

    def __call__(self, data: bytes) -> None:
        if self.done:
            return
        self._received += data
        if self._received == b"N":
            raise RefusedError(*NO_TLS)
        if self._received[:1] not in self._expected:
            raise RefusedError(*_NOT_POSTGRESQL)
        vet_scram(self._received)


async def connect(login: Login, tls: ssl.SSLContext | None, timeout: float) -> Session:
    """To the first host that will do. Raises TransientError."""
    failures = []
    for address in login.addresses:
        try:
            async with asyncio.timeout(timeout / len(login.addresses)):
                return Session(await _log_in(address, login, tls), login)
        except Exception as error:
            failures.append(_explain(error))
    raise most_telling(failures)


async def _log_in(address: Address, login: Login, tls: ssl.SSLContext | None) -> Any:
    vet = _LoginVet(tls is not None)
    try:
        with limited(MAX_REPLY_BYTES, make_vet=lambda: vet):
            # Whatever is left out here, asyncpg takes from the environment or from files in the home folder.
            connection = await asyncpg.connect(
                host=address[0],
                port=address[1],
                user=login.username,
                password=login.password,
                database=login.database or login.username,
                ssl=tls or False,
                direct_tls=False,
                target_session_attrs=login.options.get("target_session_attrs", "any"),
                krbsrvname="postgres",
                gsslib="sspi",  # which only Windows has, so a server cannot ask for the pod's Kerberos identity
                server_settings={"application_name": "weir"},
                statement_cache_size=0,
            )
    except RefusedError as error:
        if login.tls == "on" or not tls or (error.reason, error.message) != NO_TLS:
            raise
    except (asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        if not isinstance(error.__cause__ or error, asyncpg.InterfaceError):
            raise
        message = "authentication failed: the server asks for a method other than a password or a certificate"
        raise TransientError("AuthenticationFailed", message) from None
    else:
        vet.done = True
        return connection
    # asyncpg's own `prefer` would present a certificate from the home folder.
    return await _log_in(address, login, None)
