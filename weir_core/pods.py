"""What Weir needs to know of a pod."""

from weir_core.kube.kinds import Document


def is_ready(pod: Document) -> bool:
    conditions = pod.get("status", {}).get("conditions") or ()
    return not pod["metadata"].get("deletionTimestamp") and any(
        condition["type"] == "Ready" and condition["status"] == "True" for condition in conditions
    )
