import pytest

from weir_core.connectors import interpret_kafka_connector

RUNNING = {"connector": {"state": "RUNNING", "worker_id": "w:8083"}, "tasks": [{"id": 0, "state": "RUNNING"}]}


def read(spec, status=None):
    metadata = {"generation": 2, "labels": {"strimzi.io/cluster": "connect"}}
    status = {"observedGeneration": 2, "connectorStatus": RUNNING} | (status or {})
    return interpret_kafka_connector({"metadata": metadata, "spec": spec, "status": status})


@pytest.mark.parametrize(
    ("spec", "tasks"),
    [({"tasksMax": 6, "config": {"tasks.max": 5}}, 6), ({"config": {"tasks.max": 5}}, 1), ({}, 1)],
)
def test_only_the_specs_own_tasks_max_counts(spec, tasks):
    assert read(spec)[0].tasks_max == tasks


@pytest.mark.parametrize(
    ("spec", "status", "state"),
    [
        ({}, {}, "RUNNING"),
        ({"pause": False}, {}, "RUNNING"),
        ({"pause": True}, {}, "PAUSED"),
        ({"state": "paused"}, {}, "PAUSED"),
        ({"state": "stopped"}, {}, "STOPPED"),
        ({"state": "running", "pause": True}, {}, "RUNNING"),
        ({}, {"observedGeneration": 1}, "RESTARTING"),
        ({}, {"connectorStatus": None}, "UNASSIGNED"),
    ],
)
def test_the_state_allows_for_what_the_operator_has_yet_to_do(spec, status, state):
    assert read(spec, status)[1].state == state


def test_only_what_a_sink_reads_is_kept_of_its_config():
    config, _ = read({"config": {"topics": "orders", "connection.password": "hunter2"}})
    assert (config.is_sink, config.consuming, config.strimzi_cluster) == (True, {"topics": "orders"}, "connect")
    assert not read({"config": {"topic": "orders"}})[0].is_sink
