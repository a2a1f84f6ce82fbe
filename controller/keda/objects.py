"""KEDA's objects, and those that the controller makes for them, cut down to what it acts on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from controller.runtime.conditions import Finding
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key, Kind
from weir_core.resources.stored import Stored

VERSION = "keda.sh/v1alpha1"
SCALED_OBJECT = Kind(VERSION, "ScaledObject", "scaledobjects")
SCALED_JOB = Kind(VERSION, "ScaledJob", "scaledjobs")
AUTHENTICATION = Kind(VERSION, "TriggerAuthentication", "triggerauthentications")
CLUSTER_AUTHENTICATION = Kind(VERSION, "ClusterTriggerAuthentication", "clustertriggerauthentications", False)
SCALERS = {SCALED_OBJECT: kinds.AUTOSCALER, SCALED_JOB: kinds.JOB_SCALER}
KINDS = {kind.name: kind for kind in (*SCALERS, AUTHENTICATION, CLUSTER_AUTHENTICATION)}

FINALIZER = "finalizer.keda.sh"
JOB_LABEL = "scaledjob.keda.sh/name"
IGNORE = "weir.dev/ignore"
"""A label on KEDA's object, which the controller then does not see."""
OWNER_UID = "weir.dev/keda-owner"
"""The label of all that is made for a source. A cluster's object, or another namespace's, can have no owner there."""
OWNER = "weir.dev/keda-object"
"""The annotation beside it: NAMESPACE/KIND/NAME."""
DIGEST = "weir.dev/keda-digest"
AUTHENTICATED_BY = "weir.dev/keda-authentication"
PREVIEWING = "weir.dev/keda-preview"
"""On a scaler while KEDA runs its source."""
NOTES = "weir.dev/keda-notes"
LOST = "weir.dev/keda-not-carried-over"


def subject(kind: Kind, key: Key) -> Key:
    """One queue serves all of KEDA's kinds, so its keys hold the kind too."""
    return Key(key.namespace, f"{kind.name}/{key.name}")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Source:
    """An object of any of KEDA's kinds."""

    kind: Kind
    stored: Stored[Any]
    """Without a spec, which only the mapping reads."""
    annotations: Mapping[str, str] = field(repr=False)
    finalizers: tuple[str, ...]
    spec: str = field(repr=False)
    """As JSON, which takes a fraction of the memory."""
    status: Document

    @classmethod
    def read(cls, kind: Kind, document: Document) -> "Source":
        metadata = document["metadata"]
        annotations = metadata.get("annotations") or {}
        identity = Key.of(document), metadata["uid"], metadata.get("generation", 0), metadata["creationTimestamp"]
        return cls(
            kind,
            Stored(*identity, metadata.get("labels") or {}, "", 0.0 if "deletionTimestamp" in metadata else None),
            {key: text for key, text in annotations.items() if not key.startswith("kubectl.kubernetes.io/")},
            tuple(metadata.get("finalizers") or ()),
            json.dumps(document.get("spec")),
            # KEDA writes that one at each poll.
            {key: value for key, value in (document.get("status") or {}).items() if key != "lastActiveTime"},
        )

    @property
    def key(self) -> Key:
        return self.stored.key

    def document(self) -> Document:
        named = self.kind.document(self.key, labels=dict(self.stored.labels), annotations=dict(self.annotations))
        return named | {"spec": json.loads(self.spec)}

    def as_owner(self) -> Document:
        identity = {"apiVersion": VERSION, "kind": self.kind.name, "name": self.key.name, "uid": self.stored.uid}
        return identity | {"controller": True}


class Progress(NamedTuple):
    """What a scaler's status tells its source."""

    findings: Mapping[str, Finding]
    """Only those about the present spec."""
    hpa_name: str | None = None
    original_replicas: int | None = None
    has_replicas: bool = False
    fallback: bool = False


@dataclass(frozen=True, slots=True)
class Owned:
    """A scaler, a Connection or a Secret."""

    uid: str
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    content: str
    """The spec as JSON, or a digest of a Secret's data."""
    progress: Progress

    @classmethod
    def read(cls, document: Document) -> "Owned":
        metadata, status = document["metadata"], document.get("status") or {}
        findings = {
            each["type"]: Finding(each["status"], each["reason"], each["message"])
            for each in status.get("conditions") or ()
            if each.get("observedGeneration") == metadata.get("generation")
            and each["type"] in ("Ready", "SignalsHealthy", "Active")
        }
        progress = Progress(
            findings,
            status.get("hpaName"),
            status.get("originalReplicas"),
            bool(status.get("replicas")),
            bool((status.get("timers") or {}).get("fallback")),
        )
        content = json.dumps(document["spec"]) if "spec" in document else digest(document.get("data") or {})
        return cls(metadata["uid"], metadata.get("labels") or {}, metadata.get("annotations") or {}, content, progress)

    @property
    def owner_uid(self) -> str:
        return self.labels.get(OWNER_UID, "")

    @property
    def owner(self) -> Key | None:
        """As a `subject`."""
        namespace, _, name = self.annotations.get(OWNER, "").partition("/")
        return Key(namespace, name) if name.partition("/")[0] in KINDS else None

    @property
    def previews(self) -> bool:
        return PREVIEWING in self.annotations

    @property
    def spec(self) -> Document:
        spec: Document = json.loads(self.content)
        return spec
