"""Sessions with the nodes that a Connection names. Any node can run any query, so no other is looked for."""

import asyncio
from collections.abc import Collection
from contextlib import ExitStack

from metrics_adapter.sources.base import Driver
from metrics_adapter.sources.cassandra import frames
from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES
from metrics_adapter.sources.databases.sql import PooledSource, Rows
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.oauth import without_newline
from weir_core.net.guard import limited
from weir_core.net.resolving import explain_os_error, most_telling, split_address
from weir_core.sources.cassandra import CassandraQuery, CassandraSystem
from weir_core.sources.databases import SqlQuery


class Session:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, consistency: str) -> None:
        self._reader, self._writer, self._consistency = reader, writer, consistency
        self.usable = True

    async def exchange(self, request: bytes, expected: Collection[int]) -> tuple[int, frames.Body]:
        """The reply's opcode and body. Raises TransientError."""
        self.usable = False
        try:
            if self._writer.is_closing():
                raise ConnectionError
            self._writer.write(request)
            version, flags, _, opcode, size = frames.HEADER.unpack(await self._reader.readexactly(frames.HEADER.size))
            if version & 0xF0 != 0x80 or opcode not in (frames.ERROR, *expected):
                raise frames.not_cql()
            data = await self._reader.readexactly(size)
        except (EOFError, OSError) as error:
            raise explain_os_error(error if isinstance(error, OSError) else ConnectionError()) from None
        self.usable = True
        return opcode, frames.open_reply(flags, opcode, data)

    async def run(self, statement: str, position: bytes | None = None) -> frames.Body:
        return (await self.exchange(frames.query(statement, self._consistency, position), [frames.RESULT]))[1]

    async def ask(self, query: str, limit: float) -> Rows:
        """The protocol has no time limit for a query: the node applies its own. A page may be empty, yet not last."""
        rows, position = frames.read_page(await self.run(query))
        while position and len(rows) < 2:
            more, position = frames.read_page(await self.run(query, position))
            rows = [*rows, *more]
        return rows

    def close(self) -> None:
        self._writer.close()


class CassandraSource(PooledSource):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._system = endpoint.system(CassandraSystem)
        self._tls = endpoint.tls_context(self._system.tls)
        self._login = (login := self._system.login) and frames.credentials(
            without_newline(endpoint.text(login.username)), without_newline(endpoint.text(login.password))
        )

    async def connect(self, timeout: float) -> Session:
        failures = []
        for address in self._system.addresses:
            try:
                async with asyncio.timeout(timeout / len(self._system.addresses)):
                    return await self._log_in(*split_address(address))
            except OSError as error:
                failures.append(explain_os_error(error))
            except TransientError as error:
                failures.append(error)
        raise most_telling(failures)

    async def _log_in(self, host: str, port: int) -> Session:
        with limited(MAX_REPLY_BYTES, tls=self._tls):
            session = Session(*await asyncio.open_connection(host, port), self._system.consistency)
        with ExitStack() as on_failure:
            on_failure.callback(session.close)
            opcode, _ = await session.exchange(frames.startup(), [frames.READY, frames.AUTHENTICATE])
            if opcode == frames.AUTHENTICATE:
                if not self._login:
                    raise TransientError("AuthenticationFailed", "the server asks for a login; give the Connection one")
                await session.exchange(self._login, [frames.AUTH_SUCCESS])
            if keyspace := self._system.keyspace:
                try:
                    await session.run(f'USE "{keyspace}"')
                except TransientError as error:
                    missing = TransientError("NotFound", f"there is no keyspace {keyspace}; mend its name")
                    raise missing if error.reason == "QueryFailed" else error from None
            on_failure.pop_all()
        return session


class CassandraDriver(Driver[SqlQuery]):
    trial_query = CassandraQuery(query="SELECT count(*) FROM system.local WHERE key = 'local'")

    def open(self, endpoint: Endpoint) -> CassandraSource:
        return CassandraSource(endpoint)
