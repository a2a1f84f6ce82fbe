"""What a sink connector reads, from its config."""

import re

from weir_core.connectors import ConnectorConfig
from weir_core.errors import InvalidError, WaitingError
from weir_core.sources.kafka import KafkaQuery

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}")


def sink_query(given: KafkaQuery, name: str, config: ConnectorConfig, *, own_connection: bool) -> KafkaQuery:
    """Fill in what the signal leaves out. Raises WaitingError. No message quotes the config."""
    if given.share_group:
        return given
    if not config.is_sink:
        if given.consumer_group:
            return given
        message = f"connector {name!r} is a source, which has no consumer group; scale it on another signal"
        raise WaitingError("NotASink", message)
    if "consumer.override.bootstrap.servers" in config.consuming and not own_connection:
        message = f"connector {name!r} reads from a Kafka cluster of its own; give the signal a connectionRef"
        raise WaitingError("KafkaRefMissing", message)
    known = {key: text for key, text in config.consuming.items() if not _PLACEHOLDER.search(text)}
    group_key = "consumer.override.group.id"
    if not given.consumer_group and group_key in config.consuming and group_key not in known:
        message = f"the group of connector {name!r} is a placeholder, which only Connect resolves; set consumerGroup"
        raise WaitingError("GroupUnknown", message)
    reset = known.get("consumer.override.auto.offset.reset", "").lower()
    committed = known.get("consumer.override.isolation.level", "").lower() == "read_committed"
    found: dict[str, object] = {
        "consumerGroup": known.get(group_key, f"connect-{name}"),
        "offsetResetPolicy": "latest" if reset == "latest" else "earliest",
        "isolationLevel": "read_committed" if committed else "read_uncommitted",
    }
    # Where the topics are a placeholder, none are set, and the group's live subscription tells them.
    if not given.topics and not given.topic_pattern:
        if topics := [topic.strip() for topic in known.get("topics", "").split(",") if topic.strip()]:
            found["topics"] = topics
        elif "topics.regex" in known:
            found["topicPattern"] = known["topics.regex"]
    try:
        return type(given).parse(found | given.to_json())
    except InvalidError:
        message = f"the topics or the group of connector {name!r} are invalid or too long; set them in the signal"
        raise WaitingError("InvalidConnectorConfig", message) from None
