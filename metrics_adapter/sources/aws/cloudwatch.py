"""What to ask CloudWatch, and what its answer means."""

from typing import Any, NamedTuple

from weir_core.errors import TransientError
from weir_core.sources.aws import CloudWatchQuery

_LATENESS = 120
"""How long a period's data is given to arrive. AWS's services report each minute, a minute or two afterwards."""
_HIGH_RESOLUTION_LATENESS = 10
_LONGEST_REUSE = 300


class Point(NamedTuple):
    value: float | None
    asked: float
    good_until: float


def _offset(query: CloudWatchQuery) -> float:
    if query.offset is not None:
        return query.offset
    return _LATENESS if query.step >= 60 else _HIGH_RESOLUTION_LATENESS


def _end(query: CloudWatchQuery, now: float) -> int:
    """Of the last whole period: a sum over one whose data is still arriving is too low."""
    return int((now - _offset(query)) // query.step * query.step)


def request_for(query: CloudWatchQuery, now: float) -> dict[str, Any]:
    period, end = int(query.step), _end(query, now)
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


def newest_point(reply: Any, query: CloudWatchQuery, now: float) -> Point:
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
    value = float(max(points)[1]) if points else None
    # The last period's data may yet come if it is missing, or if `offset` gave it less time than it may need.
    end = _end(query, now)
    settled = bool(points) and max(points)[0] >= end - query.step and now - end >= _LATENESS
    next_period = end + query.step + _offset(query)
    return Point(value, now, min(next_period, now + (_LONGEST_REUSE if settled else 60)))
