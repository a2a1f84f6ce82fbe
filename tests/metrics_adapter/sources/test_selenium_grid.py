import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import SECRETS
from tests.metrics_adapter.sources.selenium_grid_case import QueuedSessions, SeleniumGrid

pytestmark = [pytest.mark.servers("services"), group(SeleniumGrid)]


@pytest.fixture
def case(running):
    return QueuedSessions(running(SeleniumGrid))


async def test_a_session_counts_from_its_request_to_its_end(case, reader):
    wanted = {"browserName": "relayed", "browserVersion": "131.0", "platformName": "Linux"}
    found = import_trigger("selenium-grid", wanted, ["url", *SECRETS])
    where = endpoint("seleniumGrid", found.system, SECRETS | {"url": f"http://127.0.0.1:{case.port}/graphql"})
    sessions = [case.server.begin(**wanted) for _ in range(2)]
    case.server.enqueue(1, **wanted)
    probe = reader.watch(where, found.query)
    await until(lambda: outcome(probe) == 3, 40)
    assert (found.code, latest(probe).in_flight) == (0, 2)
    for session in sessions:
        case.server.call("DELETE", f"/session/{session}")
    await until(lambda: outcome(probe) == 1 and latest(probe).in_flight == 1, 40)


async def test_each_kind_of_node_counts_its_own_requests(case, reader):
    plain = {"browserName": "kinds"}
    case.server.enqueue(1, **plain)
    case.server.enqueue(2, **plain, browserVersion="131")
    case.server.enqueue(4, **plain, platformName="win10")
    case.server.enqueue(3, **plain, platformName="linux", **{"shop:team": "a", "se:downloadsEnabled": True})
    for query, count in (
        ({}, 1),
        ({"browserVersion": "131.0"}, 2),
        ({"browserVersion": "130.0"}, 0),
        ({"platformName": "Windows 11"}, 4),
        ({"platformName": "linux", "capabilities": '{"shop:team": "a", "goog:other": 1}'}, 3),
        ({"platformName": "linux", "capabilities": '{"shop:team": "b"}'}, 0),
        ({"platformName": "linux", "managedDownloads": False}, 0),
    ):
        assert await reader.outcome(case.endpoint(), plain | query) == count, query


async def test_a_url_that_is_not_the_graphql_endpoint_is_never_zero(case, reader):
    for path in ("", "/status", "/wd/hub"):
        system = case.connection("127.0.0.1", case.port) | {"url": f"http://127.0.0.1:{case.port}{path}"}
        assert await reader.outcome(endpoint("seleniumGrid", system, SECRETS), {}) == "BadResponse"
