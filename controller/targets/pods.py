"""A pod as a cutoff sees it, and the two patches that move it out of service and back. Pure."""

import math
import sys
from dataclasses import dataclass
from typing import Literal

from weir_core.duration import format_time, parse_time
from weir_core.gates import COST_BEFORE, CUT_OFF_BY, IN_SERVICE_GATE, INJECT_GATE_LABEL
from weir_core.kube.kinds import Document, controller_of
from weir_core.pods import is_ready

_COST = "controller.kubernetes.io/pod-deletion-cost"
_COST_OFFSET = 3_900_000_000
"""Turns a time into a cost near the bottom of int32, so that the pod that was cut off first is deleted first."""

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
    """Its own deletion cost, as opposed to the one that a cutoff gives it."""
    cut_by: str = ""
    cut_at: float = 0.0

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
        return cls(
            metadata["name"],
            metadata["uid"],
            gate,
            is_ready(document),
            labels.get(INJECT_GATE_LABEL) == "true",
            sys.intern(_workload(controller_of(document))),
            labels.get("controller-revision-hash") or labels.get("pod-template-hash", ""),
            parse_time(metadata["creationTimestamp"]),
            annotations.get(COST_BEFORE if cut_by else _COST),
            cut_by,
            parse_time(condition["lastTransitionTime"]) if gate == "Closed" else 0.0,
        )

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


def closing(pod: Pod, autoscaler: str, now: float) -> Document:
    """A strategic merge patch for the pod's status, through which annotations can be set in the same write."""
    cost = str(max(-(2**31), int(now) - _COST_OFFSET))
    annotations = {CUT_OFF_BY: autoscaler, COST_BEFORE: pod.cost, _COST: cost}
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
