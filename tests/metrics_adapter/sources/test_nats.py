import asyncio
import base64
import json
import time
from contextlib import closing, suppress
from urllib.request import ProxyHandler, build_opener

import nkeys
import pytest
from nats.aio.client import RawCredentials
from nats.errors import Error

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.nats_case import ClientProtocol, Monitoring, Nats, new_key
from weir_cli.sandbox.ports import free_port
from weir_core.net.addresses import AddressPolicy
from weir_core.net.tls import client_context

pytestmark = [pytest.mark.servers("services"), group(Nats)]


@pytest.fixture
def server(running):
    return running(Nats)


def at(server, node="main", secrets=(), host="127.0.0.1", **settings):
    system = {"servers": [f"{host}:{server.ports[node]}"], **settings}
    return endpoint("nats", system, {"password": PASSWORD, **dict(secrets)})


def user(name):
    return {"username": {"value": name}, "password": secret("password")}


@pytest.mark.parametrize("case", [ClientProtocol, Monitoring])
async def test_what_is_missing_is_unknown(server, reader, case):
    where, query = case(server).endpoint(), await server.consumer(1)
    assert await reader.outcome(where, query | {"stream": "absent"}) == "StreamNotFound"
    assert await reader.outcome(where, query | {"consumer": "absent"}) == "ConsumerNotFound"


async def test_permissions_and_an_account_without_jetstream(server, reader):
    query, narrow = await server.consumer(2), at(server, **user("narrow"), inboxPrefix="own")
    allowed, denied = reader.watch(narrow, query), reader.watch(narrow, query | {"consumer": "other"})
    await until(lambda: (outcome(allowed), outcome(denied)) == (2, "AccessDenied"))
    assert await reader.outcome(at(server, **user("narrow")), query) == "AccessDenied"
    assert await reader.outcome(at(server, **user("plain")), query) == "JetStreamUnavailable"


async def test_an_nkey_a_domain_and_a_dead_first_server(server, reader):
    query, login = await server.consumer(2), {"nkey": secret("seed")}
    secrets = {"seed": server.key.seed.decode() + "\n"}
    assert await reader.outcome(at(server, secrets=secrets, **login, domain="hub"), query) == 2
    assert await reader.outcome(at(server, secrets=secrets, **login, domain="far"), query) == "JetStreamUnavailable"
    stranger = {"seed": new_key().seed.decode()}
    assert await reader.outcome(at(server, secrets=stranger, **login), query) == "AuthenticationFailed"
    servers = {"value": f"127.0.0.1:{free_port()}, nats://localhost:{server.ports['main']}"}
    assert await reader.outcome(endpoint("nats", {"serversFrom": servers, **login}, secrets), query) == 2


async def test_a_token_over_mutual_tls(server, reader):
    own, pair = server.certificate, server.authority.issue("weir")
    files = {"cert_file": str(own.cert), "key_file": str(own.key), "ca_file": str(server.authority.cert)}
    server.node("secure", {"authorization": {"token": PASSWORD}, "tls": files | {"verify": True}})
    tls = {"ca": {"value": server.authority.cert.read_text()}, "cert": {"value": pair.cert.read_text()}}
    tls, secrets = tls | {"key": secret("key")}, {"key": pair.key.read_text()}

    def secure(token=PASSWORD, **settings):
        return at(server, "secure", secrets | {"token": token}, "localhost", token=secret("token"), **settings)

    context = client_context(tls["ca"]["value"], tls["cert"]["value"], secrets["key"])
    query = await server.consumer(2, "secure", token=PASSWORD, tls=context)
    assert await reader.outcome(secure(tls=tls), query) == 2
    assert await reader.outcome(secure(CANARY, tls=tls), query) == "AuthenticationFailed"
    assert await reader.outcome(secure(tls={}), query) == "TLSFailed"
    assert await reader.outcome(secure(tls={"ca": tls["ca"]}), query) in ("TLSFailed", "Unreachable")
    assert await reader.outcome(at(server, **user("weir"), tls={}), query) == "TLSFailed"


async def test_tls_is_used_where_it_is_only_offered(server, reader):
    files = {"cert_file": str(server.certificate.cert), "key_file": str(server.certificate.key)}
    report = f"127.0.0.1:{server.ports['either-monitoring']}"
    server.node("either", {"authorization": {"token": PASSWORD}, "tls": files, "allow_non_tls": True, "http": report})
    query = await server.consumer(2, "either", token=PASSWORD)
    probe = reader.watch(at(server, "either", {"token": PASSWORD}, token=secret("token")), query)
    await until(lambda: outcome(probe) == 2)
    with build_opener(ProxyHandler({})).open(f"http://{report}/connz", timeout=10) as reply:
        assert ["tls_version" in each for each in json.load(reply)["connections"] if each.get("name") == "weir"] == [
            True
        ]


