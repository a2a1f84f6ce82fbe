import asyncio
import json
import socket
import struct
from contextlib import closing
from datetime import UTC, datetime

import dns.asyncresolver
import dns.message
import dns.rrset
import pytest
from bson import ObjectId
from pymongo import MongoClient

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.databases import by_string, opened, scripted, trusting
from tests.metrics_adapter.sources.harness import until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.mongodb_case import Mongodb, MongodbCount
from tests.metrics_adapter.sources.relay import Relay
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.mongodb import MongodbQuery

pytestmark = [pytest.mark.servers("services"), group(Mongodb)]


@pytest.fixture
def server(running):
    return running(Mongodb)


@pytest.fixture
def case(server):
    return MongodbCount(server)


async def test_filters_are_extended_json(server, case):
    known = ObjectId()
    old, new = (datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2030))
    name = server.collection([{"_id": known, "at": old, "s": "ab"}, {"at": new, "s": "ac", "n": 2**40}, {"s": "b"}])
    async with opened(case.endpoint()) as read:

        async def count(wanted):
            return await read(MongodbQuery(collection=name, filter=json.dumps(wanted)))

        assert await count({}) == 3
        assert await count({"_id": {"$oid": str(known)}}) == 1
        assert await count({"at": {"$lt": {"$date": "2025-01-01T00:00:00Z"}}}) == 1
        assert await count({"n": {"$numberLong": str(2**40)}}) == 1
        assert await count({"s": {"$regex": "^A", "$options": "i", "$ne": "ab"}}) == 1
        assert "not valid Extended JSON" in await count({"_id": {"$oid": CANARY}})
        assert "MongoDB error 2" in await count({"s": {f"${CANARY}": 1}})


async def test_a_silent_first_address_does_not_hold_up_the_first_read(server, case, reader, monkeypatch):
    port, look_up = server.ports["main"], socket.getaddrinfo
    query = {"collection": server.collection([{}, {}])}

    def both(host, *rest, **more):
        hosts = ["127.0.0.2", "127.0.0.1"] if host == "db.shop.test" else [host]
        return [entry for each in hosts for entry in look_up(each, *rest, **more)]

    # A listener whose queue is full leaves further connections unanswered.
    with socket.create_server(("127.0.0.2", port), backlog=0), socket.create_connection(("127.0.0.2", port)):
        monkeypatch.setattr(socket, "getaddrinfo", both)
        where = endpoint("mongodb", case.connection("db.shop.test", port), {"password": PASSWORD})
        assert await reader.outcome(where, query) == 2


async def test_a_missing_collection_is_unknown_and_is_not_made(server, case, reader):
    assert await reader.outcome(case.endpoint(), {"collection": "later"}) == "NotFound"
    assert await reader.outcome(case.endpoint(), {"collection": "later", "onMissing": "Zero"}) == 0
    assert "later" not in server.client.shop.list_collection_names()
    elsewhere = {"database": "other", "collection": "later", "onMissing": "Zero"}
    assert await reader.outcome(case.endpoint(), elsewhere) == "AccessDenied"


async def test_find_on_the_collection_is_the_only_right_needed(server, case, reader):
    name = server.collection([])
    privilege = {"resource": {"db": "shop", "collection": name}, "actions": ["find"]}
    server.client.admin.command("createRole", "counter", privileges=[privilege], roles=[])
    server.client.admin.command("createUser", "counter", pwd=f"{PASSWORD}@/", roles=["counter"])
    string = f"mongodb://counter:{PASSWORD}%40%2F@127.0.0.1:{case.port}/shop?authSource=admin&retryWrites=true&w=1"
    assert await reader.outcome(by_string("mongodb", string), {"collection": name}) == 0
    anonymous = by_string("mongodb", f"mongodb://127.0.0.1:{case.port}/shop")
    assert await reader.outcome(anonymous, {"collection": name}) == "AuthenticationFailed"


async def test_the_server_stops_a_slow_count(server, case):
    name = server.collection([{"n": 300_000} for _ in range(5000)])
    slow = {"$expr": {"$reduce": {"input": {"$range": [0, "$n"]}, "initialValue": 0, "in": {"$add": ["$$value", 1]}}}}
    async with opened(case.endpoint()) as read:
        assert await read(MongodbQuery(collection=name)) == 5000
        assert "MongoDB error 50" in await read(MongodbQuery(collection=name, filter=json.dumps(slow)), timeout=4)
    await until(lambda: not server.client.admin.command("currentOp", ns=f"shop.{name}")["inprog"])


async def test_tls_is_verified_even_where_the_string_says_not_to(server, case):
    query = MongodbQuery.parse(case.filled(2))
    server.client["$external"].command("createUser", "CN=certified", roles=[{"role": "read", "db": "shop"}])

    async def outcome(address, login=f"weir:{PASSWORD}@", option="tlsInsecure=true", **settings):
        async with opened(
            by_string("mongodb", f"mongodb://{login}{address}/shop?tls=true&{option}", **settings)
        ) as read:
            return await read(query)

    here = f"localhost:{case.port}"
    assert await outcome(here, "", "authMechanism=MONGODB-X509", **trusting(server, "certified")) == 2
    async with Relay(case.port, "127.0.0.2") as relay:
        untrusted, misnamed = await asyncio.gather(
            outcome(here), outcome(f"{relay.host}:{relay.port}", **trusting(server))
        )
    assert "certificate was not accepted" in untrusted
    assert "mismatch" in misnamed


