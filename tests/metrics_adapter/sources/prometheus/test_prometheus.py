"""Queries, TLS and outages, on a real Prometheus."""

import asyncio
import json
import socket

import pytest

from metrics_adapter.sources.base import Series
from metrics_adapter.sources.prometheus import MAX_SERIES
from tests.metrics_adapter.sources.harness import LOOPBACK, answer, endpoint, latest, outcome, secret, until
from weir_cli.sandbox.pki import Authority
from weir_cli.sandbox.prometheus import Prometheus
from weir_core.errors import InvalidError
from weir_core.prometheus import PrometheusClient
from weir_core.ranges import Span, query_range, total
from weir_core.resources.declaration import MAX_QUERY_LENGTH

pytestmark = pytest.mark.servers("prometheus")

PASSWORD = "canary-horse"
PASSWORD_HASH = "$2b$04$Gn10xaChKK82uFfuTlAqm.Tazf6qnjrgjcoaxWsd8uYpFOhVJD1ru"


class Configured(Prometheus):
    def __init__(self, directory, **config):
        super().__init__(directory)
        self._config = config

    def configure(self, jobs=()):
        super().configure(jobs)
        (self.processes.directory / "prometheus" / "prometheus.yml").write_text(json.dumps(self._config))


def labelled(**values):
    return " or ".join(f'label_replace(vector({value}), "queue", "{name}", "", "")' for name, value in values.items())


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("vector(950)", {}, 950),
        ("1 + 0.5", {}, 1.5),
        ("vector(0)", {}, 0),
        ("no_such_series", {}, "EmptyResult"),
        ("no_such_series", {"onNaN": "Zero"}, "EmptyResult"),
        ("no_such_series", {"onEmpty": "Zero"}, 0),
        ("0 / 0", {}, "NotANumber"),
        ("vector(0 / 0)", {"onEmpty": "Zero"}, "NotANumber"),
        ("vector(0 / 0)", {"onNaN": "Zero"}, 0),
        (labelled(a=3, b="NaN"), {}, "NotANumber"),
        (labelled(a=3, b="NaN"), {"onNaN": "Zero"}, 3),
        ("-5", {}, "InvalidValue"),
        (labelled(a=9, b=-1), {}, "InvalidValue"),
        ("1 / 0", {"onNaN": "Zero"}, "InvalidValue"),
        ("-1 / 0", {}, "InvalidValue"),
        ("1e30", {}, "InvalidValue"),
        ("sum(up", {"onEmpty": "Zero"}, "QueryFailed"),
        (f"({labelled(a=1, b=2)}) + on() vector(1)", {}, "QueryFailed"),
        ("vector(1)[1m:10s]", {}, "WrongResultType"),
        ("no_such_series[1m]", {"onEmpty": "Zero"}, "WrongResultType"),
        ('"canary"', {}, "WrongResultType"),
    ],
)
async def test_a_query_gives_a_true_value_or_a_reason(prometheus, reader, query, options, expected):
    assert await reader.outcome(endpoint(prometheus.url), query, **options) == expected


async def test_series_keep_their_labels_and_add_up(prometheus, reader):
    odd = "a&b=c+d %41#é;"
    sample = await reader.read(endpoint(prometheus.url + "/"), labelled(**{odd: 2, "b": 3}))
    assert (sample.value, sample.series) == (5, (Series({"queue": odd}, 2), Series({"queue": "b"}, 3)))


async def test_only_a_long_query_is_posted(serve, forward, reader):
    proxy = await serve(forward)
    longest = "vector(7) # ".ljust(MAX_QUERY_LENGTH, "{")
    assert [await reader.outcome(endpoint(proxy.url), query) for query in ("7", longest)] == [7, 7]
    assert [request.method for request in proxy.requests] == ["GET", "POST"]


