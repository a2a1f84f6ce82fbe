import json
import re
from xml.etree import ElementTree

import pytest
import typer
from typer.testing import CliRunner

from weir_cli.simulate.command import simulate

TRACE = "timestamp,value\n2024-07-01T12:00:00Z,600\n2024-07-01T12:10:00Z,3000\n2024-07-01T12:20:00Z,600\n"
POLICIES = ("maxDelay", "lagThreshold", "fixed")


@pytest.fixture
def weir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a<b.csv").write_text(TRACE)
    app = typer.Typer(rich_markup_mode=None)
    app.command()(simulate)

    def run(line, code=0):
        result = CliRunner().invoke(app, line.split(), input=TRACE, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stderr if code else result.stdout

    return run


def test_a_trace_alone_gives_a_table_its_assumptions_and_a_report(weir, tmp_path):
    text = weir("a<b.csv")

    assert [line.split()[0] for line in text.splitlines()[:4]] == ["POLICY", *POLICIES]
    assert "give --replica-throughput" in text
    page = (tmp_path / "weir-simulate.html").read_text()
    assert "a&lt;b.csv" in page
    assert not re.search("<script|src=|href=|url\\(", page)
    plots = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page)]
    assert [len(plot.findall("polyline")) for plot in plots] == [1, 1, 2, 1, 2, 1, 2]


def test_the_benchmark_takes_the_designs_settings(weir, tmp_path):
    found = json.loads(weir("- --benchmark -o json --no-report"))

    for name in POLICIES:
        assert found[name].keys() >= {"replicaHours", "latePercent", "rescales"}
        assert found[name]["replicaHours"] > found["floor"]["replicaHours"]
    assert found["floor"]["replicaHours"] == pytest.approx(16 * 0.6 / 3, rel=0.02)
    assert list(found["settings"].values())[2:] == [60, 1000, 48, 1, 48, 30, 5, 5, 5, 15]
    assert not list(tmp_path.glob("*.html"))


def test_flags_give_ones_own_setting(weir):
    flags = "--per 1m --replica-throughput 10 --partitions 12 --max-replicas 20 --min-replicas 2 --max-delay 2m"
    found = json.loads(
        weir(f"- -o json {flags} --start-time 1m --pause 0 --commit-interval 10s --fixed 6 --threshold 70")
    )

    assert list(found["settings"].values())[1:] == [1200, 120, 10, 12, 2, 12, 60, 0, 10, 5, 15]
    assert found["floor"]["replicaHours"] == pytest.approx(1)
    assert (found["fixed"]["replicaHours"], found["fixed"]["latePercent"], found["fixed"]["rescales"]) == (2, 0, 0)
    assert (found["lagThreshold"]["threshold"], found["notes"]) == (70, [])


def test_a_queue_has_no_partitions_to_limit_the_count(weir):
    line = "- --queue --replica-throughput 50 --max-replicas 100 --no-report"
    found = json.loads(weir(f"{line} -o json"))

    assert found["maxDelay"]["latePercent"] == 0
    assert found["maxDelay"]["replicaHours"] < 1.3 * found["floor"]["replicaHours"]
    assert "One queue; 1 to 100 replicas" in weir(line)


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("- --benchmark --pause 0", 2, "--pause does not go with --benchmark"),
        ("- --queue --partitions 4", 2, "--partitions does not go with --queue"),
        ("- --step 1m", 2, "it needs --prometheus"),
        ("- --max-delay soon", 2, "not a duration"),
        ("- --replica-throughput nan", 2, "not a number"),
        ("- --min-replicas 9 --partitions 8", 2, "--min-replicas is over"),
        ("- --days 32", 2, "at most 31"),
        ("a<b.csv --decimal x", 2, "'x' is not one of"),
        ("missing.csv", 1, "cannot read missing.csv"),
        ("a<b.csv --report a<b.csv", 1, "it is the trace"),
    ],
)
def test_a_mistake_is_named(weir, line, code, message):
    assert message in weir(line, code)
