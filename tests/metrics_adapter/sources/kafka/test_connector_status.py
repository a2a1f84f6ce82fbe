"""A connector's status can be old or stale."""

import pytest

from controller.targets.tasks import ConnectorState, may_write
from weir_core.connect import ConnectorStatus


def test_a_shortfall_in_a_status_that_may_be_old_is_no_limit():
    seen = ConnectorState(4, ConnectorStatus("RUNNING", "", ("RUNNING",)), steady=True, current=False)
    assert (seen.short, seen.real, may_write(seen, 5)) == (False, 4, True)


@pytest.mark.parametrize(("task", "expected"), [("UNASSIGNED", True), ("RESTARTING", False), ("FAILED", False)])
def test_only_an_unassigned_task_stops_holding_a_change_back(task, expected):
    seen = ConnectorState(3, ConnectorStatus("RUNNING", "", ("UNASSIGNED", "RUNNING", task)), steady=True, overdue=True)
    assert may_write(seen, 5) is expected
