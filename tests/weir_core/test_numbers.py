"""Quantities, durations, and the arithmetic of retries."""

import math
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_core.backoff import backoff_delay
from weir_core.duration import format_duration, format_time, parse_duration, parse_time
from weir_core.quantity import LARGEST_VALUE, format_quantity, parse_quantity
from weir_core.ratelimit import TokenBucket

seeded = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.mark.parametrize(
    ("given_as", "value"),
    [
        *{
            "0": 0,
            ".5": "0.5",
            "5.": 5,
            "+3": 3,
            "-5": -5,
            " 7 ": 7,
            "750m": "0.75",
            "3u": "3e-6",
            "2n": "2e-9",
        }.items(),
        *{"10k": 10_000, "1M": 10**6, "1E": 10**18, "1E3": 1000, "1e-3": "0.001", "1.5Gi": 1536 * 2**20}.items(),
        *{"1Ki": 1024, "1Ei": 2**60, 0.1: "0.1", 12: 12}.items(),
    ],
)
def test_a_quantity_is_read_exactly(given_as, value):
    assert parse_quantity(given_as) == Decimal(value)


@pytest.mark.parametrize(
    "bad", ["", "1K", "1ki", "1 k", "1kk", "1e", "1e3k", "1,5", "1_000", "0x10", "NaN", "Inf", "٣", math.nan, math.inf]
)
def test_what_is_no_quantity_is_refused(bad):
    with pytest.raises(ValueError, match="is not a"):
        parse_quantity(bad)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-0.0, "0"), (950.0, "950"), (0.75, "750m"), (0.1 * 3 * 10, "3"), (1e-9, "0"), (1e15, "1" + "0" * 15)],
)
def test_a_value_is_written_whole_or_in_thousandths_without_float_dust(value, text):
    assert format_quantity(value) == text


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, LARGEST_VALUE + 1, 1e16])
def test_a_value_that_the_hpa_would_misread_is_never_written(value):
    with pytest.raises(ValueError, match="outside the range"):
        format_quantity(value)


@seeded
@given(st.integers(0, LARGEST_VALUE * 1000))
def test_every_number_of_thousandths_survives_a_round_trip(thousandths):
    value = Decimal(thousandths).scaleb(-3)
    assert parse_quantity(format_quantity(value)) == value


@seeded
@given(st.text("0123456789.+-eEkKmMiun ", max_size=7))
def test_any_text_is_refused_or_a_finite_quantity(text):
    with suppress(ValueError):
        assert parse_quantity(text).is_finite()


@pytest.mark.parametrize(
    ("text", "seconds"),
    {"0": 0, "90s": 90, "5m": 300, "1h30m": 5400, "1.5h": 5400, ".5s": 0.5, "250ms": 0.25, "1m5ms": 60.005}.items(),
)
def test_a_duration_is_read_as_in_go(text, seconds):
    assert parse_duration(text) == pytest.approx(seconds)


@pytest.mark.parametrize("text", ["", "5", "-5s", "1d", "5 m", "5M", "s", "1m30", "5m\n", "1e3s", "9" * 40 + "s"])
def test_what_is_no_duration_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match="write it like 90s"):
        parse_duration(text)


@pytest.mark.parametrize(("seconds", "text"), [(0, "0s"), (0.25, "0.25s"), (59.6, "1m"), (3605, "1h5s")])
def test_a_duration_is_written_for_people(seconds, text):
    assert format_duration(seconds) == text


@seeded
@given(st.integers(0, 2**32))
def test_whole_seconds_survive_a_round_trip_as_a_duration_and_as_a_time(seconds):
    assert parse_duration(format_duration(seconds)) == parse_time(format_time(seconds)) == seconds


def test_a_bucket_lets_a_burst_through_and_then_spaces_requests():
    bucket = TokenBucket(rate=10, burst=2)
    assert [bucket.reserve(0) for _ in range(4)] == pytest.approx([0, 0, 0.1, 0.2])
    assert [bucket.reserve(1000) for _ in range(3)] == pytest.approx([0, 0, 0.1])


@pytest.mark.parametrize(("failures", "most"), [(0, 1), (1, 1), (2, 2), (4, 8), (5, 10), (10**6, 10)])
def test_retries_double_with_jitter_up_to_the_longest_delay(failures, most):
    delays = {backoff_delay(failures, first=1, longest=10) for _ in range(20)}
    assert most / 2 < min(delays) < max(delays) <= most
