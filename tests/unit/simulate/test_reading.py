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
        PLAIN.replace(",", "\t").encode("utf-16"),
        ("Débit\n\n" + PLAIN).encode("cp1252"),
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
        "20240701120000,1500.5\n20240702120000,20",
        '"Jul 1, 2024 12:00:00 UTC", 1500.5\n"Jul 2, 2024 12:00:00 UTC", 20',
        reply([[NOON, "1500"], [NOON + 86400, "20"]], [[NOON, "0.5"]]).encode("utf-16"),
    ],
)
def test_a_trace_is_the_same_however_it_was_saved(data):
    trace = read(data)

    assert (trace.times, trace.values) == (TIMES, [1500.5, 20])


def test_a_spreadsheets_days_are_not_seconds():
    assert read("45474.5,1\n45474.75,2").times == [NOON, NOON + 21600]
    assert read("45474,1\n45534,2").times == [45474, 45534]


def test_a_missing_value_is_a_gap_and_never_zero():
    trace = read("t,v\n0,\n10,4\n20,4\n30,4\n40,null\n50,NaN\n60\n70,6\n70,8\n")

    assert (trace.times, trace.values) == ([10, 20, 30, 70], [4, 4, 4, 7])
    assert "their mean" in trace.notes[0]
    assert trace.notes[1:] == (
        "Samples with no value were left out: 4.",
        "Gaps were bridged with straight lines: 1, the longest 40s.",
    )


def test_a_counter_is_pointed_out():
    assert "counter" in read("".join(f"{n},{n * 7}\n" for n in range(30))).notes[0]


def test_options_settle_what_the_file_leaves_open():
    assert read("time,a,b\n0,1,2\n9,3,4", column="B").values == read("0,1,2\n9,3,4", column="3").values == [2, 4]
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
        ("time,a,b\n0,1,2\n9,3,4", "('a', 'b'); choose one with --column"),
        ("0,1\n0,2\n9,3\n9,4", "sum the series into one"),
        ("0,1", "two times or more"),
        (b"PK\x03\x04", "save or unpack it as CSV"),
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
def test_a_trace_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 1)

    with pytest.raises(InvalidError, match="the limit"):
        read(PLAIN)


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
