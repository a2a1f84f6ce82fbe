import asyncio
import shutil
import struct

import pytest

from tests.metrics_adapter.sources.cases import PASSWORD, group
from tests.metrics_adapter.sources.databases import by_string, scripted, trusting
from tests.metrics_adapter.sources.postgresql_case import Postgresql, PostgresqlCount
from tests.metrics_adapter.sources.servers import Service, listening
from tests.support.debian import from_debian

pytestmark = [pytest.mark.servers("services"), group(Postgresql)]

ONE = {"query": "SELECT 1"}
USES_TLS = {"query": "SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}


@pytest.fixture
def server(running):
    return running(Postgresql)


def at(port, options="", login=f"user=weir password='{PASSWORD}'", **settings):
    return by_string("postgresql", f"host=127.0.0.1 port={port} dbname=shop {login} {options}", **settings)


@pytest.mark.parametrize("options", ["", "sslmode=prefer", "sslmode=allow"])
async def test_prefer_verifies_and_never_falls_back(server, reader, options):
    assert await reader.outcome(at(server.ports["main"], options), ONE) == "TLSFailed"
    assert await reader.outcome(at(server.ports["main"], options, **trusting(server)), USES_TLS) == 1


async def test_only_prefer_and_no_tls_go_on_with_a_server_that_has_no_tls(server, reader):
    async with scripted(lambda *streams: without_tls(server.ports["main"], *streams)) as port:
        assert await reader.outcome(at(port, "sslmode=prefer"), USES_TLS) == 0
        assert await reader.outcome(PostgresqlCount(server).endpoint(port=port), USES_TLS) == 0
        assert await reader.outcome(at(port, "sslmode=require"), ONE) == "TLSFailed"
        assert await reader.outcome(at(port, "sslmode=prefer", tls={}), ONE) == "TLSFailed"


async def without_tls(port, reader, writer):
    """Declines TLS, and relays the rest to the real server."""
    if (first := await reader.readexactly(8)) == struct.pack("!ii", 8, 80877103):
        writer.write(b"N")
        first = await reader.readexactly(8)
    upstream, to_upstream = await asyncio.open_connection("127.0.0.1", port)
    to_upstream.write(first)

    async def pump(source, sink):
        try:
            while data := await source.read(4096):
                sink.write(data)
        finally:
            sink.close()

    await asyncio.gather(pump(reader, to_upstream), pump(upstream, writer), return_exceptions=True)


async def test_a_client_certificate_logs_in(server, reader):
    server.sql("CREATE USER certified")
    port = server.ports["main"]
    assert await reader.outcome(at(port, login="user=certified", **trusting(server, "certified")), ONE) == 1
    assert await reader.outcome(at(port, login="user=certified", **trusting(server)), ONE) == "AuthenticationFailed"


async def test_nothing_of_the_adapters_own_is_used(server, reader, monkeypatch, tmp_path):
    passwords = tmp_path / "pgpass"
    passwords.write_text(f"*:*:*:*:{PASSWORD}")
    passwords.chmod(0o600)
    ambient = {"PGPASSWORD": PASSWORD, "PGPASSFILE": str(passwords), "PGTARGETSESSIONATTRS": "standby"}
    for name, value in (ambient | {"PGSSLMODE": "require", "PGSSLNEGOTIATION": "direct"}).items():
        monkeypatch.setenv(name, value)
    port = server.ports["main"]
    assert await reader.outcome(at(port, "sslmode=disable"), ONE) == 1
    assert await reader.outcome(at(port, "sslmode=disable", "user=weir"), ONE) == "AuthenticationFailed"
    kerberos = await reader.read(at(port, "sslmode=disable", "user=kerberized"), ONE)
    assert "a method other than a password" in kerberos.message


async def test_hosts_are_tried_in_turn_and_options_apply(server, reader):
    server.sql("SET ROLE weir", "CREATE SCHEMA billing", "CREATE VIEW billing.due AS SELECT 9 AS n")
    hosts = f"127.0.0.1:{server.ports['closed']},127.0.0.1:{server.ports['main']}"
    url = f"postgres://weir:{PASSWORD}@{hosts}/shop?sslmode=disable&search_path=billing&TimeZone=Asia/Tokyo"
    query = {"query": "SELECT n + extract(timezone_hour FROM now()) FROM due"}
    assert await reader.outcome(by_string("postgresql", url), query) == 18
    assert await reader.outcome(by_string("postgresql", f"{url}&target_session_attrs=standby"), ONE) == "Unreachable"


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT count(*) FROM pg_authid", "AccessDenied"),
        ("SELECT $1::int", "QueryFailed"),
        ("SELECT 'NaN'::numeric", "InvalidValue"),
        ("SELECT (repeat('x', 5000000) || random())::int", "ResponseTooLarge"),  # the error quotes the value
        ("SELECT set_config('transaction_read_only', 'off', true)", "QueryFailed"),
    ],
)
async def test_reasons(server, reader, query, reason):
    assert await reader.outcome(at(server.ports["main"], "sslmode=disable"), {"query": query}) == reason


