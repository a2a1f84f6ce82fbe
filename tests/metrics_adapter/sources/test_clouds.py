"""The traps of each source of Azure and Google, on the stand-ins."""

import asyncio
import json
import struct
import time
from uuid import uuid4

import pytest

from metrics_adapter.sources.azure_event_hubs.encoding import Described, encode
from metrics_adapter.sources.consumers import of_consumers
from tests.metrics_adapter.sources import clouds_case as cases
from tests.metrics_adapter.sources.azure_storage_case import ACCOUNT
from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, endpoint, group, secret
from tests.metrics_adapter.sources.cloud_apis import CloudApis, series
from tests.metrics_adapter.sources.harness import Server, answer, outcome, until
from tests.support.clouds import as_pod, key_file
from weir_core.duration import parse_time
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy

pytestmark = [pytest.mark.servers("services"), group(cases.CloudStandIns)]

ON_HTTP = [cases.ServiceBusQueue, cases.Monitor, cases.LogAnalytics, cases.Pipelines, cases.Pubsub]


@pytest.fixture
def server(running):
    return running(cases.CloudStandIns)


async def outcomes(reader, case, *queries):
    return [await reader.outcome(case.endpoint(), query) for query in queries]


async def test_service_bus_takes_no_missing_queue_for_an_empty_one(server, reader):
    server.apis.topics["news"] = {"mail": 1}
    queries = [{"queue": "absent"}, {"queue": "news"}, {"topic": "news", "subscription": "absent"}]
    queries += [{"topic": "absent", "subscription": ".*", "useRegex": True, "onEmpty": "Zero"}]
    queries += [{"queue": "absent.*", "useRegex": True}]

    assert await outcomes(reader, cases.ServiceBusQueue(server), *queries) == ["QueueNotFound"] * 5
    assert await outcomes(reader, cases.ServiceBusQueue(server), queries[-1] | {"onEmpty": "Zero"}) == [0]
    assert await outcomes(reader, cases.ServiceBusQueue(server), {"queue": "a/../b"}) == ["InvalidQuery"]


async def test_service_bus_tells_the_sizer_that_its_count_holds_locked_messages(server, reader):
    case = cases.ServiceBusQueue(server)

    tally = (await reader.read(case.endpoint(), case.filled(3))).tally

    assert (tally.waiting, tally.mixed, tally.shows_traffic) == (3, True, False)


async def test_service_bus_tries_a_connection_string_on_its_own_queue(server, reader):
    case = cases.ServiceBusQueue(server)
    text = case.secrets_for("127.0.0.1", case.port)["text"].strip() + f";EntityPath={case.filled(3)['queue']}"
    where = endpoint(case.source, case.connection("", 0), {"text": text})

    assert await reader.outcome(where, reader.probes.driver("azure_service_bus").trial_query) == 3


async def test_service_bus_matches_whole_names_on_every_page(server, reader):
    counts = {f"job-{number:03}": number for number in range(200)} | {"job-001-dead": 1000}
    server.apis.queues |= counts
    server.apis.topics["many"] = counts
    for names in ({"queue": "job-001|job-19[89]"}, {"topic": "many", "subscription": "job-001|job-19[89]"}):
        queries = [names | {"useRegex": True, "operation": each} for each in ("Sum", "Max", "Average")]
        assert await outcomes(reader, cases.ServiceBusQueue(server), *queries) == [398, 199, pytest.approx(398 / 3)]


@pytest.mark.parametrize("text", [CANARY, f"Endpoint=sb://a/b;SharedAccessSignature={CANARY}", "Endpoint=sb://a/"])
async def test_a_malformed_connection_string_is_named(reader, text):
    with pytest.raises(WaitingError, match="connectionString must be like"):
        reader.watch(endpoint("azureServiceBus", {"connectionString": secret("text")}, {"text": text}), {"queue": "a"})


