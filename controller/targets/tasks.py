"""When a connector's `tasks.max` may be changed."""

from dataclasses import dataclass

from controller.runtime.conditions import Cause
from weir_core.connect import ConnectorStatus
from weir_core.resources.status import TaskCounts

STEADY_AFTER = 5.0
"""Connect goes on showing the old tasks for a moment after a change, so a shortfall counts only after this long."""
UNASSIGNED_FOR = 360.0
"""Connect reassigns a lost worker's tasks within 5 minutes by default. Before 3.6 a task that runs can show UNASSIGNED
for ever."""

_HELD = {
    "PAUSED": Cause("ConnectorPaused", "the connector is paused, so its tasks are left alone; resume it in Connect"),
    "STOPPED": Cause("ConnectorStopped", "the connector is stopped, so its tasks are left alone; resume it in Connect"),
    "FAILED": Cause("ConnectorFailed", "the connector has failed, which more tasks cannot mend; see its status"),
}
_TASK_FAILED = Cause("TaskFailed", "a task has failed, which more tasks cannot mend; see its status, and restart it")
_PLACEHOLDER = Cause("TasksMaxPlaceholder", "tasks.max is a placeholder, which Weir leaves alone; make it a number")


@dataclass(frozen=True)
class ConnectorState:
    tasks_max: int | None
    status: ConnectorStatus
    steady: bool
    """Nothing above has changed for STEADY_AFTER."""
    current: bool = True
    """The status cannot be from before the last change of `tasks_max`."""
    overdue: bool = False
    """Something has been UNASSIGNED for UNASSIGNED_FOR."""

    @property
    def configured(self) -> int:
        return self.tasks_max or max(1, len(self.status.tasks))

    @property
    def counts(self) -> TaskCounts:
        tasks = self.status.tasks
        return TaskCounts(configured=self.configured, created=len(tasks), running=tasks.count("RUNNING"))

    @property
    def held(self) -> Cause | None:
        if self.status.state in _HELD:
            return _HELD[self.status.state]
        if "FAILED" in self.status.tasks:
            return _TASK_FAILED
        return _PLACEHOLDER if self.tasks_max is None else None

    @property
    def settled(self) -> bool:
        if self.overdue and {self.status.state, *self.status.tasks} <= {"RUNNING", "UNASSIGNED"}:
            return True
        return self.status.settled and (self.steady or len(self.status.tasks) == self.configured)

    @property
    def short(self) -> bool:
        """It starts fewer tasks than it may, so a higher `tasks.max` would only restart them."""
        return self.status.settled and self.steady and self.current and len(self.status.tasks) < self.configured

    @property
    def real(self) -> int:
        return (self.short and len(self.status.tasks)) or self.configured


def may_write(seen: ConnectorState, wanted: int) -> bool:
    if wanted < 1 or wanted == seen.configured or seen.held or not seen.settled:
        return False
    return wanted < seen.configured or not seen.short
