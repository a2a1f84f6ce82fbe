import pytest

from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.liiklus_case import LiiklusGroup
from tests.metrics_adapter.sources.vendor_apis import VendorApis

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return LiiklusGroup(running(VendorApis))


async def test_a_first_record_counts_and_an_empty_partition_does_not(case, reader):
    sample = await reader.read(case.endpoint(), case.api.topic({0: 0, 1: -1}, {}))
    assert (sample.value, sample.partitions) == (1, 2)


async def test_a_topic_with_no_partitions_is_not_zero(case, reader):
    assert await reader.outcome(case.endpoint(), case.api.topic({}, {})) == "NotFound"


async def test_an_imported_trigger(case, reader):
    found = import_trigger("liiklus", case.filled(8) | {"groupVersion": "2", "address": f"127.0.0.1:{case.port}"})
    where = endpoint("liiklus", found.system | {"bearerToken": secret("it")}, {"it": PASSWORD})
    assert (found.code, await reader.outcome(where, found.query)) == (0, 8)
