"""PostgreSQL, MySQL and MongoDB: the models, the connection strings and the KEDA mappings."""

from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.mongodb import uri
from metrics_adapter.sources.mysql import dsn as go
from metrics_adapter.sources.postgresql import dsn as libpq
from metrics_adapter.sources.registry import load_driver
from tests.metrics_adapter.sources.cases import CANARY, secret
from tests.metrics_adapter.sources.databases import by_string
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import InvalidError, WaitingError
from weir_core.sources.mongodb import MongodbQuery, MongodbSystem
from weir_core.sources.mysql import MysqlQuery, MysqlSystem
from weir_core.sources.postgresql import PostgresqlQuery, PostgresqlSystem

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
USER = {"username": {"value": "weir"}}
PG, MY, MONGO = f"postgres://u:{CANARY}@db/shop?", f"u:{CANARY}@tcp(db)/shop?", f"mongodb://u:{CANARY}@db/shop?"


@pytest.mark.parametrize(
    "text", ["select 1", "(SELECT 1)", "-- why\r\n/* and\nhow */ WITH a AS (SELECT 1) TABLE a", "# why\nSELECT 1;"]
)
def test_a_query_may_begin_with_comments(text):
    assert MysqlQuery.parse({"query": text}).query == text


@pytest.mark.parametrize(
    ("model", "data", "fault"),
    [
        (PostgresqlQuery, {"query": "DELETE FROM jobs"}, "spec.query: must be a query"),
        (PostgresqlQuery, {"query": "/* /* */ SELECT */ CHECKPOINT"}, "must be a query"),
        (PostgresqlQuery, {"query": "-- a\rCHECKPOINT --\nSELECT 1"}, "must be a query"),
        (MysqlQuery, {"query": "/*! SET @a = */ (SELECT 1)"}, "must be a query"),
        (MysqlQuery, {"query": "SELECT 1 INTO/**/OUTFILE 'a'"}, "must not write a file"),
        (MysqlQuery, {"query": "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1"}, "hint"),
        (MongodbQuery, {"collection": "a", "filter": '{"$or": [{"\\u0024where": "1"}]}'}, "JavaScript"),
        (MongodbQuery, {"collection": "a", "filter": '{"$expr": {"$function": {}}}'}, "JavaScript"),
        (MongodbQuery, {"collection": "a", "filter": '{"a": 1, "a": 2}'}, "spec.filter: has the same key twice"),
        (MongodbQuery, {"collection": "a", "filter": "{state: 1}"}, "not JSON at character 2"),
        (MongodbQuery, {"collection": "a", "filter": "[]"}, "must be a JSON object"),
        (MongodbQuery, {"collection": "a", "filter": "[" * 9000}, "64 levels"),
        (MongodbQuery, {"collection": "$cmd"}, "spec.collection"),
        (PostgresqlSystem, {"host": "/run/postgresql", **USER}, "spec.host"),
        (PostgresqlSystem, {"host": "db:5432", **USER}, "spec.host"),
        (MysqlSystem, {"host": "db"}, "spec.username"),
        (MysqlSystem, {"connectionString": {"value": "in place"}}, "spec.connectionString"),
        (MysqlSystem, {"connectionString": secret("a"), "port": 1}, "spec.connectionString: it stands in place"),
        (MongodbSystem, {"host": "db", "srv": True, "port": 1}, "spec.srv"),
    ],
)
def test_a_bad_field_is_named(model, data, fault):
    with pytest.raises(InvalidError) as raised:
        model.parse(data)
    assert fault in raised.value.message


@pytest.mark.parametrize(
    ("parse", "text", "addresses", "tls"),
    [
        (libpq.parse, "postgresql://u:p@a,[::1]:6/shop", (("a", 5432), ("::1", 6)), "offered"),
        (libpq.parse, "postgres:///shop?host=a&user=u&password=p&sslmode=verify-ca", (("a", 5432),), "on"),
        (
            libpq.parse,
            "host = a,b port=6 user=u\npassword='p' dbname=shop sslmode=disable",
            (("a", 6), ("b", 6)),
            "off",
        ),
        (go.parse, "u:p@tcp([::1]:6)/shop?parseTime=true&loc=Europe%2FParis", (("::1", 6),), "unsaid"),
        (go.parse, "u:p@tcp(a)/shop?tls=skip-verify", (("a", 3306),), "on"),
        (uri.parse, "mongodb://u:p@a,b:6/shop?REPLICASET=r&ssl=true", (("a", 27017), ("b", 6)), "on"),
        (uri.parse, "mongodb+srv://u:p@a.b.c/shop?retryWrites=true&w=majority", (("a.b.c", 27017),), "on"),
    ],
)
def test_the_forms_of_connection_strings(parse, text, addresses, tls):
    login = parse(text)
    assert (login.addresses, login.tls) == (addresses, tls)
    assert (login.username, login.password, login.database) == ("u", "p", "shop")


