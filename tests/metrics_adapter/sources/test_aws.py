"""What is special to AWS, on moto with its signature and policy checks on."""

import os
import time
from types import SimpleNamespace

import pytest

from metrics_adapter.sources.aws import driver
from metrics_adapter.sources.aws.api import AwsApi
from tests.metrics_adapter.sources.aws_case import REGION, CloudWatch, Kinesis, Moto, Sqs
from tests.metrics_adapter.sources.cases import CANARY, endpoint, group
from tests.metrics_adapter.sources.databases import opened
from tests.metrics_adapter.sources.harness import Server, answer
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.relay import Relay
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.sources.aws import AwsQuery

pytestmark = [pytest.mark.servers("services"), group(Moto)]


@pytest.fixture
def moto(running, monkeypatch, tmp_path):
    """Leaves the SDK nothing to find but what a test gives it."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    return running(Moto)


def logged_in(moto, user="reader", **more):
    return endpoint("aws", Sqs(moto).connection("127.0.0.1", moto.ports["main"]) | more, moto.keys[user])


def url_of(moto, query):
    return moto.client("sqs").get_queue_url(QueueName=query["sqs"]["queueName"])["QueueUrl"]


async def test_visible_in_flight_and_delayed(moto, reader):
    sqs, url = moto.client("sqs"), url_of(moto, Sqs(moto).filled(6))
    sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=2, VisibilityTimeout=900)
    sqs.send_message(QueueUrl=url, MessageBody="later", DelaySeconds=900)
    modes = [{"inFlight": False}, {"inFlight": False, "delayed": True}, {}, {"delayed": True}]
    found = [await reader.read(logged_in(moto), {"sqs": {"queueUrl": url} | mode}) for mode in modes]
    assert [(each.value, each.unfinished) for each in found] == [(4, 6), (5, 7), (6, 6), (7, 7)]
    assert {each.tally[:2] for each in found} == {(4, 2)}


async def test_a_missing_queue_is_unknown_and_rights_count(moto, reader):
    for query in ({"queueName": "absent"}, {"queueUrl": f"{moto.url}/123456789012/absent"}):
        assert await reader.outcome(logged_in(moto), {"sqs": query}) == "QueueNotFound"
    assert await reader.outcome(logged_in(moto, "nobody"), Sqs(moto).filled(1)) == "AccessDenied"


async def test_a_queue_url_is_never_connected_to(moto, reader):
    path = url_of(moto, Sqs(moto).filled(2)).removeprefix(moto.url)
    async with Relay(moto.ports["main"]) as other:
        query = {"sqs": {"queueUrl": f"http://127.0.0.1:{other.port}{path}"}}
        assert (await reader.outcome(logged_in(moto), query), other.accepted) == (2, 0)
    elsewhere = {"sqs": {"queueUrl": f"https://sqs.us-east-2.invalid{path}"}}
    assert await reader.outcome(logged_in(moto), elsewhere) == "WrongRegion"


async def test_only_open_shards_count(moto, reader):
    query = Kinesis(moto).filled(4)
    change = {"TargetShardCount": 2, "ScalingType": "UNIFORM_SCALING"}
    moto.client("kinesis").update_shard_count(StreamName=query["kinesis"]["streamName"], **change)
    assert await reader.outcome(logged_in(moto), query) == 2


async def test_cloudwatch_gives_the_newest_point_of_its_window(moto, reader):
    query = CloudWatch(moto).filled(2.5, 40)["cloudWatch"]
    changes = [{}, {"offset": "5m"}, {"offset": "1h"}, {"offset": "1h", "onEmpty": "Zero"}]
    found = [await reader.outcome(logged_in(moto), {"cloudWatch": query | change}) for change in changes]
    assert found == [2.5, 40, "EmptyResult", 0]


async def test_cloudwatch_is_asked_once_a_period_for_the_last_whole_one(moto, monkeypatch):
    query = CloudWatch(moto).filled()["cloudWatch"]
    metric, minute = query["metric"], int(time.time()) // 60 * 60
    labels = {"MetricName": metric["name"], "Dimensions": [{"Name": "team", "Value": "shop"}]}
    arrived = {-180: 60, -120: 50, -60: 7}  # the last minute's data has only begun to come
    data = [labels | {"Value": value, "Timestamp": minute + start} for start, value in arrived.items()]
    moto.client("cloudwatch").put_metric_data(Namespace="Shop", MetricData=data)
    clock, asked, call = SimpleNamespace(monotonic=time.monotonic), [], AwsApi.call
    monkeypatch.setattr(driver, "time", clock)
    monkeypatch.setattr(AwsApi, "call", lambda *arguments: asked.append(1) or call(*arguments))
    wanted, found = AwsQuery.parse({"cloudWatch": {"metric": metric, "period": "1m"}}), []
    async with opened(logged_in(moto)) as read:
        for second in range(0, 120, 10):
            clock.time = lambda now=minute + second: now
            found.append(await read(wanted))
    assert (found, len(asked)) == ([60] * 6 + [50] * 6, 2)


async def test_a_role_is_assumed_through_the_guarded_client(moto, reader, make_reader):
    query, role = Sqs(moto).filled(2), {"roleArn": moto.role, "externalId": "shop", "stsUrl": moto.url}
    assert await reader.outcome(logged_in(moto, "nobody", **role), query) == 2
    wrong = logged_in(moto, "nobody", **role | {"externalId": "other"})
    assert await reader.outcome(wrong, query) == "AuthenticationFailed"
    async with Relay(moto.ports["main"], "127.0.0.2") as sts:
        denied = logged_in(moto, "nobody", **role | {"stsUrl": f"http://127.0.0.2:{sts.port}"})
        strict = make_reader(AddressPolicy.parse(["127.0.0.1"]))
        assert (await strict.outcome(denied, query), sts.accepted) == ("AddressDenied", 0)


async def test_only_a_cluster_connection_gets_the_credential_chain(moto, reader, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", moto.keys["reader"]["id"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", moto.keys["reader"]["key"])
    system, query = {"region": REGION, "endpointUrl": moto.url}, Sqs(moto).filled(2)
    assert await reader.outcome(endpoint("aws", system, shared=True), query) == 2
    with pytest.raises(WaitingError, match="only a ClusterConnection"):
        reader.watch(endpoint("aws", system), query)


@pytest.mark.parametrize("body", ["{}", "[]", '{"Attributes": {}, "MetricDataResults": null}', CANARY])
async def test_another_servers_answer_is_never_zero(moto, reader, body):
    await (server := Server(answer(text=body))).start("127.0.0.1")
    queries = [
        {"sqs": {"queueUrl": f"{server.url}/1/a"}},
        {"kinesis": {"streamName": "a"}},
        {"cloudWatch": {"expression": "1", "onEmpty": "Zero"}},
    ]
    found = {await reader.outcome(logged_in(moto, endpointUrl=server.url), query) for query in queries}
    await server.close()
    assert found == {"BadResponse"}


async def test_imported_triggers_read_the_right_values(moto, reader):
    metric = {"namespace": "Shop", "metricName": CloudWatch(moto).filled(6)["cloudWatch"]["metric"]["name"]}
    metric |= {"dimensionName": "team", "dimensionValue": "shop", "targetMetricValue": "2", "minMetricValue": "0"}
    triggers = {
        "aws-sqs-queue": {"queueURL": url_of(moto, Sqs(moto).filled(4))},
        "aws-kinesis-stream": Kinesis(moto).filled(5)["kinesis"],
        "aws-cloudwatch": metric | {"metricStatPeriod": "60"},
    }
    secrets = dict(zip(("awsAccessKeyID", "awsSecretAccessKey"), moto.keys["reader"].values(), strict=True))
    found = []
    for kind, metadata in triggers.items():
        imported = import_trigger(kind, metadata | {"awsRegion": REGION, "awsEndpoint": moto.url}, secrets)
        assert imported.code == 0, imported.report
        found.append(await reader.outcome(endpoint("aws", imported.system, secrets), imported.query))
    assert found == [4, 5, 6]
