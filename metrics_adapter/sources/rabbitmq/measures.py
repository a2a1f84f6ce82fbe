"""What the management API's statistics of some queues come to."""

from collections.abc import Sequence
from typing import Any

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.combine import COMBINE
from metrics_adapter.sources.flow import Tally
from weir_core.errors import TransientError
from weir_core.sources.rabbitmq import RabbitQuery

COLUMNS = (
    "name",
    "state",
    "messages",
    "messages_ready",
    "consumers",
    "messages_details.rate",
    "message_stats.publish",
    "message_stats.ack",
    "message_stats.get_no_ack",
    "message_stats.deliver_no_ack",
    "message_stats.publish_details.rate",
    "message_stats.deliver_get_details.rate",
)

_NOT_RUNNING = ("down", "crashed", "stopped", "minority")
_STATISTICS_INTERVAL = 5.0
"""RabbitMQ's default."""


def _number(value: object) -> float:
    if not isinstance(value, float):
        raise TypeError
    return value


def _count(queue: Any, key: str) -> float:
    if queue.get("state") in _NOT_RUNNING:
        raise TransientError("QueueDown", "a queue is not running, so its length is unknown")
    if queue.get(key) is None:
        raise TransientError("NoStatistics", "RabbitMQ has no counts for a queue; a new queue's take some seconds")
    return _number(queue[key])


def _rate(queue: Any, key: str) -> float:
    """A queue that has had no such traffic has no such rate. One with no rates at all is not being measured."""
    if not queue.get("messages_details"):
        raise TransientError("NoStatistics", "RabbitMQ gives no rates; check its rates_mode and its metrics collector")
    return _number(((queue.get("message_stats") or {}).get(key) or {"rate": 0.0})["rate"])


def _tally(queues: Sequence[Any], length: float, ready: float) -> Tally:
    """A counter is missing until it has counted something, and all are where the server keeps no rates."""

    def total(*keys: str) -> float:
        return sum(_number((queue.get("message_stats") or {}).get(key, 0.0)) for queue in queues for key in keys)

    workers = int(max(_number(queue.get("consumers", 0.0)) for queue in queues))
    tally = Tally(ready, max(length - ready, 0), workers=workers, stale=_STATISTICS_INTERVAL)
    if not all(queue.get("messages_details") for queue in queues):
        return tally
    taken, sent = total("ack", "get_no_ack"), total("deliver_no_ack")
    return tally._replace(arrived=total("publish"), completed=taken + sent, pushed=sent > taken)


def measure(queues: Sequence[Any], query: RabbitQuery, started: float) -> Result:
    """Raises TransientError, and for a reply of another shape AttributeError, LookupError or TypeError."""
    if not queues:
        if query.on_empty == "Zero":
            return Sample(0.0, started, empty=True)
        return Failure("EmptyResult", "no queue matches; mend queuePattern, or set onEmpty: Zero if that means no work")
    combine = COMBINE[query.combine]
    length = combine([_count(queue, "messages") for queue in queues])
    if query.measure in ("Length", "Ready"):
        ready, hides = combine([_count(queue, "messages_ready") for queue in queues]), query.measure == "Ready"
        tally = _tally(queues, length, ready)
        return Sample(ready if hides else length, started, tally=tally, in_flight=tally.held, hides_in_flight=hides)
    published = combine([_rate(queue, "publish_details") for queue in queues])
    delivered = combine([_rate(queue, "deliver_get_details") for queue in queues])
    # A rate can be 0 while messages wait or are worked on.
    if query.measure in ("PublishRate", "DeliveryRate"):
        return Sample(published if query.measure == "PublishRate" else delivered, started, awake=length > 0)
    if not (published if query.measure == "RateRatio" else length):
        return Sample(0.0, started, awake=length > 0)
    if not delivered:
        return Failure("NothingDelivered", "there is work but no delivery, so there is no rate to divide by", True)
    work = published if query.measure == "RateRatio" else max(length + published - delivered, 0.0)
    return Sample(work / delivered, started, awake=length > 0)
