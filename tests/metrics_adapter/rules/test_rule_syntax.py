"""Templates, name expansion, matchers and quantities."""

import json
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.rules.quantities import quantity
from metrics_adapter.rules.queries import FIELDS, build, matcher
from metrics_adapter.rules.template import Template
from metrics_adapter.status import StatusError
from weir_core.patterns import Pattern, expand
from weir_core.quantity import parse_quantity
from weir_core.selectors import Requirement, parse_selector

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def query(text, selector="", names=("a",)):
    terms = [*parse_selector(selector).requirements, Requirement("pod", "In", names)]
    return build(Template(text, FIELDS), "hits", terms, ["pod", "container"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(<<.Series>>{<<.LabelMatchers>>}) by (<< .GroupBy >>)", 'sum(hits{pod="a"}) by (pod,container)'),
        ("a \n<<- .Series ->>\t b <</* why */>>> 1", "ahitsb > 1"),
        ('<<index .LabelValuesByName "pod">>,<<index .LabelValuesByName `no`>>,<<.LabelValuesByName.pod>>', "a,,a"),
        ("<<.GroupBySlice>> <<index .GroupBySlice 1>>", "[pod container] container"),
        ("<<range $i, $l := .GroupBySlice>><<if $i>>,<<end>><<$l>>:<<$.Series>><<end>>", "pod:hits,container:hits"),
        ("<<range .GroupBySlice ->> <<.>>;<<else>>none<<end>>", "pod;container;"),
        ("<<if .LabelValuesByName.no>>1<<else if and .Series (not (eq .Series `a` `b`))>>2<<else>>3<<end>>", "2"),
        (
            '<<with index .LabelValuesByName "pod">>pod="<<.>>"<<end>><<with .LabelValuesByName>><<.pod>><<end>>',
            'pod="a"a',
        ),
        ('<<$s := "">><<range .GroupBySlice>><<$s>><<.>><<$s = ", ">><<end>>', "pod, container"),
        ('<<or (index .LabelValuesByName "no") "all">> <<gt (len .GroupBySlice) 1>>', "all true"),
    ],
)
def test_a_template_gives_what_gos_gives(text, expected):
    assert query(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<range .GroupBySlice>>", "has no <<end>>"),
        ("<<else>>", "closes no"),
        ("<<range .Series>><<end>>", "needs .LabelValuesByName or"),
        ("<<range .GroupBySlice>><<.Series>><<end>>", r"write \$.Series"),
        ("<<range $l := .GroupBySlice>><<end>><<$l>>", "no field or variable"),
        ("<<if eq .Series 1>><<end>>", "eq cannot take text, number"),
        ("<<range $.GroupBySlice>>" * 3 + "<<end>>" * 3, "too deep"),
        ("<<if true>>" + "<<else if true>>" * 2000 + "<<end>>", "too deep"),
        ("<<.Series | printf>>", "not supported"),
        ("<<-.Series>>", "not supported"),
        ("<<.LabelMatcher>>", "did you mean .LabelMatchers"),
        ("<<.LabelValuesByName>>", "needs a label"),
        ("<<.Series.x>>", "has no part"),
        ("<<.Series>", "no closing"),
    ],
)
def test_what_is_past_the_subset_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        Template(text, FIELDS)


@quick
@given(st.lists(st.tuples(st.text("a {}>-\n", max_size=5), st.booleans(), st.booleans()), max_size=5))
def test_only_trim_markers_change_the_text_around_a_field(parts):
    text = expected = ""
    for literal, before, after in parts:
        text += f"x{literal}<<{'- ' * before}.Series{' -' * after}>>{literal}y"
        expected += f"x{literal.rstrip() if before else literal}hits{literal.lstrip() if after else literal}y"
    assert query(text) == expected


