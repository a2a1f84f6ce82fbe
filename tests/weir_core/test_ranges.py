import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from weir_core.errors import InvalidError, WeirError
from weir_core.net.http import Reply
from weir_core.prometheus import ask
from weir_core.ranges import Span, parse_range, total


def reply(*result, kind="matrix", **more):
    return {"status": "success", "data": {"resultType": kind, "result": list(result)}, **more}


def series(*values, **labels):
    return {"metric": labels, "values": list(values)}


def test_a_reply_is_read_and_its_gaps_stay():
    saved = reply(series([10, "1"], [40, "2"], pod="a"), series([10, "4"], pod="b"), warnings=["PromQL info: a hint"])
    found = parse_range(saved)
    assert [one.labels for one in found] == [{"pod": "a"}, {"pod": "b"}]
    assert total(found) == [(10, 5), (40, 2)]


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ({"status": "error", "error": "secret"}, "QueryFailed"),
        (reply(series([1, "1"]), warnings=["secret store is down"]), "PartialResponse"),
        (reply(series([1, "1"]), isPartial=True), "PartialResponse"),
        (reply({"metric": {}, "value": [1, "1"]}, kind="vector"), "WrongResultType"),
        (reply({"metric": {}, "histograms": []}), "WrongResultType"),
        (reply(series([1, "secret"])), "BadResponse"),
        (reply(series(["NaN", "1"])), "BadResponse"),
    ],
)
def test_what_is_not_a_whole_result_is_an_error_that_quotes_nothing(document, reason):
    with pytest.raises(WeirError) as caught:
        parse_range(document)
    assert (caught.value.reason, "secret" in caught.value.message) == (reason, False)


ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["metric", "values"]), inner),
    max_leaves=6,
)


@seed(1)
@settings(max_examples=60, deadline=None)
@given(ANYTHING | ANYTHING.map(reply) | ANYTHING.map(series).map(reply))
def test_any_document_gives_numbers_or_a_weir_error(document):
    try:
        found = parse_range(document)
    except WeirError:
        return
    assert all(type(number) is float for one in found for point in one.points for number in point)


def test_a_span_counts_in_milliseconds_and_refuses_nonsense():
    assert (Span(0, 0.3, 0.1).steps, Span(0, 0.3, 0.1).time(3)) == (4, 0.3)
    for parts in ((1, 0, 1), (0, 1, 0), (0, float("inf"), 1)):
        with pytest.raises(InvalidError):
            Span(*parts)


@pytest.mark.parametrize(
    ("status", "error", "shown"),
    [
        (400, 'invalid parameter "query": 1:5: parse error: unclosed left parenthesis', ": 1:5: parse error: unclosed"),
        (
            422,
            'error when executing query="sum(" on secret: singleExpr: unexpected token ""',
            ": singleExpr: unexpected",
        ),
        (422, "found duplicate series for the match group {tenant='secret'}", "cannot run the query"),
        (400, ["secret"], "cannot parse the query"),
    ],
)
async def test_of_a_refusal_only_the_parsers_words_are_shown(status, error, shown):
    async def refusing(*_, **__):
        return Reply(status=status, body=json.dumps({"status": "error", "error": error}).encode())

    with pytest.raises(WeirError, match=shown) as caught:
        await ask(refusing, "query", {"query": "sum("}, 1)
    assert "secret" not in caught.value.message
    with pytest.raises(WeirError, match=r"Prometheus cannot (parse|run) the query"):
        await ask(refusing, "query", {"query": "sum("}, 1, own_query=False)
