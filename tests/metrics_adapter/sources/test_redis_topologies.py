"""Clusters and sentinels: what they advertise, fail-overs, and KEDA's six trigger types."""

import asyncio

import pytest

from metrics_adapter.sources.base import Sample
from metrics_adapter.sources.redis.node import slot_of
from tests.metrics_adapter.sources import redis_case as cases
from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.redis_case import LOGIN, SECRETS, SENTINEL, RedisCluster, RedisSentinels, new_key
from tests.metrics_adapter.sources.relay import Relay
from tests.support.team import closed_address
from tests.support.waiting import eventually
from tests.weir_cli.importing.test_import import login, run, scaled
from weir_core.net.addresses import AddressPolicy

pytestmark = pytest.mark.servers("services")

ONLY_THE_FIRST = AddressPolicy.parse(["127.0.0.1/32"])


def to(*addresses, secrets=None, **settings):
    return endpoint("redis", {"addresses": addresses, **LOGIN, **settings}, SECRETS | (secrets or {}))


@pytest.mark.parametrize(
    ("kind", "case"),
    [
        pytest.param(kind, case, marks=group(case.service), id=kind)
        for kind, case in {
            "redis": cases.StandaloneList,
            "redis-streams": cases.StandaloneStream,
            "redis-cluster": cases.ClusterList,
            "redis-cluster-streams": cases.ClusterStream,
            "redis-sentinel": cases.SentinelList,
            "redis-sentinel-streams": cases.SentinelStream,
        }.items()
    ],
)
async def test_an_imported_trigger_reads_the_right_value(running, reader, kind, case):
    server = running(case.service)
    key, streams = case(server).filled(6)["key"], kind.endswith("streams")
    metadata = {"addresses": server.address("main"), "username": "weir"}
    metadata |= {"stream": key, "consumerGroup": "workers", "lagCount": "2"} if streams else {"listName": key}
    metadata |= {"sentinelMaster": "jobs", "sentinelUsername": "weir"} if "sentinel" in kind else {}
    trigger = {"type": kind, "metadata": metadata, "authenticationRef": {"name": "app"}}

    code, (connection, autoscaler), report = run(scaled(trigger), login("password", "sentinelPassword"))

    assert code == 0, report
    where = endpoint("redis", connection["spec"]["redis"], SECRETS | {"sentinelPassword": SECRETS["sentinel"]})
    assert await reader.outcome(where, autoscaler["spec"]["signals"][0]["redis"]) == (5 if streams else 6)


@group(RedisCluster)
async def test_a_cluster_is_found_past_a_dead_and_a_silent_address(running, reader):
    server = running(RedisCluster)
    query = cases.ClusterList(server).filled(4)
    async with Relay(server.ports["main"]) as silent:
        silent.hang()
        where = to(closed_address(), f"127.0.0.1:{silent.port}", server.address("main"), cluster=True)
        assert await reader.outcome(where, query) == 4
    assert "set cluster: true" in (await reader.read(to(server.address("main")), query)).message


@group(RedisCluster)
async def test_a_redirection_to_a_denied_address_is_not_followed(running, make_reader):
    server = running(RedisCluster)
    query, main = cases.ClusterList(server).filled(4), server.admin()
    other = server.admin("other")
    async with Relay(server.ports["other"], "127.0.0.2") as denied:
        try:
            other.config_set("cluster-announce-hostname", denied.host, "cluster-announce-port", denied.port)
            main.config_set("cluster-preferred-endpoint-type", "hostname")
            eventually(lambda: f"'{denied.host}', {denied.port}" in str(server.command("main", "SLOTS")))
            where = to(server.address("main"), cluster=True)
            assert await make_reader(ONLY_THE_FIRST).outcome(where, query) == "AddressDenied"
            assert denied.accepted == 0
            assert await make_reader().outcome(where, query) == 4
        finally:
            main.config_set("cluster-preferred-endpoint-type", "ip")
            other.config_set("cluster-announce-hostname", "", "cluster-announce-port", 0)
            eventually(lambda: str(denied.port) not in str(server.command("main", "SLOTS")))


