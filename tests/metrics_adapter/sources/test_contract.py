"""What every source must do, on its real server. Run it with `pytest --servers=services -n 4 --dist loadgroup`.

A source joins with a file NAME_case.py, which holds a `servers.Service` and one `cases.Case` for each topology or mode:

    class Example(Service):
        def start(self):
            program = from_conda("example", "example-server==1.2.3") / "example"
            port = self.ports["main"]
            self.spawn("main", [program, f"--listen=127.0.0.1:{port}", f"--password={PASSWORD}"], listening(port))

    class ExampleQueue(Case):
        source, service = "example", Example

        def connection(self, host, port):
            return {"address": f"{host}:{port}", "password": secret("password")}

        def filled(self, count):
            ...  # put `count` messages in a new queue at self.port
            return {"queue": name}

The address that `connection` gets is a relay's, which plays "down" and "hanging", so the server stays up. `Case` has
the defaults that may be overridden, and prometheus_case.py is a whole example. A source's own test_NAME.py sets
`pytestmark = group(Example)`, and uses the fixtures `running`, `reader` and `make_reader`. Add `-k Example` to run one
server's tests.
"""

import asyncio
import time
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from metrics_adapter.sources.base import Failure, Sample
from tests.metrics_adapter.sources.cases import CANARY, all_cases, group
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.relay import Relay
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.registry import SOURCES

pytestmark = pytest.mark.servers("services")

CASES = all_cases()
COVERED_ELSEWHERE = {
    "cron": "the tests on a sandbox",
    "kafka": "the tests on brokers",
    "kafkaConnect": "the tests on a sandbox",
    "pods": "the tests on a sandbox",
    "scrape": "the tests on a sandbox",
}
"""These need the sandbox's Kafka or API server."""
STALL = 4.0
"""Just under the shortest deadline of a read: only a call that blocks on the silent server holds the loop so long."""


@pytest.fixture(
    params=[pytest.param(it, id=f"{it.service.__name__}-{it.__name__}", marks=group(it.service)) for it in CASES]
)
def case(request, running):
    return request.param(running(request.param.service))


@pytest.fixture(
    params=[pytest.param(it, id=it.__name__, marks=group(it)) for it in dict.fromkeys(c.service for c in CASES)]
)
def cases(request, running):
    """All the cases of one server, for the tests that mostly wait."""
    return [case(running(request.param)) for case in CASES if case.service is request.param]


class Watched:
    """A case's query, read through a relay, with every result that it has had."""

    def __init__(self, case, relay, query, reader):
        self.case, self.relay, self.query = case, relay, query
        self.endpoint = case.endpoint(relay.host, relay.port)
        self.probe = reader.watch(self.endpoint, query)
        self.results = []
        self.probe.listeners += (self.results.append,)

    def __repr__(self):
        return f"{type(self.case).__name__}: {self.results[-3:]}"

    async def reaches(self, holds):
        try:
            await until(lambda: holds(self), 40)
        except AssertionError:
            raise AssertionError(f"waited in vain on {self}") from None
        assert CANARY not in repr(self.results)


async def all_reach(watched, holds):
    for each in watched:
        await each.reaches(holds)


def has_value(each):
    return outcome(each.probe) == 7


def has_failed(each):
    return bool(each.results) and isinstance(each.results[-1], Failure)


@asynccontextmanager
async def watching(cases, reader):
    async with AsyncExitStack() as stack:
        relays = [await stack.enter_async_context(Relay(case.port)) for case in cases]
        queries = [await asyncio.to_thread(case.filled, 7) for case in cases]
        watched = [Watched(*parts, reader) for parts in zip(cases, relays, queries, strict=True)]
        await all_reach(watched, has_value)
        yield watched


def advertised(cases):
    return list(dict.fromkeys(name for case in cases for name in case.behind_the_relay()))


def test_every_source_has_a_case():
    sources = {source.key for source in SOURCES.values()}
    assert sources - set(COVERED_ELSEWHERE) == {case.source for case in CASES}


async def test_the_value_is_right(case, reader):
    queries = [await asyncio.to_thread(case.filled, count) for count in (3, 12)]
    assert [await reader.outcome(case.endpoint(), query) for query in queries] == [3, 12]


