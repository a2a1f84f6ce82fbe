import pytest

from metrics_adapter.sources.openstack import driver
from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.openstack_case import GnocchiByCredential, Openstack, SwiftByPassword

pytestmark = [pytest.mark.servers("services"), group(Openstack)]


@pytest.fixture
def case(running):
    return SwiftByPassword(running(Openstack))


async def test_filters_and_pages(case, reader, monkeypatch):
    monkeypatch.setattr(driver, "PAGE", 2)
    name = case.server.container(["a", "in/", "in/1", "in/2", "in/old/1", "in/old/2", "z"])
    for filters, expected in (
        ({}, 7),
        ({"onlyFiles": True}, 6),
        ({"prefix": "in/"}, 5),
        ({"delimiter": "/"}, 3),
        ({"prefix": "in/", "delimiter": "/", "onlyFiles": True}, 2),
        ({"prefix": "none"}, 0),
    ):
        assert await reader.outcome(case.endpoint(), {"swift": {"container": name, **filters}}) == expected, filters
    monkeypatch.setattr(driver, "MAX_PAGES", 1)
    sample = await reader.read(case.endpoint(), {"swift": {"container": name, "prefix": "i"}})
    assert (sample.value, sample.at_least) == (2, True)


async def test_the_catalog_names_the_services_of_a_region(case, reader):
    queries = [case.filled(2), GnocchiByCredential(case.server).filled(2)]
    for region, expected in (("One", 2), ("Two", "NotFound")):
        where = endpoint("openstack", case.login() | {"region": {"value": region}}, {"password": PASSWORD})
        assert [await reader.outcome(where, query) for query in queries] == [expected] * 2


async def test_what_does_not_exist_is_not_zero(case, reader):
    where, metric = GnocchiByCredential(case.server).endpoint(), {"id": case.server.metric({0: 1}), "onEmpty": "Zero"}
    assert await reader.outcome(where, {"swift": {"container": "none"}}) == "NotFound"
    assert await reader.outcome(where, {"gnocchi": metric | {"granularity": "7m"}}) == "NotFound"


async def test_a_sum_is_read_from_its_last_whole_step(case, reader):
    metric = {"id": case.server.metric({120: 40, -120: 1}), "granularity": "1m", "aggregation": "sum"}
    assert await reader.outcome(case.endpoint(), {"gnocchi": metric}) == 40


async def test_imported_triggers(case, reader):
    server = case.server
    secrets = {
        "authURL": f"{server.keystone}/v3/",
        "appCredentialID": server.credential,
        "appCredentialSecret": PASSWORD,
    }
    found = import_trigger("openstack-swift", {"containerName": case.filled(3)["swift"]["container"]}, secrets)
    assert (found.code, found.signal["target"]) == (0, {"averageValue": 2})
    assert await reader.outcome(endpoint("openstack", found.system, secrets), found.query) == 3

    secrets = {"authURL": server.keystone, "userID": server.user, "password": PASSWORD, "projectID": server.project}
    metric = {"metricID": server.metric({0: 8}), "aggregationMethod": "mean", "granularity": "60", "threshold": "5"}
    found = import_trigger("openstack-metric", metric | {"metricsURL": f"{server.gnocchi}/v1/metric"}, secrets)
    assert (found.code, await reader.outcome(endpoint("openstack", found.system, secrets), found.query)) == (0, 8)
