"""`weir report` against a real Prometheus, with a day of samples whose sums are known."""

import csv
import io
import json
from collections import defaultdict

import pytest
from typer.testing import CliRunner

from tests.support.backfill import Backfilled
from tests.support.stand_ins import serving
from tests.support.team import closed_address
from weir_cli.main import app
from weir_core.duration import format_time, parse_time

pytestmark = pytest.mark.servers("prometheus")

START = parse_time("2024-03-01T00:00:00Z")
OLD = "2024-01-01T00:00:00Z"
HOSTILE = '=HYPERLINK("x")\x1b[2J\x9b\n'
INTERVAL = 120
# The name, the seconds by which its scrapes are off the grid, and the hours in which it was scraped. The first two
# are replaced, with an overlap. Nothing is scraped from 20:00 to 21:00.
PODS = [
    ("a", 120, [(-1, 9)]),
    ("b", 47, [(-1, 3), (4, 10)]),
    ("c", 13, [(8, 20), (21, 25)]),
    ("d", 120, [(11, 20), (21, 25)]),
]


def steady(count, floor=1, ceiling=10, **more):
    return {"replicas": count, "min_replicas": floor, "max_replicas": ceiling, "at_max": count >= ceiling} | more


def scalers(hour):
    """The labels and the gauges of each Autoscaler that exists at that hour."""
    count = 10 if 6 <= hour < 12 else 2
    rescales = 7 + (hour >= 0) + (hour >= 6) + (hour >= 12) + 2 * (hour >= 20.5)  # two of them in the gap
    yield "shop", "orders", "pay", OLD, steady(count, over_objective=6 <= hour < 7.5, rescales_total=rescales)
    moved = steady(3 if hour < 15 else 1, rescales_total=(hour >= 2) + (hour >= 15))
    yield "shop", "moved", "pay" if hour < 10 else "web", OLD, moved
    if 2 <= hour < 4:  # it is rescaled before its first scrape
        yield "lab", "brief", "web", format_time(START + 2 * 3600), steady(5, rescales_total=1 + 2 * (hour >= 3))
    if 14 <= hour < 15:
        yield "lab", "brief", "web", format_time(START + 14 * 3600), steady(1, rescales_total=4 * (hour >= 14.5))
    yield "lab", "fixed", "", OLD, steady(4, floor=4, rescales_total=9)
    flaps = {"reversals": 8 if 1 <= hour < 3 else 2, "rescales_total": int(8 * min(max(hour, 0), 3))}
    yield "lab", "nervous", HOSTILE, OLD, steady(1, **flaps)


def samples():
    series = defaultdict(list)
    for pod, offset, spans in PODS:
        for at in (at for low, high in spans for at in range(low * 3600, high * 3600, INTERVAL)):
            for namespace, name, team, created, gauges in scalers(at / 3600):
                labels = {"namespace": namespace, "autoscaler": name, "label_team": team, "instance": pod}
                if pod in "bd":  # scraped without honor_labels
                    labels |= {"namespace": "weir-system", "exported_namespace": namespace}
                for gauge, value in gauges.items():
                    own = {"__name__": f"weir_autoscaler_{gauge}", "created": created * (gauge == "rescales_total")}
                    series[tuple((labels | own | {"cluster": "prod"}).items())].append((START + at + offset, value))
    older = {"__name__": "weir_autoscaler_replicas", "namespace": "shop", "autoscaler": "orders", "cluster": "old"}
    series[tuple(older.items())] = [(START + at + 1, 50) for at in range(0, 3600, INTERVAL)]
    return [(dict(labels), points) for labels, points in series.items()]


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with Backfilled(tmp_path_factory.mktemp("prometheus")) as server:
        server.fill(samples())
        yield server


def weir(url, *flags, code=0, cluster="prod"):
    period = ["--since", "2024-03-01", "--until", "2024-03-02", "--match", f"cluster={cluster}"]
    result = CliRunner().invoke(app, ["report", "--prometheus", url, *period, *flags], env={"COLUMNS": "300"})
    assert result.exit_code == code, (result.output, result.exception)
    return result


def report(url, *flags, **more):
    return json.loads(weir(url, "-o=json", *flags, **more).stdout)


def figures(document, *fields):
    return {row["name"]: tuple(row[field] for field in fields) for row in document["groups"]}


