"""What is counted, logins, TLS and limits, on one real Redis."""

import asyncio

import pytest

from metrics_adapter.sources.consumers import of_consumers
from metrics_adapter.sources.redis import driver
from metrics_adapter.sources.redis.node import MAX_LINKS
from tests.metrics_adapter.sources.cases import CANARY, endpoint, group, secret
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.redis_case import LOGIN, RIGHTS, SECRETS, Redis, RedisNodes, new_key
from tests.metrics_adapter.sources.relay import Relay
from weir_cli.sandbox.pki import Authority

pytestmark = [pytest.mark.servers("services"), group(Redis)]


@pytest.fixture
def server(running):
    return running(Redis)


@pytest.fixture
def admin(server):
    return server.admin()


def to(server, secrets=None, **settings):
    system = {"addresses": [server.address("main")], **LOGIN} | settings
    return endpoint("redis", {key: it for key, it in system.items() if it is not None}, SECRETS | (secrets or {}))


def stream(admin, entries=10, delivered=4, acknowledged=1):
    key = new_key()
    for number in range(1, entries + 1):
        admin.xadd(key, {"job": CANARY}, f"{number}-0")
    admin.xgroup_create(key, "others", "$")
    admin.xgroup_create(key, "workers", "0")
    admin.xreadgroup("workers", "one", {key: ">"}, count=delivered)
    admin.xack(key, "workers", *(f"{number}-0" for number in range(1, acknowledged + 1)))
    return key


async def counts(reader, where, key, name="workers"):
    queries = [{"key": key, "consumerGroup": name, "count": count} for count in ("Backlog", "Lag", "Pending")]
    return [await reader.outcome(where, query) for query in queries]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("RPUSH a a a", 3),
        ("SADD a a b", 2),
        ("ZADD 1 a 2 b 3 c 4 d", 4),
        ("HSET a 1 b 2", 2),
        ("XADD * a 1", 1),
        ("SET 12", "WrongKeyType"),
    ],
)
async def test_a_key_is_counted_by_its_type(server, admin, reader, command, expected):
    key, (name, *arguments) = new_key() + " é\r\nPING", command.split()
    admin.execute_command(name, key, *arguments)
    assert await reader.outcome(to(server), {"key": key}) == expected


async def test_a_groups_backlog_is_its_lag_and_its_pending_entries(server, admin, reader):
    key = stream(admin)
    assert await counts(reader, to(server), key) == [9, 6, 3]
    assert await counts(reader, to(server), key, "others") == [0, 0, 0]
    assert await reader.outcome(to(server), {"key": key, "consumerGroup": "workers"}) == 9


async def test_a_missing_group_has_the_whole_stream_before_it(server, admin, reader):
    key = stream(admin)
    assert await counts(reader, to(server), key, "new") == [10, 10, "GroupNotFound"]
    assert await counts(reader, to(server), new_key()) == [0, 0, "GroupNotFound"]
    sample = await reader.read(to(server), {"key": key, "consumerGroup": "new"})
    assert [note.reason for note in sample.notes] == ["GroupNotFound"]
    assert (of_consumers(sample, 0).value, of_consumers(sample, 1).reason) == (10, "GroupNotFound")
    assert of_consumers(await reader.read(to(server), {"key": new_key(), "consumerGroup": "new"}), 1).value == 0


async def test_a_list_has_no_group(server, admin, reader):
    admin.rpush(key := new_key(), 1)
    assert await counts(reader, to(server), key) == ["WrongKeyType"] * 3


@pytest.mark.parametrize(
    ("command", "unread"), [("XDEL {} 7-0", 5), ("XDEL {} 10-0", 5), ("XGROUP SETID {} workers 6-0", 4)]
)
async def test_a_lag_that_redis_cannot_tell_is_counted(server, admin, reader, command, unread):
    key = stream(admin)
    admin.execute_command(*command.format(key).split())
    assert await counts(reader, to(server), key) == [unread + 3, unread, 3]

    admin.xreadgroup("workers", "one", {key: ">"})
    assert (await counts(reader, to(server), key))[1] == 0


def late_group(admin, entries, content="x"):
    """The query for a group that was made at `$` on a stream with entries, before `entries` more came."""
    key = stream(admin)
    with admin.pipeline() as many:
        for _ in range(entries):
            many.xadd(key, {"job": content})
        many.execute()
    return {"key": key, "consumerGroup": "others"}


async def test_a_group_made_at_the_end_is_counted_up_to_a_limit(server, admin, reader, monkeypatch):
    query = late_group(admin, 500)
    whole = await reader.read(to(server), query)
    monkeypatch.setattr(driver, "MAX_COUNTED", 300)
    part = await reader.read(to(server), query)
    assert [(each.value, each.at_least) for each in (whole, part)] == [(500, False), (300, True)]


