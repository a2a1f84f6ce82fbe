"""Topic patterns in Java's syntax."""

import pytest

from metrics_adapter.sources.kafka.patterns import TopicPattern
from weir_core.errors import InvalidError

NAMES = ["orders", "orders.eu", "orders-eu", "orders.dlq", "ORDERS", "a-a", "v12"]


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("orders", ["orders"]),
        (r"\Qorders.\Eeu", ["orders.eu"]),
        (r"orders\Q.eu", ["orders.eu"]),
        (r"orders\.(?!dlq).*+", ["orders.eu"]),
        (r".*(?<=-eu)", ["orders-eu"]),
        (r"(?<x>\w)-\k<x>\z", ["a-a"]),
        (r"\p{Upper}+|v[\p{Digit}x]+", ["ORDERS", "v12"]),
        (r"v\P{Alpha}+", ["v12"]),
        ("(?i)orders", ["orders", "ORDERS"]),
    ],
)
def test_a_pattern_matches_whole_names(pattern, matched):
    assert list(TopicPattern(pattern).matches(NAMES)) == matched


@pytest.mark.parametrize("pattern", ["(", "[a-z&&[^b]]", r"\p{IsGreek}", "a{99999999999}", "(" * 512 + ")" * 512, "\\"])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(InvalidError, match="topicPattern"):
        TopicPattern(pattern).matches(NAMES)


@pytest.mark.parametrize("span", ["\u0100-\uffff", r"\u0100-\uffff", r"a-\U0000ffff", r"a-\N{REPLACEMENT CHARACTER}"])
def test_ranges_that_are_slow_to_compile_are_refused_unread(span):
    with pytest.raises(InvalidError, match="only ASCII"):
        TopicPattern("(?i)" + f"[{span}]" * 200).matches(NAMES)


def test_compiling_is_under_the_time_limit_too():
    with pytest.raises(InvalidError, match="too long"):
        TopicPattern("(?i)" + r"[\x00-\xff]" * 20_000).matches([])


def test_a_catastrophic_pattern_is_stopped_and_not_tried_again_at_once():
    pattern = TopicPattern("(a+)+b")
    for names in (["a" * 200], ["ab"]):
        with pytest.raises(InvalidError, match="too long"):
            pattern.matches(names)
