import pytest

from tests.services.cases import CANARY, PASSWORD, endpoint, group
from tests.services.http_case import JsonWithKeyInQuery, WebServer
from tests.services.imported import import_trigger

pytestmark = group(WebServer)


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
