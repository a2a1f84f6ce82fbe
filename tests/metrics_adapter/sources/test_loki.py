import pytest

from tests.metrics_adapter.sources.cases import group
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.loki_case import LogQl
from tests.metrics_adapter.sources.vendor_apis import VendorApis, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return LogQl(running(VendorApis))


async def test_a_log_query_is_not_zero(case, reader):
    assert await reader.outcome(case.endpoint(), {"query": '{job="a"}', "onEmpty": "Zero"}) == "QueryFailed"


@pytest.mark.parametrize(
    ("path", "kept"), [("", ""), ("/loki/", ""), ("/a/loki", "/a/loki"), ("/a/loki/api/v1/query", "/a")]
)
async def test_an_imported_trigger(case, reader, path, kept):
    settings = {
        "serverAddress": f"http://loki.logs{path}",
        "threshold": "1",
        "tenantName": "shop",
        "authModes": "bearer",
    }
    found = import_trigger("loki", case.filled(8) | settings, ["bearerToken"])
    assert (found.system["url"], found.query["onEmpty"]) == (f"http://loki.logs{kept}", "Zero")
    assert await read_imported(reader, case, found) == 8
