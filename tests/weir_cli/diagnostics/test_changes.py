"""What `weir history` and `weir explain` make of a status's history."""

import json
import random
import time

import pytest

from weir_cli.diagnostics import past_views, views
from weir_cli.diagnostics.changes import changes_of, history_of, plot
from weir_cli.diagnostics.explanation import explain
from weir_cli.diagnostics.moments import parse_moment
from weir_cli.diagnostics.past import explain_past
from weir_core.duration import format_time, parse_time
from weir_core.errors import InvalidError
from weir_core.kube.kinds import Key

NOW = parse_time("2030-03-31T10:00:00Z")
APP = Key("shop", "app")


@pytest.fixture(autouse=True)
def berlin():
    """Its clocks went forward in the night before NOW."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def scaler(first, *steps, **more):
    """Each step is the seconds before NOW, and the new count."""
    counts = [first, *(count for _, count in steps)]
    history = [
        {"time": format_time(NOW - ago), "from": before, "to": count, "reason": "Woken" if count else "Idle"} | more
        for before, (ago, count) in zip(counts, steps, strict=False)
    ]
    status = {"replicas": counts[-1], "history": history}
    return {"kind": "Autoscaler", "metadata": APP._asdict(), "status": status}


def test_explain_tells_of_a_wake_that_the_hpa_had_no_part_in(capsys):
    found = explain(scaler(0, (90, 1), (60, 0), (30, 1)), {}, {"metadata": {"name": "app"}}, ())

    views.show(views.explanation(found, NOW))

    assert "The count last changed 30s ago, from 0 to 1 (Woken): a signal is awake." in capsys.readouterr().out


def test_the_plot_keeps_a_dip_that_is_shorter_than_a_column_and_tells_one_from_zero():
    rows = list(plot(changes_of(scaler(0, (9000, 1), (6000, 120), (3000, 0), (2999, 120), (0, 0)))))
    top, bottom = (row.partition("┤")[2] for row in (rows[0], rows[-3]))

    assert [row.split()[0] for row in rows[:-1]] == [str(count) for count in range(120, -1, -10)]
    assert top == " " * 22 + "░" + "█" * 18 + "░" + "█" * 19 + "░  "
    assert bottom == "  ░" + "█" * 38 + "░" + "█" * 19 + "░  "


def test_any_history_can_be_shown(capsys):
    rng = random.Random(18)
    for _ in range(30):
        counts = [rng.choice([0, 1, 13, 2**31 - 1]) for _ in range(rng.choice([1, 2, 3, 31]))]
        steps = [(rng.choice([0, 1, 10**7]), count) for count in counts[1:]]

        views.show(past_views.history(history_of(scaler(counts[0], *steps, by="[red]\x1b[2J"))))

        text = capsys.readouterr().out
        assert text.count("[red]") == len(steps)
        assert "\x1b" not in text


def test_a_spoilt_history_counts_as_none(capsys):
    views.show(past_views.history(history_of(scaler(1, (5, "many")) | {"kind": "JobScaler"})))

    assert "has no change on record" in capsys.readouterr().out


def test_the_status_alone_explains_a_moment_that_it_reaches(capsys):
    changes = changes_of(scaler(0, (90, 1), (60, 0), (30, 1)))

    found = explain_past(APP, changes, "no Prometheus", NOW - 60)
    views.show(past_views.moment(json.loads(json.dumps(found))))

    assert capsys.readouterr().out.splitlines() == [
        "shop/app was at 0 on 2030-03-31 11:59:00+02:00.",
        "",
        "The count had last changed on 2030-03-31 11:59:00+02:00, from 1 to 0 (Idle): no signal is awake.",
        "It next changed on 2030-03-31 11:59:30+02:00, from 0 to 1 (Woken): a signal is awake.",
        "The signals of that moment are not known: no Prometheus.",
    ]
    with pytest.raises(InvalidError, match=r"its history begins at 2030-03-31 11:58:30\+02:00; no Prometheus"):
        explain_past(APP, changes, "no Prometheus", NOW - 91)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("3:30", "2030-03-31T01:30:00Z"),
        ("01:30:15", "2030-03-31T00:30:15Z"),
        ("23:00", "2030-03-30T22:00:00Z"),
        ("2030-01-31 03:00", "2030-01-31T02:00:00Z"),
        ("2030-01-31 03:00:00-05:00", "2030-01-31T08:00:00Z"),
        ("2030-01-31t03:00:00z", "2030-01-31T03:00:00Z"),
        ("90m", "2030-03-31T08:30:00Z"),
        ("now-2d", "2030-03-29T10:00:00Z"),
        ("now", "2030-03-31T10:00:00Z"),
    ],
)
def test_a_moment_is_in_local_time_unless_it_has_a_zone(text, moment):
    assert format_time(parse_moment(text, NOW)) == moment


def test_any_other_text_is_refused_by_the_flags_name():
    rng = random.Random(18)
    pieces = ["2030-", "0001-", "9999-", "01-", "31", " ", "T", "25:", "03:", "00", "Z", "+", "now", "-", "9999w", "\0"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(3000)]
    faults = {}
    for text in ("", "25:00", "2031-01-01", "9999w", "3am", *texts):
        try:
            assert 0 <= parse_moment(text, NOW) <= NOW
        except InvalidError as error:
            faults[text] = error.message

    assert all(message.startswith("--at: ") for message in faults.values())
    assert all("is not a time" in faults[text] for text in ("", "25:00", "3am"))
    assert "in the future" in faults["2031-01-01"]
    assert "before 1970" in faults["9999w"]
