import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from weir_cli.simulate import reading
from weir_core.errors import InvalidError, WeirError

NOON = 1719835200  # 2024-07-01T12:00:00Z
PLAIN = "timestamp,value\n2024-07-01 12:00:00,1500.5\n2024-07-02 12:00:00,20\n"
TIMES = [NOON, NOON + 86400]


def read(data, **options):
    return reading.read_trace(io.BytesIO(data.encode() if isinstance(data, str) else data), **options)


def reply(*series):
    result = [{"metric": {"n": str(index)}, "values": values} for index, values in enumerate(series)]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        "Débit\n\n" + PLAIN,
        "Exported,2024-07-05\ntime,load\nUTC,req/s\n" + PLAIN.split("\n", 1)[1],
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.split("\n", 1)[1],
        PLAIN + "\n,\n# the end\n" + PLAIN,
        "2024-07-02T14:00:00+02:00,20\n2024-07-01T12:00:00.000Z,1.5005e3",
        f"{NOON},1500.5\n{NOON + 86400},20",
        f'"Time","200"\n{NOON}000,"1,500.5"\n{NOON + 86400}000,20',
        f"value,ts\n1500.5,{NOON}000000000\n20,{NOON + 86400}000000000",
        "Series;Time;Value\na;2024-07-01T12:00:00Z;1.500,5\na;2024-07-02T12:00:00Z;20",
        '"Time","sum(rate(x[2m]))"\n2024-07-01 12:00:00,1.5005K req/s\n2024-07-02 12:00:00,20 req/s',
        ",when,count\n0,7/1/2024 12:00 PM,1500.5\n1,7/2/2024 12:00 PM,20",
        "Datum;Zeit;Wert\n01.07.2024;12:00;1 500,5\n02.07.2024;12:00;20",
        "time,rate\n2024-07-01 14:00:00 UTC+02:00,1500.5\n2024-07-02 06:30:00 GMT-0530,20",
        "Date,Time,n\n1 Jul 2024,12:00 pm,1500.5\n2 Jul 2024,12:00 pm,20",
        f"name,tags,time,mean\nin,,{NOON}000000000,1500.5\nin,,{NOON + 86400}000000000,20",
        "#datatype,string,long,dateTime,dateTime,dateTime,double,string\n"
        ",result,table,_start,_stop,_time,_value,_field\n"
        ",,0,2024-07-01T00:00:00Z,2024-07-03T00:00:00Z,2024-07-01T12:00:00Z,1500.5,in\n"
        ",,0,2024-07-01T00:00:00Z,2024-07-03T00:00:00Z,2024-07-02T12:00:00Z,20,in\n",
        f"Time,shard,Value\n{NOON},0,750.25\n{NOON},1,750.25\n{NOON + 86400},0,10\n{NOON + 86400},1,10",
        f"Time,pod,Value\n{NOON},a,1500\n{NOON},b,0.5\n{NOON + 86400},a,20",
        reply([[NOON, "1500.5"], [NOON + 86400, "20"]], [[NOON, "NaN"], [NOON + 86400, "NaN"]]),
        json.dumps(json.loads(reply([[NOON, "1500.5"], [NOON + 86400, "20"]]))["data"]),
        json.dumps(json.loads(reply([[NOON, "1500.5"], [NOON + 86400, "20"]]))["data"]["result"]),
        '"Jul 1, 2024 12:00:00 UTC", 1500.5\n"Jul 2, 2024 12:00:00 UTC", 20',
        reply([[NOON, "1500"], [NOON + 86400, "20"]], [[NOON, "0.5"]]),
    ],
)
def test_a_trace_is_the_same_however_it_was_saved(data):
    trace = read(data)

    assert (trace.times, trace.values) == (TIMES, [1500.5, 20])


def test_a_spreadsheets_days_are_not_seconds():
    assert read("45474.5,1\n45474.75,2").times == [NOON, NOON + 21600]
    assert read("45474,1\n45534,2").times == [45474, 45534]


def test_a_missing_value_is_a_gap_and_never_zero():
    trace = read("t,v\n0,\n10,4\n20,4\n30,4\n40,null\n50,NaN\n60\n70,7\n70,7\n")

    assert (trace.times, trace.values) == ([10, 20, 30, 70], [4, 4, 4, 7])
    assert trace.notes == (
        "Samples with no value were left out: 4.",
        "Rows that repeat another were counted once: 1.",
        "Gaps were bridged with straight lines: 1, the longest 40s.",
    )


def test_a_column_of_remarks_does_not_split_the_series():
    trace = read("time,value,state\n" + "".join(f"{n * 60},5,{state}\n" for n, state in enumerate("aababbbaab")))

    assert (trace.values, trace.notes) == ([5] * 10, ())


def test_midnight_and_noon_and_the_order_of_day_and_month():
    trace = read("01/07/2024 12:00 AM,1\n01/07/2024 12:00 PM,1\n02/07/2024 02:00 PM,1")

    assert trace.times == [NOON - 12 * 3600, NOON, NOON + 26 * 3600]
    assert trace.notes == ("Dates like 01/07/2024 12:00 AM were read with the day first.",)
    assert read("01.07.2024 12:00,1\n01.07.2024 13:00,1").times == [NOON, NOON + 3600]


