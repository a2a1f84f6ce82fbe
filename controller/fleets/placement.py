"""What is due to each member, and the Autoscaler that says so."""

import copy
from collections.abc import Mapping
from fractions import Fraction

from controller.connections.references import is_unresolved
from controller.fleets.objects import Fleet, MemberView, Placement
from controller.fleets.split import split, split_all
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS, read_pause
from weir_core.resources.fleet import Allotment
from weir_core.resources.shares import format_share
from weir_core.resources.status import Condition

_NOT_SCALING = ("Previewing", "TargetNotFound", "KindNotFound", "TargetNotScalable", "TargetHeld")


class Division:
    """A valid fleet's counts, split among these members. There must be some, and no more than any ceiling."""

    def __init__(self, fleet: Fleet, weights: Mapping[str, int]) -> None:
        self._fleet, self._weights = fleet, weights
        spec = self._spec = fleet.stored.spec.template
        counts = [spec.min_replicas, *(part.replicas for part in (spec.idle, spec.fallback) if part)]
        counts += [count for w in spec.schedules for count in (w.min_replicas, w.max_replicas) if count is not None]
        self._parts = split_all(spec.max_replicas, counts, weights)
        ceilings = {w.name: w.max_replicas for w in spec.schedules if w.max_replicas is not None}
        self.whole = Allotment(max_replicas=spec.max_replicas, share="1/1", schedules=ceilings or None)

    def due(self, member: str) -> Allotment:
        ceilings = {name: self._parts[count][member] for name, count in (self.whole.schedules or {}).items()}
        return Allotment(
            max_replicas=self._parts[self.whole.max_replicas][member],
            share=format_share(Fraction(self._weights[member], sum(self._weights.values()))),
            schedules=ceilings or None,
        )

    def placement(self, member: str, granted: Allotment) -> Placement:
        def floor(count: int, ceiling: int | None = None) -> int:
            # A floor of 0 would let the member idle, which the fleet did not ask for.
            part = self._parts[count][member] if count >= len(self._weights) else min(count, 1)
            return part if ceiling is None else min(part, ceiling)

        spec = copy.deepcopy(self._fleet.template)
        spec["maxReplicas"] = granted.max_replicas
        least = spec["minReplicas"] = floor(self._spec.min_replicas, granted.max_replicas)
        if self._spec.idle:
            spec["idle"]["replicas"] = min(self._parts[self._spec.idle.replicas][member], max(1, least))
        if self._spec.fallback:
            spec["fallback"]["replicas"] = floor(self._spec.fallback.replicas)
        for window in spec.get("schedules") or ():
            ceiling = (granted.schedules or {}).get(window["name"])
            if ceiling is not None:
                window["maxReplicas"] = ceiling
            if window.get("minReplicas") is not None:
                window["minReplicas"] = floor(window["minReplicas"], ceiling)
        for signal in spec.get("signals") or ():
            if signal.pop("scope") == "Shared" and Fraction(granted.share) < 1:
                signal["share"] = granted.share
        return Placement(granted, spec, self._pause(member))

    def _pause(self, member: str) -> dict[str, str]:
        """Annotations that make no sense are passed on too: each member then holds its count and says why."""
        given = {key: text for key, text in self._fleet.annotations.items() if key in (PAUSED, PAUSED_REPLICAS)}
        pause = read_pause(given, connector=False)
        if pause and pause.replicas is not None:
            given[PAUSED_REPLICAS] = str(split(pause.replicas, self._weights)[member])
        return given


def _scales(ready: Condition) -> bool:
    """A member whose Connection is missing keeps its bounds all the same."""
    return ready.status == "True" or is_unresolved(ready.reason)


def drained(view: MemberView) -> bool:
    """The member's controller has paused its workload at zero, or has none to scale."""
    status = view.status
    ready = next((each for each in status.conditions if each.type == "Ready"), None) if status else None
    if not (view.current and status and ready):
        return False
    paused = status.bounds is not None and (status.bounds.max, status.bounds.max_reason) == (0, "Paused")
    return ready.reason in _NOT_SCALING or (_scales(ready) and paused and status.replicas == 0)


def in_force(view: MemberView, granted: Allotment) -> bool:
    """The member's HPA has the bounds of `granted`, and its count has come down to them for good. Or it has none."""
    order, status = view.done, view.status
    if not (isinstance(order, Placement) and order.allotment == granted):
        return False
    if not (view.current and status):
        return status is None and view.fault is not None
    ready = next((condition for condition in status.conditions if condition.type == "Ready"), None)
    if ready and ready.reason in ("TargetNotFound", "Previewing"):
        return True  # it scales nothing
    if not ready or not _scales(ready) or status.bounds is None or status.replicas is None:
        return False
    reach = status.replicas
    if staging := status.staging:  # a rise goes on to its wish, and a rollback heeds only maxReplicas
        reach = max(reach, staging.to_replicas or 0, min(staging.rollback_replicas or 0, granted.max_replicas))
    if status.bounds.max_reason == "Paused":  # which lifts the ceiling to whatever the count is
        return reach <= granted.max_replicas
    # The ceiling can be lower than any of the fleet's, as on the way to idle.
    return reach <= max(status.bounds.max, min([granted.max_replicas, *(granted.schedules or {}).values()]))
