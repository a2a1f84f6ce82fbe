"""AWS: the models, CloudWatch's window and answers, and the KEDA mapping."""

import pytest

from metrics_adapter.sources.aws.api import SERVICE_FAILURES
from metrics_adapter.sources.aws.cloudwatch import newest_point, request_for
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import InvalidError, TransientError
from weir_core.logins.aws import Signer
from weir_core.logins.aws_login import raise_for_error
from weir_core.net.http import Reply
from weir_core.sources.aws import CloudWatchQuery

KEYS = ("awsAccessKeyID", "awsSecretAccessKey")
REGION = {"awsRegion": "eu-west-1"}
SERIES = {"StatusCode": "Complete", "Timestamps": [60.0, 120.0], "Values": [9.0, 4.0]}


@pytest.mark.parametrize(("field", "text"), [("period", "0s"), ("period", "90s"), ("window", "7m"), ("offset", "25h")])
def test_bad_times_are_named(field, text):
    with pytest.raises(InvalidError, match=f"spec.{field}: must be"):
        CloudWatchQuery.parse({"expression": "1", field: text})


@pytest.mark.parametrize(("region", "suffix"), [("eu-west-1", "amazonaws.com"), ("cn-north-1", "amazonaws.com.cn")])
async def test_the_public_url_follows_the_partition(region, suffix):
    assert await Signer(region).public_url("sqs") == f"https://sqs.{region}.{suffix}/"


def test_an_expression_is_asked_over_whole_periods():
    query = CloudWatchQuery.parse({"expression": "SUM(x)", "period": "1m", "window": "3m", "offset": "30s"})
    request = request_for(query, 6020)
    assert (request["StartTime"], request["EndTime"]) == (5760, 5940)
    assert request["MetricDataQueries"] == [{"Id": "weir", "Expression": "SUM(x)", "Period": 60}]
    assert newest_point({"MetricDataResults": [SERIES]}, query, 6020).value == 4


@pytest.mark.parametrize(
    ("settings", "newest", "again_in"),
    [
        ({}, 5700, 300),
        ({"period": "1h"}, 0, 300),
        ({"period": "10s"}, 6100, 10),
        ({"window": "10m"}, 5400, 60),  # the last period's data is missing
        ({"offset": "1m"}, 5700, 240),
        ({"offset": "0s", "period": "2m"}, 6000, 60),  # it may still be arriving
    ],
)
def test_an_answer_is_used_until_it_can_have_changed(settings, newest, again_in):
    reply = {"MetricDataResults": [SERIES | {"Timestamps": [newest], "Values": [1.0]}]}
    point = newest_point(reply, CloudWatchQuery.parse({"expression": "1", **settings}), 6120)
    assert point.good_until == 6120 + again_in


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ([SERIES, SERIES], "TooManySeries"),
        ([SERIES | {"StatusCode": "PartialData"}], "PartialResponse"),
        ([{"StatusCode": "InternalError"}], "PartialResponse"),
        ([{"StatusCode": "Complete", "Messages": [{"Code": "ArithmeticError"}]}], "PartialResponse"),
        ([{"StatusCode": "Forbidden"}], "AccessDenied"),
    ],
)
def test_an_incomplete_answer_is_not_empty(results, reason):
    with pytest.raises(TransientError) as caught:
        newest_point({"MetricDataResults": results}, CloudWatchQuery(expression="1", on_empty="Zero"), 0)
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b'{"__type":"com.amazon.coral.service#UnrecognizedClientException"}', "AuthenticationFailed"),
        (b'{"__type": "AWS.SimpleQueueService.NonExistentQueue", "message": "canary"}', "QueueNotFound"),
        (b"<Error><Code>Throttling</Code></Error>", "Throttled"),
        (b'{"__type":"canary"}', "UpstreamError"),
    ],
)
def test_only_known_error_codes_are_passed_on(body, reason):
    with pytest.raises(TransientError) as caught:
        raise_for_error(Reply(400, body), SERVICE_FAILURES)
    assert (caught.value.reason, "canary" in caught.value.message) == (reason, False)


def test_a_queue_by_name_with_kedas_defaults():
    metadata = REGION | {"queueURL": "jobs", "scaleOnInFlight": "false", "scaleOnDelayed": "true"}
    imported = import_trigger("aws-sqs-queue", metadata, KEYS)
    assert imported.query == {"sqs": {"queueName": "jobs", "inFlight": False, "delayed": True}}
    assert (imported.code, imported.signal["target"]) == (0, {"averageValue": 5})


@pytest.mark.parametrize(
    ("more", "on_empty", "lost"),
    [({}, "Zero", False), ({"ignoreNullValues": "false"}, None, False), ({"minMetricValue": "3"}, None, True)],
)
def test_what_no_data_means_is_carried_over_or_reported(more, on_empty, lost):
    metadata = REGION | {"expression": "SUM(x)", "targetMetricValue": "2", "minMetricValue": "0"} | more
    imported = import_trigger("aws-cloudwatch", metadata, KEYS)
    assert (imported.query["cloudWatch"].get("onEmpty"), "minMetricValue" in imported.report) == (on_empty, lost)
