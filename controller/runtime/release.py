"""What must be undone when an Autoscaler lets go of its HPA.

It is written on the HPA, in place of the owner reference. So the HPA outlives the Autoscaler until the controller has
undone it, and no finalizer is needed, which would hold up a namespace's deletion whenever no controller runs.
"""

import json
from typing import Any

from weir_core.errors import InvalidError
from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import ScaleTargetRef
from weir_core.resources.base import Model, PositiveCount

RELEASE = "weir.dev/release"

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Wake(Model):
    target: ScaleTargetRef
    replicas: PositiveCount


class Original(Model):
    """An adopted HPA, as it was found."""

    spec: dict[str, Any]
    labels: dict[str, str]
    annotations: dict[str, str]
    managed_fields: list[dict[str, Any]]

    @classmethod
    def of(cls, hpa: Document) -> "Original":
        metadata = hpa["metadata"]
        annotations = metadata.get("annotations") or {}
        return cls(
            spec=hpa["spec"],
            labels=metadata.get("labels") or {},
            # Weir never writes that one, and it is as long as all the rest.
            annotations={key: text for key, text in annotations.items() if key not in (_LAST_APPLIED, RELEASE)},
            managed_fields=[entry for entry in metadata.get("managedFields") or () if not entry.get("subresource")],
        )


class Release(Model):
    autoscaler: str
    uid: str
    wake: Wake | None = None
    original: Original | None = None

    @classmethod
    def read(cls, hpa: Document) -> "Release | None":
        text = (hpa["metadata"].get("annotations") or {}).get(RELEASE)
        try:
            return cls.parse(json.loads(text)) if text else None
        except (ValueError, InvalidError):
            return None
