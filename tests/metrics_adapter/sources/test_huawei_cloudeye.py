import pytest

from metrics_adapter.sources.huawei_cloudeye import signature
from tests.metrics_adapter.sources.cases import group
from tests.metrics_adapter.sources.huawei_cloudeye_case import CloudEyeMetric
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.vendor_apis import VendorApis, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return CloudEyeMetric(running(VendorApis))


def test_the_signature_is_that_of_the_sdk():
    """huaweicloudsdkcore 3.1.219 gave this one."""
    url = "https://ces.example/V1.0/p/batch-query-metric-data"
    digest = "64ce0c62e99c425d380339f710b0fbc6f025e9455d91a1d9f826224bb85da262"
    assert signature("POST", url, b'{"a": 1}', "AK", "SK", 1767225600) == {
        "X-Sdk-Date": "20260101T000000Z",
        "Authorization": f"SDK-HMAC-SHA256 Access=AK, SignedHeaders=host;x-sdk-date, Signature={digest}",
    }


async def test_the_newest_point_counts_in_any_order_but_a_sum_needs_its_whole_period(case, reader):
    query = case.query({100: 2, 400: 30})
    assert await reader.outcome(case.endpoint(), query) == 2
    assert await reader.outcome(case.endpoint(), query | {"statistic": "Sum"}) == 30


async def test_a_refusal_is_not_zero(case, reader):
    query = case.empty() | {"onEmpty": "Zero"}
    assert await reader.outcome(case.endpoint(), query | {"namespace": "ELB"}) == "QueryFailed"
    assert (
        await reader.outcome(case.endpoint(), query | {"dimensions": [{"name": "a", "value": "throttled"}]})
        == "RateLimited"
    )


async def test_an_imported_trigger(case, reader):
    names = {
        "namespace": "SYS.ELB",
        "metricName": "qps",
        "dimensionName": "id",
        "dimensionValue": case.api.put({60: 8}),
    }
    auth = ["IdentityEndpoint", "ProjectID", "DomainID", "Region", "Domain", "AccessKey", "SecretKey"]
    found = import_trigger("huawei-cloudeye", names | {"targetMetricValue": "100"}, auth, ["Region=cn-north-4"])
    assert found.system["url"] == "https://ces.cn-north-4.myhuaweicloud.com"
    assert await read_imported(reader, case, found, projectId={"value": "project"}, accessKey={"value": "AK"}) == 8
