import pytest
from aiohttp import web

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.harness import Server
from tests.metrics_adapter.sources.http_case import JsonWithKeyInQuery, WebServer
from tests.metrics_adapter.sources.imported import import_trigger

pytestmark = [pytest.mark.servers("services"), group(WebServer)]


@pytest.fixture
def server(running):
    return running(WebServer)


@pytest.mark.parametrize("form", ["JSON", "YAML", "Prometheus"])
async def test_an_error_page_is_neither_zero_nor_quoted(server, reader, form):
    where, query = JsonWithKeyInQuery(server).endpoint(), {"format": form, "valueLocation": "a", "onEmpty": "Zero"}
    assert await reader.outcome(where, query | {"path": server.publish(f"<p>{CANARY} is down</p>")}) == "WrongFormat"
    assert await reader.outcome(where, query | {"path": "/absent"}) == "NotFound"


async def test_a_large_page_of_metrics(server, reader):
    page = "".join(f'other{{n="{number}"}} 1\n' for number in range(50_000)) + "jobs 4"
    where, query = JsonWithKeyInQuery(server).endpoint(), {"path": server.publish(page), "format": "Prometheus"}
    assert await reader.outcome(where, query | {"valueLocation": "jobs"}) == 4
    assert await reader.outcome(where, query | {"valueLocation": "other"}) == "ResponseTooLarge"


async def test_a_signal_cannot_set_the_connections_parameter(server, reader):
    query = {"path": "/a?API%5Fkey=mine", "valueLocation": "a"}
    assert await reader.outcome(JsonWithKeyInQuery(server).endpoint(), query) == "InvalidQuery"


@pytest.mark.parametrize(
    ("login", "elsewhere"),
    [
        ({"bearerToken": secret("key")}, "Redirected"),
        ({"queryParameters": [{"name": "key", **secret("key")}]}, "Redirected"),
        ({}, 4),
    ],
)
async def test_a_login_follows_no_redirect_out_of_the_connections_url(reader, login, elsewhere):
    targets = ["/shop/a", "/shop?a", "/bank/a", "/shopping", "/shop/../bank", "/shop/%252e%252e/bank", "/shop/..;/bank"]

    async def handler(request):
        if request.path == "/shop/go":
            return web.Response(status=302, headers={"Location": targets[int(request.query["to"])]})
        return web.json_response({"a": 4})

    await (server := Server(handler)).start("127.0.0.1")
    where = endpoint("http", {"url": f"{server.url}/shop/", **login}, {"key": PASSWORD})
    found = [await reader.outcome(where, {"path": f"/go?to={n}", "valueLocation": "a"}) for n in range(len(targets))]
    await server.close()
    assert found == [4, 4, *[elsewhere] * 5]
    assert len(server.requests) == len(targets) + found.count(4)


@pytest.mark.parametrize(
    ("settings", "auth"),
    [
        ({"authMode": "apiKey"}, ["apiKey"]),
        ({"authMode": "apiKey", "method": "query"}, ["apiKey"]),
        ({"authMode": "basic"}, ["username", "password"]),
        ({"authMode": "bearer"}, ["token"]),
        ({"authMode": "tls"}, ["ca", "cert", "key"]),
    ],
)
async def test_an_imported_trigger_in_each_auth_mode(server, reader, settings, auth):
    base = f"https://localhost:{server.ports['tls']}" if "ca" in auth else f"http://127.0.0.1:{server.ports['main']}"
    url = base + server.publish('{"components": {"worker": {"tasks": 12}}}') + "?x=1"
    metadata = {"url": url, "valueLocation": "components.worker.tasks", "targetValue": "4", **settings}
    found, pair = import_trigger("metrics-api", metadata, auth), server.authority.issue("weir")
    files = {"ca": server.authority.cert.read_text(), "cert": pair.cert.read_text(), "key": pair.key.read_text()}
    where = endpoint("http", found.system, dict.fromkeys(auth, PASSWORD) | {"username": "weir"} | files)
    assert (found.code, await reader.outcome(where, found.query)) == (0, 12)