@pytest.mark.parametrize(
    ("source", "text", "fault"),
    [
        *[("postgresql", f"{PG}{name}=a", name) for name in ("sslrootcert", "sslkey", "passfile", "service", "gsslib")],
        ("postgresql", f"{PG}{CANARY}=a", "number 1"),
        ("postgresql", f"{PG}sslmode={CANARY}", "sslmode"),
        ("postgresql", f"postgres://u:{CANARY}/x@db/shop", "percent-encode"),
        ("postgresql", "postgres://u@%2Fnowhere/shop", "Unix socket"),
        ("postgresql", "postgres://u%00options@db/shop", "NUL"),
        ("postgresql", "postgres://db/shop", "no user"),
        ("postgresql", f"user=u password={CANARY}", "no valid host"),
        ("postgresql", f"host=db user=u password='{CANARY}", "must be a postgresql:// URL"),
        ("postgresql", "host=db port=65536 user=u", "port"),
        ("mysql", f"u:{CANARY}@unix(/nowhere/mysql.sock)/shop", "Unix socket"),
        ("mysql", f"mysql://u:{CANARY}@db/shop", "must be like"),
        ("mysql", f"{MY}allowAllFiles=true", "allowAllFiles"),
        ("mysql", f"{MY}tls={CANARY}", "tls.ca"),
        ("mysql", f"{MY}time_zone=a',b='", "time_zone"),
        ("mongodb", f"{MONGO}tlscafile=a", "tlsCAFile"),
        *[("mongodb", f"{MONGO}authMechanism={name}", "own identity") for name in ("MONGODB-AWS", "mongodb-oidc")],
        ("mongodb", f"{MONGO}authMechanism=PLAIN", "turn TLS on"),
        ("mongodb", f"{MONGO}authMechanism=MONGODB-X509", "tls.cert"),
        ("mongodb", "mongodb://%2Fnowhere%2Fmongodb.sock", "Unix socket"),
        ("mongodb", "mongodb+srv://a.b.c:1", "no port"),
    ],
)
def test_an_unsafe_or_broken_string_is_refused_and_not_quoted(source, text, fault):
    with pytest.raises(WaitingError) as raised:
        load_driver(source).open(by_string(source, text))
    assert fault in raised.value.message
    assert CANARY not in raised.value.message


@pytest.mark.parametrize(
    ("source", "text"),
    [("postgresql", f"{PG}sslmode=disable"), ("mysql", f"{MY}tls=0"), ("mongodb", f"{MONGO}ssl=false")],
)
def test_tls_must_agree_with_the_string_however_it_was_saved(source, text):
    driver = load_driver(source)
    with pytest.raises(WaitingError, match="turns TLS off"):
        driver.open(by_string(source, f"\ufeff{text}\r\n", tls={}))
    driver.open(by_string(source, text))


@seeded
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("@:/?&='\\ %()")))
def test_any_password_comes_through(password):
    escaped, encoded = password.replace("\\", "\\\\").replace("'", "\\'"), quote(password, safe="")
    assert libpq.parse(f"host=a password='{escaped}' user=u").password == password
    assert libpq.parse(f"postgres://u:{encoded}@a").password == password
    assert go.parse(f"u:{password}@tcp(a)/shop").password == password
    assert uri.parse(f"mongodb://u:{encoded}@a").password == password


@seeded
@given(st.sampled_from(["", "postgres://", "mongodb://", "u@tcp(", PG, MY, MONGO]), st.text("a1@:/?&=',\\ %f[]()"))
def test_any_text_is_read_or_refused(start, rest):
    for parse in (libpq.parse, go.parse, uri.parse):
        with suppress(WaitingError):
            assert parse(start + rest).addresses


@pytest.mark.parametrize(
    ("mode", "tls", "told"), [("disable", None, False), ("verify-full", {}, False), ("require", {}, True)]
)
def test_sslmode_imports_as_tls(mode, tls, told):
    metadata = {"host": "db", "port": "6", "userName": "u", "dbName": "shop", "sslmode": mode, "query": "SELECT 1"}
    found = import_trigger("postgresql", metadata | {"targetQueryValue": "2", "activationTargetQueryValue": "3"})
    assert (found.system.get("tls"), "tls.ca" in found.report) == (tls, told)
    assert (found.system["port"], found.signal["target"], found.signal["activation"]) == (6, {"averageValue": 2}, 3)


@pytest.mark.parametrize(("kind", "key"), [("postgresql", "connection"), ("mysql", "connectionString")])
def test_a_string_comes_before_the_parts(kind, key):
    threshold = "queryValue" if kind == "mysql" else "targetQueryValue"
    found = import_trigger(kind, {"host": "db", "query": "SELECT 1", threshold: "2"}, [key])
    assert (found.code, found.system) == (0, {"connectionString": secret(key)})


def test_a_statement_that_is_no_query_is_not_imported():
    found = import_trigger("mysql", {"query": "CALL backlog()", "queryValue": "2"}, ["connectionString"])
    assert found.system is None
    assert "must be a query" in found.report


def test_mongodbs_parts_import_without_the_password():
    login = {"scheme": "mongodb+srv", "host": "a.b.c", "port": "1", "username": "u", "password": CANARY}
    found = import_trigger("mongodb", login | {"dbName": "d", "collection": "c", "query": '{"a":1}', "queryValue": "1"})
    assert set(found.system) == {"host", "srv", "database", "username", "password"}
    assert found.query == {"collection": "c", "filter": '{"a":1}', "onMissing": "Zero"}
