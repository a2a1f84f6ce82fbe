"""The mappings and the parsers of ActiveMQ, Artemis, Cassandra, Elasticsearch, Pulsar, Selenium Grid and Solace."""

import base64
import random
from contextlib import suppress

import pytest
from yarl import URL

from metrics_adapter.sources.cassandra import frames
from metrics_adapter.sources.elasticsearch import ElasticsearchDriver, SearchSource, cloud_url
from tests.metrics_adapter.sources.cases import endpoint, secret
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.net.http import follow
from weir_core.sources.cassandra import CassandraQuery
from weir_core.sources.elasticsearch import ElasticsearchQuery
from weir_core.sources.keda.settings import Given
from weir_core.sources.keda.trigger import Trigger
from weir_core.sources.solace import map_trigger as map_solace

LOGIN = ["username", "password"]
CLASSIC = "https://mq.shop:8162/api/jolokia/read/org.apache.activemq:type=Broker,brokerName=b,destinationType=Queue,"
ARTEMIS = 'https://mq.shop/console/jolokia/read/org.apache.activemq.artemis:broker="b",component=addresses,'


def test_an_activemq_template():
    metadata = {"restAPITemplate": f"{CLASSIC}destinationName=a!/b/QueueSize", "corsHeader": "http://localhost"}
    found = import_trigger("activemq", metadata, LOGIN)
    assert (found.code, found.query) == (0, {"broker": "b", "queue": "a/b"})
    assert found.system["url"] == "https://mq.shop:8162/api/jolokia"
    assert found.system["headers"] == [{"name": "Origin", "value": "http://localhost"}]


@pytest.mark.parametrize(
    "end", ["destinationName=a/ConsumerCount", "destinationName={{.Name}}/QueueSize", "x/QueueSize"]
)
def test_a_template_that_reads_something_else_is_refused(end):
    found = import_trigger("activemq", {"restAPITemplate": CLASSIC + end}, LOGIN)
    assert (found.query, "metadata.restAPITemplate" in found.report) == (None, True)


def test_an_artemis_template_with_a_client_certificate():
    end = 'address=%22news%22,subcomponent=queues,routing-type="multicast",queue="a,b"/MessageCount'
    found = import_trigger("artemis-queue", {"restApiTemplate": ARTEMIS + end}, [*LOGIN, "ca", "cert", "key"])
    assert found.query == {"broker": "b", "address": "news", "queue": "a,b", "routingType": "Multicast"}
    assert (found.code, set(found.system["tls"]), found.signal["activation"]) == (0, {"ca", "cert", "key"}, 10)


def test_elastic_cloud():
    metadata = {"index": "a", "query": "{}", "valueLocation": "a", "targetValue": "1", "ignoreNullValues": "true"}
    found = import_trigger("elasticsearch", metadata, ["cloudID", "apiKey"])
    assert (found.code, found.query["onEmpty"]) == (0, "Zero")
    assert found.system == {"cloudId": secret("cloudID"), "apiKey": secret("apiKey")}
    for text, url in (("a.example$es$kb", "https://es.a.example"), ("a.example:9243$es", "https://es.a.example:9243")):
        assert cloud_url(f"name:{base64.b64encode(text.encode()).decode()}\n") == url
    for bad in ("", "name:", "name:é", base64.b64encode(b"a.example/x$es").decode()):
        with pytest.raises(WaitingError, match="cloudId"):
            cloud_url(bad)


@pytest.mark.parametrize(
    "urls", ["", "http://a,", "http://a,https://b", "http://a,http://u:canary@b", "http://a," * 17]
)
def test_a_bad_list_of_urls(urls):
    where = endpoint("elasticsearch", {"urlFrom": secret("urls")}, {"urls": urls})
    with pytest.raises(WaitingError, match="URLs"):
        ElasticsearchDriver().open(where)


@pytest.mark.parametrize("text", ["", "[]", "{", '{"a": NaN}', "[" * 9000], ids=range(5))
def test_a_search_must_be_a_json_object(text):
    with pytest.raises(InvalidError, match=r"spec\.query: must be a JSON object"):
        ElasticsearchQuery.parse({"indexes": ["a"], "query": text})


@pytest.mark.parametrize(
    ("location", "expected"),
    [("aggregations.a.buckets.#", 2), ("aggregations.a.buckets.#(doc_count>1)#|#", 1), ("hits|hits|#", 3)],
)
async def test_a_location_may_count_the_items_of_a_list(monkeypatch, location, expected):
    async def ask(self, path, timeout, *, parameters, **_):
        return {
            "timed_out": False,
            "_shards": {"total": 1.0, "successful": 1.0, "failed": 0.0},
            "hits": {} if parameters else {"hits": [{}, {}, {}]},
            "aggregations": {"a": {"buckets": [{"doc_count": 1.0}, {"doc_count": 4.0}]}},
        }

    monkeypatch.setattr(SearchSource, "ask", ask)
    source = SearchSource(endpoint("elasticsearch", {"url": "http://127.0.0.1:1"}, {}))
    query = ElasticsearchQuery(indexes=("a",), query="{}", value_location=location, on_empty="Zero")
    assert (await source.read(query, 30)).value == expected
    await source.close()


