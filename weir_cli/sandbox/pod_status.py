"""What a kubelet would write in a pod's status. Pure."""

import ipaddress
from datetime import UTC, datetime
from itertools import cycle

from weir_cli.sandbox.kube import Object

ADDRESSES = cycle(
    str(host)
    for network in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")
    for host in ipaddress.ip_network(network).hosts()
)
"""From the ranges for documentation. They fill EndpointSlices, and nothing is ever sent to one."""
LOOPBACK_ADDRESSES = cycle(f"127.77.{third}.{fourth}" for third in range(256) for fourth in range(1, 255))
"""For the pods that a local server is to answer for."""


def running(pod: Object, address: str | None) -> Object:
    """A merge patch that starts a pod."""
    now = _now()
    own = dict.fromkeys(("PodScheduled", "Initialized", "ContainersReady"), "True") | {"Ready": _readiness(pod)}
    state = {"ready": True, "started": True, "restartCount": 0, "state": {"running": {"startedAt": now}}}
    status = {
        "phase": "Running",
        "startTime": now,
        "containerStatuses": [
            {"name": container["name"], "image": container["image"], **state} for container in pod["spec"]["containers"]
        ],
    }
    return _patch(pod, own, status | ({"podIP": address, "podIPs": [{"ip": address}]} if address else {}))


def regated(pod: Object) -> Object | None:
    """A merge patch that makes a running pod's Ready condition follow its gates, if it does not."""
    ready = _readiness(pod) if _states(pod).get("ContainersReady") == "True" else "False"
    return None if _states(pod).get("Ready") == ready else _patch(pod, {"Ready": ready}, {})


def _states(pod: Object) -> dict[str, str]:
    return {condition["type"]: condition["status"] for condition in pod["status"].get("conditions") or ()}


def _readiness(pod: Object) -> str:
    states = _states(pod)
    return str(all(states.get(gate["conditionType"]) == "True" for gate in pod["spec"].get("readinessGates") or ()))


def _patch(pod: Object, own: dict[str, str], status: Object) -> Object:
    conditions = [condition for condition in pod["status"].get("conditions") or () if condition["type"] not in own]
    conditions += [{"type": kind, "status": state, "lastTransitionTime": _now()} for kind, state in own.items()]
    version = {"resourceVersion": pod["metadata"]["resourceVersion"]}
    return {"metadata": version, "status": status | {"conditions": conditions}}


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
