"""KEDA's `aws-sqs-queue`, `aws-kinesis-stream` and `aws-cloudwatch` triggers."""

from weir_core.duration import format_duration
from weir_core.sources.keda.logins import aws
from weir_core.sources.keda.trigger import METADATA_ENV, Json, Mapped, Trigger

_OF_A_METRIC = ("namespace", "metricName", "dimensionName", "dimensionValue", "metricStat", "metricUnit")


def map_trigger(trigger: Trigger) -> Mapped:
    system = aws(trigger) | (trigger.address("endpointUrl", "awsEndpoint") if trigger.find("awsEndpoint") else {})
    if trigger.type == "aws-sqs-queue":
        query, threshold = {"sqs": _sqs(trigger)}, trigger.number("queueLength", default=5)
        return Mapped("aws", system, query, threshold, trigger.number("activationQueueLength"))
    if trigger.type == "aws-kinesis-stream":
        query = {"kinesis": {"streamName": trigger.required("streamName")}}
        threshold = trigger.number("shardCount", default=2)
        return Mapped("aws", system, query, threshold, trigger.number("activationShardCount"))
    query, threshold = {"cloudWatch": _cloudwatch(trigger)}, trigger.threshold("targetMetricValue")
    return Mapped("aws", system, query, threshold, trigger.number("activationTargetMetricValue"))


def _sqs(trigger: Trigger) -> Json:
    queue = trigger.required("queueURL", order=METADATA_ENV)
    return {
        "queueUrl" if "://" in queue else "queueName": queue,
        "inFlight": None if trigger.flag("scaleOnInFlight", default=True) else False,
        "delayed": trigger.flag("scaleOnDelayed") or None,
    }


def _cloudwatch(trigger: Trigger) -> Json:
    if expression := trigger.text("expression"):
        trigger.drop(*_OF_A_METRIC, why="the expression comes first")
    query: Json = {"expression": expression} if expression else {"metric": _metric(trigger)}
    offset = _seconds(trigger, "metricEndTimeOffset", 0)
    query |= {
        "period": format_duration(_seconds(trigger, "metricStatPeriod", 300)),
        "window": format_duration(_seconds(trigger, "metricCollectionTime", 300)),
        "offset": format_duration(offset) if offset else None,
        "accountId": trigger.text("awsAccountId") or None,
    }
    stand_in = trigger.number("minMetricValue")
    if trigger.flag("ignoreNullValues", default=True):
        if stand_in:
            trigger.lose("minMetricValue", why="Weir takes no data for unknown or for 0; set a fallback, or use FILL()")
        else:
            query["onEmpty"] = "Zero"
    return query


def _seconds(trigger: Trigger, key: str, default: int) -> int:
    seconds = trigger.integer(key, default=default)
    return seconds if 0 <= seconds < 2**31 else trigger.refuse(key, "must be a number of seconds, 0 or more")


def _metric(trigger: Trigger) -> Json:
    names, values = (trigger.items(key, separator=";") for key in ("dimensionName", "dimensionValue"))
    if len(names) != len(values):
        trigger.refuse("dimensionValue", "must have as many parts as dimensionName")
    return {
        "namespace": trigger.required("namespace"),
        "name": trigger.required("metricName"),
        "dimensions": [{"name": name, "value": value} for name, value in zip(names, values, strict=True)] or None,
        "statistic": trigger.text("metricStat") or None,
        "unit": trigger.text("metricUnit") or None,
    }