def test_between_commas_a_point_marks_decimals_and_a_comma_thousands():
    point, comma = read("0,1.234\n9,5"), read('0,"1,234"\n9,5')

    assert (point.values, point.notes) == ([1.234, 5], ())
    assert comma.values == [1234, 5]
    assert comma.notes == ("The comma in 1,234 was read as marking thousands; else give --decimal ,",)


def test_a_counter_is_pointed_out():
    assert "counter" in read("".join(f"{n},{n * 7}\n" for n in range(30))).notes[0]


def test_options_settle_what_the_file_leaves_open():
    assert read("time,a,b\n0,1,2\n9,3,4", column="B").values == read("0,1,2\n9,3,4", column="3").values == [2, 4]
    assert read('"Time","0","1"\n0,1,2\n9,3,4', add=True).values == [3, 7]
    assert read("0;1.234\n9;5", decimal=",").values == [1234, 5]
    assert read("0;1.234\n9;5", decimal=".").values == [1.234, 5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "it is empty"),
        ("timestamp,value\nsoon,many", "line 2 is 'soon,many'"),
        (PLAIN + "\n2024-07-03 12:00:00,many", "line 5: 'many' is not a number"),
        ("2024-06-30 12:00:00,many\n" + PLAIN.split("\n", 1)[1], "line 1: 'many' is not a number"),
        (PLAIN.replace("07-01", "07-41"), "line 2: '2024-07-41 12:00:00' is not a time"),
        (PLAIN + "Total,1520.5", "line 4: 'Total' is not a time"),
        (PLAIN + "2024-07-03 12:00:00,-1", "line 4: '-1' is negative"),
        (PLAIN + "2024-07-03 12:00:00,1e999", "line 4: '1e999' is over"),
        (PLAIN + "2024-07-03 12:00:00,1,5", "line 4 has 3 fields, not 2"),
        (PLAIN + '2024-07-03 12:00:00,"1,5"', "line 4: '1,5' is not a number with '.'"),
        ("0;1.234\n9;5", "line 1: '1.234' may have decimals or thousands"),
        ("time,a,b\n0,1,2\n9,3,4", "('a', 'b'); give --sum"),
        ("0,1\n0,2\n9,3\n9,4", "sum the series into one"),
        ("0,1", "two times or more"),
        (b"PK\x03\x04\xe9", "save or unpack it as CSV"),
        (PLAIN.encode("utf-16"), "not UTF-8 text"),
        ("t,v\n0,3K ops/m\n60,3K ops/m", "line 2: '3K ops/m' has the unit 'ops/m'"),
        ("t,v\n0,2 req/s\n60,250 mreq/s", "line 3: '250 mreq/s' has the unit 'mreq/s'"),
        (PLAIN.replace(":00,", ":00 CEST,"), "line 2: '2024-07-01 12:00:00 CEST' is not a time"),
        ("20240701120000,1\n20240702120000,2", "line 1: '20240701120000' is not a time"),
        (PLAIN + "7/3/2024 12:00,1", "line 4: '7/3/2024 12:00' is not a time"),
        (PLAIN + "0001-01-01T00:00:00Z,1", "line 4: '0001-01-01T00:00:00Z' is not a time"),
        ("13/07/2024,1\n07/14/2024,2", "line 2: '07/14/2024' is not a time"),
        ("_time,_value,_field\n0,1,in\n0,2,ms\n9,1,in\n9,2,ms", "fields or measurements"),
        ("time,pod,value\n0,a,5\n7,b,5\n60,a,5\n67,b,5", "2 series (by 'pod') were sampled at different times"),
        (reply([[0, "5"], [60, "5"]], [[30, "5"], [90, "5"]]), "2 series were sampled at different times"),
        ('{"status": "error", "error": "too many\\npoints"}', r"Prometheus' error: too many\npoints"),
        (reply(), "no series"),
        (reply([[1, "+Inf"], [2, "1"]]), "the sample at 1 is inf"),
        ("{", "not valid JSON"),
    ],
)
def test_a_bad_trace_is_refused_with_the_place_and_the_cause(data, message):
    with pytest.raises(WeirError) as caught:
        read(data)

    assert message in caught.value.message


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
@pytest.mark.parametrize("data", [PLAIN, reply([[time, "1"] for time in range(3)])])
def test_a_trace_past_a_limit_is_refused(monkeypatch, limit, data):
    monkeypatch.setattr(reading, limit, 1)

    with pytest.raises(InvalidError, match="the limit"):
        read(data)


PIECES = [
    *'\n\n\n,,,;\t"-+.:eT \0',
    "1",
    "20",
    "999",
    "2024-07-01",
    "1/2/24",
    "12:00",
    str(NOON),
    "time",
    "NaN",
    "9" * 25,
]


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(st.sampled_from(["", PLAIN, "0,1\n"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_a_sound_trace_or_a_clear_error(start, pieces):
    with suppress(InvalidError):
        trace = read(start + "".join(pieces))
        assert trace.times == sorted(set(trace.times))
        assert len(trace.times) == len(trace.values) >= 2
        assert all(0 <= value <= 1e15 for value in trace.values)
