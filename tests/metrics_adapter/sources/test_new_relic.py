import pytest

from tests.metrics_adapter.sources.cases import group
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.new_relic_case import Nrql
from tests.metrics_adapter.sources.vendor_apis import VendorApis, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return Nrql(running(VendorApis))


@pytest.mark.parametrize(
    ("results", "options", "expected"),
    [
        ([{"percentile.duration": {"95": 1.5}}], {}, 1.5),
        ([{"count": 4, "max": 9}], {}, "WrongResultType"),
        ([{"count": 4, "max": 9}], {"column": "max"}, 9),
        ([{"count": 4}], {"column": "cuont", "onEmpty": "Zero"}, "WrongResultType"),
        ([{"latest.state": "busy"}], {"onEmpty": "Zero"}, "WrongResultType"),
        ([{"count": 4}, {"count": 2}], {}, "WrongResultType"),
        ([{"count": 4}, {"beginTimeSeconds": 1, "endTimeSeconds": 2, "count": 6}], {"row": "Last"}, 6),
        ([], {"onEmpty": "Zero"}, 0),
        ("INVALID_INPUT", {"onEmpty": "Zero"}, "QueryFailed"),
        ("TOO_MANY_REQUESTS", {"onEmpty": "Zero"}, "RateLimited"),
        ("TIMEOUT", {"onEmpty": "Zero"}, "Timeout"),
    ],
)
async def test_the_shapes_of_an_answer(case, reader, results, options, expected):
    assert await reader.outcome(case.endpoint(), case.query(results) | options) == expected


async def test_an_imported_trigger(case, reader):
    nrql = case.query([{"facet": "a", "count": 8}, {"facet": "b", "count": 1}])["query"]
    found = import_trigger(
        "new-relic", {"account": "1234", "region": "EU", "nrql": nrql, "threshold": "5"}, ["queryKey"]
    )
    assert (found.system["url"], found.query["onEmpty"]) == ("https://api.eu.newrelic.com", "Zero")
    assert await read_imported(reader, case, found) == 8
