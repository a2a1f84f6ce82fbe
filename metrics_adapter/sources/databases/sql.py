"""One number from one SQL query, over a small pool of sessions."""

import asyncio
import re
import time
from abc import abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from typing import Protocol

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.databases.login import Login, refuse
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.redial import Attempts
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.tls import client_context, unverified_context
from weir_core.sources.databases import SqlQuery, SqlSystem

POOL_SIZE = 4
_SERVER_SHARE = 0.8
"""Of the time that is left, so that the server stops a query before Weir stops waiting for it."""
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_LONGEST_NUMBER = 400

Rows = Sequence[Sequence[object]]


class Session(Protocol):
    """One connection. A `client` module makes it with `await connect(login, tls_context, timeout)`."""

    @property
    def usable(self) -> bool:
        """Whether it is open, with no transaction and no answer outstanding."""

    async def ask(self, query: str, limit: float) -> Rows:
        """The first rows, from a read-only transaction that the server ends after `limit`. Raises TransientError."""

    def close(self) -> None: ...


def not_one_number(fault: str) -> TransientError:
    return TransientError("WrongResultType", f"the query must give one row with one number, but it gives {fault}")


def explain_set_up(error: TransientError) -> TransientError:
    """The user's query has not been sent yet, so it is not to blame."""
    if error.reason != "QueryFailed":
        return error
    code = error.message.partition(":")[0]
    cause = "the server or its proxy refuses a read-only transaction with a time limit and the Connection's settings"
    return TransientError("Unsupported", f"{code}: {cause}; see the source's page in the docs")


def interpret(rows: Rows, query: SqlQuery, started: float) -> Result:
    """Raises TransientError."""
    if len(rows) > 1:
        raise not_one_number("several rows")
    if rows and len(rows[0]) != 1:
        raise not_one_number(f"{len(rows[0])} columns")
    value = rows[0][0] if rows else None
    if value is None:
        if query.on_empty == "Zero":
            return Sample(0.0, started, empty=True)
        what = "NULL" if rows else "no rows"
        return Failure("EmptyResult", f"the query gives {what}; mend it, or set onEmpty: Zero if that means no work")
    if isinstance(value, str) and len(value) <= _LONGEST_NUMBER and _NUMBER.fullmatch(value.strip()):
        return Sample(float(value), started)
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Sample(float(value), started)
    raise not_one_number("a value that is not a number")


class PooledSource(PolledSource[SqlQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._places = asyncio.Semaphore(POOL_SIZE)
        self._idle: list[Session] = []
        self._attempts = Attempts(first=0.5, longest=8)

    @abstractmethod
    async def connect(self, timeout: float) -> Session:
        """Raises TransientError."""

    async def read(self, query: SqlQuery, timeout: float) -> Result:
        started = time.monotonic()
        try:
            async with asyncio.timeout(timeout / 2):
                await self._places.acquire()
        except TimeoutError:
            message = f"all {POOL_SIZE} connections were busy for {timeout / 2:g}s; make the queries faster"
            return Failure("TooManyReads", f"{message}, or raise refreshInterval")
        deadline = started + timeout
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return interpret(await self._ask(query.query, deadline), query, started)
        finally:
            self._places.release()

    async def _ask(self, query: str, deadline: float) -> Rows:
        while self._idle:
            try:
                return await self._use(self._idle.pop(), query, deadline)
            except TransientError as error:
                if error.reason != "Unreachable":  # else a server or a proxy has closed it while it was idle
                    raise
        with self._attempts.one():
            session = await self.connect(deadline - time.monotonic())
        return await self._use(session, query, deadline)

    async def _use(self, session: Session, query: str, deadline: float) -> Rows:
        try:
            return await session.ask(query, max((deadline - time.monotonic()) * _SERVER_SHARE, 0.01))
        finally:
            if session.usable:
                self._idle.append(session)
            else:
                session.close()

    async def close(self) -> None:
        await super().close()
        while self._idle:
            self._idle.pop().close()


class SqlSource(PooledSource):
    def __init__(self, endpoint: Endpoint, system: SqlSystem, login: Login, library: Library) -> None:
        super().__init__(endpoint)
        if not login.username:  # the libraries would take the name of the adapter's own account
            refuse("names no user", "connectionString" if system.connection_string else "username")
        self._login, self._library = login, library
        self._tls = None if login.tls == "off" else endpoint.tls_context(system.tls) or client_context()
        if login.tls == "unsaid":
            self._tls = unverified_context()

    async def read(self, query: SqlQuery, timeout: float) -> Result:
        await self._library.load()
        return await super().read(query, timeout)

    async def connect(self, timeout: float) -> Session:
        client = await self._library.load()
        session: Session = await client.connect(self._login, self._tls, timeout)
        return session