async def test_large_entries_are_counted_in_small_pages(server, admin, reader):
    assert await reader.outcome(to(server), late_group(admin, 20, "x" * 100_000)) == 20
    assert await reader.outcome(to(server), late_group(admin, 1, "x" * 600_000)) == "LagUnknown"


async def test_without_the_right_to_count_the_lag_is_that_of_redis(server, admin, reader):
    rights = RIGHTS.replace("+xrange", "").split()
    admin.execute_command("ACL", "SETUSER", "blind", "on", f">{SECRETS['password']}", "~jobs:*", *rights)
    where, key = to(server, username={"value": "blind"}), stream(admin)
    assert await counts(reader, where, key) == [9, 6, 3]
    unknown = await reader.read(where, late_group(admin, 5))
    assert (unknown.reason, unknown.awake, "+xrange" in unknown.message) == ("LagUnknown", True, True)


async def test_pending_wakes_on_unread_entries_and_lag_knows_of_work_in_flight(server, admin, reader):
    async def read(count, name="workers"):
        return await reader.read(to(server), {"key": key, "consumerGroup": name, "count": count})

    key = stream(admin, entries=2, delivered=1, acknowledged=1)
    pending = await read("Pending")
    assert (pending.value, pending.awake, (await read("Pending", "new")).awake) == (0, True, True)

    admin.xreadgroup("workers", "one", {key: ">"})
    lag = await read("Lag")
    assert (lag.value, lag.unfinished, lag.hides_in_flight) == (0, 1, True)

    admin.xack(key, "workers", "2-0")
    assert ((await read("Pending")).awake, (await read("Lag")).unfinished) == (False, 0)


async def test_a_list_hides_work_in_flight_and_a_stream_counts_it(server, admin, reader):
    admin.rpush(key := new_key(), 1)
    queries = [{"key": key}, {"key": stream(admin)}, {"key": stream(admin), "consumerGroup": "workers"}]
    assert [(await reader.read(to(server), query)).hides_in_flight for query in queries] == [True, False, False]


async def test_entries_that_were_trimmed_away_are_no_lag(server, admin, reader):
    key = stream(admin)
    admin.xtrim(key, 2, approximate=False)
    assert (await counts(reader, to(server), key))[1] == 2


async def test_redis_6_has_no_lag_so_it_is_counted(reader):
    class Redis6(Redis):
        version = "6.2.6"

    with Redis6() as old:
        key = stream(old.admin())
        assert await counts(reader, to(old), key) == [9, 6, 3]
        assert await reader.outcome(to(old), {"key": key}) == 10


async def test_the_lag_of_redis_7_0_is_not_believed_after_a_trim(reader):
    class Redis7(Redis):
        version = "7.0.11"

    with Redis7() as old:
        admin, key = old.admin(), new_key()
        admin.xgroup_create(key, "workers", "0", mkstream=True)

        async def backlog_after(added):
            for _ in range(added):
                admin.xadd(key, {"job": 1}, maxlen=100, approximate=False)
            return await reader.outcome(to(old), {"key": key, "consumerGroup": "workers"})

        assert await backlog_after(1) == 1
        admin.xreadgroup("workers", "one", {key: ">"}, noack=True)
        assert await backlog_after(1000) == 100
        admin.xreadgroup("workers", "one", {key: ">"}, noack=True)
        assert admin.xinfo_groups(key)[0]["lag"] == 900
        assert [await backlog_after(0), await backlog_after(5)] == [0, 5]


async def test_each_database_has_its_own_keys(server, reader):
    server.admin(db=3).rpush(key := new_key(), 1, 2)
    found = [await reader.outcome(to(server, database=index), {"key": key}) for index in (3, 0, 99)]
    assert found == [2, 0, "InvalidConnection"]


async def test_logins(server, admin, reader):
    admin.rpush(key := new_key(), 1)
    query, untidy = {"key": key}, {"password": SECRETS["password"] + "\n", "address": f" {server.address('main')}\r\n"}
    assert await reader.outcome(to(server, username=None, password=secret("admin")), query) == 1
    assert await reader.outcome(to(server, untidy, addresses=None, addressesFrom=secret("address")), query) == 1
    assert await reader.outcome(to(server, username=None, password=None), query) == "AuthenticationFailed"
    assert await reader.outcome(to(server, username=None), query) == "AuthenticationFailed"


