import pytest

from metrics_adapter.sources.graphite import interpret
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.duration import parse_duration
from weir_core.sources.graphite import GraphiteQuery


def imported(time):
    return import_trigger("graphite", {"serverAddress": "http://graphite", "query": "a.b", "queryTime": time})


@pytest.mark.parametrize(("time", "seconds"), [("-10Minutes", 600), ("now-30s", 30), ("-1h30min", 5400)])
def test_query_time_becomes_the_window(time, seconds):
    found = imported(time)
    assert (found.code, parse_duration(found.query["window"])) == (0, seconds)
    assert found.signal["target"] == {"averageValue": 100}


@pytest.mark.parametrize("time", ["yesterday", "-1m", "-1mon", "-2w", "-0s", "-1min&until=-30s"])
def test_other_times_are_refused(time):
    assert "metadata.queryTime" in imported(time).report


@pytest.mark.parametrize("document", [{}, None, [{}], [{"datapoints": None}], [{"datapoints": [["1", 0.0]]}]])
def test_another_servers_answer_is_never_zero(document):
    assert interpret(document, GraphiteQuery(query="a", on_empty="Zero"), 0, 0).reason == "BadResponse"


def test_age_counts_from_the_end_of_the_step():
    document = [{"datapoints": [[4.0, 0.0], [None, 60.0]]}]
    query = GraphiteQuery.parse({"query": "a", "maxAge": "30s"})
    assert interpret(document, query, 0, 90).value == 4
    assert interpret(document, query, 0, 91).reason == "StaleResult"


def test_a_step_that_has_not_ended_wakes_and_is_otherwise_only_a_lower_bound():
    def read(*values):
        sample = interpret(
            [{"datapoints": list(zip(values, (0.0, 60.0), strict=True))}], GraphiteQuery(query="a"), 0, 90
        )
        return sample.value, sample.flowing, sample.at_least

    assert [read(9.0, 2.0), read(0.0, 2.0), read(None, 2.0)] == [(9, True, False), (0, True, False), (2, True, True)]
