"""Writing an object's status, and the events that changes of its conditions and its history call for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from controller.runtime.conditions import Finding, findings_of, merged
from controller.runtime.events import Events
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Kind
from weir_core.resources.fleet import FleetAutoscalerStatus
from weir_core.resources.history import after, last_number
from weir_core.resources.job_scaler import JobScalerStatus
from weir_core.resources.status import AutoscalerStatus
from weir_core.resources.stored import Stored

T = TypeVar("T")

EventType = Literal["Normal", "Warning"]
EventRule = Callable[[str, Finding | None, Finding], EventType | None]
"""Given a condition's type, what it said and what it says with a new reason: the event for that, if any."""

Status = AutoscalerStatus | JobScalerStatus | FleetAutoscalerStatus


@dataclass
class Report:
    """What one pass has to record. It is filled in as the pass goes, so that a failure loses none of it."""

    status: dict[str, Any] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    recheck_at: float = math.inf

    def recheck(self, moment: float) -> None:
        self.recheck_at = min(self.recheck_at, moment)


def updated(old: Status, generation: int, report: Report, now: float) -> Status:
    conditions = tuple(merged(old.conditions, report.findings, generation, now))
    return old.model_copy(update=report.status | {"observed_generation": generation, "conditions": conditions})


class StatusWriter(Generic[T]):
    """For one kind. `remember` takes the API server's answer into the cache."""

    def __init__(self, kube: Kube, kind: Kind, remember: Callable[[Document], T], events: Events, rule: EventRule):
        self._kube = kube
        self._kind = kind
        self._remember = remember
        self.events = events
        self._rule = rule

    async def write(
        self, about: Stored[Any], old: Document, new: Status, *, version: str = "", quiet: bool = False
    ) -> T | None:
        """Returns the object, or None if there was nothing to write. With `quiet`, it sends no event.

        With `version`, it raises ApiError 409 if the object has changed, so an old view never undoes a later write.
        """
        status = {name: value for name, value in new.to_json().items() if value != {}}
        if status == old:
            return None
        path = self._kind.path(*about.key, "status")
        if version:
            unchanged = {"op": "replace", "path": "/metadata/resourceVersion", "value": version}
            answer = await self._kube.patch(path, [unchanged, {"op": "add", "path": "/status", "value": status}])
        else:
            answer = await self._kube.set_part(path, about.uid, "status", status)
        written = self._remember(answer)
        if not quiet:
            self._announce(about, new.parse_status(old), new)
        return written

    def _announce(self, about: Stored[Any], old: Status, new: Status) -> None:
        for change in after(new.history, last_number(old.history)):
            self.events.rescaled(about, change)
        before = findings_of(old.conditions)
        for kind, finding in findings_of(new.conditions).items():
            was = before.get(kind)
            if (was is None or was.reason != finding.reason) and (event := self._rule(kind, was, finding)):
                self.events.emit(about, finding.reason, finding.message, warning=event == "Warning")