@pytest.mark.parametrize("case", [ClientProtocol, Monitoring])
async def test_an_unacknowledged_message_is_work_in_flight_that_the_value_counts(server, reader, case):
    sample = await reader.read(case(server).endpoint(), await server.consumer(1))
    assert (sample.value, sample.in_flight, sample.hides_in_flight) == (1, 1, False)


def jwt(issuer, subject, kind, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    names = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode(), "iat": int(time.time()) - 60}
    parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, names | {"nats": {"type": kind, "version": 2, **claims}})
    signed = b".".join(encoded(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + encoded(issuer.sign(signed))).decode()


async def test_a_credentials_file_saved_on_windows(server, reader):
    operator, person = new_key(nkeys.PREFIX_BYTE_OPERATOR), new_key()
    system, account = new_key(nkeys.PREFIX_BYTE_ACCOUNT), new_key(nkeys.PREFIX_BYTE_ACCOUNT)
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = free | dict.fromkeys(("conn", "mem_storage", "disk_storage", "streams", "consumer"), -1)
    accounts = {
        system.public_key.decode(): jwt(operator, system, "account"),
        account.public_key.decode(): jwt(operator, account, "account", limits=limits),
    }
    trust = {"operator": jwt(operator, operator, "operator"), "system_account": system.public_key.decode()}
    server.node("operated", trust | {"resolver": "MEMORY", "resolver_preload": accounts})
    text = (
        f"-----BEGIN NATS USER JWT-----\n{jwt(account, person, 'user', **free)}\n------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{person.seed.decode()}\n------END USER NKEY SEED------\n"
    )
    query = await server.consumer(2, "operated", user_credentials=RawCredentials(text))
    forged = text.replace(person.seed.decode(), new_key().seed.decode())
    for held, expected in ((text.replace("\n", "\r\n"), 2), (forged, "AuthenticationFailed")):
        where = at(server, "operated", {"creds": held}, credentials=secret("creds"))
        assert await reader.outcome(where, query) == expected


async def test_in_a_cluster_the_counts_are_the_leaders(server, reader, make_reader):
    hosts, port, route = ["127.0.0.1", "127.0.0.2", "127.0.0.3"], server.ports["watch"], server.ports["route"]
    for host in hosts:
        cluster = {"name": "c", "listen": f"{host}:{route}", "routes": [f"nats://{it}:{route}" for it in hosts]}
        server.node(f"n{host[-1]}", {"http": f"{host}:{port}", "cluster": cluster}, host)
    logs = [server.processes.log(f"n{host[-1]}") for host in hosts]
    await until(lambda: any("is new JetStream cluster metadata leader" in log.read_text() for log in logs), 60)
    deadline, queries = time.monotonic() + 60, []
    while len(queries) < 2:
        try:
            queries.append(await server.consumer(4, "n1", replicas=3 if queries else 1, name="test"))
        except Error:  # the leader does not know its peers yet
            assert time.monotonic() < deadline
    monitors = [endpoint("nats", {"monitoring": {"url": f"http://{host}:{port}"}}) for host in hosts]
    for query in queries:
        assert [await reader.outcome(where, query) for where in (*monitors, at(server, "n1"))] == [4] * 4
    assert await reader.outcome(monitors[0], queries[1] | {"consumer": "absent"}) == "ConsumerNotFound"
    confined = [make_reader(AddressPolicy.parse([host])) for host in hosts]
    found = [await each.outcome(where, queries[1]) for each, where in zip(confined, monitors, strict=True)]
    assert sorted(found, key=str) == [4, "AddressDenied", "AddressDenied"]
    for host in hosts:
        server.processes.kill(f"n{host[-1]}")


async def test_an_imported_trigger(server, reader):
    metadata = {"natsServerMonitoringEndpoint": f"127.0.0.1:{server.ports['monitoring']}", "account": "shop"}
    found = import_trigger("nats-jetstream", metadata | await server.consumer(6))
    assert (found.code, await reader.outcome(endpoint("nats", found.system), found.query)) == (0, 6)


async def test_an_endless_message_is_cut_off(reader):
    async def flood(incoming, outgoing):
        with closing(outgoing), suppress(OSError):
            outgoing.write(b"INFO {}\r\nPONG\r\nMSG a 1 999999999\r\n" + CANARY.encode() * 400_000)
            await incoming.read()

    async with await asyncio.start_server(flood, "127.0.0.1") as stand_in:
        where = endpoint("nats", {"servers": [f"127.0.0.1:{stand_in.sockets[0].getsockname()[1]}"]})
        assert await reader.outcome(where, {"stream": "a", "consumer": "b"}) == "Unreachable"
