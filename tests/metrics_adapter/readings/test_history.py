import asyncio
import math
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from metrics_adapter.api.history import MAX_STEPS, span_of
from metrics_adapter.readings.history import History, Turns, known_points, summed
from metrics_adapter.status import StatusError
from weir_core.kube.kinds import Key
from weir_core.net.addresses import AddressPolicy
from weir_core.ranges import RangeSeries, Span
from weir_core.sources.prometheus import PrometheusQuery

NOW = 1_800_000_000  # 2027-01-15T08:00:00Z


@pytest.mark.parametrize(
    "start",
    [
        "2027-01-15T06:00:00Z",
        "2027-01-15t06:00:00.250z",
        "2027-01-15T07:00:00+01:00",
        "2027-01-15T07:00:00 01:00",
        "2027-01-15 06:00",
        "1799992800",
        "1799992800.5",
        "1799992800123",
        "now-2h",
    ],
)
def test_times_are_read_as_people_and_grafana_write_them(start):
    assert span_of(start, "", "60", NOW + 0.5) == Span(NOW - 7200, NOW, 60)


@pytest.mark.parametrize(
    ("step", "seconds"), [("90", 90), ("1m30s", 90), ("200ms", 1), ("1d", 86400), ("1w2h", 612000)]
)
def test_steps_are_durations_or_seconds(step, seconds):
    assert span_of("", "", step, NOW).step == seconds


def test_the_defaults_fit_the_range_and_nothing_is_asked_of_the_future():
    assert span_of("", "", "", NOW) == Span(NOW - 3600, NOW, 15)
    assert span_of("now-7d", "", "", NOW) == Span(NOW - 7 * 86400, NOW, 900)
    assert span_of("", "now-1d", "", NOW) == Span(NOW - 90000, NOW - 86400, 15)
    assert span_of("", "2031-01-01", "", NOW) == Span(NOW - 3600, NOW, 15)


@pytest.mark.parametrize(
    ("start", "end", "step", "message"),
    [
        ("yesterday", "", "", "start: 'yesterday' is not a time"),
        ("", "NaN", "", "end: 'NaN' is not a time"),
        ("now-", "", "", "start: 'now-' is not a time"),
        ("now-1h", "now-2h", "", "start: it is after end"),
        ("2031-01-01", "2032-01-01", "", "start: it is in the future"),
        ("", "", "0", "step: '0' is not a duration"),
        ("", "", "-5m", "step: '-5m' is not a duration"),
        ("now-1d", "", "1", "over 50,000 steps, the limit; take 2s or more"),
    ],
)
def test_a_bad_range_names_its_parameter(start, end, step, message):
    with pytest.raises(StatusError, match=message) as caught:
        span_of(start, end, step, NOW)
    assert caught.value.code == 400


@seed(1)
@settings(max_examples=100, deadline=None)
@given(*[st.sampled_from(["", "now-", "2027-01-"]).flatmap(lambda s: st.text("019.:-dhwTZ é").map(s.__add__))] * 3)
def test_any_text_gives_a_bounded_range_or_a_refusal(start, end, step):
    try:
        span = span_of(start, end, step, NOW)
    except StatusError:
        return
    assert 0 <= span.start <= span.end <= NOW
    assert span.steps <= MAX_STEPS


@pytest.mark.parametrize(
    ("options", "points"),
    [
        ({}, [(1, 7)]),
        ({"onNaN": "Zero"}, [(1, 7), (2, 5)]),
        ({"onEmpty": "Zero"}, [(1, 7), (5, 0), (6, 0)]),
    ],
)
def test_a_point_is_missing_wherever_the_signal_would_have_been_unknown(options, points):
    query = PrometheusQuery.parse({"query": "up"} | options)
    piece = [
        RangeSeries({"pod": "a"}, [(1, 2), (2, math.nan), (3, -1), (4, math.inf)]),
        RangeSeries({"pod": "b"}, [(1, 5), (2, 5), (3, 5), (4, 5)]),
    ]
    assert known_points(summed(piece, query), query, Span(0, 6, 1)) == points


async def test_without_a_history_connection_the_error_names_the_setting():
    plan = SimpleNamespace(signals=[], names=["cpu"])
    history = History(None, AddressPolicy(), None, "weir")
    with pytest.raises(StatusError, match=r"NoHistoryConnection.*history\.clusterConnection") as caught:
        await history.read(Key("shop", "app"), plan, "cpu", "value", Span(0, 60, 60))
    assert caught.value.code == 503


async def test_a_slow_namespace_fills_only_its_own_queue():
    turns, running, release = Turns(), [], asyncio.Event()

    async def ask():
        async with turns.take("slow"):
            running.append(1)
            await release.wait()

    asking = [asyncio.create_task(ask()) for _ in range(16)]
    await asyncio.sleep(0)
    assert len(running) == 2
    with pytest.raises(StatusError, match="a namespace's limit"):
        await ask()
    async with asyncio.timeout(5), turns.take("other"):
        release.set()
    await asyncio.gather(*asking)
    await ask()
    assert len(running) == 17


async def test_all_namespaces_together_have_a_limit_and_a_caller_that_gives_up_frees_its_place():
    turns = Turns()

    async def ask(namespace):
        async with turns.take(namespace):
            await asyncio.Event().wait()

    asking = [asyncio.create_task(ask(str(index))) for index in range(128)]
    await asyncio.sleep(0)
    with pytest.raises(StatusError, match="128 history requests"):
        await ask("one-more")
    for task in asking:
        task.cancel()
    await asyncio.wait(asking)
    async with asyncio.timeout(5), AsyncExitStack() as stack:
        for index in range(8):
            await stack.enter_async_context(turns.take(str(index)))
