import pytest

from controller.targets.tasks import ConnectorState, may_write
from weir_core.connect import ConnectorStatus

R = "RUNNING"


def seen(tasks_max, *tasks, state=R, steady=True):
    return ConnectorState(tasks_max, ConnectorStatus(state, "worker:8083", tasks), steady)


@pytest.mark.parametrize(
    ("connector", "reason"),
    [
        (seen(2, "PAUSED", "PAUSED", state="PAUSED"), "ConnectorPaused"),
        (seen(2, state="STOPPED"), "ConnectorStopped"),
        (seen(2, R, R, state="FAILED"), "ConnectorFailed"),
        (seen(2, R, "FAILED"), "TaskFailed"),
        (seen(None, R, R), "TasksMaxPlaceholder"),
    ],
)
def test_a_connector_that_is_not_healthy_is_held_and_reported(connector, reason):
    assert (connector.held.reason, connector.real) == (reason, 2)
    assert not any(may_write(connector, wanted) for wanted in (1, 3))


@pytest.mark.parametrize(
    "connector",
    [
        seen(2, R, "UNASSIGNED"),
        seen(2, R, "RESTARTING"),
        seen(2, state="UNASSIGNED"),
        seen(2, R, steady=False),
        seen(2, R, R, R, steady=False),
    ],
)
def test_a_change_waits_for_tasks_to_settle(connector):
    assert (connector.held, connector.short) == (None, False)
    assert not any(may_write(connector, wanted) for wanted in (1, 3))


@pytest.mark.parametrize(("wanted", "expected"), [(3, True), (1, True), (2, False), (0, False)])
def test_a_settled_connector_is_written_only_for_a_change_and_never_to_zero(wanted, expected):
    assert may_write(seen(2, R, R, steady=False), wanted) is expected


def test_a_source_that_starts_one_of_four_tasks_counts_as_one_and_is_not_raised():
    source = seen(4, R)
    assert (source.real, may_write(source, 5), may_write(source, 1)) == (1, False, True)


def test_a_connector_that_starts_no_task_never_counts_as_zero():
    assert seen(4).real == 4


def test_configured_created_and_running_tasks_are_reported_apart():
    assert seen(4, R, R, "FAILED").counts.to_json() == {"configured": 4, "created": 3, "running": 2}