CHECKPOINTS = {
    "Legacy": ("Mail/0", {"partition_id": "0", "offset": "9", "sequence_number": 6}),
    "LegacyFunctions": ("{host}/{hub}/Mail/0", {"Offset": "9", "SequenceNumber": 6, "PartitionId": "0"}),
    "LegacyGo": ("0", {"partitionID": "0", "checkpoint": {"offset": "9", "sequenceNumber": 6}}),
}


@pytest.mark.parametrize("form", CHECKPOINTS)
async def test_event_hubs_reads_each_older_format(server, reader, form):
    case, hub, container = cases.EventHub(server), server.new_hub((0, 10)), server.blobs.create_container(uuid4().hex)
    name, lease = CHECKPOINTS[form]
    name = name.format(host=f"127.0.0.1:{case.port}", hub=hub)
    query = {"eventHub": hub, "consumerGroup": "Mail", "container": container.container_name, "checkpointFormat": form}
    for content, lag in ((json.dumps(lease), 4), ('{"Offset": null, "SequenceNumber": 0}', 11), ("", 11)):
        container.upload_blob(name, content, overwrite=True)
        assert await reader.outcome(case.endpoint(), query) == lag
    container.upload_blob(name, CANARY, overwrite=True)
    assert await reader.outcome(case.endpoint(), query) == "BadResponse"


async def test_event_hubs_counts_only_what_can_still_be_read(server, reader):
    case, container = cases.EventHub(server), server.blobs.create_container(uuid4().hex)
    # Behind by 5; behind retention, with 10 left; all expired; one event and no checkpoint; a little ahead.
    partitions = {(0, 25): 20, (91, 100): 3, (51, 50): 3, (7, 7): None, (0, 9): 12}
    hub = server.new_hub(*partitions, *[(-1, -1)] * 35)
    query = {"eventHub": hub, "container": container.container_name}

    def checkpoint(partition, number):
        name = f"127.0.0.1:{case.port}/{hub.lower()}/$default/checkpoint/{partition}"
        container.upload_blob(name, b"", metadata={"sequencenumber": str(number), "offset": "1"}, overwrite=True)

    for misnamed in (query, query | {"container": "absent"}):
        new_group = await reader.read(case.endpoint(), misnamed)
        assert (of_consumers(new_group, 0).value, of_consumers(new_group, 1).reason) == (47, "GroupNotFound")
    for partition, number in enumerate(partitions.values()):
        if number:
            checkpoint(partition, number)
    sample = await reader.read(case.endpoint(), query)
    assert (sample.value, sample.partitions, sample.notes) == (16, 40, ())
    checkpoint(0, 1_000_000)
    queries = [query, query | {"eventHub": "absent"}, query | {"eventHub": "busy"}]
    assert await outcomes(reader, case, *queries) == ["CheckpointAhead", "EventHubNotFound", "Throttled"]


async def test_event_hubs_takes_the_connection_strings_event_hub_and_names_a_refusal_by_the_store(server, reader):
    case = cases.EventHub(server)
    query, secrets = case.filled(3), case.secrets_for("127.0.0.1", case.port)
    secrets["text"] += f";EntityPath={query.pop('eventHub')}"
    where = endpoint(case.source, case.connection("", 0), secrets)

    assert await reader.outcome(where, query) == 3
    assert await reader.outcome(where, query | {"eventHub": "other"}) == "InvalidConnection"
    refusal = await reader.read(endpoint(case.source, case.connection("", 0), secrets | {"key": "AAAA"}), query)
    assert (refusal.reason, refusal.message.partition(":")[0]) == ("AuthenticationFailed", "checkpointStore")


def frame(body):
    return b"AMQP\x03\x01\x00\x00" + struct.pack(">IBBH", 8 + len(body), 2, 1, 0) + body


