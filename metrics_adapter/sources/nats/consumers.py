"""What NATS says of a consumer, which is the same in its API and in its monitoring endpoint."""

import json
from typing import Any

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.flow import Tally

NO_STREAM = Failure("StreamNotFound", "the account has no such stream")
NO_CONSUMER = Failure("ConsumerNotFound", "the stream has no such consumer; at zero replicas only a durable one lasts")
NO_JETSTREAM = Failure("JetStreamUnavailable", "JetStream is off for this account or domain, or has no leader")

_BY_CODE = {10059: NO_STREAM, 10014: NO_CONSUMER, 10008: NO_JETSTREAM, 10039: NO_JETSTREAM, 10076: NO_JETSTREAM}


def backlog(consumer: Any, started: float) -> Sample:
    """Raises AttributeError, LookupError or TypeError."""
    pending, unacknowledged = consumer["num_pending"], consumer["num_ack_pending"]
    delivered = consumer.get("delivered", {}).get("consumer_seq", 0.0)
    if not all(isinstance(count, float) for count in (pending, unacknowledged, delivered)):
        raise TypeError
    # The stream's own sequence would count other subjects too. This one counts a redelivery, which is work as well.
    tally = Tally(pending, unacknowledged, arrived=delivered + pending)
    return Sample(pending + unacknowledged, started, tally=tally, in_flight=unacknowledged)


def interpret(body: bytes, started: float) -> Result:
    """Turn the answer to a CONSUMER.INFO request into a result."""
    try:
        answer = json.loads(body, parse_int=float)
        if "error" in answer:
            return _BY_CODE.get(answer["error"].get("err_code"), Failure("QueryFailed", "JetStream reports an error"))
        cluster = answer.get("cluster") or {}
        if cluster.get("replicas") and not cluster.get("leader"):
            return Failure("LeaderNotFound", "the consumer has no leader, so its counts may be old")
        return backlog(answer, started)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return Failure("BadResponse", "the answer is not that of JetStream's API")