async def test_a_value_is_kept_where_advisory_locks_cannot_be_released(server, reader):
    """As on YugabyteDB before it had them."""
    server.sql("CREATE DATABASE lockless")
    server.sql("REVOKE EXECUTE ON FUNCTION pg_advisory_unlock_all FROM PUBLIC", database="lockless")
    where = at(server.ports["main"], "sslmode=disable dbname=lockless")
    assert await reader.outcome(where, ONE) == 1
    assert await reader.outcome(where, {"query": "SELECT count(*) FROM absent"}) == "NotFound"


async def test_pgbouncer_gives_the_value_or_has_its_mode_named(server, reader):
    class PgBouncer(Service):
        unprivileged = True

        def start(self):
            programs = from_debian("pgbouncer").parent
            programs = programs if shutil.which("pgbouncer") else self.reachable(programs)
            target = f"host=127.0.0.1 port={server.ports['main']} dbname=shop"
            pools = [f"{mode} = {target} pool_mode={mode}" for mode in ("session", "transaction", "statement")]
            own = ["listen_addr = 127.0.0.1", f"listen_port = {self.ports['main']}", "unix_socket_dir ="]
            login = ["auth_type = scram-sha-256", f"auth_file = {self.directory}/users"]
            (self.directory / "users").write_text(f'"weir" "{PASSWORD}"\n')
            (config := self.directory / "ini").write_text(
                "\n".join(["[databases]", *pools, "[pgbouncer]", *own, *login])
            )
            libraries = {"LD_LIBRARY_PATH": ":".join(map(str, programs.parent.glob("lib/*-linux-gnu")))}
            self.spawn("main", [programs / "pgbouncer", config], listening(self.ports["main"]), libraries)

    with PgBouncer() as pooler:
        for mode in ("session", "transaction"):
            assert await reader.outcome(at(pooler.ports["main"], f"dbname={mode}"), ONE) == 1
        refusal = await reader.read(at(pooler.ports["main"], "dbname=statement"), ONE)
        assert (refusal.reason, "pool_mode = transaction" in refusal.message) == ("Unsupported", True)


async def test_a_server_cannot_ask_for_endless_hashing(reader):
    def authentication(kind, body):
        return b"R" + struct.pack("!ii", len(body) + 8, kind) + body

    async def greedy(incoming, outgoing):
        await incoming.read(4096)
        outgoing.write(authentication(10, b"SCRAM-SHA-256\0\0"))
        nonce = (await incoming.read(4096)).rpartition(b",r=")[2]
        outgoing.write(authentication(11, b"r=" + nonce + b"x,s=c2FsdA==,i=1000000"))
        await incoming.read(4096)

    async with scripted(greedy) as port:
        assert "SCRAM iterations" in (await reader.read(at(port, "sslmode=disable"), ONE)).message
