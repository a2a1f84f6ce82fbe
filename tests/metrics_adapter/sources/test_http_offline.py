"""Paths into an answer, and KEDA's metrics-api trigger."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.base import Sample
from metrics_adapter.sources.http import interpret
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import InvalidError, WeirError
from weir_core.locations import escape_key, locate, parse_path, parse_series
from weir_core.net.http import Reply
from weir_core.sources.http import HttpQuery

QUICK = settings(max_examples=100, derandomize=True, deadline=None)
JOBS = [{"id": 1, "state": "a.b", "on": True, "in": {"n": 7}}, {"id": 2, "state": "x", "on": False}, {"id": 3}]
PAGE = json.dumps({"jobs": JOBS, "a.b": {"0": "2Ki"}, "tags": ["x", "y", "x"], "none": None, "word": "canary"})


def outcome(body, location, **query):
    try:
        result = interpret(Reply(200, body.encode()), HttpQuery.parse({"valueLocation": location, **query}), 0)
    except WeirError as error:
        result = error
    assert "canary" not in getattr(result, "message", "")
    return result.value if isinstance(result, Sample) else result.reason


@pytest.mark.parametrize("form", ["JSON", "YAML"])
@pytest.mark.parametrize(
    ("location", "expected"),
    {
        "jobs.1.id": 2,
        "jobs|#": 3,
        r"a\.b.0": 2048,
        'jobs.#(state=="a.b").in.n': 7,
        'jobs.#(state != "a.b").id': 2,
        "jobs.#(in.n>=7).id": 1,
        "jobs.#(on==false).id": 2,
        "jobs.#(id>1)#|#": 2,
        'tags.#(=="x")#|#': 2,
        'jobs.#(state=="z")#|#': 0,
        'jobs.#(state=="z").id': "EmptyResult",
        "absent.#": "EmptyResult",
        "jobs.3.id": "EmptyResult",
        "none": "EmptyResult",
        "word": "NotANumber",
        "jobs.0.on": "NotANumber",
        "jobs": "NotANumber",
    }.items(),
)
def test_paths(location, expected, form):
    assert outcome("\ufeff" + PAGE, location, format=form) == expected


def test_prometheus_text():
    page = '# HELP jobs x\r\njobs_all 9\r\njobs{q="a,\\"}"} 1 1700000000\r\n jobs{q="b"} 2e1\r\n'
    asked = ['jobs{q="a,\\"}"}', "jobs{ q='b', }", "jobs", "job"]
    assert [outcome(page, it, format="Prometheus") for it in asked] == [1, 20, "TooManySeries", "EmptyResult"]
    assert outcome(page, "job", format="Prometheus", onEmpty="Zero") == 0


@pytest.mark.parametrize(
    "path", ["/..", "/a/../b", "/%2e%2E/", "/%252e%252e/", "/a%2f..%2fb", "/..;/", "/a\\..\\", "@host/", ".host", ":1/"]
)
def test_a_path_cannot_leave_the_url(path):
    with pytest.raises(InvalidError, match=r"spec\.path"):
        HttpQuery.parse({"path": path, "valueLocation": "a"})


@QUICK
@given(st.lists(st.text(st.characters(exclude_characters="\n"), min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_key_can_be_escaped(keys):
    assert parse_path(".".join(map(escape_key, keys))) == tuple(keys)


@QUICK
@given(st.text('a1.#()="\\|<!{}, ', max_size=20))
def test_any_text_is_parsed_or_refused_with_a_cure(text):
    for parse in (lambda: locate(json.loads(PAGE), parse_path(text)), lambda: parse_series(text)):
        try:
            parse()
        except ValueError as error:
            cause = str(error)
        else:
            continue
        assert cause.startswith(("takes only", "must be"))


def imported(**metadata):
    return import_trigger("metrics-api", {"url": "http://api/a", "valueLocation": "a", "targetValue": "1"} | metadata)


def test_the_import_keeps_secrets_out_of_the_path():
    found = imported(
        url="https://me:canary@api.shop:8/v1/stats?queue=a&access_token=canary", format="yaml", valueLocation="a#.b"
    )
    assert found.query == {"path": "/v1/stats?queue=a", "format": "YAML", "valueLocation": r"a\#.b"}
    assert (found.code, found.system["url"]) == (1, "https://api.shop:8")
    assert found.system["queryParameters"][0]["secretKeyRef"]["key"] == "access_token"


@pytest.mark.parametrize(
    "metadata",
    [
        *({"valueLocation": it} for it in ("a*", "a.#.b", "a|@reverse", "[a,b]", 'a.#(b%"x*").c', "$.a", "a.", "a[0]")),
        {"valueLocation": 'a{b=~"x"}', "format": "prometheus"},
        {"format": "xml"},
        {"aggregateFromKubeServiceEndpoints": "true"},
        {"url": "http://me:canary/canary@api/"},
    ],
)
def test_the_import_refuses_what_it_would_get_wrong(metadata):
    found = imported(**metadata)
    assert (found.code, found.system) == (1, None)
    assert f"metadata.{next(iter(metadata))}" in found.report


def test_a_number_past_all_floats_is_no_value():
    assert outcome(f"a: {10**400}", "a", format="YAML") == "NotANumber"