@group(RedisCluster)
async def test_a_key_is_followed_through_a_moving_slot_and_a_fail_over(reader):
    with RedisCluster() as server:
        ids = {name: server.command(name, "MYID") for name in ("main", "other")}
        server.member("spare")
        server.meet("spare")
        key, results = new_key() + "{a}", []
        slot = slot_of(key)
        server.admin("other").rpush(key, 1, 2, 3)
        probe = reader.watch(to(server.address("main"), cluster=True), {"key": key})
        probe.listeners += (results.append,)

        async def next_outcome():
            seen = len(results)
            await until(lambda: len(results) > seen)
            return outcome(probe)

        assert await next_outcome() == 3
        server.command("main", "SETSLOT", slot, "IMPORTING", ids["other"])
        server.command("other", "SETSLOT", slot, "MIGRATING", ids["main"])
        server.admin("other").migrate("127.0.0.1", server.ports["main"], key, 0, 5000, auth=SECRETS["admin"])
        assert await next_outcome() == 3
        for name in ids:
            server.command(name, "SETSLOT", slot, "NODE", ids["main"])
        assert await next_outcome() == 3

        eventually(lambda: ids["main"] in server.command("spare", "NODES"))
        server.command("spare", "REPLICATE", ids["main"])
        spare = server.admin("spare")
        eventually(lambda: spare.info("replication").get("master_link_status") == "up", interval=0.05)
        server.processes.kill("main")  # the key's owner, and the only address that Weir was given
        server.command("spare", "FAILOVER", "TAKEOVER")
        await asyncio.to_thread(server.wait_until_whole, "spare", "other")
        spare.rpush(key, 4)
        await until(lambda: outcome(probe) == 4)
        assert {result.value for result in results if isinstance(result, Sample)} == {3, 4}


@group(RedisSentinels)
async def test_sentinels_have_their_own_login_and_may_not_know_the_master(running, reader):
    server = running(RedisSentinels)
    server.admin("master", db=2).rpush(key := new_key(), 1, 2)
    query, address = {"key": key}, server.address("main")
    assert await reader.outcome(to(closed_address(), address, sentinel=SENTINEL, database=2), query) == 2
    unknown = to(closed_address(), address, sentinel=SENTINEL | {"master": "nobody"})
    assert await reader.outcome(unknown, query) == "MasterNotFound"
    refused = await reader.read(to(address, sentinel=SENTINEL, secrets={"sentinel": SECRETS["password"]}), query)
    assert (refused.reason, refused.message[:16]) == ("AuthenticationFailed", "at the sentinels")


@group(RedisSentinels)
async def test_a_master_at_a_denied_address_is_not_connected_to(running, make_reader):
    server = running(RedisSentinels)
    query = cases.SentinelList(server).filled(4)
    server.node("far", "bind 127.0.0.1 127.0.0.2")
    server.admin("far").rpush(query["key"], 1)
    server.admin().execute_command("SENTINEL", "MONITOR", "far", "127.0.0.2", server.ports["far"], 1)
    where = to(server.address("main"), sentinel=SENTINEL | {"master": "far"})
    assert await make_reader(ONLY_THE_FIRST).outcome(where, query) == "AddressDenied"
    assert "weir" not in {client["user"] for client in server.admin("far").client_list()}
    assert await make_reader().outcome(where, query) == 1


class ReplicatedRedis(RedisSentinels):
    def start(self):
        self.node("master")
        self.node("replica", f"replicaof 127.0.0.1 {self.ports['master']}")
        eventually(lambda: self.admin("replica").info("replication")["master_link_status"] == "up", interval=0.05)
        self.sentinel("main", "sentinel down-after-milliseconds jobs 1000")


@group(RedisSentinels)
async def test_the_sentinels_fail_over_is_followed(reader):
    with ReplicatedRedis() as server:
        key, replica, results = new_key(), server.admin("replica"), []
        server.admin("master").rpush(key, 1, 2, 3)
        probe = reader.watch(to(server.address("main"), sentinel=SENTINEL), {"key": key})
        probe.listeners += (results.append,)
        await until(lambda: outcome(probe) == 3 and replica.llen(key) == 3)
        eventually(lambda: [it for it in server.admin().sentinel_slaves("jobs") if it["master-link-status"] == "ok"])

        server.processes.kill("master")
        promoted = ("127.0.0.1", server.ports["replica"])
        sentinel = server.admin()
        await until(lambda: sentinel.sentinel_get_master_addr_by_name("jobs", return_responses=True) == promoted, 60)
        server.admin("replica").rpush(key, 4)

        await until(lambda: outcome(probe) == 4)
        assert {result.value for result in results if isinstance(result, Sample)} == {3, 4}