@quick
@given(st.lists(st.sampled_from(["<<", ">>", "-", " ", ".Series", ".GroupBySlice", "index ", '"', "9", "/*", "*/"])))
def test_any_template_is_refused_at_load_or_renders(pieces):
    try:
        Template("".join(pieces), FIELDS)
    except ValueError:
        return
    assert "<<" not in query("".join(pieces))


ACTIONS = ["if .Series", "if $v", "with .GroupBySlice", "range $k, $v := $.LabelValuesByName", "range .", "else", "end"]
ACTIONS += ["end", "$v := 1", "$v = `x`", "$v", "$k", ".", "len .", "index . 0", "and 1 `a`", "else if not $k"]


@settings(quick, max_examples=300)
@given(st.lists(st.sampled_from(ACTIONS), max_size=6))
def test_any_blocks_are_refused_at_load_or_render(actions):
    text = "".join(f"<<{action}>>" for action in actions)
    try:
        Template(text, FIELDS)
    except ValueError:
        return
    assert "<<" not in query(text)


def test_a_range_over_the_labels_is_in_their_order_and_takes_only_plain_values():
    text = '<<range $k, $v := .LabelValuesByName>><<if ne $k "pod">><<$k>>=~"<<$v>>",<<end>><<end>>'
    assert query(text, "z=1,b in (x,y)") == 'b=~"x|y",z=~"1",'
    with pytest.raises(StatusError, match="may hold only"):
        query(text, names=('a"} or y{b="',))


@pytest.mark.parametrize(
    ("template", "expected"),
    [("$1", "http"), ("${1}_x", "http_x"), ("$1_x", ""), ("$unit.$0", "total.http_total"), ("$3|$9|$01", "||")],
)
def test_names_expand_as_in_go(template, expected):
    assert expand(template, Pattern(r"([[:alpha:]]+)_(?P<unit>\pL+)(x)?\z").groups("9http_total")) == expected


@quick
@given(st.text("$a1_{}-", max_size=12), st.text("$a1{}", max_size=6))
def test_a_doubled_dollar_is_one_and_a_group_is_never_expanded_again(text, group):
    assert expand(text.replace("$", "$$") + "${1}$", {"1": group}) == f"{text}{group}$"


def test_each_selector_term_has_its_matcher():
    selector = "a=1,b!=2,c in (x.y,z),d notin (p,q),e,!f,g.io/h=3"
    expected = r'a="1",b!="2",c=~"x\\.y|z",d!~"p|q",e!="",f="","g.io/h"="3",pod="a"'
    assert query("<<.LabelMatchers>>", selector) == expected


@quick
@given(st.lists(st.text('ab.|"\\*(\n', min_size=1, max_size=4), min_size=2, max_size=3), st.text("ab.|", max_size=4))
def test_a_matcher_selects_its_values_and_no_other(names, other):
    pattern = json.loads(matcher(Requirement("pod", "In", tuple(names))).removeprefix("pod=~"))
    assert [bool(re.fullmatch(pattern, name)) for name in (*names, other)] == [True] * len(names) + [other in names]


def test_a_name_that_could_leave_its_quotes_is_kept_out_of_the_raw_values():
    with pytest.raises(StatusError, match="may hold only"):
        query("x{pod='<<index .LabelValuesByName \"pod\">>'}", names=("a'} or y{b='",))


def test_quantities_are_canonical_and_unknown_is_none():
    assert [quantity(value) for value in (0, 0.0019, 1.5, 2000, 3e9)] == ["0", "1m", "1500m", "2k", "3G"]
    assert [quantity(value, binary=True) for value in (1000, 2000, 3 << 20)] == ["1k", "2000", "3Mi"]
    assert [quantity(float(value)) for value in ("nan", "inf", "-1", "1e16")] == [None] * 4


@quick
@given(st.floats(0, 9e15), st.booleans())
def test_a_quantity_is_its_value_cut_to_thousandths(value, binary):
    assert parse_quantity(quantity(value, binary=binary)) == Decimal(int(value * 1000)) / 1000
