"""What PostgreSQL and MySQL both guarantee, for a user who has the right to write."""

import asyncio

import pytest

from metrics_adapter.sources.databases.sql import POOL_SIZE
from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group
from tests.metrics_adapter.sources.databases import by_string, opened, trusting, with_peak
from tests.metrics_adapter.sources.harness import until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.mysql_case import Mysql, MysqlCount
from tests.metrics_adapter.sources.postgresql_case import Postgresql, PostgresqlCount
from tests.metrics_adapter.sources.relay import Relay
from weir_core.sources.databases import SqlQuery

pytestmark = pytest.mark.servers("services")

_DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)) + ")"
BILLIONS = ", ".join(f"{_DIGITS} t{index}" for index in range(10))


class OnPostgresql(PostgresqlCount):
    uses_tls = "SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
    prefix, sleep = "", "SELECT 1 FROM pg_sleep({})"
    read_only, syntax, no_table = "SQLSTATE 25006", "SQLSTATE 42601", "SQLSTATE 42P01"
    busy = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'weir' AND state <> 'idle'"
    lock, locked = "SELECT 1 FROM pg_advisory_lock(7)", "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
    writing_function = "CREATE FUNCTION f_{0}() RETURNS int LANGUAGE sql AS 'DELETE FROM {0}; SELECT 1'"

    def string(self, host, port, tls):
        return f"postgresql://weir:{PASSWORD}@{host}:{port}/shop?sslmode={'require' if tls else 'disable'}"


class OnMysql(MysqlCount):
    uses_tls = "SELECT variable_value <> '' FROM performance_schema.session_status WHERE variable_name = 'Ssl_cipher'"
    prefix, sleep = "shop.", "SELECT SLEEP({})"
    read_only, syntax, no_table = "error 1792", "error 1064", "error 1146"
    busy = "SELECT count(*) FROM information_schema.processlist WHERE user = 'weir' AND command <> 'Sleep'"
    lock, locked = "SELECT GET_LOCK('seven', 0)", "SELECT 1 - IS_FREE_LOCK('seven')"
    writing_function = "CREATE FUNCTION shop.f_{0}() RETURNS int BEGIN DELETE FROM {0}; RETURN 1; END"

    def string(self, host, port, tls):
        return f"weir:{PASSWORD}@tcp({host}:{port})/shop?tls={'skip-verify' if tls else 'false'}"


@pytest.fixture(
    params=[
        pytest.param(OnPostgresql, id="Postgresql", marks=group(Postgresql)),
        pytest.param(OnMysql, id="Mysql", marks=group(Mysql)),
    ]
)
def db(request, running):
    return request.param(running(request.param.service))


@pytest.fixture
async def read(db):
    """It leaves out the model's check of the text, to show what the server's transaction does alone."""
    async with opened(db.endpoint()) as ask:
        yield lambda text, timeout=15, **options: ask(SqlQuery.model_construct(query=text, **options), timeout)


async def test_what_counts_as_one_number(db, read):
    for text, value in {"2.5": 2.5, "'12'": 12, "1e3": 1000, "3; ": 3, "4 -- 100% done": 4, "length('%s')": 2}.items():
        assert await read(f"SELECT {text}") == value
    for text in ("1, 2", "1 UNION SELECT 2", f"'{CANARY}'", "'NaN'", "now()"):
        assert (await read(f"SELECT {text}")).startswith("WrongResultType"), text
    empty = db.server.table(0)
    for text in (f"SELECT sum(id) FROM {empty}", f"SELECT id FROM {empty}", "SELECT NULL"):
        assert (await read(text)).startswith("EmptyResult")
        assert await read(text, on_empty="Zero") == 0


async def test_an_error_gives_its_number_and_not_the_servers_words(db, read):
    assert (await read(f"SELECT count(*) FROM {CANARY}", on_empty="Zero")).endswith(
        f"{db.no_table}: a table does not exist"
    )
    assert db.syntax in await read(f"SELECT FROM FROM {CANARY}")


