import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.cassandra_case import Cassandra, CqlCount
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import SECRETS
from weir_cli.sandbox.ports import free_port

pytestmark = [pytest.mark.servers("services"), group(Cassandra)]


@pytest.fixture
def case(running):
    return CqlCount(running(Cassandra))


def changed(case, **settings):
    return endpoint("cassandra", case.connection("127.0.0.1", case.port) | settings, SECRETS)


async def test_every_type_of_number(case, reader):
    whole = dict.fromkeys(("tinyint", "smallint", "int", "bigint"), 100) | {"varint": 2**40}
    for kind, value in (whole | {"float": 1.5, "double": 2.25, "decimal": 1234.5, "text": "'42'"}).items():
        query = {"query": f"SELECT ({kind}){value} FROM system.local"}
        assert await reader.outcome(case.endpoint(), query) == pytest.approx(float(str(value).strip("'"))), kind


async def test_what_is_not_one_number(case, reader):
    case.filled(2)
    case.server.execute("CREATE TABLE IF NOT EXISTS shop.closed (id int PRIMARY KEY)")
    for text, strict, lenient in (
        ("SELECT id FROM jobs WHERE queue = 'absent'", "EmptyResult", 0),
        ("SELECT max(id) FROM jobs WHERE queue = 'absent'", "EmptyResult", 0),
        ("SELECT id FROM jobs", "WrongResultType", None),
        ("SELECT * FROM jobs WHERE queue = 'absent'", "WrongResultType", None),
        ("SELECT tokens FROM system.local", "WrongResultType", None),
        ("SELECT count(*) FROM absent", "QueryFailed", None),
        ("SELECT count(*) FROM jobs; TRUNCATE jobs", "QueryFailed", None),
        ("SELECT count(*) FROM closed", "AccessDenied", None),
    ):
        assert await reader.outcome(case.endpoint(), {"query": text}) == strict, text
        zero = await reader.outcome(case.endpoint(), {"query": text, "onEmpty": "Zero"})
        assert zero == (strict if lenient is None else lenient), text


async def test_an_answer_that_comes_with_a_warning(case, reader):
    case.server.execute("INSERT INTO shop.jobs (queue, id) VALUES ('warned', 999)")
    query = {"query": "SELECT count(*) FROM jobs WHERE id = 999 ALLOW FILTERING"}  # it has no partition key
    assert await reader.outcome(case.endpoint(), query) == 1


async def test_the_settings_of_the_connection(case, reader):
    query = case.filled(2)
    for settings, expected in (
        ({"addresses": [f"127.0.0.1:{free_port()}", f"127.0.0.1:{case.port}"]}, 2),
        ({"consistency": "LOCAL_QUORUM"}, 2),
        ({"consistency": "TWO"}, "UpstreamError"),
        ({"keyspace": "absent"}, "NotFound"),
        ({"login": None}, "AuthenticationFailed"),
        ({"tls": {}}, "TLSFailed"),
    ):
        assert await reader.outcome(changed(case, **settings), query) == expected, settings


async def test_an_imported_trigger(case, reader):
    metadata = {"username": "weir", "clusterIPAddress": "127.0.0.1", "port": str(case.port), "keyspace": "shop"}
    metadata |= {"consistency": "Quorum", "protocolVersion": "4", "targetQueryValue": "1", **case.filled(4)}
    found = import_trigger("cassandra", metadata, ["password"])
    assert (found.code, await reader.outcome(endpoint("cassandra", found.system, SECRETS), found.query)) == (0, 4)
