"""What the leader keeps in memory about one Autoscaler. Losing it costs a few reads; timers are in the status."""

from dataclasses import dataclass, field
from typing import Any

from controller.autoscalers.plan.bounds import Plan
from controller.autoscalers.plan.objective import Recent
from controller.autoscalers.plan.signals import News
from controller.runtime.caches import Progress
from controller.targets.conflicts import Rival
from controller.targets.connector import Follower
from controller.targets.workloads import Scale


@dataclass(slots=True)
class Memory:
    uid: str
    first_seen: float
    failures: int = 0
    news: News | None = None
    plan: Plan | None = None
    scale: Scale | None = None
    scale_basis: object = None
    """What was true when `scale` was read. Once that changes, it is read again."""
    written: int | None = None
    """The count that the controller last wrote itself, until the HPA reports it."""
    staged_at: int | None = None
    """Under `staging`, the count at which the controller last left the workload."""
    unsaved: dict[str, Any] = field(default_factory=dict)
    """Changes to the status that a failed pass left unwritten. What they record has happened all the same."""
    follower: Follower | None = None
    rival: Rival = field(default_factory=Rival)
    target_uid: str = ""
    recent_delay: Recent = Recent()  # noqa: RUF009

    def saw_target(self, uid: str) -> None:
        """A workload that was made anew starts at its manifest's count, which is no reset."""
        if self.target_uid not in ("", uid):
            self.rival, self.written, self.staged_at = Rival(), None, None
        self.target_uid = uid

    def hpa_moved(self, old: Progress, new: Progress, now: float) -> None:
        """The HPA reports the count that it found. If that is not the one it left, someone else wrote it."""
        if (old.current, old.last_scaled) == (new.current, new.last_scaled) or not old.reads_target:
            return
        if new.current == self.written:
            self.written = None
        elif new.current != old.desired and self.follower is None and self.staged_at is None:
            self.rival.saw_reset(new.current, now)
