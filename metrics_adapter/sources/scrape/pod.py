"""What a scrape needs to know of a pod. Pure."""

from ipaddress import ip_address
from typing import NamedTuple

from weir_core.duration import parse_time
from weir_core.kube.kinds import Document


class Pod(NamedTuple):
    uid: str
    address: str
    """Empty until it runs."""
    port: int | None
    """None if it does not declare a port that it must."""
    host_network: bool
    pending: bool
    ready: bool
    """Whether its containers are. A readiness gate that keeps it out of its Services does not count."""
    restarts: int
    ready_since: float
    """In seconds since the epoch, like the next."""
    unschedulable_since: float | None

    @classmethod
    def read(cls, port: int | str, document: Document) -> "Pod | None":
        """None for one that is finished or terminating, which is no replica any more."""
        metadata, spec, status = document["metadata"], document["spec"], document.get("status") or {}
        if metadata.get("deletionTimestamp") or status.get("phase") in ("Succeeded", "Failed"):
            return None
        conditions = {each["type"]: each for each in status.get("conditions") or ()}
        ready, scheduled = conditions.get("ContainersReady") or conditions.get("Ready"), conditions.get("PodScheduled")
        pending = status.get("phase", "Pending") == "Pending"
        return cls(
            metadata["uid"],
            str(ip_address(status["podIP"])) if status.get("podIP") and not pending else "",
            _port(spec, port),
            bool(spec.get("hostNetwork")),
            pending,
            bool(ready and ready["status"] == "True"),
            sum(each.get("restartCount", 0) for each in status.get("containerStatuses") or ()),
            _since(ready) if ready else 0.0,
            _since(scheduled) if pending and scheduled and scheduled["status"] == "False" else None,
        )

    @property
    def process(self) -> tuple[object, ...]:
        """While this stays the same, so does the server that answers."""
        return self.uid, self.address, self.restarts


def _since(condition: Document) -> float:
    return parse_time(time) if (time := condition.get("lastTransitionTime")) else 0.0


def _port(spec: Document, wanted: int | str) -> int | None:
    """On the host's network, a port that the pod does not declare belongs to the node or to another pod."""
    if isinstance(wanted, int) and not spec.get("hostNetwork"):
        return wanted
    containers = (*spec["containers"], *(spec.get("initContainers") or ()))
    ports = (port for each in containers for port in each.get("ports") or () if port.get("protocol", "TCP") == "TCP")
    return next((port["containerPort"] for port in ports if wanted in (port.get("name"), port["containerPort"])), None)