async def test_parameters_are_in_the_url_of_every_query(serve, forward, reader):
    proxy, odd = await serve(forward), "a b&c=é+"
    parameters = [{"name": "namespace", "value": odd}, {"name": "namespace", **secret("n")}]
    where = endpoint(proxy.url, {"n": "canary\n"}, queryParameters=[*parameters, {"name": "step", "value": "5m"}])
    assert [await reader.outcome(where, query) for query in ("7", "7 # ".ljust(3000, "x"))] == [7, 7]
    client = PrometheusClient(where.under(LOOPBACK))
    try:
        assert total(await query_range(client, "vector(7)", Span(0, 60, 60), timeout=10)) == [(0, 7), (60, 7)]
    finally:
        await client.close()
    sent = {(each.method, *each.query.getall("step"), *each.query.getall("namespace")) for each in proxy.requests}
    assert sent == {(*how, odd, "canary") for how in (("GET", "5m"), ("POST", "5m"), ("GET", "60.000"))}
    assert where.identity != endpoint(proxy.url).identity
    with pytest.raises(InvalidError, match="queryParameters: none may be named query, time"):
        endpoint(proxy.url, queryParameters=[{"name": "time", "value": "0"}])


async def test_a_wrong_path_is_an_error(prometheus, reader):
    assert "HTTP 404" in (await reader.read(endpoint(prometheus.url + "/wrong"), onEmpty="Zero")).message


async def test_the_series_limit(tmp_path, serve, reader):
    target = await serve(answer(text="".join(f'depth{{n="{n}"}} 1\n' for n in range(MAX_SERIES + 1))))
    job = {"job_name": "many", "scrape_interval": "1s", "static_configs": [{"targets": [target.url[len("http://") :]]}]}
    with Configured(tmp_path, scrape_configs=[job]) as server:
        queries = ('depth{n!="0"}', "depth", "sum(depth)")
        probes = [reader.watch(endpoint(server.url), query) for query in queries]
        await until(lambda: not {"Warming", "EmptyResult"} & set(map(outcome, probes)))
        assert list(map(outcome, probes)) == [MAX_SERIES, "TooManySeries", MAX_SERIES + 1]


async def test_thousands_of_new_queries_all_get_their_value(prometheus, reader):
    where = endpoint(prometheus.url, refresh="10s")
    probes = [reader.watch(where, f"vector({number})") for number in range(2000)]
    await until(lambda: all(outcome(probe) != "Warming" for probe in reversed(probes)), 40)
    assert list(map(outcome, probes)) == list(range(2000))


async def test_askers_of_one_query_share_one_read_a_refresh(serve, forward, reader):
    gate = asyncio.Event()

    async def held(request):
        await gate.wait()
        return await forward(request)

    proxy = await serve(held)
    probes = [reader.watch(endpoint(proxy.url), "vector(4)") for _ in range(100)]
    await until(lambda: proxy.requests)
    probes += [reader.watch(endpoint(proxy.url), "vector(4)") for _ in range(100)]
    gate.set()
    reads = set()

    def three_refreshes():
        reads.update(result.time for probe in probes if hasattr(result := latest(probe), "time"))
        return len(reads) >= 3

    await until(three_refreshes)
    assert (len(proxy.requests), proxy.most_in_flight, {outcome(probe) for probe in probes}) == (3, 1, {4})


async def test_an_outage_is_never_a_value_and_ends_by_itself(tmp_path, reader):
    with Prometheus(tmp_path) as server:
        probe = reader.watch(endpoint(server.url), "vector(3)", onEmpty="Zero")
        await until(lambda: outcome(probe) == 3)
        last = latest(probe)
        server.processes.freeze("prometheus")
        assert probe.result(last.time + 11).reason == "Stale"
        await until(lambda: outcome(probe) != 3)
        assert outcome(probe) == "Timeout"
        server.processes.thaw("prometheus")
        await until(lambda: outcome(probe) == 3)
        server.stop()
        await until(lambda: outcome(probe) != 3)
        assert outcome(probe) == "Unreachable"
        server.start()
        await until(lambda: outcome(probe) == 3)


