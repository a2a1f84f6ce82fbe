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
        TopicPattern(pattern)


def test_a_catastrophic_pattern_is_stopped_and_not_tried_again_at_once():
    pattern = TopicPattern("(a+)+b")
    for names in (["a" * 200], ["ab"]):
        with pytest.raises(InvalidError, match="too long"):
            pattern.matches(names)
