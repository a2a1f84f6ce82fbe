"""Servers that misbehave as no real Prometheus will, redirects, and the address list on real sockets."""

import asyncio
import gzip
import socket
import threading
import time
from contextlib import suppress

import pytest
from aiohttp import web

from metrics_adapter.sources import polling
from metrics_adapter.sources.polling import MAX_READS_IN_FLIGHT
from tests.metrics_adapter.sources.harness import (
    Reader,
    answer,
    endpoint,
    latest,
    never_answer,
    outcome,
    scalar,
    secret,
    until,
)
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import MAX_JSON_VALUES, MAX_RESPONSE_BYTES, Reply
from weir_core.net.large_replies import QUEUE_A_NAMESPACE

pytestmark = pytest.mark.servers("prometheus")


async def one(_):
    return scalar(1)


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    with suppress(ConnectionError):
        while True:
            await response.write(b"canary" * 10_000)
            await asyncio.sleep(0)
    return response


async def cut_short(request):
    response = web.StreamResponse(headers={"Content-Length": "100"})
    await response.prepare(request)
    await response.write(b"canary")
    request.transport.close()
    return response


async def trickle(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.05)


def vector(result):
    return answer(text=f'{{"status": "success", "data": {{"resultType": "vector", "result": {result}}}}}')


BOMB = gzip.compress(bytes(4 * MAX_RESPONSE_BYTES), 1)
HOSTILE = {
    "endless": (endless, "ResponseTooLarge"),
    "compressed": (answer(body=BOMB, headers={"Content-Encoding": "gzip"}), "BadResponse"),
    "many values": (vector([[]] * MAX_JSON_VALUES), "ResponseTooLarge"),
    "deep": (answer(text="[" * 50_000), "BadResponse"),
    "a page": (answer(text="<html>canary"), "BadResponse"),
    "not text": (answer(body=b"\xff\xfe\xfd"), "BadResponse"),
    "other JSON": (answer(text='["canary"]'), "BadResponse"),
    "no list": (vector("0"), "BadResponse"),
    "no number": (vector('[{"metric": {}, "value": [0, "canary"]}]'), "BadResponse"),
    "nested labels": (vector('[{"metric": {"a": []}, "value": [0, "1"]}]'), "BadResponse"),
    "histogram": (vector('[{"metric": {}, "histogram": []}]'), "WrongResultType"),
    "partial": (answer(text='{"status": "success", "isPartial": true}'), "PartialResponse"),
    "error": (answer(text='{"status": "error", "error": "canary"}'), "QueryFailed"),
    "overloaded": (answer(503, text="canary"), "UpstreamError"),
    "cut short": (cut_short, "Unreachable"),
    "loop": (answer(302, headers={"Location": "/canary"}), "BadResponse"),
    "not HTTP": (answer(302, headers={"Location": "ftp://127.0.0.1/canary"}), "Redirected"),
}


@pytest.mark.parametrize(("handler", "reason"), HOSTILE.values(), ids=HOSTILE)
async def test_a_bad_answer_is_refused_and_not_quoted(serve, reader, handler, reason):
    assert await reader.outcome(endpoint((await serve(handler)).url), onEmpty="Zero") == reason


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(polling, "read_timeout", lambda _: 1.0)


async def test_the_deadline_covers_the_whole_answer(serve, reader, short_timeout):
    assert await reader.outcome(endpoint((await serve(trickle)).url)) == "Timeout"


async def test_a_silent_server_gets_few_reads_and_its_queue_is_told_why(serve, reader, short_timeout):
    server = await serve(never_answer)
    probes = [reader.watch(endpoint(server.url), str(number)) for number in range(200)]
    await until(lambda: "Warming" not in map(outcome, probes))
    assert set(map(outcome, probes)) == {"Timeout", "TooManyReads"}
    assert "refreshInterval" in latest(probes[-1]).message


async def test_a_silent_server_starves_no_other(serve, prometheus, reader):
    server = await serve(never_answer)
    for number in range(200):
        reader.watch(endpoint(server.url, refresh="30s"), str(number))
    await until(lambda: server.in_flight >= MAX_READS_IN_FLIGHT)
    assert (await reader.outcome(endpoint(prometheus.url)), server.most_in_flight) == (1, MAX_READS_IN_FLIGHT)