@pytest.mark.parametrize(
    ("greeting", "reason"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "BadResponse"),
        (b"AMQP\x03\x01\x00\x00\xff\xff\xff\xff\x02\x01\x00\x00", "ResponseTooLarge"),
        (frame(b"\x00\x53\x40\xf0\x00\x00\x00\x05\xff\xff\xff\xff\x40"), "BadResponse"),
        (
            frame(encode(Described(0x18, [Described(0x1D, ["amqp:unauthorized-access", CANARY])]))),
            "AuthenticationFailed",
        ),
        (b"AMQP", "Unreachable"),
    ],
)
async def test_event_hubs_believes_no_size_that_a_server_states(server, reader, greeting, reason):
    async def greet(incoming, outgoing):
        await incoming.readexactly(8)
        outgoing.write(greeting)
        outgoing.close()

    async with await asyncio.start_server(greet, "127.0.0.1", 0) as other:
        case = cases.EventHub(server)
        secrets = case.secrets_for(*other.sockets[0].getsockname())
        secrets["text"] += ";UseDevelopmentEmulator=true"
        where = endpoint(case.source, case.connection("", 0) | {"tls": None}, secrets)
        assert await reader.outcome(where, {"eventHub": "a", "container": "absent"}) == reason


async def test_monitor_takes_the_newest_minute_that_has_data_and_no_doubtful_answer(server, reader):
    late = [lambda age: None if age < 180 else 5 if age < 600 else 99]
    server.apis.metrics |= {"late": late, "split": late * 2, "partial": late, "none": []}
    queries = [
        {"metric": "late"},
        {"metric": "late", "window": "1m", "offset": "0s"},
        {"metric": "late", "offset": "10m"},
    ]
    queries += [{"metric": each} for each in ("split", "partial", "misspelt")]
    queries += [{"metric": "none", "onEmpty": "Zero"}, {"metric": "late", "resourceId": "/subscriptions/1/a?b=/order"}]

    found = await outcomes(reader, cases.Monitor(server), *({"resourceId": cases.RESOURCE} | it for it in queries))

    assert found == [5, "EmptyResult", 99, "TooManySeries", "PartialResponse", "QueryFailed", 0, "NotFound"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (CloudApis.table([1.5, 10], kind="real"), 1.5),
        (CloudApis.table(["2.5"], kind="decimal"), 2.5),
        (CloudApis.table([None]), "EmptyResult"),
        (CloudApis.table([1], [2]), "WrongResultType"),
        (CloudApis.table(["7"], kind="string"), "WrongResultType"),
        (CloudApis.table([1]) | {"error": {"code": "PartialError", "message": CANARY}}, "PartialResponse"),
    ],
)
async def test_log_analytics_takes_one_whole_number(server, reader, reply, expected):
    case = cases.LogAnalytics(server)
    assert await outcomes(reader, case, case.answering(reply), {"query": "|"}) == [expected, "QueryFailed"]


async def test_pipelines_counts_the_jobs_that_an_agent_could_run(server, reader):
    case, version = cases.Pipelines(server), "Agent.Version -gtVersion 2.1"
    demands = [[], ["java"], ["JAVA"], ["java", "maven"], ["java", "maven", "gpu"]]
    jobs = [{"demands": [*each, version]} for each in demands]
    jobs[0] |= {"receiveTime": "2026-01-01T00:00:00Z", "matchedAgents": [{"name": "template"}]}
    pool = case.pool(jobs)
    mine = pool | {"demands": ["java", "maven"]}
    queries = [mine, mine | {"ignoreCase": True}, mine | {"match": "JobHasAll"}, mine | {"match": "Exact"}]
    queries += [
        pool | {"parent": "template"},
        {"poolId": len(server.apis.pools)},
        {"poolId": 9999},
        {"poolName": "none"},
    ]

    assert await outcomes(reader, case, *queries) == [3, 4, 2, 1, 1, 5, "PoolNotFound", "PoolNotFound"]
    waiting = await reader.read(case.endpoint(), pool | {"inFlight": False})
    assert (waiting.value, waiting.unfinished) == (4, 5)


