import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from metrics_adapter.sources.influxdb import flux_rows
from tests.metrics_adapter.sources.cases import group
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.influxdb_case import Flux, flux_table
from tests.metrics_adapter.sources.vendor_apis import VendorApis, read_imported
from weir_core.errors import InvalidError
from weir_core.sources.influxdb import InfluxdbQuery

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return Flux(running(VendorApis))


@pytest.mark.parametrize(
    ("answer", "options", "expected"),
    [
        (flux_table(1) + flux_table(2.5, kind="double"), {}, "WrongResultType"),
        (flux_table(1) + flux_table(2.5, kind="double"), {"row": "Last"}, 2.5),
        (flux_table(7, kind="string"), {}, "WrongResultType"),
        (flux_table(""), {"onEmpty": "Zero"}, 0),
        (
            flux_table(1) + "#datatype,string,string\r\n,error,reference\r\n,canary,\r\n",
            {"row": "First"},
            "QueryFailed",
        ),
        ("<html>", {"onEmpty": "Zero"}, "BadResponse"),
    ],
    ids=range(6),
)
async def test_the_shapes_of_an_answer(case, reader, answer, options, expected):
    assert await reader.outcome(case.endpoint(), case.query(answer) | options) == expected


@seed(1)
@settings(max_examples=50, deadline=None, database=None)
@given(st.lists(st.lists(st.floats(allow_nan=False), max_size=3), max_size=3))
def test_every_row_of_every_table_is_read(tables):
    body = "".join(flux_table(*values, kind="double") for values in tables).encode()
    assert [row["_value"] for row in flux_rows(body)] == [value for values in tables for value in values]


@pytest.mark.parametrize(
    ("language", "query"),
    [
        ("Flux", 'from(bucket: "a") |> range(start: -1m) |> to (bucket: "b")'),
        ("Flux", 'import h "http"\nh.post(url: "")'),
        ("Flux", 'import // a\n h // b\n "http"\nh.post(url: "")'),
        ("Flux", 'from(bucket: "a") |> range(start: -1m) |> to // a\n(bucket: "b")'),
        ("Flux", 'import "math"import "\\x68ttp"'),
        ("InfluxQL", "DROP DATABASE shop"),
        ("InfluxQL", "SELECT a FROM b; DROP DATABASE shop"),
        ("InfluxQL", "SELECT a INTO c FROM b"),
        ("InfluxQL", 'SELECT "a"INTO c FROM b'),
    ],
)
def test_a_query_that_writes_is_refused(language, query):
    with pytest.raises(InvalidError, match=r"spec\.query"):
        InfluxdbQuery.parse({"language": language, "query": query})


def test_a_flux_text_may_end_in_the_word_import():
    query = 'import "math"\nfrom(bucket: "csv-import") |> filter(fn: (r) => r.queue == "import" and r._field == "a")'
    assert InfluxdbQuery.parse({"query": query}).query == query


async def test_imported_triggers(case, reader):
    common = {"serverURL": "http://influx.metrics:8086", "thresholdValue": "4"}
    found = import_trigger(
        "influxdb", common | case.query(flux_table(8, 1)) | {"organizationName": "shop"}, ["authToken"]
    )
    assert await read_imported(reader, case, found) == 8

    query = f"SELECT * FROM {case.api.put([{'waiting': 1, 'age': 2}, {'waiting': 9, 'age': 3}])}"
    third = {"influxVersion": "3", "database": "shop", "queryType": "FlightSQL", "metricKey": "waiting", "query": query}
    assert await read_imported(reader, case, import_trigger("influxdb", common | third, ["authToken"])) == 9
