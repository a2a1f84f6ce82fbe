import pytest

from tests.metrics_adapter.sources.cases import group, secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.influxdb_case import Influxdb, InfluxQl

pytestmark = [pytest.mark.servers("services"), group(Influxdb)]


@pytest.fixture
def case(running):
    return InfluxQl(running(Influxdb))


async def test_errors_and_cut_results_come_with_http_200_and_are_not_zero(case, reader):
    options = {"language": "InfluxQL", "row": "Last", "onEmpty": "Zero"}
    name = case.server.measurement(*range(9))
    for query, expected in (
        (f"SELECT waiting FROM {name} LIMIT 3", 2),
        (f"SELECT waiting FROM {name}", "PartialResponse"),
        (f"SELECT * FROM {name} LIMIT 1", "WrongResultType"),
        (f"SELECT waiting FROM nowhere..{name}", "QueryFailed"),
        ("SELECT FROM", "QueryFailed"),
    ):
        assert await reader.outcome(case.endpoint(), options | {"query": query}) == expected, query


async def test_an_imported_trigger(case, reader):
    where = {"serverURL": f"http://127.0.0.1:{case.port}", "influxVersion": "3", "database": "shop"}
    query = {"query": f"SELECT * FROM {case.server.measurement(1, 8)}", "metricKey": "waiting", "thresholdValue": "4"}
    found = import_trigger("influxdb", where | query, ["authToken"])
    system = case.connection("127.0.0.1", case.port)  # 1.6 has no tokens
    assert found.system == {"url": system["url"], "database": system["database"], "token": secret("authToken")}
    assert (found.code, await reader.outcome(case.endpoint(), found.query)) == (0, 8)
