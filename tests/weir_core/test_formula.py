import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_core.formula import compile_formula

VALUES = {"backlog": 950, "http-rps": 40, "5xx": 2, "p99e": 3, "e": 7}


def compiled(expression):
    return compile_formula(expression, tuple(VALUES))


@pytest.mark.parametrize(
    ("expression", "value", "named"),
    [
        ("backlog / 100", 9.5, ("backlog",)),
        ("math.greatest(backlog / 10, http_rps, 1)", 95, ("backlog", "http-rps")),
        ("math.ceil(backlog / 100)", 10, ("backlog",)),
        ("_5xx > 1 && http_rps != 0 ? 10 : 0", 10, ("http-rps", "5xx")),
        ("backlog * 1e-2 + 1e+1 + 1e1 + .5 + 0.5", 30.5, ("backlog",)),
        ("p99e-1", 2, ("p99e",)),
        ("e-1", 6, ("e",)),
        ("backlog / 0", math.inf, ("backlog",)),
    ],
)
def test_a_formula_is_plain_arithmetic_over_the_signals_that_it_names(expression, value, named):
    formula = compiled(expression)
    assert (formula.evaluate(VALUES), formula.signals) == (pytest.approx(value), named)


def test_a_formula_with_no_value_gives_nan():
    assert math.isnan(compiled("int(backlog) / int(e - e)").evaluate(VALUES))


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("backlg + 1", "'backlg'.*the signals are backlog, http_rps, _5xx"),
        ("backlog +", "Syntax error"),
        ("backlog > 1", "must give a number"),
        ("1 + 1", "at least one signal"),
        ("[backlog].map(x, x)[0]", "no lists"),
        ("size('a') + backlog", "no lists, maps or strings"),
        ("backlog // 10", "math.floor"),
        pytest.param("(" * 500 + "backlog" + ")" * 500, "limit", id="deep"),
    ],
)
def test_a_bad_formula_is_refused_with_the_cause(expression, complaint):
    with pytest.raises(ValueError, match=complaint):
        compiled(expression)


leaves = st.sampled_from([("backlog", 950), ("p99e", 3), ("e", 7), ("2", 2), ("10", 10), ("0.5", 0.5), ("1e+2", 100)])
OPERATORS = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b, "/": lambda a, b: a / b}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(list(OPERATORS)), leaves), max_size=6))
def test_whole_numbers_and_signals_mix_freely(steps):
    expression, value = "http_rps", 40
    for operator, (text, number) in steps:
        expression, value = f"({expression}{operator}{text})", OPERATORS[operator](value, number)
    assert compiled(expression).evaluate(VALUES) == pytest.approx(value)