async def test_empty(case, reader):
    assert await reader.outcome(case.endpoint(), await asyncio.to_thread(case.empty)) == case.empty_gives


async def test_wrong_credentials_give_no_value_even_beside_right_ones(case, reader):
    query = await asyncio.to_thread(case.filled, 3)
    right = reader.watch(case.endpoint(), query)
    await until(lambda: outcome(right) == 3)
    result = await reader.read(case.endpoint(wrong=True), query)
    assert isinstance(result, Failure)
    assert result.reason == case.refused_with, result


async def test_the_trial_query_tells_a_good_connection_from_a_bad_one(case, reader):
    driver = reader.probes.driver(case.endpoint().spec.system)
    good = await reader.read(case.endpoint(), driver.trial_query)
    assert isinstance(good, Sample) or good.reason in driver.harmless_in_trial, good
    bad = await reader.read(case.endpoint(wrong=True), driver.trial_query)
    assert isinstance(bad, Failure)
    assert bad.reason not in driver.harmless_in_trial, bad


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_denied_address_is_never_connected_to(case, make_reader, host):
    query = await asyncio.to_thread(case.filled, 3)
    async with Relay(case.port) as relay:
        assert await make_reader(AddressPolicy()).outcome(case.endpoint(host, relay.port), query) == "AddressDenied"
        assert relay.accepted == 0


async def test_a_connection_has_one_client_which_closes_with_its_last_query(cases, reader):
    async with watching(cases, reader) as watched:
        before = [each.relay.accepted for each in watched]
        for each in watched:
            each.results.clear()
        await all_reach(watched, lambda each: len(each.results) >= 3)
        for each, accepted in zip(watched, before, strict=True):
            assert each.relay.accepted - accepted < 3 or not each.case.keeps_connections, f"{each} connects every time"
            other = reader.watch(each.endpoint, await asyncio.to_thread(each.case.filled, 2))
            await until(lambda other=other: outcome(other) == 2)
            assert other.source is each.probe.source
            reader.probes.release(other)
            reader.probes.release(each.probe)
        await all_reach(watched, lambda each: each.relay.open_connections == 0)


async def test_down_is_unknown_and_the_same_client_recovers(cases, reader):
    server = cases[0].server
    async with watching(cases, reader) as watched:
        try:
            for name in advertised(cases):
                server.processes.kill(name)
            for each in watched:
                await each.relay.down()
            await all_reach(watched, lambda each: outcome(each.probe) == "Unreachable")
        finally:
            await asyncio.gather(*(asyncio.to_thread(server.respawn, name) for name in advertised(cases)))
        for each in watched:
            await each.relay.up()
        await all_reach(watched, has_value)
        assert {result.value for each in watched for result in each.results if isinstance(result, Sample)} == {7}


async def test_hanging_is_a_timeout_that_holds_nothing_up(cases, reader, make_reader):
    """One client has logged in before the server falls silent. Another comes after, and is closed in mid-read."""
    processes, latecomer, longest = cases[0].server.processes, make_reader(), 0.0

    async def beat():
        nonlocal longest
        while True:
            began = time.monotonic()
            await asyncio.sleep(0.05)
            longest = max(longest, time.monotonic() - began)

    async with watching(cases, reader) as watched:
        heart = asyncio.create_task(beat())
        try:
            for name in advertised(cases):
                processes.freeze(name)
            for each in watched:
                each.relay.hang()
                each.results.clear()
            silent_since = time.monotonic()
            late = [Watched(each.case, each.relay, each.query, latecomer) for each in watched]
            await all_reach(watched + late, has_failed)
            for each in watched + late:
                assert next(it for it in each.results if isinstance(it, Failure)).reason == "Timeout", each
                assert all(it.time < silent_since for it in each.results if isinstance(it, Sample)), each
                assert isinstance(latest(each.probe), Failure)
            await asyncio.sleep(0.2)  # the next reads begin
            for each in late:
                latecomer.probes.release(each.probe)
            await asyncio.wait_for(latecomer.probes.close(), 15)
            await asyncio.sleep(0.1)
        finally:
            heart.cancel()
            for name in advertised(cases):
                processes.thaw(name)
            for each in watched:
                each.relay.resume()
        assert longest < STALL
        await all_reach(watched, has_value)
