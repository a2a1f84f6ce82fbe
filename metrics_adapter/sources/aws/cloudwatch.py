"""What to ask CloudWatch, and what its answer means."""

from typing import Any

from weir_core.errors import TransientError
from weir_core.resources.sources.aws import CloudWatchQuery


def request_for(query: CloudWatchQuery, now: float) -> dict[str, Any]:
    """The window ends where the last whole period does: a sum over a period that has just begun is far too low."""
    period = int(query.step)
    end = int(now - (query.offset or 0)) // period * period
    asked: dict[str, Any] = {"Id": "weir"} | ({"AccountId": query.account_id} if query.account_id else {})
    if metric := query.metric:
        dimensions = [{"Name": each.name, "Value": each.value} for each in metric.dimensions]
        asked["MetricStat"] = {
            "Metric": {"Namespace": metric.namespace, "MetricName": metric.name, "Dimensions": dimensions},
            "Period": period,
            "Stat": metric.statistic,
        } | ({"Unit": metric.unit} if metric.unit else {})
    else:
        asked |= {"Expression": query.expression, "Period": period}
    start = end - int(query.window or period)
    return {"MetricDataQueries": [asked], "StartTime": start, "EndTime": end, "ScanBy": "TimestampDescending"}


def newest_value(reply: Any, query: CloudWatchQuery) -> float:
    """Raises TransientError, or whatever a reply of another shape causes."""
    results = reply["MetricDataResults"]
    if not isinstance(results, list):
        raise TypeError
    states = {result["StatusCode"] for result in results}
    if "Forbidden" in states:
        raise TransientError("AccessDenied", "CloudWatch denies access to the metric; check accountId and the policy")
    if len(results) > 1:
        raise TransientError("TooManySeries", "the expression gives several series; combine them, as with SUM()")
    if states - {"Complete"} or any(part.get("Messages") or part.get("NextToken") for part in (reply, *results)):
        raise TransientError("PartialResponse", "CloudWatch reports that the result is incomplete; check the query")
    points = [each for one in results for each in zip(one.get("Timestamps", ()), one.get("Values", ()), strict=True)]
    if points:
        return float(max(points)[1])
    if query.on_empty == "Zero":
        return 0.0
    message = "there is no data in the window; mend the query, widen window, or set onEmpty: Zero if that means no work"
    raise TransientError("EmptyResult", message)