async def test_a_silent_name_server_starves_no_other(prometheus, reader, monkeypatch):
    real, release, hung = socket.getaddrinfo, threading.Event(), []

    def look_up(host, *rest, **options):
        if host.endswith(".invalid"):
            hung.append(host)
            release.wait(30)
            raise socket.gaierror(socket.EAI_AGAIN, "canary")
        return real(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    probes = [reader.watch(endpoint(f"http://host-{number}.invalid", refresh="30s")) for number in range(40)]
    try:
        await until(lambda: len(hung) == len(probes))
        assert await reader.outcome(endpoint(prometheus.url.replace("127.0.0.1", "localhost"))) == 1
    finally:
        release.set()
    await until(lambda: set(map(outcome, probes)) == {"Unreachable"})


async def test_a_queue_that_moves_may_outlast_the_timeout(serve, reader, short_timeout):
    async def far_away(_):
        await asyncio.sleep(0.3)
        return scalar(1)

    where = endpoint((await serve(far_away)).url, refresh="10s")
    probes, seen = [reader.watch(where, str(number)) for number in range(5 * MAX_READS_IN_FLIGHT)], set()
    await until(lambda: seen.update(now := set(map(outcome, probes))) or "Warming" not in now)
    assert seen == {"Warming", 1}


async def test_dropped_queries_give_back_their_slots(serve, reader):
    server = await serve(lambda request: (one if request.query["query"] == "live" else never_answer)(request))
    where = endpoint(server.url, refresh="30s")
    hung = [reader.watch(where, str(number)) for number in range(3 * MAX_READS_IN_FLIGHT)]
    live = reader.watch(where, "live")
    await until(lambda: server.in_flight == MAX_READS_IN_FLIGHT)
    for probe in hung:
        reader.probes.release(probe)
    assert await until(lambda: outcome(live) == 1 and not server.in_flight)


PRIVATE = [{"bearerToken": secret("it")}, {"headers": [{"name": "X-Api-Key", **secret("it")}]}]


def redirect_to(server):
    return answer(302, headers={"Location": server.url})


@pytest.mark.parametrize("settings", PRIVATE)
async def test_nothing_private_follows_a_redirect_to_another_origin(serve, reader, settings):
    other = await serve(one)
    where = endpoint((await serve(redirect_to(other))).url, {"it": "canary"}, **settings)
    assert (await reader.outcome(where), other.requests) == ("Redirected", [])


@pytest.mark.parametrize("settings", PRIVATE)
async def test_a_redirect_within_the_origin_keeps_the_login(serve, reader, settings):
    async def handler(request):
        if request.path != "/moved":
            return web.Response(status=308, headers={"Location": "/moved"})
        return scalar(sum("canary" in value for value in request.headers.values()))

    assert await reader.outcome(endpoint((await serve(handler)).url, {"it": "canary"}, **settings)) == 1


@pytest.fixture
async def restricted(serve):
    readers = []

    def make(*allow):
        readers.append(reader := Reader(AddressPolicy.parse(allow)))
        return reader

    yield make
    for reader in readers:
        await reader.probes.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_loopback_is_denied_by_default(serve, restricted, host):
    server = await serve(one)
    failure = await restricted().read(endpoint(server.url.replace("127.0.0.1", host)))
    assert (failure.reason, "--allow-cidr" in failure.message, server.requests) == ("AddressDenied", True, [])


async def test_redirects_and_token_servers_pass_the_list_too(serve, restricted):
    other = await serve(one, "127.0.0.2")
    first, narrow = await serve(redirect_to(other)), restricted("127.0.0.1")
    client = {"tokenUrl": other.url, "clientId": {"value": "weir"}, "clientSecret": secret("it")}
    for where in (endpoint(first.url), endpoint(first.url, {"it": "canary"}, oauth=client)):
        assert (await narrow.outcome(where), other.requests) == ("AddressDenied", [])
    assert await restricted("127.0.0.0/30").outcome(endpoint(first.url)) == 1


async def test_a_plain_connection_follows_no_redirect_to_another_origin(serve, reader):
    other = await serve(one)
    where = endpoint((await serve(redirect_to(other))).url, namespace="shop")
    assert (await reader.outcome(where), other.requests) == ("Redirected", [])


async def test_a_server_that_asks_for_a_pause_gets_no_request_during_it(serve, reader):
    times = []

    async def busy_once(_):
        times.append(time.monotonic())
        return scalar(1) if times[1:] else web.Response(status=429, headers={"Retry-After": "3"})

    probe = reader.watch(endpoint((await serve(busy_once)).url))
    await until(lambda: outcome(probe) == "RateLimited")
    await until(lambda: outcome(probe) == 1)
    assert times[1] - times[0] >= 3


def padded(size):
    return b'{"status": "success", "data": {"resultType": "scalar", "result": [0, "1"]}}' + b" " * size


async def never_ends(request):
    response = web.StreamResponse()
    await response.prepare(request)
    await response.write(padded(MAX_RESPONSE_BYTES - 1000))
    await asyncio.Event().wait()


async def test_large_replies_share_a_budget_that_no_namespace_can_fill(serve, reader):
    flood, calm = await serve(never_ends), await serve(answer(body=padded(1 << 20)))
    probes = [reader.watch(endpoint(f"{flood.url}/{n}", refresh="30s", namespace="noisy")) for n in range(60)]
    await until(lambda: list(map(outcome, probes)).count("TooManyReads") == 60 - QUEUE_A_NAMESPACE)

    assert await reader.outcome(endpoint(calm.url, namespace="calm")) == 1


async def test_a_large_reply_is_decoded_off_the_event_loop(serve, reader, monkeypatch):
    threads, real = [], Reply.json
    monkeypatch.setattr(Reply, "json", lambda *a, **k: threads.append(threading.current_thread()) or real(*a, **k))
    assert await reader.outcome(endpoint((await serve(answer(body=padded(1 << 20)))).url)) == 1
    assert threading.current_thread() not in threads


async def test_one_querys_pause_silences_no_other(serve, reader):
    busy = answer(503, headers={"Retry-After": "300"})
    where = endpoint((await serve(lambda request: (busy if request.query["query"] == "busy" else one)(request))).url)
    probe = reader.watch(where, "busy")
    await until(lambda: outcome(probe) == "RateLimited")
    assert await reader.outcome(where) == 1


async def test_a_cluster_connection_that_stalls_leaves_room_for_the_others(serve, reader):
    stalling = await serve(never_ends)
    for number in range(MAX_READS_IN_FLIGHT):
        reader.watch(endpoint(stalling.url, refresh="30s", shared=True), str(number))
    await until(lambda: stalling.in_flight == MAX_READS_IN_FLIGHT)
    assert await reader.outcome(endpoint((await serve(answer(body=padded(1 << 20)))).url, shared=True)) == 1
