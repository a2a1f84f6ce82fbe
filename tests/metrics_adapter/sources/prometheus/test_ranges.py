"""Range queries against a real Prometheus."""

import asyncio
import time

import pytest

from metrics_adapter.readings.history import gauge_query
from tests.metrics_adapter.sources.harness import answer, never_answer
from weir_core.errors import WeirError
from weir_core.kube.kinds import Key
from weir_core.ranges import Span, query_url, total

pytestmark = pytest.mark.servers("prometheus")

START = 1_700_000_000


async def test_a_long_range_is_split_with_no_point_lost_or_doubled(serve, forward):
    proxy = await serve(forward)
    url = proxy.url.replace("//", "//weir:p%40ss@")
    [series] = await query_url(url, "time()", Span(START, START + 22_000 * 60, 60), headers={"X-Scope-OrgID": "shop"})

    assert series.points == [(at, at) for at in range(START, START + 22_001 * 60, 60)]
    sent = [(request.headers["Authorization"], request.headers["X-Scope-OrgID"]) for request in proxy.requests]
    assert sent == [("Basic d2VpcjpwQHNz", "shop")] * 3


async def test_a_reply_too_large_for_one_request_is_asked_for_in_smaller_ones(prometheus):
    query = " or ".join(f'label_replace(vector({number}), "n", "{number}", "", "")' for number in range(5))
    found = await query_url(prometheus.url, query, Span(START, START + 9999, 1))
    assert total(found) == [(at, 10) for at in range(START, START + 10_000)]


async def test_failures_name_their_cause(prometheus, serve):
    silent = await serve(never_answer)
    for url, query, end, reason in (
        (prometheus.url, "sum(", START, "QueryFailed"),
        (prometheus.url, "time()", START * 2, "InvalidRange"),
        ("prometheus:9090", "time()", START, "InvalidConnection"),
        (silent.url, "time()", START, "Timeout"),
    ):
        with pytest.raises(WeirError) as caught:
            await query_url(url, query, Span(START, end, 1), timeout=0.2 if url == silent.url else 30)
        assert caught.value.reason == reason


async def test_weirs_gauges_are_found_however_they_were_scraped_and_only_for_their_namespace(prometheus, serve):
    values = {
        'namespace="honoured",pod="a"': 1,
        'namespace="honoured",pod="b"': 2,
        'namespace="weir",exported_namespace="renamed"': 30,
        'namespace="weir"': 4,
        'namespace="stranger",exported_namespace="honoured"': 500,
    }
    page = "".join(f'weir_signal_value{{autoscaler="app",signal="lag",{rest}}} {n}\n' for rest, n in values.items())
    server = await serve(answer(text=page))
    prometheus.scrape("gauges", server.url.removeprefix("http://"))

    async def read(namespace, name="app"):
        query, now = gauge_query("value", Key(namespace, name), "lag", "weir"), time.time()
        return [value for _, value in total(await query_url(prometheus.url, query, Span(now, now, 1)))]

    async with asyncio.timeout(30):
        while not await read("honoured"):  # noqa: ASYNC110 - only Prometheus knows
            await asyncio.sleep(0.2)
    assert [await read(each) for each in ("honoured", "renamed", "weir", "stranger")] == [[2], [30], [4], []]
    assert await read("honoured", 'app"} or vector(1) #\\\n') == []
    prometheus.scrape("gauges")
