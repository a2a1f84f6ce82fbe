from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_core.cron import check_expression, check_time_zone, window

seeded = settings(derandomize=True, max_examples=30, deadline=None)


def at(text):
    return datetime.fromisoformat(text).timestamp()


def openings(start, end, zone, first, last):
    """The spans in which a window is open, found by jumping to each change that it announces."""
    now, spans, opened = first, [], None
    while now < last:
        is_open, changes_at = window(start, end, zone, now)
        assert changes_at > now
        for inside in (now + 0.5, (now + changes_at) / 2, changes_at - 600, changes_at - 0.5):
            assert inside < now or window(start, end, zone, inside) == (is_open, changes_at)
        if is_open and opened is None:
            opened = now
        elif not is_open and opened is not None:
            spans.append((opened, now))
            opened = None
        now = changes_at
    return spans


@pytest.mark.parametrize(
    ("moment", "is_open"),
    [
        ("2026-06-05T06:59:59+02:00", False),
        ("2026-06-05T07:00:00+02:00", True),
        ("2026-06-05T20:59:59+02:00", True),
        ("2026-06-05T21:00:00+02:00", False),
        ("2026-06-06T12:00:00+02:00", False),
        ("2026-06-07T12:00:00+02:00", False),
        ("2026-06-08T07:00:00+02:00", True),
    ],
)
def test_a_weekday_window_with_a_daily_end_stays_shut_from_friday_night_to_monday(moment, is_open):
    assert window("0 7 * * 1-5", "0 21 * * *", "Europe/Paris", at(moment))[0] is is_open


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("0 22 * * 2", "0 6 * * *", [("02T22:00", "03T06:00")]),
        ("0 7 * * 2-5", "0 21 * * 5", [("02T07:00", "05T21:00")]),
        ("0 0 * * SAT", "@daily", []),
        ("0 0 ? * SAT", "@weekly", [("06T00:00", "07T00:00")]),
        ("15 0 9 3 * *", "45 0 9 3 * *", [("03T09:00:15", "03T09:00:45")]),
    ],
    ids=["over midnight", "more starts than ends", "the end wins a tie", "an alias and a question mark", "seconds"],
)
def test_a_window_runs_from_a_start_to_the_first_end_after_it(start, end, expected):
    spans = openings(start, end, "UTC", at("2026-06-01T12:00Z"), at("2026-06-08T00:00Z"))
    assert spans == [(at(f"2026-06-{opens}Z"), at(f"2026-06-{shuts}Z")) for opens, shuts in expected]


@pytest.mark.parametrize("seconds", ["", "0 "])
@pytest.mark.parametrize(
    ("day", "start", "end", "expected"),
    [
        ("03-29", "30 2", "0 5", [("03:00+02:00", "05:00+02:00")]),
        ("03-29", "0 1", "30 2", [("01:00+01:00", "03:00+02:00")]),
        ("03-29", "10 2", "40 2", []),
        ("03-29", "0 7", "0 21", [("07:00+02:00", "21:00+02:00")]),
        ("10-25", "30 2", "30 3", [("02:30+02:00", "03:30+01:00")]),
        ("10-25", "30 2", "0 3", [("02:30+02:00", "03:00+01:00")]),
        ("10-25", "0 1", "30 2", [("01:00+02:00", "02:30+02:00")]),
        ("10-25", "10 2", "40 2", [("02:10+02:00", "02:40+02:00")]),
        ("10-25", "0 7", "0 21", [("07:00+01:00", "21:00+01:00")]),
    ],
)
def test_a_skipped_time_comes_at_the_change_and_a_repeated_one_comes_once(seconds, day, start, end, expected):
    first = at(f"2026-{day}T00:30+02:00")
    spans = openings(f"{seconds}{start} * * *", f"{seconds}{end} * * *", "Europe/Paris", first, first + 86_000)
    assert spans == [(at(f"2026-{day}T{opens}"), at(f"2026-{day}T{shuts}")) for opens, shuts in expected]