async def test_a_missing_right_is_not_an_empty_queue(server, admin, reader):
    admin.execute_command("ACL", "SETUSER", "narrow", "on", f">{SECRETS['password']}", "~jobs:*", "+type")
    admin.rpush(key := new_key(), 1)
    narrow = {"username": {"value": "narrow"}}
    assert await reader.outcome(to(server), {"key": "another-teams"}) == "AccessDenied"
    assert "may not run LLEN" in (await reader.read(to(server, **narrow), {"key": key})).message
    assert "+select" in (await reader.read(to(server, **narrow, database=1), {"key": key})).message


async def test_many_queries_share_a_few_sockets_and_outlive_their_closing(server, admin, reader):
    keys = {count: new_key() for count in range(1, 41)}
    for count, key in keys.items():
        admin.rpush(key, *range(count))
    async with Relay(server.ports["main"]) as relay:
        where, results = to(server, addresses=[f"127.0.0.1:{relay.port}"]), []
        probes = [reader.watch(where, {"key": key}) for key in keys.values()]
        await until(lambda: [outcome(probe) for probe in probes] == list(keys))
        assert relay.accepted <= MAX_LINKS
        for probe in probes:
            probe.listeners += (results.append,)
        admin.client_kill_filter(user="weir")
        await until(lambda: len(results) >= len(keys))
        assert {getattr(result, "value", result) for result in results} == set(keys)


async def test_a_refused_login_is_not_tried_for_every_query(server, reader):
    async with Relay(server.ports["main"]) as relay:
        where = to(server, {"password": "canary-wrong"}, addresses=[f"127.0.0.1:{relay.port}"])
        probes = [reader.watch(where, {"key": new_key()}) for _ in range(100)]
        await until(lambda: {outcome(probe) for probe in probes} == {"AuthenticationFailed"})
        assert relay.accepted < 50


async def test_a_reply_has_a_limit(server, admin, reader):
    key = stream(admin)
    admin.xgroup_create(key, "g" * 600_000, "0")
    assert await counts(reader, to(server), key) == ["ResponseTooLarge"] * 3


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"HTTP/1.1 400 canary\r\n\r\n", "BadResponse"),
        (b"-ERR canary\r\n", "UpstreamError"),
        (b"-LOADING canary\r\n", "UpstreamError"),
        (b"-MOVED canary\r\n", "BadResponse"),
        (b":canary\r\n", "BadResponse"),
        (b"$-1\r\n", "BadResponse"),
        (b"*1\r\n" * 5000, "BadResponse"),
    ],
    ids=lambda part: part[:8],
)
async def test_what_is_not_redis_gives_no_value(reader, reply, reason):
    async def answer(incoming, outgoing):
        await incoming.read(100)
        outgoing.write(reply)
        outgoing.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as fake:
        where = endpoint("redis", {"addresses": [f"127.0.0.1:{fake.sockets[0].getsockname()[1]}"]})
        assert await reader.outcome(where, {"key": "k"}) == reason


class TlsRedis(RedisNodes):
    """`main` and the sentinel advertise TLS ports, and ask for a client's certificate."""

    def start(self):
        def tls(name):
            own = (f"tls-cert-file {self.certificate.cert}", f"tls-key-file {self.certificate.key}")
            return (f"tls-port {self.ports[f'{name}-tls']}", f"tls-ca-cert-file {self.authority.cert}", *own)

        self.node("main", *tls("main"), "bind 127.0.0.1 127.0.0.2")
        monitor = f"sentinel monitor jobs 127.0.0.1 {self.ports['main-tls']} 1"
        self.node("sentinel", *tls("sentinel"), "tls-replication yes", monitor, sentinel=True)


async def test_tls_is_verified_both_ways(reader, tmp_path):
    with TlsRedis() as server:
        server.admin().rpush(key := new_key(), 1, 2)
        client, port = server.authority.issue("client"), server.ports["main-tls"]
        ca = {"ca": {"value": server.authority.cert.read_text()}}
        identity = {"cert": {"value": client.cert.read_text()}, "key": secret("key")}

        async def read(tls, address=f"localhost:{port}", **more):
            where = to(server, {"key": client.key.read_text()}, addresses=[address], tls=tls, **more)
            return await reader.outcome(where, {"key": key})

        assert await read(ca | identity) == 2
        sentinel = {"master": "jobs", "password": secret("admin")}
        assert await read(ca | identity, server.address("sentinel-tls"), sentinel=sentinel) == 2
        assert await read(identity) == "TLSFailed"
        assert await read({"ca": {"value": Authority(tmp_path).cert.read_text()}} | identity) == "TLSFailed"
        assert await read(ca | identity, f"127.0.0.2:{port}") == "TLSFailed"
        assert await read(ca) in ("TLSFailed", "Unreachable")  # the alert, or the reset that overtakes it
        assert await read(None) in ("Unreachable", "BadResponse")
