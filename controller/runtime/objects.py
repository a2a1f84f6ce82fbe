"""Autoscalers and HPAs, cut down to what the controller acts on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from controller.runtime.pause import PAUSED, PAUSED_REPLICAS
from controller.runtime.release import Release
from controller.runtime.rescales import Rescale, last_rescale
from weir_core.duration import parse_time
from weir_core.kube import kinds
from weir_core.kube.client import FIELD_MANAGER
from weir_core.kube.kinds import Document, controller_of
from weir_core.quantity import parse_quantity
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

LABELS = {"app.kubernetes.io/managed-by": "weir"}
STAGED_TARGET = "weir.dev/staged-target"
"""On an HPA that drives a proxy, the workload that it holds through it, as GROUP/KIND/NAME."""


@dataclass(frozen=True, slots=True)
class Autoscaler:
    stored: Stored[AutoscalerSpec]
    annotations: tuple[tuple[str, str], ...]
    finalizers: tuple[str, ...]
    status: str
    """As JSON, which takes a fraction of the memory."""

    @classmethod
    def read(cls, document: Document) -> "Autoscaler":
        metadata = document["metadata"]
        annotations = metadata.get("annotations") or {}
        return cls(
            Stored.read(AutoscalerSpec, document),
            tuple((key, annotations[key]) for key in (PAUSED, PAUSED_REPLICAS) if key in annotations),
            tuple(metadata.get("finalizers") or ()),
            json.dumps(document.get("status") or {}, separators=(",", ":"), sort_keys=True),
        )


def owner_reference(owner: Stored[Any], kind: kinds.Kind = kinds.AUTOSCALER) -> Document:
    identity = {"apiVersion": kind.api_version, "kind": kind.name, "name": owner.key.name, "uid": owner.uid}
    return identity | {"controller": True, "blockOwnerDeletion": True}


class TargetRef(NamedTuple):
    group: str
    kind: str
    name: str

    @classmethod
    def of(cls, ref: Document) -> "TargetRef":
        return cls(ref.get("apiVersion", "").rpartition("/")[0], ref["kind"], ref["name"])


class Progress(NamedTuple):
    """The part of an HPA's status that does not change with each sample."""

    current: int
    desired: int
    last_scaled: float
    reads_target: bool
    rescale: Rescale | None = None


class Owner(NamedTuple):
    """The object that controls another; all empty without one."""

    kind: str
    name: str
    uid: str


@dataclass(frozen=True, slots=True)
class Hpa:
    uid: str
    owner: Owner
    target: TargetRef
    spec: str
    labels: Mapping[str, str]
    """Those that Weir has set."""
    annotations: Mapping[str, str]
    progress: Progress | None
    """None until the HPA controller has looked at it."""
    staged: bool = False
    """It drives a proxy, and `target` is the workload behind that."""
    release: Release | None = None
    """It names the owner, and there is no owner reference."""

    @property
    def passed_on(self) -> bool:
        """It was KEDA's, and its new owner has yet to write it. No other record has nothing to undo."""
        return self.release is not None and not (self.release.wake or self.release.original)

    @classmethod
    def read(cls, document: Document) -> "Hpa":
        metadata, status, owner = document["metadata"], document.get("status") or {}, controller_of(document)
        ours: Document = {}
        for entry in metadata.get("managedFields") or ():
            if (entry.get("manager"), entry.get("operation")) == (FIELD_MANAGER, "Apply"):
                ours = entry["fieldsV1"].get("f:metadata", {})
        labels, annotations = (
            {key: value for key, value in (metadata.get(part) or {}).items() if f"f:{key}" in ours.get(f"f:{part}", ())}
            for part in ("labels", "annotations")
        )
        progress = None
        if conditions := status.get("conditions"):
            progress = Progress(
                status.get("currentReplicas", 0),
                status.get("desiredReplicas", 0),
                parse_time(status["lastScaleTime"]) if status.get("lastScaleTime") else 0.0,
                not any(condition.get("reason") == "FailedGetScale" for condition in conditions),
                last_rescale(document),
            )
        identity = Owner(owner.get("kind", ""), owner.get("name", ""), owner.get("uid", ""))
        if release := None if owner else Release.read(document):
            identity = Owner(kinds.AUTOSCALER.name, release.autoscaler, release.uid)
        spec = document["spec"]
        target = TargetRef.of(spec["scaleTargetRef"])
        behind = (metadata.get("annotations") or {}).get(STAGED_TARGET, "").split("/")
        if staged := target.kind == kinds.SCALE_PROXY.name and len(behind) == 3:
            target = TargetRef(*behind)
        return cls(metadata["uid"], identity, target, canonical(spec), labels, annotations, progress, staged, release)


def canonical(spec: Document) -> str:
    """Equal for two HPA specs that mean the same, however the API server has rewritten one."""
    plain = _plain(spec, "")
    plain["metrics"] = sorted(json.dumps(metric, sort_keys=True) for metric in plain.get("metrics", ()))
    return json.dumps(plain, sort_keys=True, separators=(",", ":"))


def _plain(node: Any, parent: str) -> Any:
    if isinstance(node, list):
        return [_plain(child, parent) for child in node]
    if not isinstance(node, dict) or parent == "matchLabels":
        return node
    plain = {
        key: _by_value(child)
        if key == "tolerance" or (parent == "target" and key in ("value", "averageValue"))
        else _plain(child, key)
        for key, child in node.items()
        if child is not None
    }
    return {key: child for key, child in plain.items() if child not in ([], {})}


def _by_value(quantity: str | float) -> str:
    try:
        return str(parse_quantity(quantity).normalize())
    except ValueError:  # Kubernetes takes larger exponents than Weir does, and this may be anyone's HPA
        return str(quantity)
