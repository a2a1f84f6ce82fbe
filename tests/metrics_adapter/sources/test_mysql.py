import asyncio
import re
import struct

import pytest

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, group
from tests.metrics_adapter.sources.databases import by_string, opened, scripted, trusting
from tests.metrics_adapter.sources.harness import until
from tests.metrics_adapter.sources.mysql_case import Mysql
from weir_core.sources.mysql import MysqlQuery

pytestmark = [pytest.mark.servers("services"), group(Mysql)]

ONE = {"query": "SELECT 1"}


@pytest.fixture
def server(running):
    return running(Mysql)


def at(port, tail="shop", login=f"weir:{PASSWORD}", **settings):
    return by_string("mysql", f"{login}@tcp(127.0.0.1:{port})/{tail}", **settings)


async def test_a_client_certificate_and_an_odd_password_log_in(server, reader):
    odd, port = f"{PASSWORD}:@/?é€", server.ports["main"]
    server.sql(f"CREATE USER certified IDENTIFIED BY '{odd}' REQUIRE X509")
    assert await reader.outcome(at(port, "", f"certified:{odd}", **trusting(server, "certified")), ONE) == 1
    assert await reader.outcome(at(port, "", f"certified:{odd}", **trusting(server)), ONE) == "AuthenticationFailed"


async def test_preferred_verifies(server, reader):
    assert await reader.outcome(at(server.ports["main"], "shop?tls=preferred"), ONE) == "TLSFailed"


async def test_each_read_has_the_strings_settings_and_no_others(server):
    async with opened(at(server.ports["main"], "shop?parseTime=true&time_zone=%27%2B09%3A00%27")) as read:
        for _ in range(2):
            assert await read(MysqlQuery(query="SELECT hour(from_unixtime(0)) + char_length('é€')")) == 11
            assert await read(MysqlQuery(query="SELECT @n := coalesce(@n, 0) + 1")) == 1
        assert "1142" in await read(MysqlQuery(query="SELECT count(*) FROM mysql.user"))


async def test_the_servers_warnings_are_not_printed(server, reader, recwarn):
    assert await reader.outcome(at(server.ports["main"]), {"query": f"SELECT 1 + 'x{CANARY}'"}) == 1
    assert not [each for each in recwarn if CANARY in str(each.message)]


async def test_a_runaway_function_is_stopped(server):
    server.sql("CREATE FUNCTION shop.forever() RETURNS int BEGIN LOOP DO SLEEP(0.1); END LOOP; RETURN 1; END")
    async with opened(at(server.ports["main"])) as read:
        assert (await read(MysqlQuery(query="SELECT forever()"), timeout=1)).startswith("Timeout")
    busy = "SELECT count(*) FROM information_schema.processlist WHERE user = 'weir' AND command <> 'Sleep'"
    await until(lambda: server.sql(busy) == 0)


async def test_local_infile_is_off_although_the_server_allows_it(server, tmp_path):
    table, file = server.table(0), tmp_path / "numbers"
    file.write_text("1\n")
    async with opened(at(server.ports["main"])) as read:
        load = MysqlQuery.model_construct(query=f"LOAD DATA LOCAL INFILE '{file}' INTO TABLE {table}")
        assert (await read(load)).startswith("QueryFailed")
    assert server.sql(f"SELECT count(*) FROM shop.{table}") == 0


def unlike_mysql(port, version, refused, number):
    """A relay to the real server, which has another version and refuses some commands, or hangs up on them."""

    async def packet(stream):
        head = await stream.readexactly(4)
        return head[3], await stream.readexactly(int.from_bytes(head[:3], "little"))

    def send(stream, sequence, payload):
        stream.write(struct.pack("<I", len(payload) | sequence << 24) + payload)

    async def relay(incoming, outgoing):
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        send(outgoing, 0, b"\x0a" + version + b"\0" + (await packet(answers))[1].partition(b"\0")[2])

        async def pass_answers():
            while data := await answers.read(4096):
                outgoing.write(data)

        passing = asyncio.create_task(pass_answers())
        try:
            while True:
                sequence, payload = await packet(incoming)
                if sequence or not re.search(refused, payload):
                    send(requests, sequence, payload)
                elif number:
                    send(outgoing, 1, b"\xff" + struct.pack("<H", number) + b"#HY000" + CANARY.encode())
                else:
                    return
        finally:
            passing.cancel()
            requests.close()

    return scripted(relay)


@pytest.mark.parametrize(
    ("version", "refused", "number", "wanted"),
    [
        pytest.param(b"8.0.11-TiDB-v7.5.0", b"READ ONLY", 1235, 3, id="TiDB"),
        pytest.param(b"5.5.30", b"^\x1f", 1047, 3, id="a proxy that refuses a reset"),
        pytest.param(b"5.5.30", b"^\x1f", None, 3, id="a proxy that hangs up on a reset"),
        pytest.param(b"5.6.51", b"max_execution_time", 1193, "Unsupported", id="no time limit"),
    ],
)
async def test_servers_that_lack_a_part_of_mysql(server, reader, version, refused, number, wanted):
    table = server.table(3)
    async with unlike_mysql(server.ports["main"], version, refused, number) as port:
        where = at(port, "shop?tls=false")
        async with opened(where) as read:
            await read(MysqlQuery(query=f"WITH one AS (SELECT 1) DELETE FROM {table}"))
        assert await reader.outcome(where, {"query": f"SELECT count(*) FROM {table}"}) == wanted


class Impostor:
    """A server without TLS that takes any login, and answers each query by asking for a file."""

    OK = b"\0\0\0\2\0\0\0"

    def __init__(self, after_login=OK, file=""):
        self.after_login, self.file, self.received = after_login, file, b""

    async def __call__(self, incoming, outgoing):
        def send(number, payload):
            outgoing.write(struct.pack("<I", len(payload) | number << 24) + payload)

        flags = struct.pack("<HBHHB", 0xF7FF, 45, 2, 0x003F, 21)
        send(0, b"\x0a9.0.0\0\1\0\0\0saltsalt\0" + flags + bytes(10) + b"saltsaltsalt\0mysql_native_password\0")
        while data := await incoming.read(4096):
            is_query = data[3:5] == b"\0\3"
            send(data[3] + 1, b"\xfb" + bytes(self.file) if is_query and self.file else self.after_login)
            self.received += data


async def test_a_server_that_asks_for_a_file_gets_none(reader, tmp_path):
    (file := tmp_path / "private").write_text("the file's content")
    async with scripted(impostor := Impostor(file=file)) as port:
        assert await reader.outcome(at(port), ONE) == "BadResponse"
    assert b"SET NAMES" in impostor.received
    assert b"content" not in impostor.received


async def test_tls_is_not_dropped_for_a_server_that_has_none(reader):
    async with scripted(impostor := Impostor()) as port:
        assert await reader.outcome(at(port, "shop?tls=true"), ONE) == "TLSFailed"
        assert impostor.received == b""
        await reader.read(at(port, "shop?tls=preferred"), ONE)
        assert b"SELECT 1" in impostor.received


async def test_the_password_is_not_sent_in_clear_text(reader):
    async with scripted(impostor := Impostor(after_login=b"\xfemysql_clear_password\0")) as port:
        assert await reader.outcome(at(port), ONE) == "AuthenticationFailed"
    assert PASSWORD.encode() not in impostor.received
