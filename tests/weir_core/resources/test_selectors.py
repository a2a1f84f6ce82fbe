import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_core.resources.selector import LabelSelector
from weir_core.selectors import Requirement, Selector, parse_selector

seeded = settings(derandomize=True, max_examples=60, deadline=None)
LABELS = {"app": "orders", "blank": "", "n": "5", "in": "notin", "weir.dev/tier": "gold"}


@pytest.mark.parametrize(
    "text",
    [
        *("", "app", "!missing", "app=orders", "app==orders", "app!=other", "missing!=x", "missing notin (x)"),
        *("app in (a,orders)", "blank=", "blank in ()", "blank in (a,)", "n>4", "n<6", "n>4,n<6", "in in (notin)"),
        *(" app\t=\norders , n ", "weir.dev/tier=gold"),
    ],
)
def test_a_selector_matches(text):
    assert parse_selector(text).matches(LABELS)


@pytest.mark.parametrize(
    "text",
    [
        *("missing", "!app", "!blank", "app=other", "app!=orders", "app notin (a,orders)", "missing=", "missing in ()"),
        *("n>5", "n<5", "app>1", "missing<1", "app=orders,n=6", "app=orders,app=other"),
    ],
)
def test_a_selector_does_not_match(text):
    assert not parse_selector(text).matches(LABELS)


@pytest.mark.parametrize(
    "text",
    [
        *("a,", ",a", "a,,b", "=b", "!", "!a=b", "a b", "a=b c", "a=b=c", "a in b", "a in (b", "a in (b c)", "a=(b)"),
        *("a>", "a>b", "a>1.5", f"a>{2**63}", "a=b/c", "a=b:c", "a=.*", 'a="b"', "a=-b", "a=" + "b" * 64, "a" * 64),
        *("A.b/c", "/a", "a/b/c", "a" * 254 + "/b", "é"),
        pytest.param("a," * 5000 + "a", id="too long"),
    ],
)
def test_a_bad_selector_is_refused(text):
    with pytest.raises(ValueError, match=r"expected|is not a label|needs an integer|must follow|over the limit"):
        parse_selector(text)


def test_terms_and_values_are_sorted():
    selector = parse_selector("z in (b,a,b),!m,a=1")
    assert str(selector) == "a=1,!m,z in (a,b)"
    assert selector.to_json()["matchExpressions"] == [
        {"key": "a", "operator": "In", "values": ["1"]},
        {"key": "m", "operator": "DoesNotExist"},
        {"key": "z", "operator": "In", "values": ["a", "b"]},
    ]


def test_a_structured_selector_needs_both_its_labels_and_its_expressions():
    given_as = {"matchLabels": {"app": "orders"}, "matchExpressions": [{"key": "n", "operator": "Exists"}]}
    selector = LabelSelector.parse(given_as).compile()
    assert [selector.matches(labels) for labels in (LABELS, {"app": "orders"}, {"n": "1"})] == [True, False, False]


keys = st.sampled_from(["a", "in", "notin", "x.y/Z_1"])
values = st.sets(st.sampled_from(["", "b", "in", "1", "A-b.c"]), min_size=1).map(lambda found: tuple(sorted(found)))
terms = st.one_of(
    st.builds(Requirement, keys, st.sampled_from(["In", "NotIn"]), values),
    st.builds(Requirement, keys, st.sampled_from(["Exists", "DoesNotExist"]), st.just(())),
    st.builds(Requirement, keys, st.sampled_from(["Gt", "Lt"]), st.just(("7",))),
)


@seeded
@given(st.lists(terms, max_size=4))
def test_every_selector_survives_a_round_trip(requirements):
    selector = Selector(tuple(sorted(requirements, key=lambda term: term.key)))
    assert parse_selector(str(selector)) == selector


@seeded
@given(st.lists(st.sampled_from(["a", "1", " in ", "notin", *"!=(),<> /"]), max_size=7).map("".join))
def test_any_text_is_refused_or_means_the_same_when_written_back(text):
    try:
        selector = parse_selector(text)
    except ValueError:
        return
    assert parse_selector(str(selector)) == selector
