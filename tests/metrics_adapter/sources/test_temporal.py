import asyncio
from uuid import uuid4

import pytest

from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.harness import latest, outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.temporal_case import Temporal, TemporalTaskQueue
from weir_core.errors import InvalidError
from weir_core.sources.temporal import TemporalQuery

pytestmark = [pytest.mark.servers("services"), group(Temporal)]


@pytest.fixture
def case(running):
    return TemporalTaskQueue(running(Temporal))


async def test_only_the_types_that_are_asked_for_count(case, reader):
    query = case.filled(2)
    assert await reader.outcome(case.endpoint(), query | {"types": ["Workflow"]}) == 2
    assert await reader.outcome(case.endpoint(), query | {"types": ["Activity", "Nexus"]}) == 0


async def test_a_missing_namespace_or_version_is_not_zero(case, reader):
    where = endpoint(
        "temporal", case.connection("127.0.0.1", case.port) | {"namespace": "none"}, {"password": PASSWORD}
    )
    assert await reader.outcome(where, {"taskQueue": "a"}) == "NotFound"
    assert (
        await reader.outcome(case.endpoint(), {"taskQueue": "a", "deployment": {"name": "a", "buildId": "1"}})
        == "NotFound"
    )


async def test_a_running_workflow_keeps_it_awake(case, reader):
    query = {"taskQueue": uuid4().hex, "awakeWhileRunning": (workflows := uuid4().hex)}
    probe = reader.watch(case.endpoint(), query)
    await until(lambda: outcome(probe) == 0)
    assert not latest(probe).awake
    case.server.start_workflows(1, workflows)
    await until(lambda: outcome(probe) == 0 and latest(probe).awake, 60)


async def test_a_version_of_a_worker_deployment_has_its_own_backlog(case, reader):
    queue, name = case.server.queue(1), uuid4().hex
    await asyncio.to_thread(case.server.register_version, queue, name, "b1")
    pinned = {
        "pinned": {"behavior": "PINNED_OVERRIDE_BEHAVIOR_PINNED", "version": {"deploymentName": name, "buildId": "b1"}}
    }
    query = {"taskQueue": queue, "deployment": {"name": name, "buildId": "b1"}, "awakeWhileRunning": queue}
    probe = reader.watch(case.endpoint(), query)
    await until(lambda: outcome(probe) == 0, 60)
    case.server.start_workflows(2, queue, versioningOverride=pinned)
    await until(lambda: outcome(probe) == 2, 90)
    assert await reader.outcome(case.endpoint(), query | {"taskQueue": "misspelt"}) == "NotFound"


def test_a_name_cannot_leave_its_place_in_the_visibility_query():
    with pytest.raises(InvalidError, match="awakeWhileRunning"):
        TemporalQuery.parse({"taskQueue": "a", "awakeWhileRunning": "a' OR 'b"})


@pytest.mark.parametrize("versions", [{}, {"selectUnversioned": "true"}, {"selectAllActive": "true"}], ids=str)
async def test_an_imported_trigger_with_an_api_key_has_tls(case, reader, versions):
    metadata = case.filled(2) | {"endpoint": f"127.0.0.1:{case.server.proxy.tls_port}", "queueTypes": "workflow"}
    found = import_trigger("temporal", metadata | versions | {"tlsServerName": "localhost"}, ["apiKey", "ca"])
    secrets = {"apiKey": PASSWORD, "ca": case.server.authority.cert.read_text()}
    assert (found.code, await reader.outcome(endpoint("temporal", found.system, secrets), found.query)) == (0, 2)
    misnamed = endpoint("temporal", found.system | {"serverName": "other.example"}, secrets)
    assert await reader.outcome(misnamed, found.query) == "TLSFailed"
