"""JobScalers and their Jobs, cut down to what the controller acts on, and the Job that it makes."""

import hashlib
import json
from dataclasses import dataclass
from typing import Literal, NamedTuple

from controller.runtime.objects import owner_reference
from controller.runtime.pause import Pause, read_pause
from weir_core.duration import parse_time
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key, controller_of
from weir_core.resources.job_scaler import JobScalerSpec, JobTemplate
from weir_core.resources.stored import Stored

LABEL = "weir.dev/job-scaler"
"""Every Job with this label counts, so those that an earlier JobScaler of that name left behind do too."""
_TEMPLATE = "weir.dev/template-hash"
_GENERATION = "weir.dev/generation"
_LONGEST_PREFIX = 46
"""With the suffix, this leaves room in a host name for an Indexed Job's index."""

Phase = Literal["Pending", "Running", "Complete", "Failed"]


@dataclass(frozen=True, slots=True)
class JobScaler:
    stored: Stored[JobScalerSpec]
    version: str
    pause: Pause | None
    status: Document

    @classmethod
    def read(cls, document: Document) -> "JobScaler":
        metadata = document["metadata"]
        return cls(
            Stored.read(JobScalerSpec, document),
            metadata["resourceVersion"],
            read_pause(metadata.get("annotations") or {}, connector=False),
            document.get("status") or {},
        )


class Job(NamedTuple):
    name: str
    uid: str
    scaler: str
    """The name in its label."""
    owner_uid: str
    phase: Phase
    created: float
    finished: float | None = None
    deleted: bool = False
    template: str = ""
    generation: int = 0
    """Of the JobScaler, when it made this Job."""

    @classmethod
    def read(cls, document: Document) -> "Job":
        metadata, status = document["metadata"], document.get("status") or {}
        notes, created = metadata.get("annotations") or {}, parse_time(metadata["creationTimestamp"])
        # Between the end of its pod and its own, a Job has no ready pod either.
        worked = status.get("succeeded") or (status.get("uncountedTerminatedPods") or {}).get("succeeded")
        phase: Phase = "Running" if status.get("ready") or worked else "Pending"
        finished = None
        for condition in status.get("conditions") or ():
            if condition["type"] in ("Complete", "Failed") and condition["status"] == "True":
                phase, when = condition["type"], condition.get("lastTransitionTime")
                finished = parse_time(when) if when else created
        generation = notes.get(_GENERATION, "")
        return cls(
            metadata["name"],
            metadata["uid"],
            (metadata.get("labels") or {}).get(LABEL, ""),
            controller_of(document).get("uid", ""),
            phase,
            created,
            finished,
            "deletionTimestamp" in metadata,
            notes.get(_TEMPLATE, ""),
            int(generation) if generation.isdecimal() and len(generation) < 20 else 0,
        )

    @property
    def unfinished(self) -> bool:
        """Also while it is being deleted, since its pods may still run."""
        return self.finished is None

    @property
    def live(self) -> bool:
        return self.unfinished and not self.deleted


def template_hash(template: JobTemplate) -> str:
    return hashlib.sha256(json.dumps(template.to_json(), sort_keys=True).encode()).hexdigest()[:16]


def job_name(scaler: str, suffix: str) -> str:
    return f"{scaler[:_LONGEST_PREFIX].rstrip('.-')}-{suffix}"


def job_document(stored: Stored[JobScalerSpec], name: str) -> Document:
    template = stored.spec.job_template
    given = template.metadata.to_json() if template.metadata else {}
    notes = {_TEMPLATE: template_hash(template), _GENERATION: str(stored.generation)}
    return kinds.JOB.document(
        Key(stored.key.namespace, name),
        labels=given.get("labels", {}) | {LABEL: stored.key.name},
        annotations=given.get("annotations", {}) | notes,
        ownerReferences=[owner_reference(stored, kinds.JOB_SCALER)],
        # This sets how it is deleted: it stays, and counts, until its pods are gone. A Job's default orphans them.
        finalizers=["foregroundDeletion"],
    ) | {"spec": template.spec}
