import time

import pytest

from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.graphite_case import GraphiteWeb, LatestPoint
from tests.metrics_adapter.sources.harness import until
from tests.metrics_adapter.sources.imported import import_trigger

pytestmark = [pytest.mark.servers("services"), group(GraphiteWeb)]


@pytest.fixture
def server(running):
    return running(GraphiteWeb)


async def test_old_points_and_missing_series_are_unknown_unless_that_means_zero(server, reader):
    where, name = LatestPoint(server).endpoint(), server.series({1200: 5})
    assert await reader.outcome(where, {"query": name, "window": "1h"}) == 5
    for query, reason in (
        ({"query": name}, "EmptyResult"),
        ({"query": name, "window": "1h", "maxAge": "10m"}, "StaleResult"),
        ({"query": "no.such.series"}, "EmptyResult"),
    ):
        assert await reader.outcome(where, query) == reason
        assert await reader.outcome(where, query | {"onEmpty": "Zero"}) == 0


async def test_a_query_must_give_one_series(server, reader):
    where = LatestPoint(server).endpoint()
    for count in (2, 3):
        server.series(dict.fromkeys(range(0, 60, 10), count), "part")
    assert await reader.outcome(where, {"query": "part*", "onEmpty": "Zero"}) == "TooManySeries"
    assert await reader.outcome(where, {"query": 'alias(maxSeries(part*), "a&format=png")'}) == 3
    assert await reader.outcome(where, {"query": "noSuchFunction(part*)", "onEmpty": "Zero"}) == "QueryFailed"


async def test_a_sum_is_read_from_the_last_step_that_every_sender_has_reported(server, reader):
    hour = 3600
    await until(lambda: 2 < time.time() % hour < hour - 15)
    for values in ({hour: 40, 0: 41}, {hour: 50}):
        server.series(values, "sender", step=hour)
    assert await reader.outcome(LatestPoint(server).endpoint(), {"query": "sumSeries(sender*)", "window": "3h"}) == 90


async def test_an_imported_trigger(server, reader):
    address, query = f"http://127.0.0.1:{server.ports['main']}", server.series({400: 8})
    metadata = {"serverAddress": address, "query": query, "queryTime": "-10Minutes", "authMode": "basic"}
    found = import_trigger("graphite", metadata, ["username", "password"])
    where = endpoint("graphite", found.system, {"username": "weir", "password": PASSWORD})
    assert (found.code, await reader.outcome(where, found.query)) == (0, 8)
