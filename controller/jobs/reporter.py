"""A JobScaler's status, and the events that its changes call for."""

from collections.abc import Callable

from controller.autoscalers.plan.conditions import Finding, merged
from controller.jobs import conditions
from controller.jobs.objects import JobScaler
from controller.runtime.events import Events
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document
from weir_core.resources.job_scaler import JobScalerStatus


class Reporter:
    """`remember` takes the API server's answer into the cache."""

    def __init__(self, kube: Kube, events: Events, remember: Callable[[Document], JobScaler]) -> None:
        self.events = events
        self._kube = kube
        self._remember = remember

    async def write(self, scaler: JobScaler, findings: dict[str, Finding], now: float, **changes: object) -> JobScaler:
        """Raises ApiError 409 if the JobScaler has changed, so an old view never undoes a reservation."""
        stored, old = scaler.stored, JobScalerStatus.parse_status(scaler.status)
        listed = tuple(merged(old.conditions, findings, stored.generation, now))
        new = old.model_copy(update=changes | {"observed_generation": stored.generation, "conditions": listed})
        if new.to_json() == scaler.status:
            return scaler
        patch: list[Document] = [
            {"op": "replace", "path": "/metadata/resourceVersion", "value": scaler.version},
            {"op": "add", "path": "/status", "value": new.to_json()},
        ]
        written = self._remember(await self._kube.patch(kinds.JOB_SCALER.path(*stored.key, "status"), patch))
        before = {each.type: Finding(each.status, each.reason, each.message) for each in old.conditions}
        for kind, finding in findings.items():
            was, alarm = before.get(kind), conditions.is_alarm(kind, finding)
            limit = kind == "ScalingLimited" and finding.status == "True" and finding.reason != "SignalUnknown"
            recovered = was is not None and conditions.is_alarm(kind, was) and finding.status != "Unknown"
            if (was is None or was.reason != finding.reason) and (alarm or limit or recovered):
                self.events.emit(stored, finding.reason, finding.message, warning=alarm)
        return written