async def test_a_partial_response_is_an_error_even_where_empty_means_zero(tmp_path, reader):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        remote = {"url": f"http://127.0.0.1:{dead.getsockname()[1]}/canary", "read_recent": True}
        with Configured(tmp_path, remote_read=[remote]) as server:
            for query in ("up or vector(1)", "up"):
                assert await reader.outcome(endpoint(server.url), query, onEmpty="Zero") == "PartialResponse"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("pki"))


def serving(authority, **more):
    pair = authority.issue("server", hosts=["127.0.0.1"])
    return {"tls_server_config": {"cert_file": pair.cert, "key_file": pair.key, **more}}


def trusting(authority):
    return {"ca": {"value": authority.cert.read_text()}}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, authority):
    config = serving(authority) | {"basic_auth_users": {"weir": PASSWORD_HASH}}
    with Prometheus(tmp_path_factory.mktemp("guarded"), config) as server:
        yield server


def login(url, password, **settings):
    basic = {"username": {"value": "weir"}, "password": secret("password")}
    return endpoint(url, {"password": password}, basicAuth=basic, **settings)


@pytest.mark.parametrize(
    ("password", "expected"), [(PASSWORD, 1), (PASSWORD + "\n", 1), ("canary-wrong", "AuthenticationFailed")]
)
async def test_basic_auth_over_tls(guarded, authority, reader, password, expected):
    assert await reader.outcome(login(guarded.url, password, tls=trusting(authority))) == expected


async def test_a_wrong_password_never_borrows_a_right_ones_client_or_value(guarded, authority, reader):
    right = reader.watch(login(guarded.url, PASSWORD, tls=trusting(authority)))
    await until(lambda: outcome(right) == 1)
    wrong = reader.watch(login(guarded.url, "canary-wrong", tls=trusting(authority)))
    assert (outcome(wrong), wrong.source is right.source) == ("Warming", False)
    await until(lambda: outcome(wrong) != "Warming")
    assert (outcome(right), outcome(wrong)) == (1, "AuthenticationFailed")


async def test_the_server_is_verified(guarded, authority, prometheus, reader, tmp_path):
    by_name = guarded.url.replace("127.0.0.1", "localhost")
    for where in (
        login(guarded.url, PASSWORD),
        login(guarded.url, PASSWORD, tls={}),
        login(guarded.url, PASSWORD, tls=trusting(Authority(tmp_path, "other"))),
        login(by_name, PASSWORD, tls=trusting(authority)),
    ):
        failure = await reader.read(where)
        assert (failure.reason, "check tls.ca" in failure.message) == ("TLSFailed", True)
    assert await reader.outcome(endpoint(prometheus.url.replace("http:", "https:"))) == "TLSFailed"


async def test_plain_http_to_a_tls_port_is_not_blamed_on_the_query(guarded, reader):
    failure = await reader.read(endpoint(guarded.url.replace("https:", "http:")))
    assert (failure.reason, "scheme" in failure.message) == ("BadResponse", True)


async def test_mutual_tls(tmp_path, authority, reader):
    def presenting(pair):
        tls = trusting(authority) | {"cert": {"value": pair.cert.read_text()}, "key": secret("key")}
        return endpoint(server.url, {"key": pair.key.read_text()}, tls=tls)

    config = serving(authority, client_auth_type="RequireAndVerifyClientCert", client_ca_file=authority.cert)
    with Prometheus(tmp_path / "server", config) as server:
        assert await reader.outcome(presenting(authority.issue("client"))) == 1
        for where in (
            presenting(Authority(tmp_path, "other").issue("client")),
            endpoint(server.url, tls=trusting(authority)),
        ):
            # Under TLS 1.3 the refusal follows the handshake, and may arrive as a bare reset.
            assert "tls.cert" in (await reader.read(where)).message


async def test_the_parsers_message_is_shown(prometheus, reader):
    failure = await reader.read(endpoint(prometheus.url), "sum(rate(up[1m])")
    assert "unclosed left parenthesis" in failure.message