@pytest.mark.parametrize(("start", "end", "is_open"), [("30 2", "0 5", True), ("0 1", "30 2", False)])
def test_turning_the_clock_back_does_not_undo_a_start_or_an_end(start, end, is_open):
    assert window(f"{start} * * *", f"{end} * * *", "Europe/Paris", at("2026-10-25T02:10+01:00"))[0] is is_open


def test_an_hourly_window_opens_in_both_copies_of_a_repeated_hour():
    first = at("2026-10-25T02:00+02:00")
    spans = openings("10 * * * *", "20 * * * *", "Europe/Paris", first, first + 7200)
    assert spans == [(first + 600, first + 1200), (first + 4200, first + 4800)]


@seeded
@given(
    st.lists(st.integers(0, 1439), min_size=2, max_size=2, unique=True),
    st.sampled_from(["UTC", "Europe/Paris", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.sampled_from(["03-07", "03-28", "04-04", "10-03", "10-24", "10-31"]),
)
def test_a_daily_window_follows_the_furthest_that_the_wall_clock_has_come(minutes, zone, day):
    opens, shuts = minutes
    start, end = (f"{minute % 60} {minute // 60} * * *" for minute in minutes)
    first, furthest = at(f"2026-{day}T12:00Z"), timedelta()
    midnight = datetime.fromisoformat(f"2026-{day}")
    for now in range(int(first), int(first) + 72_000, 60):
        furthest = max(furthest, datetime.fromtimestamp(now, ZoneInfo(zone)).replace(tzinfo=None) - midnight)
        minute = furthest.seconds // 60
        if now % 2700 == 0:
            assert window(start, end, zone, now)[0] == ((minute - opens) % 1440 < (shuts - opens) % 1440)


@pytest.mark.parametrize("text", ["", "0 7 * *", "60 7 * * *", "0 24 * * *", "0 0 30 2 *", "*/0 * * * *", "@often"])
def test_a_bad_expression_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match=r"is not a cron expression.*0 7 \* \* 1-5"):
        check_expression(text)


@pytest.mark.parametrize("text", ["0 0 */31 * 1#2", "0 0 */31 * 5L", "0 0 */29 2 1#5", "0 0 0 */15 2 1#2"])
def test_an_expression_whose_day_never_comes_is_refused(text):
    with pytest.raises(ValueError, match="no date has both"):
        check_expression(text)


@pytest.fixture
def steps(monkeypatch):
    """Grows with each match that is looked for."""
    taken, step = [], CronSim.__next__
    monkeypatch.setattr(CronSim, "__next__", lambda self: taken.append(None) or step(self))
    return taken


def test_a_rare_match_is_accepted_and_looked_for_once(steps):
    leap_monday, now = check_expression("0 0 */28 2 1#5"), at("2026-06-01T12:00Z")
    found = {window(leap_monday, "0 0 */28 2 2#5", "UTC", now + minute * 60) for minute in range(100)}
    assert (found, len(steps)) == ({(True, at("2028-02-29T00:00Z"))}, 4)


def test_the_repeated_hour_is_not_walked_second_by_second(steps):
    now = at("2026-10-25T01:30Z")
    assert window("*/2 * * * * *", "1-59/2 * * * * *", "Europe/Paris", now) == (True, now + 1)
    assert len(steps) == 4


@pytest.mark.parametrize("name", ["Paris", "Europe", "Europe/Atlantis", "../UTC", "/UTC", "+02:00", "a\0b"])
def test_a_bad_time_zone_is_refused_with_an_example(name):
    with pytest.raises(ValueError, match=r"is not a time zone.*Europe/Paris"):
        check_time_zone(name)


FIELDS = ["*", "*", "*", "*", "1", "0", "5", "?", "*/2", "1-3", "1,2", "3-1", "L", "MON", "5#5", "31", "", "-", "²"]


@settings(seeded, max_examples=150)
@given(st.lists(st.sampled_from(FIELDS), min_size=5, max_size=6).map(" ".join))
def test_an_expression_is_either_refused_or_gives_a_change_in_the_future(text):
    try:
        check_expression(text)
    except ValueError as error:
        refusal = str(error)
    else:
        now = at("2026-06-01T12:00Z")
        assert window(text, "0 0 * * *", "Europe/Paris", now)[1] > now
        return
    assert "is not a cron expression" in refusal
