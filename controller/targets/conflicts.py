"""Telling that somebody else keeps resetting the count, and who."""

import math
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from controller.runtime.conditions import Cause
from weir_core.duration import parse_time
from weir_core.errors import WeirError
from weir_core.kube.client import FIELD_MANAGER
from weir_core.kube.kinds import Document

_LONGEST_GAP = 1800.0
_SEARCH = 30.0
HPA_MANAGER = "kube-controller-manager"
_OURS = (FIELD_MANAGER, HPA_MANAGER)


@dataclass(slots=True)
class WriterConflict:
    """One change is a person at work. Two to the same count are a tool."""

    name: str = ""
    count: int = -1
    last: float = -math.inf
    confirmed_until: float = -math.inf

    def saw_reset(self, count: int, now: float) -> None:
        gap = now - self.last
        if count == self.count and gap < _LONGEST_GAP:
            self.confirmed_until = now + min(max(3 * gap, 60), _LONGEST_GAP)
        elif now > self.confirmed_until:
            self.name = ""
        self.count, self.last = count, now

    def wants_name(self, now: float) -> bool:
        """The HPA's next write erases the other writer's trace, so it is looked for often, for a short while."""
        return not self.name and now - self.last < _SEARCH

    async def find_name(self, metadata: Callable[[], Awaitable[Document]], field: str, now: float) -> None:
        if self.wants_name(now):
            with suppress(WeirError):  # Weir may not read every kind that it can scale, and can do without the name
                self.name = other_writer(await metadata(), field, self.last - 30)

    def cause(self, field: str, now: float) -> Cause | None:
        if now >= self.confirmed_until:
            return None
        return Cause(
            "SecondWriter",
            f"{self.name or 'another writer'} keeps resetting {field} to {self.count}; take the field out of its "
            "manifest, or have it ignored (Argo CD: ignoreDifferences with RespectIgnoreDifferences=true)",
        )


def count_owner(metadata: Document) -> str:
    """The manager that owns a workload's `spec.replicas`, which is the last to have changed it."""
    for entry in metadata.get("managedFields") or ():
        if "f:replicas" in entry.get("fieldsV1", {}).get("f:spec", ()):
            return sys.intern(entry.get("manager", ""))
    return ""


def other_writer(metadata: Document, field: str, since: float) -> str:
    """The manager that owns `spec.FIELD`, else one that changed the spec after `since`."""
    entries = [
        entry
        for entry in metadata.get("managedFields") or ()
        if entry.get("manager") not in _OURS and "f:spec" in entry.get("fieldsV1", {})
    ]
    owners = [entry for entry in entries if f"f:{field}" in entry["fieldsV1"]["f:spec"]]
    recent = [entry for entry in entries if parse_time(entry.get("time") or "1970-01-01T00:00:00Z") >= since]
    suspects = sorted(owners or recent, key=lambda entry: entry.get("time") or "")
    return str(suspects[-1].get("manager", "")) if suspects else ""
