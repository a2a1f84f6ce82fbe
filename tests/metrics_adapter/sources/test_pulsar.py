import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.harness import until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.pulsar_case import TOPICS, Pulsar, Subscription, token

pytestmark = [pytest.mark.servers("services"), group(Pulsar)]


@pytest.fixture
def case(running):
    return Subscription(running(Pulsar))


async def test_either_broker_will_do_though_only_one_owns_the_topic(case, reader):
    query, redirected = case.filled(4), case.server.processes.will_log("cluster", ' 307 0 "" "weir"')
    for name in ("main", "other"):
        assert await reader.outcome(case.endpoint(port=case.server.ports[name]), query) == 4
    await until(redirected)


async def test_what_consumers_hold_is_counted(case, reader):
    sample = await reader.read(case.endpoint(), {"topic": "public/default/held", "subscription": "workers"})
    assert (sample.value, sample.in_flight, sample.hides_in_flight) == (5, 2, False)


async def test_what_is_missing_is_unknown_and_is_not_created(case, reader):
    query = case.filled(1)
    for change in ({"subscription": "absent"}, {"topic": "public/default/absent"}, {"topic": "public/default/a b?#"}):
        assert await reader.outcome(case.endpoint(), query | change) == "NotFound", change
    assert "absent" not in str(case.server.call("GET", TOPICS))


async def test_a_role_without_rights(case, reader):
    where = endpoint("pulsar", case.connection("127.0.0.1", case.port), {"token": token("stranger")})
    assert await reader.outcome(where, case.filled(1)) == "AccessDenied"


async def test_a_partition_that_is_left_out_gives_no_total(case, reader):
    query = case.server.topic(6, partitions=3)
    assert await reader.outcome(case.endpoint(), query | {"topic": f"{query['topic']}-partition-1"}) == 2
    path = f"{TOPICS}/{query['topic'].rpartition('/')[2]}"
    case.server.call("DELETE", f"{path}-partition-1/subscription/workers")
    sample = await reader.read(case.endpoint(), query)
    assert (sample.value, sample.at_least) == (4, True)
    case.server.call("DELETE", f"{path}-partition-1?force=true")
    assert await reader.outcome(case.endpoint(), query) == "PartialResponse"


async def test_an_imported_trigger(case, reader):
    metadata = {"adminURL": f"http://127.0.0.1:{case.port}", "authModes": "bearer", "isPartitionedTopic": "true"}
    found = import_trigger("pulsar", metadata | case.server.topic(5, partitions=2), ["bearerToken"])
    where = endpoint("pulsar", found.system, {"bearerToken": token("weir")})
    assert (found.code, await reader.outcome(where, found.query)) == (0, 5)