async def test_nothing_can_be_written(db, read):
    table = db.server.table(3)
    db.server.sql(db.writing_function.format(table))
    writes = (f"SELECT f_{table}()", f"DELETE FROM {table} RETURNING id", f"DROP TABLE {table}")
    for text in (*writes, f"DELETE FROM {table}", f"SELECT id FROM {table} FOR UPDATE"):
        assert isinstance(await read(text), str), text
    assert db.read_only in await read(writes[0])
    assert db.syntax in await read(f"SELECT 1; COMMIT; SET SESSION TRANSACTION READ WRITE; DELETE FROM {table}")
    assert db.syntax in await read("SELECT 1; SELECT 2")
    assert await read(db.lock) == 1
    assert db.server.sql(f"SELECT count(*) FROM {db.prefix}{table}") == 3
    assert (db.server.sql(db.locked), db.server.sql(db.busy)) == (0, 0)


async def test_the_server_stops_a_runaway_query(db, read):
    assert "the server stopped the query" in await read(db.sleep.format(600), timeout=5)
    assert (await read(f"SELECT count(*) FROM {BILLIONS} WHERE t0.d + t9.d >= 0", timeout=1)).startswith("Timeout")
    await until(lambda: db.server.sql(db.busy) == 0)  # a closed socket alone would not end it


async def test_a_huge_result_is_not_read(db, read):
    assert await read("SELECT 1") == 1
    for text, reason in {
        f"SELECT t0.d FROM {BILLIONS}": "WrongResultType",
        f"SELECT t0.d FROM {BILLIONS} LIMIT 9000000000": ("WrongResultType", "ResponseTooLarge"),
        "SELECT repeat('7', 15000000)": "ResponseTooLarge",
    }.items():
        result, peak = await with_peak(read(text))
        assert result.startswith(reason)
        assert peak < 4 << 20
    await until(lambda: db.server.sql(db.busy) == 0)
    assert await read("SELECT 2") == 2


async def test_the_pool_is_bounded_and_outlives_dropped_connections(db):
    async with Relay(db.port) as relay, opened(db.endpoint(port=relay.port)) as read:
        slow = SqlQuery(query=db.sleep.format(0.05))
        assert all(isinstance(value, float) for value in await asyncio.gather(*(read(slow) for _ in range(12))))
        assert relay.accepted == POOL_SIZE
        await relay.down()
        await relay.up()
        assert await read(SqlQuery(query="SELECT 5")) == 5


async def test_a_refused_login_is_not_tried_again_at_once(db):
    async with Relay(db.port) as relay, opened(db.endpoint(port=relay.port, wrong=True)) as read:
        for _ in range(20):
            assert (await read(SqlQuery(query="SELECT 1"))).startswith("AuthenticationFailed")
        assert relay.accepted < 5


async def test_a_connection_with_no_tls_uses_it_where_it_is_offered(db, read):
    assert await read(db.uses_tls) == 1


async def test_tls_is_verified_even_where_the_string_says_not_to(db):
    async def outcome(host, port, **settings):
        async with opened(by_string(db.source, db.string(host, port, tls=True), **settings)) as read:
            return await read(SqlQuery(query="SELECT 1"))

    assert await outcome("localhost", db.port, **trusting(db.server)) == 1
    assert "certificate was not accepted" in await outcome("localhost", db.port)
    async with Relay(db.port, "127.0.0.2") as elsewhere:
        assert "mismatch" in await outcome(elsewhere.host, elsewhere.port, **trusting(db.server))
    async with opened(by_string(db.source, db.string("127.0.0.1", db.port, tls=False) + "\r\n")) as read:
        assert await read(SqlQuery(query="SELECT 1")) == 1


async def test_an_imported_trigger_reads_the_value(db, reader):
    metadata = {"host": "127.0.0.1", "dbName": "shop", **db.filled(6)} | {
        "postgresql": {"userName": "weir", "sslmode": "disable", "targetQueryValue": "1.5"},
        "mysql": {"username": "weir", "queryValue": "1.5"},
    }[db.source]
    found = import_trigger(db.source, metadata, ["port", "password"])
    assert found.code == 0, found.report
    where = endpoint(db.source, found.system, {"port": f"{db.port}\n", "password": f"{PASSWORD}\n"})
    assert await reader.outcome(where, found.query) == 6
