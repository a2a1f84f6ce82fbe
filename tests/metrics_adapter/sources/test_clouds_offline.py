"""The sources of Azure and Google with no server: their KEDA mappings, and AMQP's types."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.azure_event_hubs.encoding import Decoder, encode
from tests.metrics_adapter.sources.harness import secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.weir_cli.importing.test_import import login, run, scaled

QUICK = settings(max_examples=100, derandomize=True, database=None, deadline=None)
CONNECTION = {"connectionString": secret("connection")}
HUBS = CONNECTION | {"checkpointStore": {"connectionString": secret("storageConnection")}}
CLIENT = ("activeDirectoryClientId", "activeDirectoryClientPassword")
MONITOR = {"resourceURI": "Microsoft.Web/sites/a", "subscriptionId": "1", "resourceGroupName": "g", "tenantId": "t"}
MONITOR |= {"metricName": "Requests", "metricAggregationType": "Total", "targetValue": "1.5"}
KEY = "GoogleApplicationCredentials"
TYPICAL = [
    (
        "azure-servicebus",
        {"queueName": "orders", "namespace": "shop"},
        ["connection"],
        CONNECTION,
        {"queue": "orders"},
        5,
    ),
    (
        "azure-servicebus",
        {"topicName": "t", "subscriptionName": "a.*", "useRegex": "true", "operation": "avg", "messageCount": "9"},
        ["connection"],
        CONNECTION,
        {"topic": "t", "subscription": "a.*", "useRegex": True, "operation": "Average"},
        9,
    ),
    (
        "azure-eventhub",
        {"consumerGroup": "$Default", "blobContainer": "done", "checkpointStrategy": "blobMetadata"},
        ["connection", "storageConnection"],
        HUBS,
        {"consumerGroup": "$Default", "container": "done"},
        64,
    ),
    (
        "azure-eventhub",
        {"eventHubName": "orders"},
        ["connection", "storageConnection"],
        HUBS,
        {"eventHub": "orders", "container": "azure-webjobs-eventhub", "checkpointFormat": "LegacyFunctions"},
        64,
    ),
    (
        "azure-monitor",
        MONITOR | {"metricAggregationInterval": "0:2:0", "metricFilter": "a eq 'b'", "cloud": "AzureChinaCloud"},
        CLIENT,
        {
            "url": "https://management.chinacloudapi.cn",
            "entra": {
                "tenantId": {"value": "t"},
                "clientId": secret(CLIENT[0]),
                "clientSecret": secret(CLIENT[1]),
                "authorityUrl": "https://login.chinacloudapi.cn",
            },
        },
        {
            "resourceId": "/subscriptions/1/resourceGroups/g/providers/Microsoft.Web/sites/a",
            "metric": "Requests",
            "aggregation": "Total",
            "filter": "a eq 'b'",
            "window": "2m",
        },
        1.5,
    ),
    (
        "azure-log-analytics",
        {"query": "Perf | count", "threshold": "7", "activeDirectoryEndpoint": "https://elsewhere.example"},
        ["tenantId", "clientId", "clientSecret", "workspaceId"],
        {
            "workspaceId": secret("workspaceId"),
            "entra": {it: secret(it) for it in ("tenantId", "clientId", "clientSecret")},
        },
        {"query": "Perf | count"},
        7,
    ),
    (
        "azure-pipelines",
        {"poolID": "4", "demands": "maven,docker", "requireAllDemands": "true", "jobsToFetch": "500"},
        ["organizationURL", "personalAccessToken"],
        {"urlFrom": secret("organizationURL"), "personalAccessToken": secret("personalAccessToken")},
        {"poolId": 4, "demands": ["maven", "docker"], "match": "Exact", "inFlight": False},
        1,
    ),
    (
        "gcp-pubsub",
        {"subscriptionName": "mail"},
        [KEY],
        {"serviceAccountKey": secret(KEY)},
        {"subscription": "mail"},
        10,
    ),
    (
        "gcp-pubsub",
        {"topicName": "projects/p/topics/t", "mode": "MessageSizes", "aggregation": "count", "valueIfNull": "0"},
        [KEY],
        {"serviceAccountKey": secret(KEY)},
        {"topic": "t", "project": "p", "metric": "message_sizes", "aggregation": "Count", "onEmpty": "Zero"},
        10,
    ),
]


@pytest.mark.parametrize(("kind", "metadata", "auth", "system", "query", "threshold"), TYPICAL)
def test_a_typical_trigger_is_carried_over_whole(kind, metadata, auth, system, query, threshold):
    found = import_trigger(kind, metadata, auth)

    assert found.code == 0, found.report
    assert (found.system, found.query, found.signal["target"]) == (system, query, {"averageValue": threshold})


@pytest.mark.parametrize(
    ("metadata", "key"),
    [
        ({"valueIfNull": "5"}, "valueIfNull"),
        ({"aggregation": "variance"}, "aggregation"),
        ({"subscriptionSize": "5"}, "subscriptionSize"),
    ],
)
def test_what_would_change_the_count_is_never_silent(metadata, key):
    found = import_trigger("gcp-pubsub", {"subscriptionName": "mail"} | metadata, [KEY])

    assert (found.code != 0, f"metadata.{key}" in found.report) == (True, True)


IDENTITY = {"clientId": {"value": "id"}}


@pytest.mark.parametrize(
    ("kind", "metadata", "system"),
    [
        (
            "azure-servicebus",
            {"namespace": "a", "queueName": "q"},
            {"host": "a.servicebus.windows.net", "entra": IDENTITY},
        ),
        (
            "azure-eventhub",
            {
                "eventHubNamespace": "a",
                "eventHubName": "h",
                "storageAccountName": "shop",
                "cloud": "AzureUSGovernmentCloud",
            },
            {
                "host": "a.servicebus.usgovcloudapi.net",
                "entra": IDENTITY,
                "checkpointStore": {
                    "accountName": "shop",
                    "entra": IDENTITY,
                    "endpointSuffix": "core.usgovcloudapi.net",
                },
            },
        ),
        ("azure-monitor", MONITOR, {"entra": IDENTITY}),
        (
            "azure-pipelines",
            {"organizationURL": "https://a.b/c", "poolName": "p"},
            {"url": "https://a.b/c", "entra": IDENTITY},
        ),
        ("gcp-pubsub", {"subscriptionName": "mail"}, {}),
    ],
)
def test_a_pod_identity_takes_a_cluster_connection(kind, metadata, system):
    trigger = {"type": kind, "metadata": metadata, "authenticationRef": {"name": "app"}}
    identity = {"provider": "gcp"} if kind == "gcp-pubsub" else {"provider": "azure-workload", "identityId": "id"}

    code, (connection, _), report = run(scaled(trigger), login(podIdentity=identity))

    assert (code, connection["kind"], next(iter(connection["spec"].values()))) == (0, "ClusterConnection", system), (
        report
    )


LEAVES = st.none() | st.booleans() | st.integers(0, 2**32 - 1) | st.text(max_size=5) | st.binary(max_size=5)


@QUICK
@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=8))
def test_what_is_encoded_decodes_to_itself(value):
    assert Decoder(encode(value)).value() == value


@QUICK
@given(st.sampled_from([0x00, 0xA1, 0xC0, 0xC1, 0xE0]), st.binary(max_size=30))
def test_any_bytes_give_a_small_value_or_a_value_error(code, body):
    with suppress(ValueError):
        assert len(repr(Decoder(bytes([code, len(body)]) + body).value())) < 2000
