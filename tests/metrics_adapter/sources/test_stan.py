import pytest

from tests.metrics_adapter.sources.cases import group, secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.stan_case import StanQueueGroup
from tests.metrics_adapter.sources.vendor_apis import VendorApis, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return StanQueueGroup(running(VendorApis))


async def test_unacknowledged_messages_keep_it_awake(case, reader):
    sample = await reader.read(case.endpoint(), case.query(9, 9, (8, 1), (9, 2)))
    assert (sample.value, sample.unfinished, sample.awake) == (0, 3, True)


async def test_messages_that_the_channel_has_dropped_do_not_count(case, reader):
    assert await reader.outcome(case.endpoint(), case.query(1000, 10, (5, 0))) == 10


async def test_a_group_that_does_not_exist_is_unknown_and_wakes_if_there_are_messages(case, reader):
    found = [await reader.read(case.endpoint(), case.query(9, stored)) for stored in (0, 9)]
    assert [(it.reason, it.awake) for it in found] == [("ConsumerNotFound", False), ("ConsumerNotFound", True)]


async def test_an_imported_trigger(case, reader):
    names = {"subject": case.filled(8)["channel"], "durableName": "d", "queueGroup": "g"}
    found = import_trigger("stan", names | {"natsServerMonitoringEndpoint": "stan.shop:8222"})
    assert (found.system, found.signal["target"]) == ({"url": "http://stan.shop:8222"}, {"averageValue": 10})
    assert await read_imported(reader, case, found, bearerToken=secret("token")) == 8
