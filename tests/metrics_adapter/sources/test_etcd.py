import pytest

from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.etcd_case import Etcd, EtcdKey
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.relay import Relay

pytestmark = [pytest.mark.servers("services"), group(Etcd)]


@pytest.fixture
def case(running):
    return EtcdKey(running(Etcd))


async def test_what_is_no_number_is_unknown(case, reader):
    for query, expected in (
        (case.server.key("2.5\n"), 2.5),
        (case.server.key("canary") | {"onEmpty": "Zero"}, "WrongResultType"),
        (case.server.key(""), "WrongResultType"),
        ({"key": "/queues/none"}, "NotFound"),
        ({"key": "/queues/none", "onEmpty": "Zero"}, 0),
        ({"key": "/elsewhere", "onEmpty": "Zero"}, "AccessDenied"),
    ):
        assert await reader.outcome(case.endpoint(), query) == expected, query


async def test_a_connection_with_no_login_is_refused(case, reader):
    where = endpoint("etcd", {"addresses": [f"http://127.0.0.1:{case.port}"]})
    assert await reader.outcome(where, case.filled(1)) == "AuthenticationFailed"


async def test_an_imported_trigger_is_read_from_the_member_that_is_up(case, reader):
    async with Relay(case.port) as relay:
        await relay.down()
        metadata = {"endpoints": f"127.0.0.1:{relay.port}, 127.0.0.1:{case.port}", "watchKey": case.filled(8)["key"]}
        found = import_trigger(
            "etcd", metadata | {"value": "5", "watchProgressNotifyInterval": "600"}, ["username", "password"]
        )
        where = endpoint("etcd", found.system, {"username": "weir", "password": PASSWORD})
        assert (found.code, await reader.outcome(where, found.query)) == (0, 8)
        await relay.up()
