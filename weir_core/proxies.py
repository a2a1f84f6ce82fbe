"""A ScaleProxy as both servers keep it in memory."""

from dataclasses import dataclass

from weir_core.kube.kinds import Document, controller_of
from weir_core.resources.status import ScaleProxyStatus

PURPOSE_ANNOTATION = "weir.dev/stands-for"


@dataclass(frozen=True, slots=True)
class Proxy:
    uid: str
    owner_uid: str
    created: str
    purpose: str
    """What it stands for. For anything else it must be made anew, to start at the real count."""
    replicas: int
    status: ScaleProxyStatus

    @classmethod
    def read(cls, document: Document) -> "Proxy":
        metadata = document["metadata"]
        return cls(
            metadata["uid"],
            controller_of(document).get("uid", ""),
            metadata["creationTimestamp"],
            (metadata.get("annotations") or {}).get(PURPOSE_ANNOTATION, ""),
            document["spec"]["replicas"],
            ScaleProxyStatus.parse_status(document.get("status")),
        )