def test_replicas_restarts_gaps_and_short_lives_leave_the_figures_exact(prometheus):
    found = report(prometheus.url, "--by", "autoscaler")

    assert (found["stepSeconds"], found["coverage"]) == (INTERVAL, round(23 / 24, 6))
    fields = ("observedHours", "replicaHours", "savedReplicaHours", "overObjectiveHours", "atMaximumHours", "rescales")
    assert figures(found, *fields) == {
        "shop/orders": (23, 6 * 10 + 17 * 2, 17 * 8, 1.5, 6, 5),
        "shop/moved": (23, 15 * 3 + 8, 8 * 2, None, 0, 2),
        "lab/brief": (3, 2 * 5 + 1, 4, None, 0, 3 + 4),
        "lab/fixed": (23, 23 * 4, 0, None, 0, 0),
        "lab/nervous": (23, 23, 0, None, 0, 23 + 1),
    }
    assert [(each["autoscaler"], each["kind"]) for each in found["findings"]] == [
        ("nervous", "Flapping"),
        ("fixed", "NeverMoved"),
    ]
    assert "lower minReplicas" in found["findings"][1]["advice"]
    assert found["notes"] == ["Prometheus has no data for 1h of the period, which the hours leave out."]


def test_an_autoscaler_that_changes_teams_is_split_and_counted_once(prometheus):
    found = report(prometheus.url, "--by", "team")
    assert figures(found, "autoscalers", "replicaHours", "rescales") == {
        "pay": (2, 94 + 10 * 3, 5 + 1),
        "web": (2, 11 + 5 * 3 + 8, 7 + 1),
        None: (1, 92, 0),
        HOSTILE: (1, 23, 24),
    }
    assert found["total"] == report(prometheus.url)["total"]


def test_one_namespace_is_found_with_and_without_honor_labels(prometheus):
    assert figures(report(prometheus.url, "-n", "shop"), "replicaHours", "coverage") == {"shop": (147, 0.958333)}
    assert "no Autoscaler in namespace weir-system" in weir(prometheus.url, "-n", "weir-system", code=1).stderr


def test_what_an_older_adapter_did_not_serve_is_unknown(prometheus):
    found = report(prometheus.url, cluster="old")
    assert figures(found, "replicaHours", "atMaximumHours", "rescales") == {"shop": (50, None, None)}
    assert "older adapter" in found["notes"][1]


def test_small_pieces_and_a_long_step_give_the_same_figures(prometheus, tmp_path):
    whole = report(prometheus.url, "--by", "team")
    assert report(prometheus.url, "--by", "team", "--step", "30m")["groups"] == whole["groups"]
    with Backfilled(tmp_path, "--query.max-samples=2000") as strict:
        strict.fill(samples())
        assert report(strict.url, "--by", "team") == whole


def test_a_label_stays_text_on_a_terminal_and_in_a_spreadsheet(prometheus):
    table, sheet = (weir(prometheus.url, "--by", "team", "-o", form) for form in ("table", "csv"))

    assert all(line.isprintable() for line in (table.output + sheet.output).split("\n"))
    assert "95.8% of that has data" in table.stdout
    pay = next(line for line in table.stdout.splitlines() if line.startswith("pay"))
    assert " ".join(pay.split()) == "pay 2 68.8% 124.0 260.0 52.3% 1h30m (6.5%) 6h (18.2%) 6"
    rows = {row["team"]: row["replicaHours"] for row in csv.DictReader(io.StringIO(sheet.stdout))}
    assert rows == {"pay": "124.0", "": "92.0", "web": "34.0", '\'=HYPERLINK("x")\\x1b[2J\\x9b\\n': "23.0"}
    assert "Flapping: lab/nervous" in sheet.stderr


def test_each_failure_names_its_cause(prometheus):
    assert "monitoring.labels" in weir(prometheus.url, "--by", "owner", code=1).stderr
    assert "below the scrape interval of 2m" in weir(prometheus.url, "--step", "1m", code=1).stderr
    assert "check --prometheus" in weir(f"http://{closed_address()}", code=1).stderr
    with serving(lambda *_: (200, ["canary"])) as port:
        assert "not that of Prometheus' query API" in weir(f"http://127.0.0.1:{port}", code=1).stderr