async def test_pubsub_follows_pages_and_takes_no_doubtful_answer(server, reader):
    def aggregated(asked):
        assert time.time() - parse_time(asked["interval.endTime"]) >= 120
        spread = {"distributionValue": {"count": "4", "mean": 2.5}}
        value = {"REDUCE_SUM": spread, "REDUCE_PERCENTILE_95": {"doubleValue": 3.5}}
        return [{"timeSeries": [series(value[asked["aggregation.crossSeriesReducer"]])]}]

    pages = {
        "paged": [{}, {"timeSeries": [series(6, 99)]}, {}],
        "split": [{"timeSeries": [series(1, region="a")]}, {"timeSeries": [series(2, region="b")]}],
        "partial": [{"timeSeries": [series(1)], "executionErrors": [{"message": CANARY}]}],
        "spread": [{"timeSeries": [series({"distributionValue": {}})]}],
    }
    server.apis.series |= {("m", name): lambda _, found=found: found for name, found in pages.items()}
    server.apis.series["message_sizes", "orders"] = aggregated
    queries = [{"subscription": name, "metric": "m"} for name in pages]
    queries += [{"topic": "orders", "metric": "message_sizes", "aggregation": it} for it in ("Count", "Sum", "P95")]

    found = await outcomes(reader, cases.Pubsub(server), *queries, {"subscription": "a", "project": "other"})

    assert found == [6, "TooManySeries", "PartialResponse", "WrongResultType", 4, 10, 3.5, "AccessDenied"]


async def test_a_key_files_token_server_passes_the_address_guard(server, make_reader):
    await (other := Server(answer())).start("127.0.0.2")
    case = cases.Pubsub(server)
    where = endpoint(case.source, case.connection("127.0.0.1", case.port), {"key": key_file(other.url)})
    found = await make_reader(AddressPolicy.parse(["127.0.0.1/32"])).outcome(where, case.filled(1))
    await other.close()
    assert (found, other.requests) == ("AddressDenied", [])


async def test_only_a_cluster_connection_logs_in_as_the_pod(server, reader, monkeypatch, tmp_path):
    as_pod(monkeypatch, tmp_path, server.api_url)
    login = {"entra": {}, "tls": server.tls}
    store = login | {"accountName": ACCOUNT, "blobUrl": server.url("blob")}
    systems = {
        cases.EventHub: login | {"host": f"127.0.0.1:{server.ports['amqp']}", "checkpointStore": store},
        cases.Pipelines: {"url": f"{server.api_url}/shop", "entra": {}},
        cases.Pubsub: {"url": server.api_url},
    }
    for kind, system in systems.items():
        query = kind(server).filled(3)
        with pytest.raises(WaitingError, match="only a ClusterConnection"):
            reader.watch(endpoint(kind.source, system), query)
        assert await reader.outcome(endpoint(kind.source, system, shared=True), query) == 3


async def test_a_pause_that_one_query_is_told_of_holds_for_the_connection(server, reader):
    server.apis.pools.append(("busy", []))
    busy = [{"queue": "busy"}, {"resourceId": cases.RESOURCE, "metric": "busy"}, {"query": "busy"}]
    busy += [{"poolName": "busy"}, {"subscription": "busy"}]
    others = []
    for kind, query in zip(ON_HTTP, busy, strict=True):
        case = kind(server)
        others.append(reader.watch(case.endpoint(), case.filled(1)))
        reader.watch(case.endpoint(), query)
    await until(lambda: {outcome(each) for each in others} == {"RateLimited"}, 60)


@pytest.mark.parametrize("kind", ON_HTTP)
async def test_another_servers_answer_is_never_zero(server, reader, kind):
    await (other := Server(answer(text=f'["{PASSWORD}"]'))).start("127.0.0.1")
    case, port = kind(server), int(other.url.rpartition(":")[2])
    system, secrets = case.connection("127.0.0.1", port), case.secrets_for("127.0.0.1", port)
    if system.pop("tls", None):
        secrets["text"] = secrets["text"].strip() + ";UseDevelopmentEmulator=true"
    found = await reader.outcome(endpoint(case.source, system, secrets), case.filled(1))
    await other.close()
    assert found == "BadResponse"