async def test_a_member_that_is_advertised_passes_the_policy(server, reader, make_reader):
    await asyncio.to_thread(server.mongod, "member", "127.0.0.1", "--replSet=jobs")
    port = server.ports["member"]
    async with Relay(port, "127.0.0.2") as advertised:

        def initiate():
            with MongoClient("127.0.0.1", port, directConnection=True) as client:
                members = [{"_id": 0, "host": f"{advertised.host}:{advertised.port}"}]
                client.admin.command("replSetInitiate", {"_id": "jobs", "members": members})
            with MongoClient("127.0.0.1", port, replicaSet="jobs") as client:
                client.shop.jobs.insert_many([{}, {}])

        try:
            await asyncio.to_thread(initiate)
            seed, query = f"mongodb://127.0.0.1:{port}/shop?replicaSet=jobs", {"collection": "jobs"}
            strict, before = make_reader(AddressPolicy.parse(["127.0.0.1"], ["127.0.0.2"])), advertised.accepted
            assert await strict.outcome(by_string("mongodb", seed), query) == "AddressDenied"
            assert await strict.outcome(by_string("mongodb", f"{seed}&directConnection=true"), query) == 2
            assert advertised.accepted == before
            assert await reader.outcome(by_string("mongodb", seed), query) == 2
            assert advertised.accepted > before
            await asyncio.gather(reader.probes.close(), strict.probes.close())
        finally:
            server.processes.kill("member")


async def test_srv_records_name_the_servers_and_turn_tls_on(server, case, reader, make_reader, monkeypatch):
    class Records(asyncio.DatagramProtocol):
        def connection_made(self, transport):
            self.transport = transport

        def datagram_received(self, data, sender):
            reply = dns.message.make_response(dns.message.from_wire(data))
            asked = reply.question[0]
            text = f"0 0 {case.port} db.shop.test." if asked.rdtype.name == "SRV" else '"authSource=shop"'
            reply.answer.append(dns.rrset.from_text(asked.name, 60, "IN", asked.rdtype, text))
            self.transport.sendto(reply.to_wire(), sender)

    names, _ = await asyncio.get_running_loop().create_datagram_endpoint(Records, ("127.0.0.1", 0))
    resolver = dns.asyncresolver.Resolver(configure=False)
    resolver.port = names.get_extra_info("sockname")[1]
    resolver.nameservers = ["127.0.0.1"]
    monkeypatch.setattr(dns.asyncresolver, "default_resolver", resolver)
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: look_up("127.0.0.1", *rest, **options))
    query = case.filled(4) | {"database": "shop"}
    login = {"username": {"value": "weir"}, "password": secret("password")}
    fields = endpoint("mongodb", {"host": "main.shop.test", "srv": True, **login}, {"password": PASSWORD})
    string = f"mongodb+srv://weir:{PASSWORD}@main.shop.test/"
    with closing(names):
        assert await asyncio.gather(
            reader.outcome(by_string("mongodb", string, **trusting(server)), query),
            reader.outcome(by_string("mongodb", string), query),
            reader.outcome(fields, query),
            make_reader(AddressPolicy()).outcome(fields, query),
        ) == [4, "TLSFailed", "TLSFailed", "AddressDenied"]


async def test_a_server_cannot_ask_for_endless_hashing(server, case, reader):
    admin = server.client.admin
    usual = admin.command("setParameter", scramSHA256IterationCount=1_000_000)["was"]
    try:
        server.client.shop.command("createUser", "slow", pwd=PASSWORD, roles=["read"], mechanisms=["SCRAM-SHA-256"])
    finally:
        admin.command("setParameter", scramSHA256IterationCount=usual)
    where = by_string("mongodb", f"mongodb://slow:{PASSWORD}@127.0.0.1:{case.port}/shop")
    assert "SCRAM iterations" in (await reader.read(where, {"collection": "jobs"})).message


async def test_a_huge_reply_is_not_read(reader):
    async def flood(incoming, outgoing):
        request = await incoming.read(4096)
        outgoing.write(struct.pack("<ii4si", 40_000_000, 1, request[4:8], 2013))
        await incoming.read(4096)

    async with scripted(flood) as port:
        where = by_string("mongodb", f"mongodb://127.0.0.1:{port}/shop")
        assert await reader.outcome(where, {"collection": "jobs"}) == "BadResponse"


async def test_an_imported_trigger_reads_the_value(case, reader):
    query = case.filled(6)
    metadata = {"dbName": "shop", "collection": query["collection"], "query": query["filter"], "queryValue": "2"}
    found = import_trigger("mongodb", metadata, ["connectionString"])
    assert found.code == 0, found.report
    secrets = {"connectionString": f"mongodb://weir:{PASSWORD}@127.0.0.1:{case.port}/?authSource=shop"}
    assert await reader.outcome(endpoint("mongodb", found.system, secrets), found.query) == 6
