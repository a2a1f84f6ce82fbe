"""What is special to plug-ins, on a real gRPC server."""

import math
from dataclasses import replace
from uuid import uuid4

import pytest

from metrics_adapter.catalog.queries import is_awake
from metrics_adapter.sources.grpc import link, push
from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.grpc_case import GrpcPlugin, Polled
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.relay import Relay
from weir_core.errors import WaitingError
from weir_core.kube.kinds import Key
from weir_core.quantity import parse_quantity
from weir_core.sources.grpc import GrpcQuery

pytestmark = [pytest.mark.servers("services"), group(GrpcPlugin)]


@pytest.fixture
def server(running):
    return running(GrpcPlugin)


@pytest.fixture
def jobs(server):
    queue = server.plugin.queue(name := uuid4().hex)
    queue.name, queue.query = name, {"metadata": [{"name": "queue", "value": name}]}
    queue.set(10)
    return queue


def hourly(where):
    return replace(where, spec=where.spec.model_copy(update={"refresh_interval": 3600.0}))


TWO = {"a": 4, "b": 0.5}, {"a": [8], "b": [1.5]}


@pytest.mark.parametrize(
    ("targets", "values", "query", "wanted"),
    [
        ({"a": 4}, {"a": [2**40, 0.5]}, {}, 2**40 + 0.5),
        ({"a": 4}, {"a": [10]}, {"divideByTarget": True}, 2.5),
        (*TWO, {"divideByTarget": True}, 3),
        (*TWO, {"divideByTarget": True, "metricName": "a"}, 2),
        (*TWO, {"metricName": "b"}, 1.5),
        (*TWO, {}, "TooManyMetrics"),
        (*TWO, {"divideByTarget": True, "metricName": "c"}, "MetricNotFound"),
        (*TWO, {"metricName": "c"}, "PluginFailed"),
        ({}, {}, {}, "MetricNotFound"),
        ({"a": 4}, {"a": []}, {}, "EmptyResult"),
        ({"a": 4}, {"a": [5, -1]}, {}, "InvalidValue"),
        ({"a": 4, "b": 4}, {"a": [5], "b": [math.nan]}, {"divideByTarget": True}, "InvalidValue"),
        ({"a": 0}, {"a": [5]}, {"divideByTarget": True}, "InvalidValue"),
        ({"a": 4}, {"a": [1.0] * 10_000}, {}, "ResponseTooLarge"),
    ],
)
async def test_values_and_targets(server, jobs, reader, targets, values, query, wanted):
    jobs.targets, jobs.values = targets, values
    assert await reader.outcome(Polled(server).endpoint(), jobs.query | query) == wanted


@pytest.mark.parametrize(("count", "active"), [(0, True), (10, False)])
async def test_is_active_decides(server, jobs, reader, count, active):
    jobs.values["length"], jobs.active = [count], active
    result = await reader.read(Polled(server).endpoint(), jobs.query)
    assert (result.value, is_awake(result, 0)) == (0, active)


async def test_the_plugin_learns_who_asks_and_the_connections_entries_win(server, jobs, reader):
    query = GrpcQuery.parse({"metadata": [*jobs.query["metadata"], {"name": "password", "value": "mine"}]})
    for key in (Key("shop", "orders"), Key("bank", "orders")):
        assert await reader.outcome(Polled(server).endpoint(), query.asked_by(key)) == 10
    assert {(ref.namespace, ref.name) for ref in jobs.asked} == {("shop", "orders"), ("bank", "orders")}


async def test_a_signal_adds_only_listed_keys_to_an_administrators_secret(server, jobs, reader):
    system = {"address": f"127.0.0.1:{server.port}", "metadata": [{"name": "password", **secret("password")}]}
    where = endpoint("grpc", system | {"signalKeys": ["queue"]}, {"password": PASSWORD}, shared=True)

    assert await reader.outcome(where, jobs.query) == 10
    with pytest.raises(WaitingError, match=r"must list url in grpc\.signalKeys"):
        reader.watch(where, {"metadata": [{"name": "url", "value": "http://mine"}]})


async def test_a_push_wakes_at_once_also_after_the_stream_broke(server, jobs, reader, monkeypatch):
    monkeypatch.setattr(push, "HOLD", 0.5)
    jobs.set(0)
    probe, results = reader.watch(hourly(Polled(server).endpoint()), jobs.query | {"push": True}), []
    probe.listeners += (results.append,)
    await until(lambda: jobs.streams and outcome(probe) == 0)
    jobs.push(True)  # while IsActive stays false
    await until(lambda: any(result.awake for result in results) and not latest(probe).awake)

    jobs.push(None)
    await until(lambda: any(note.reason == "PushBroken" for result in results for note in result.notes))
    await until(lambda: jobs.streams and not latest(probe).notes)
    for count in (20, 0):
        jobs.set(count)
        jobs.push(count > 0)
        await until(lambda count=count: (outcome(probe), latest(probe).awake) == (count, count > 0))
    reader.probes.release(probe)
    await until(lambda: not jobs.streams)


async def test_a_plugin_is_followed_to_its_new_address(server, jobs, reader, monkeypatch):
    async def resolve(*_):
        return [place]

    place = "127.0.0.1"
    monkeypatch.setattr(link, "resolve", resolve)
    old, new = Relay(server.port), Relay(server.port, "127.0.0.2")
    new.port = old.port
    async with old, new:
        probe = reader.watch(Polled(server).endpoint("localhost", old.port), jobs.query | {"push": True})
        await until(lambda: outcome(probe) == 10 and jobs.streams)
        place = "127.0.0.2"
        await old.down()
        jobs.set(11)
        await until(lambda: new.accepted and outcome(probe) == 11 and jobs.streams and not latest(probe).notes)


async def test_tls_and_mutual_tls(server, jobs, reader):
    pair, ca = server.authority.issue("client"), {"ca": {"value": server.authority.cert.read_text()}}
    mutual = ca | {"cert": {"value": pair.cert.read_text()}, "key": secret("key")}

    def read(host, port, tls):
        system = Polled(server).connection(host, port) | {"tls": tls}
        return reader.outcome(endpoint("grpc", system, {"password": PASSWORD, "key": pair.key.read_text()}), jobs.query)

    assert await read("localhost", server.tls_port, ca) == 10
    assert await read("127.0.0.1", server.mutual_port, mutual) == 10
    assert await read("127.0.0.1", server.tls_port, {}) == "TLSFailed"
    assert await read("127.0.0.1", server.mutual_port, ca) in ("TLSFailed", "Unreachable")
    async with Relay(server.tls_port, "127.0.0.2") as unnamed:
        assert await read(unnamed.host, unnamed.port, ca) == "TLSFailed"


async def test_the_adapters_proxy_is_not_used(server, jobs, reader, monkeypatch):
    async with Relay(server.port) as proxy:
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_grpc_proxy", "none")
        assert (await reader.outcome(Polled(server).endpoint(), jobs.query), proxy.accepted) == (10, 0)


async def test_an_imported_trigger_gives_the_plugins_count_and_its_activity(server, jobs, reader):
    metadata = {"scalerAddress": f"127.0.0.1:{server.port}", "queue": jobs.name, "password": PASSWORD}
    imported = import_trigger("external-push", metadata)
    assert imported.signal["target"] == {"averageValue": 1}
    where, activation = endpoint("grpc", imported.system, metadata), parse_quantity(imported.signal["activation"])
    for jobs.active in (True, False):
        result = await reader.read(where, imported.query)
        assert (result.value, is_awake(result, float(activation))) == (2, jobs.active)
    assert dict(jobs.asked[-1].metadata) == metadata
