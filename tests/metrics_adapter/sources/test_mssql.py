from contextlib import contextmanager
from urllib.parse import quote

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from metrics_adapter.sources.mssql import dsn
from tests.metrics_adapter.sources.cases import PASSWORD, endpoint, group
from tests.metrics_adapter.sources.databases import by_string, trusting
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.mssql_case import MssqlCount, SqlServer
from tests.metrics_adapter.sources.vendor_apis import VendorApis
from weir_core.errors import InvalidError, WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.mssql import MssqlQuery

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return MssqlCount(running(VendorApis))


ONE = {"query": "SELECT 1"}


def string(port, more=""):
    return f"Server=tcp:127.0.0.1,{port};Initial Catalog=shop;User ID=weir;Password={PASSWORD};{more}"


@contextmanager
def another(case, **options):
    server = SqlServer(case.server, **options)
    try:
        yield server
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT 2.5", 2.5),
        ("SELECT '7' -- a note", 7),
        (f"SELECT length('{'a' * 9000}')", 9000),
        ("SELECT NULL", "EmptyResult"),
        ("SELECT 1 WHERE 0", "EmptyResult"),
        ("SELECT 1, 2", "WrongResultType"),
        ("VALUES (1), (2), (3)", "WrongResultType"),
        ("SELECT count(*) FROM missing", "NotFound"),
        ("SELECT FROM", "QueryFailed"),
        ("WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 50000) SELECT i FROM n", "ResponseTooLarge"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_the_shapes_of_an_answer(case, reader, query, expected):
    assert await reader.outcome(case.endpoint(), {"query": query}) == expected
    assert any(it.endswith(f"BEGIN TRANSACTION;\n{query}\n;ROLLBACK") for it in case.api.batches)


async def test_tls(case, reader):
    trust = trusting(case.server)
    with another(case, tls=False) as plain:
        for where, expected in (
            (by_string("mssql", string(case.port), **trust), 1),
            (by_string("mssql", string(case.port, "Encrypt=True;TrustServerCertificate=True")), "TLSFailed"),
            (by_string("mssql", string(case.port, "encrypt=disable")), "TLSFailed"),
            (by_string("mssql", string(plain.port)), 1),
            (by_string("mssql", string(plain.port), **trust), "TLSFailed"),
        ):
            assert await reader.outcome(where, ONE) == expected


async def test_a_redirect_is_followed_only_to_an_address_that_is_allowed(case, make_reader):
    reader = make_reader(AddressPolicy.parse(["127.0.0.1/32"]))
    for host, expected in (("127.0.0.1", 1), ("127.0.0.2", "AddressDenied")):
        with another(case, host=host) as server, another(case, route=(host, server.port)) as gateway:
            assert await reader.outcome(by_string("mssql", string(gateway.port)), ONE) == expected


async def test_a_missing_database_is_told_from_a_wrong_password(case, reader):
    assert await reader.outcome(by_string("mssql", string(case.port, "Database=none")), ONE) == "NotFound"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1 COMMIT DELETE jobs",
        "SELECT 1DELETE jobs",
        "SELECT 1; RECEIVE * FROM jobs",
        "SELECT * INTO copy FROM jobs",
        "WITH a AS (SELECT * FROM jobs) UPDATE a SET id = 1",
        "SELECT 1 /* /* */ ' */ DROP TABLE jobs --'",
        "SELECT 1 AS [a]]'] DROP TABLE jobs --'",
        "SELECT NEXT /**/ VALUE FOR ids",
    ],
)
def test_a_query_that_may_write_is_refused(query):
    with pytest.raises(InvalidError, match=r"spec\.query"):
        MssqlQuery.parse({"query": query})


def test_such_words_may_stand_in_text_names_and_comments():
    query = (
        "SELECT COUNT(*) FROM [update] WITH (READPAST) WHERE op = 'it''s delete;' AND set_at > 0 /* drop */ -- use\n;"
    )
    assert MssqlQuery.parse({"query": query}).query == query


@seed(1)
@settings(max_examples=50, deadline=None, database=None)
@given(st.text(min_size=1))
def test_both_forms_of_a_string_keep_any_password(password):
    quoted = password.replace('"', '""')
    forms = (
        f'server=db\\x,14;uid=u;pwd="{quoted}";database=a b',
        f"sqlserver://u:{quote(password, safe='')}@db:14/x?database=a+b&app+name=c",
    )
    for login in map(dsn.parse, forms):
        assert (login.addresses, login.username, login.password, login.database) == (
            (("db", 14),),
            "u",
            password,
            "a b",
        )


@pytest.mark.parametrize("more", ["certificate=/ca", "Integrated Security=SSPI", "Server=db\\x", "canary=1", "canary"])
def test_a_string_that_cannot_be_followed_is_refused_and_not_quoted(more):
    with pytest.raises(WaitingError) as refusal:
        dsn.parse(string(1, more))
    assert "canary" not in refusal.value.message


async def test_an_imported_trigger(case, reader):
    where = {"host": "127.0.0.1", "port": str(case.port), "database": "shop", "username": "weir", "targetValue": "5"}
    found = import_trigger("mssql", case.filled(8) | where, ["password"])
    assert (found.code, await reader.outcome(endpoint("mssql", found.system, {"password": PASSWORD}), found.query)) == (
        0,
        8,
    )