def test_selenium_nodes_with_several_sessions():
    metadata = {"url": "http://grid.shop/graphql", "nodeMaxSessions": "4", "activationThreshold": "2"}
    found = import_trigger("selenium-grid", metadata | {"browserName": "chrome", "enableManagedDownloads": "false"})
    assert (found.code, found.query) == (0, {"browserName": "chrome", "managedDownloads": False})
    assert (found.signal["target"], found.signal["activation"]) == ({"averageValue": 4}, 8)


def test_pulsars_older_settings():
    metadata = {"adminURL": "https://pulsar.shop", "topic": "a/b/c", "subscription": "d", "tls": "enable"}
    metadata |= {"authModes": "oauth", "oauthTokenURI": "https://login.shop/token", "clientID": "id", "scope": "x"}
    found = import_trigger("pulsar", metadata | {"EndpointParams": "audience=urn%3Aa"}, ["clientSecret", "cert", "key"])
    assert found.system["oauth"]["audience"] == "urn:a"
    assert "only audience" in import_trigger("pulsar", metadata | {"EndpointParams": "a=b"}, ["clientSecret"]).report
    assert (found.code, set(found.system["tls"]), found.system["oauth"]["scopes"]) == (0, {"cert", "key"}, ["x"])


def test_pulsars_target_is_an_average_whatever_the_trigger_says():
    metadata = {"adminURL": "https://pulsar.shop", "topic": "a/b/c", "subscription": "d", "authModes": "bearer"}
    found = import_trigger("pulsar", metadata, ["bearerToken", "ca"], metricType="Value")
    assert (found.code, found.signal["target"]) == (0, {"averageValue": 10})
    assert "metricType: " in found.report


def test_a_redirect_to_a_peer_keeps_the_scheme_and_the_path():
    url = URL("https://a/stats")
    assert follow(url, "https://b:1/stats?authoritative=true", private=True, to_peers=True).host == "b"
    for location in ("https://b/other", "http://b/stats", "https://b/stats/../other"):
        with pytest.raises(TransientError, match="redirects"):
            follow(url, location, private=True, to_peers=True)


def test_each_of_solaces_targets_is_a_signal():
    metadata = {"solaceSempBaseURL": "http://a.shop", "messageVpn": "v", "queueName": "q", "messageCountTarget": "5"}
    metadata |= {"messageSpoolUsageTarget": "2", "activationMessageSpoolUsageTarget": "1"}
    settings = {key: Given(key, text) for key, text in metadata.items()}
    mapped = map_solace(Trigger("solace", settings, {key: Given(key, reference=secret(key)) for key in LOGIN}))
    assert (mapped.query["measure"], mapped.threshold) == (None, 5)
    assert mapped.others == (({"vpn": "v", "queue": "q", "measure": "SpoolUsage"}, 2 << 20, 1 << 20),)


@pytest.mark.parametrize(
    "text", ["TRUNCATE a", "/* SELECT */ DROP TABLE a", "/**/ DROP TABLE a /**/ SELECT", "-- a\rTRUNCATE a //\nSELECT"]
)
def test_cql_that_is_no_select_is_refused(text):
    with pytest.raises(InvalidError, match="must begin with SELECT"):
        CassandraQuery.parse({"query": text})
    assert CassandraQuery.parse({"query": "// a\n /* b */ select 1"})


def test_a_damaged_cql_reply_is_a_page_or_an_error_of_weirs_own():
    chance = random.Random(1)
    head = bytes.fromhex("0001 0001 77  00000002 00000003 00000001 00000001 70  0001 6b 0001 74 0001 63")
    whole = head + bytes.fromhex("0002 00000001 00000008 0000000000000007")
    assert frames.read_page(frames.open_reply(8, frames.RESULT, whole)) == ([(7,)], b"p")
    for _ in range(3000):
        data = bytearray(whole[: chance.choice((len(whole), chance.randrange(1, len(whole))))])
        for _ in range(chance.randrange(4)):
            data[chance.randrange(len(data))] = chance.choice((0, 1, 6, 7, 8, 13, 14, 127, 255))
        with suppress(TransientError):
            assert len(frames.read_page(frames.open_reply(8, frames.RESULT, bytes(data))).rows) <= 2
