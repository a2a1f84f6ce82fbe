"""A pod as a cutoff and `busy` see it, and the patches that put it first to go and take that back. Pure."""

import math
import sys
from dataclasses import dataclass
from typing import Literal

from weir_core.duration import format_time, parse_time
from weir_core.gates import COST_BEFORE, CUT_OFF_BY, IN_SERVICE_GATE, INJECT_GATE_LABEL, MARKED_AT_LABEL
from weir_core.kube.kinds import Document, controller_of
from weir_core.pods import is_ready

_COST = "controller.kubernetes.io/pod-deletion-cost"
_COST_OFFSET = 3_900_000_000
"""Turns a time into a cost near the bottom of int32, so that the pod that was cut off first is deleted first."""
_PHASES = {"Unknown": 1, "Running": 2}
MARK_LASTS = 60
"""The seconds after which a mark that has not been renewed is taken off."""

Gate = Literal["None", "Unset", "Open", "Closed"]


@dataclass(frozen=True, slots=True)
class Pod:
    name: str
    uid: str
    gate: Gate
    ready: bool = True
    labelled: bool = True
    workload: str = ""
    """As KIND/NAME."""
    revision: str = ""
    created: float = 0.0
    cost: str | None = None
    """Its own deletion cost, as opposed to the one that Weir gives it."""
    cut_by: str = ""
    cut_at: float = 0.0
    cost_in_force: str | None = None
    marked_at: int = 0
    """When `busy` put it first, if it has."""
    assigned: bool = True
    phase: str = "Running"
    running: bool = True
    """Some container runs, so it can have work."""
    work: float = math.inf
    """Its value of the `busy` signal. Unknown is infinite."""

    @classmethod
    def read(cls, document: Document) -> "Pod | None":
        """None for a pod that its controller no longer counts."""
        metadata, status = document["metadata"], document.get("status") or {}
        if metadata.get("deletionTimestamp") or status.get("phase") in ("Succeeded", "Failed"):
            return None
        labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
        condition = {each["type"]: each for each in status.get("conditions") or ()}.get(IN_SERVICE_GATE, {})
        cut_by = annotations.get(CUT_OFF_BY, "")
        gate: Gate = "None"
        if any(each["conditionType"] == IN_SERVICE_GATE for each in document["spec"].get("readinessGates") or ()):
            closed = condition.get("status") == "False" and cut_by and condition.get("lastTransitionTime")
            gate = "Closed" if closed else "Open" if condition.get("status") == "True" else "Unset"
        stamp = labels.get(MARKED_AT_LABEL, "")
        marked_at = int(stamp) if stamp.isdecimal() else 0
        # Whoever has set another cost since the mark means that one.
        lent = cut_by or (marked_at and annotations.get(_COST) == _cost_at(marked_at))
        containers = status.get("containerStatuses") or ()
        return cls(
            metadata["name"],
            metadata["uid"],
            gate,
            is_ready(document),
            labels.get(INJECT_GATE_LABEL) == "true",
            sys.intern(_workload(controller_of(document))),
            labels.get("controller-revision-hash") or labels.get("pod-template-hash", ""),
            parse_time(metadata["creationTimestamp"]),
            annotations.get(COST_BEFORE if lent else _COST),
            cut_by,
            parse_time(condition["lastTransitionTime"]) if gate == "Closed" else 0.0,
            annotations.get(_COST),
            marked_at,
            bool(document["spec"].get("nodeName")),
            status.get("phase", "Pending"),
            any("running" in (container.get("state") or ()) for container in containers),
        )

    @property
    def rank(self) -> tuple[bool, int, bool]:
        """A ReplicaSet deletes the lowest first, and looks at the deletion cost only among equals."""
        return self.assigned, _PHASES.get(self.phase, 0), self.ready

    @property
    def marked(self) -> bool:
        return bool(self.marked_at) and self.cost_in_force == _cost_at(self.marked_at)

    @property
    def cut(self) -> bool:
        return self.gate == "Closed"

    @property
    def can_be_cut(self) -> bool:
        """Without the label nobody would watch it, and it could stay cut off once its Autoscaler is gone."""
        return self.gate != "None" and self.labelled


def _workload(owner: Document) -> str:
    if owner.get("kind") == "ReplicaSet":
        return f"Deployment/{owner['name'].rpartition('-')[0]}"
    return f"{owner.get('kind')}/{owner.get('name')}"


def _cost_at(time: float) -> str:
    return str(max(-(2**31), int(time) - _COST_OFFSET))


def marking(pod: Pod, now: float) -> Document:
    """Like the other patches it is for the pod's status, since that right gives no hold on the pod's spec."""
    annotations = {COST_BEFORE: pod.cost, _COST: _cost_at(now)}
    return {"metadata": {"uid": pod.uid, "labels": {MARKED_AT_LABEL: str(int(now))}, "annotations": annotations}}


def unmarking(pod: Pod) -> Document:
    annotations = {} if pod.cut_by else {"annotations": {COST_BEFORE: None, _COST: pod.cost}}
    return {"metadata": {"uid": pod.uid, "labels": {MARKED_AT_LABEL: None}, **annotations}}


def closing(pod: Pod, autoscaler: str, now: float) -> Document:
    """A strategic merge patch for the pod's status, through which annotations can be set in the same write."""
    annotations = {CUT_OFF_BY: autoscaler, COST_BEFORE: pod.cost, _COST: _cost_at(now)}
    return _patch(pod, annotations, "False", "CutOff", f"Autoscaler {autoscaler} is about to remove it", math.ceil(now))


def opening(pod: Pod, now: float) -> Document:
    annotations = {CUT_OFF_BY: None, COST_BEFORE: None, _COST: pod.cost} if pod.cut_by else {}
    return _patch(pod, annotations, "True", "InService", None, now)


def _patch(pod: Pod, annotations: Document, status: str, reason: str, message: str | None, now: float) -> Document:
    condition = {"type": IN_SERVICE_GATE, "status": status, "reason": reason, "message": message}
    return {
        # A StatefulSet gives a new pod the name of an old one.
        "metadata": {"uid": pod.uid} | ({"annotations": annotations} if annotations else {}),
        "status": {"conditions": [condition | {"lastTransitionTime": format_time(now)}]},
    }
