"""Redis: the models, the KEDA mapping, and the reading of replies."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.redis import driver
from metrics_adapter.sources.redis.replies import entry_sizes, find_group, master_address
from tests.metrics_adapter.sources.cases import endpoint, secret
from tests.weir_cli.importing.test_import import login, run, scaled, workload
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.sources.redis import RedisQuery, RedisSystem

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
ONE = {"addresses": ["a.shop:1"]}
LIST = {"address": "a:1", "listName": "jobs"}


def trigger(kind, metadata, auth=False):
    return {"type": kind, "metadata": metadata} | ({"authenticationRef": {"name": "app"}} if auth else {})


def imported(kind, metadata, *others):
    auth = any(other["kind"] == "TriggerAuthentication" for other in others)
    code, (connection, autoscaler), report = run(scaled(trigger(kind, metadata, auth)), *others)
    assert code == 0, report
    return connection["spec"]["redis"], autoscaler["spec"]["signals"][0]


def held(key):
    return {"secretKeyRef": {"name": "s", "key": key}}


@pytest.mark.parametrize(
    ("model", "data", "fault"),
    [
        (RedisSystem, {"addresses": ["a:1", "b:1"]}, "spec.addresses: give one address"),
        (RedisSystem, {"addresses": ["/run/redis.sock"]}, "spec.addresses[0]"),
        (RedisSystem, {"addresses": ["redis://user:pass@a:1"]}, "spec.addresses[0]"),
        (RedisSystem, ONE | {"cluster": True, "database": 1}, "spec.cluster"),
        (RedisSystem, ONE | {"cluster": True, "sentinel": {"master": "m"}}, "spec.cluster"),
        (RedisSystem, ONE | {"username": {"value": "u"}}, "spec.password"),
        (RedisSystem, ONE | {"password": {"value": "in place"}}, "spec.password"),
        (RedisQuery, {"key": "k", "count": "Lag"}, "spec.count: it needs consumerGroup"),
        (RedisQuery, {"key": ""}, "spec.key"),
    ],
)
def test_a_bad_field_is_named(model, data, fault):
    with pytest.raises(InvalidError) as raised:
        model.parse(data)
    assert fault in raised.value.message


@pytest.mark.parametrize("text", ["", "a:1,b:2", "redis://:canary@a:1", "unix:///run/redis.sock"])
def test_a_bad_address_in_a_secret_is_refused_and_not_quoted(text):
    where = endpoint("redis", {"addressesFrom": secret("address")}, {"address": text})
    with pytest.raises(WaitingError, match=r"^addressesFrom must hold one HOST:PORT$"):
        driver.RedisDriver().open(where)


@pytest.mark.parametrize(
    ("kind", "metadata", "query", "target", "activation"),
    [
        ("redis", {"listName": "s"}, {}, 5, None),
        ("redis", {"listName": "s", "listLength": "9", "activationListLength": "2"}, {}, 9, 2),
        ("redis-streams", {"stream": "s", "streamLength": "7", "lagCount": "3"}, {}, 7, None),
        ("redis-streams", {"stream": "s", "consumerGroup": "g", "lagCount": "0"}, {"count": "Pending"}, 5, None),
        (
            "redis-streams",
            {"stream": "s", "consumerGroup": "g", "lagCount": "8", "activationLagCount": "3"},
            {"count": "Lag"},
            8,
            3,
        ),
    ],
)
def test_a_trigger_keeps_its_meaning(kind, metadata, query, target, activation):
    system, signal = imported(kind, {"address": "a.shop:1"} | metadata)
    assert system == ONE
    assert signal["redis"] == {"key": "s"} | query | ({"consumerGroup": "g"} if query else {})
    assert (signal["target"], signal.get("activation")) == ({"averageValue": target}, activation)


@pytest.mark.parametrize(
    ("kind", "metadata", "expected"),
    [
        ("redis", {"host": "::1", "port": "7", "databaseIndex": "3"}, {"addresses": ["[::1]:7"], "database": 3}),
        ("redis", {"address": "a.shop:1,b.shop:2", "enableTLS": "true", "username": "u"}, ONE | {"tls": {}}),
        (
            "redis-cluster",
            {"hosts": "a.shop, b.shop", "ports": "1, 2", "databaseIndex": "3"},
            {"addresses": ["a.shop:1", "b.shop:2"], "cluster": True},
        ),
        ("redis-sentinel", {"addresses": "a.shop:1", "sentinelMaster": "m"}, ONE | {"sentinel": {"master": "m"}}),
    ],
)
def test_addresses_and_topologies_come_along(kind, metadata, expected):
    assert imported(kind, {"listName": "jobs"} | metadata)[0] == expected


def test_secrets_stay_in_their_secrets():
    keys = ("addresses", "username", "password", "sentinelPassword", "ca", "cert", "key")
    system, _ = imported("redis-sentinel", {"listName": "l", "sentinelMaster": "m", "enableTLS": "1"}, login(*keys))
    assert system == {
        "addressesFrom": held("addresses"),
        "username": held("username"),
        "password": held("password"),
        "sentinel": {"master": "m", "password": held("sentinelPassword")},
        "tls": {key: held(key) for key in ("ca", "cert", "key")},
    }


def test_a_password_in_the_environment_comes_before_the_authentications():
    target = workload(name="app", env=[{"name": "PASS", "valueFrom": held("from-env")}])
    system, _ = imported("redis", LIST | {"passwordFromEnv": "PASS"}, login("password"), target)
    assert system["password"] == held("from-env")


@pytest.mark.parametrize(
    ("kind", "metadata", "complaint"),
    [
        ("redis", {"listName": "jobs"}, "address is missing"),
        ("redis", {"address": "a:1"}, "listName is missing"),
        ("redis-cluster", {"listName": "l", "hosts": "a,b", "ports": "1"}, "one port for each host"),
        ("redis-sentinel", LIST, "sentinelMaster is missing"),
        ("redis", LIST | {"enableTLS": "true", "unsafeSsl": "true"}, "always verifies TLS"),
        ("redis", LIST | {"password": "canary"}, "put it in a new Secret"),
    ],
)
def test_what_cannot_come_along_is_reported(kind, metadata, complaint):
    code, printed, report = run(scaled(trigger(kind, metadata)))
    assert (code, complaint in report, "canary" in f"{printed}{report}") == (1, True, False), report


words = st.sampled_from([b"name", b"g", b"lag", b"pending", b"6379", b"1-0", b"\xff", b""])


@seeded
@given(st.recursive(st.none() | st.integers() | words, lambda inner: st.lists(inner, max_size=6), max_leaves=12))
def test_any_reply_is_read_or_refused(reply):
    for read, kinds in ((master_address, tuple), (entry_sizes, dict), (lambda it: find_group(it, "g"), tuple | None)):
        try:
            assert isinstance(read(reply), kinds)
        except TransientError as error:
            reason = error.reason
            assert reason in ("BadResponse", "MasterNotFound")
