import pytest

from metrics_adapter.catalog.sinks import sink_query
from metrics_adapter.sources.kafka_connect import tasks_wanted
from weir_core.connect import ConnectorStatus
from weir_core.connectors import ConnectorConfig
from weir_core.errors import WaitingError
from weir_core.sources.kafka import KafkaQuery

OVERRIDE = "consumer.override."


def query(config, given=None, *, own_connection=False):
    known = ConnectorConfig(1, config)
    return sink_query(KafkaQuery.parse(given or {}), "s3 archive", known, own_connection=own_connection)


@pytest.mark.parametrize(
    ("config", "given", "expected"),
    [
        (
            {"topics": "a, b,"},
            {},
            {"consumer_group": "connect-s3 archive", "topics": ("a", "b"), "offset_reset_policy": "earliest"},
        ),
        ({"topics.regex": "a.*"}, {}, {"topics": None, "topic_pattern": "a.*"}),
        ({"topics": "a,${env:MORE}"}, {}, {"topics": None, "topic_pattern": None}),
        ({"topics": "a"}, {"topicPattern": "b"}, {"topics": None, "topic_pattern": "b"}),
        ({"topics.regex": "a.*"}, {"topics": ["b"]}, {"topics": ("b",), "topic_pattern": None}),
        ({"topics": "a", OVERRIDE + "group.id": "own"}, {}, {"consumer_group": "own"}),
        ({"topics": "a", OVERRIDE + "group.id": "${env:G}"}, {"consumerGroup": "g"}, {"consumer_group": "g"}),
        ({"topics": "a", OVERRIDE + "auto.offset.reset": "latest"}, {}, {"offset_reset_policy": "latest"}),
        ({"topics": "a", OVERRIDE + "isolation.level": "READ_COMMITTED"}, {}, {"isolation_level": "read_committed"}),
        ({}, {"consumerGroup": "downstream"}, {"consumer_group": "downstream", "offset_reset_policy": None}),
    ],
)
def test_the_connectors_config_fills_in_what_the_signal_leaves_out(config, given, expected):
    found = query(config, given)
    assert {name: getattr(found, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({}, "NotASink"),
        ({"topics": "a", OVERRIDE + "bootstrap.servers": "private:9092"}, "KafkaRefMissing"),
        ({"topics": "a", OVERRIDE + "group.id": "${file:private}"}, "GroupUnknown"),
        ({"topics": "private topic"}, "InvalidConnectorConfig"),
    ],
)
def test_what_cannot_be_known_is_not_guessed_and_the_config_is_not_quoted(config, reason):
    with pytest.raises(WaitingError) as caught:
        query(config)
    assert caught.value.reason == reason
    assert "private" not in caught.value.message


def test_a_sink_on_another_cluster_is_read_through_the_signals_own_connection():
    assert query({"topics": "a", OVERRIDE + "bootstrap.servers": "other:9092"}, own_connection=True).topics == ("a",)


@pytest.mark.parametrize(
    ("configured", "state", "tasks", "wanted"),
    [
        (4, "RUNNING", 4, 4),
        (4, "RUNNING", 1, 1),
        (4, "RUNNING", 0, 4),
        (4, "UNASSIGNED", 0, 4),
        (4, "RESTARTING", 6, 6),
        (4, "PAUSED", 4, 4),
        (4, "STOPPED", 0, 0),
        (None, "RUNNING", 3, 3),
    ],
)
def test_workers_are_sized_for_the_tasks_that_exist_or_are_about_to(configured, state, tasks, wanted):
    assert tasks_wanted(configured, ConnectorStatus(state, "w:8083", ("RUNNING",) * tasks)) == wanted
