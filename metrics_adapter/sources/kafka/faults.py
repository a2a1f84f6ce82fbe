"""Kafka's error codes, as reasons and messages. A broker's own text is never passed on."""

from weir_core.errors import TransientError

UNKNOWN_ERROR = -1
OFFSET_OUT_OF_RANGE = 1
UNKNOWN_TOPIC = 3
LEADER_NOT_AVAILABLE = 5
COORDINATOR_NOT_AVAILABLE = 15
INVALID_TOPIC = 17
TOPIC_DENIED = 29
GROUP_DENIED = 30
UNSUPPORTED_VERSION = 35
GROUP_NOT_FOUND = 69
TOO_MANY_CONNECTS = -2
"""Not one of Kafka's own codes."""

COORDINATOR_MOVED = frozenset({14, COORDINATOR_NOT_AVAILABLE, 16})


def bad_response() -> TransientError:
    return TransientError("BadResponse", "the answer is not Kafka's protocol; check the port, and the tls setting")


def group_fault(code: int, group: str) -> TransientError:
    if code == GROUP_DENIED:
        return TransientError("AccessDenied", f"the login may not see group {group!r}; grant it Describe on the group")
    if code == UNSUPPORTED_VERSION:
        message = f"the broker gives no lag for group {group!r}; a share group needs Kafka 4.2, with the feature on"
        return TransientError("UnsupportedBroker", message)
    if code in COORDINATOR_MOVED:
        message = f"group {group!r} has no coordinator now; if this lasts, check the brokers' health"
        return TransientError("CoordinatorUnavailable", message)
    return TransientError(
        "UpstreamError", f"Kafka answered error code {code} for group {group!r}; see the broker's log"
    )


def topic_fault(code: int, topic: str) -> TransientError:
    if code == TOPIC_DENIED:
        return TransientError("AccessDenied", f"the login may not see topic {topic!r}; grant it Describe on the topic")
    if code in (UNKNOWN_TOPIC, INVALID_TOPIC):
        return TransientError("TopicNotFound", f"topic {topic!r} does not exist; create it, or correct the name")
    return TransientError(
        "UpstreamError", f"Kafka answered error code {code} for topic {topic!r}; see the broker's log"
    )


def partition_fault(code: int, topic: str, partition: int) -> TransientError:
    if code == TOPIC_DENIED:
        return topic_fault(code, topic)
    message = f"no leader serves partition {partition} of {topic!r} (error code {code}); check the brokers' health"
    return TransientError("PartitionUnavailable", message)
