import json

import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.elasticsearch_case import WAITING, Opensearch, Search, TemplateWithApiKey
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import SECRETS
from weir_cli.sandbox.ports import free_port

pytestmark = [pytest.mark.servers("services"), group(Opensearch)]


@pytest.fixture
def case(running):
    return Search(running(Opensearch))


async def test_what_is_missing_is_unknown(case, reader):
    where, query = case.endpoint(), case.filled(2)
    average = json.dumps({"query": {"match_none": {}}, "aggs": {"size": {"avg": {"field": "size"}}}})
    for change, strict, lenient in (
        ({"indexes": ["absent"]}, "NotFound", "NotFound"),
        ({"indexes": ["absent*"]}, "NotFound", 0),
        ({"query": None, "template": "absent"}, "NotFound", "NotFound"),
        ({"query": average, "valueLocation": "aggregations.size.value"}, "EmptyResult", 0),
        ({"valueLocation": "hits.total"}, "NotANumber", "NotANumber"),
        ({"query": '{"no_such_key": 1}'}, "QueryFailed", "QueryFailed"),
    ):
        assert await reader.outcome(where, query | change) == strict
        assert await reader.outcome(where, query | change | {"onEmpty": "Zero"}) == lenient


async def test_a_count_that_the_server_cuts_short_is_a_lower_bound(case, reader):
    query = case.filled(5)
    for limit, expected in ((3, (3, True)), (True, (5, False))):
        body = json.dumps(json.loads(WAITING) | {"track_total_hits": limit})
        sample = await reader.read(case.endpoint(), query | {"query": body})
        assert (sample.value, sample.at_least) == expected


async def test_a_shard_that_does_not_answer_gives_no_value(case, reader):
    nowhere = {"settings": {"number_of_replicas": 0, "routing.allocation.require._name": "absent"}}
    case.server.call("PUT", "/unassigned?wait_for_active_shards=0", nowhere)
    query = {"indexes": [case.server.index(3), "unassigned"], "query": WAITING, "onEmpty": "Zero"}
    assert await reader.outcome(case.endpoint(), query) == "PartialResponse"


async def test_a_document_can_be_read_and_an_index_name_leads_nowhere_else(case, reader):
    query = case.filled(1)
    (name,) = query["indexes"]
    assert await reader.outcome(case.endpoint(), query | {"valueLocation": "hits.hits.0._source.size"}) == 2
    assert await reader.outcome(case.endpoint(), query | {"indexes": [f"{name}/_delete_by_query?x="]}) == "NotFound"
    assert await reader.outcome(case.endpoint(), query) == 1


@pytest.mark.parametrize("kind", ["elasticsearch", "opensearch"])
async def test_an_imported_trigger_whose_first_address_is_down(case, reader, kind):
    (first,) = TemplateWithApiKey(case.server).filled(2)["indexes"]
    metadata = {
        "addresses": f"http://127.0.0.1:{free_port()}, http://127.0.0.1:{case.port}",
        "username": "weir",
        "index": f"{first}; {case.server.index(3)}",
        "searchTemplateName": "by-state",
        "parameters": "state: waiting;",
        "valueLocation": "hits.total.value",
        "targetValue": "1.5",
    }
    found = import_trigger(kind, metadata, ["password"])
    assert (found.code, await reader.outcome(endpoint("elasticsearch", found.system, SECRETS), found.query)) == (0, 5)
