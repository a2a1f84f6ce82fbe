import pytest

from tests.metrics_adapter.sources.cases import group
from tests.metrics_adapter.sources.datadog_case import DatadogClusterAgent, DatadogMetricQuery
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.vendor_apis import VendorApis, assert_pauses, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return DatadogMetricQuery(running(VendorApis))


async def test_several_series_need_an_aggregate_which_leaves_out_one_with_no_data(case, reader):
    query = case.query([9, 2], [9, 6], [None, None]) | {"emptyValue": 0}
    found = [await reader.outcome(case.endpoint(), query | {"aggregate": how}) for how in (None, "Max", "Average")]
    assert found == ["TooManySeries", 6, 4]


async def test_a_count_is_read_from_its_last_whole_step(case, reader):
    assert await reader.outcome(case.endpoint(), case.query([5, 40, 3], suffix=".as_count()")) == 40
    assert await reader.outcome(case.endpoint(), case.query([5, 40, 3])) == 3
    assert await reader.outcome(case.endpoint(), case.query([5, 40, 3, None]) | {"skipPoints": 2}) == 5


async def test_an_error_with_http_200_is_not_the_empty_value(case, reader):
    assert await reader.outcome(case.endpoint(), case.empty() | {"emptyValue": 2.5}) == 2.5
    assert await reader.outcome(case.endpoint(), {"query": "nonsense", "emptyValue": 0}) == "QueryFailed"


async def test_a_spent_quota_pauses_the_connection(case, reader):
    await assert_pauses(reader, case, {"query": "sum:throttled{*}"}, case.filled(1))


async def test_an_imported_trigger(case, reader):
    settings = {"queryValue": "7", "age": "120", "timeWindowOffset": "30", "queryAggregator": "max"}
    metadata = case.query([4], [8]) | settings | {"metricUnavailableValue": "0", "type": "global"}
    found = import_trigger("datadog", metadata, ["apiKey", "appKey", "datadogSite"], ["datadogSite=datadoghq.eu"])
    assert (found.system["url"], found.signal["target"]) == ("https://api.datadoghq.eu", {"averageValue": 7})
    assert (found.code, await read_imported(reader, case, found)) == (0, 8)
    asked = next(it.query for it in case.api.requests if it.query["query"] == metadata["query"])
    assert int(asked["to"]) - int(asked["from"]) == 120


async def test_an_imported_trigger_of_the_cluster_agent(case, reader):
    names = {"datadogMetricNamespace": "shop", "datadogMetricName": "none", "metricUnavailableValue": "3"}
    held = {"datadogMetricsService": "agent", "datadogNamespace": "dd", "authMode": "bearer"}
    metadata = names | {"useClusterAgentProxy": "true", "targetValue": "2"}
    found = import_trigger("datadog", metadata, [*held, "token"], map("=".join, held.items()))
    assert found.system["url"] == "https://agent.dd:8443"
    assert await read_imported(reader, DatadogClusterAgent(case.server), found) == 3
