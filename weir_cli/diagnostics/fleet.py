"""`weir explain` for a FleetAutoscaler. All of it comes from the hub: no member is asked."""

from collections.abc import Iterator

from weir_cli.diagnostics.changes import last_change
from weir_core.kube.kinds import Document

PREFIX = "fleet:"
COLUMNS = ("MEMBER", "WEIGHT", "SHARE", "MAX", "REPLICAS", "STATE")

_WELL = {(kind, "True") for kind in ("Ready", "SignalsHealthy", "ForecastScheduled", "CutoffReady", "BusyReady")}
_WELL |= {(kind, "False") for kind in ("ScalingLimited", "Staging")}


def explain_fleet(fleet: Document) -> Document:
    metadata, template, status = fleet["metadata"], fleet["spec"]["template"], fleet.get("status") or {}
    target = template.get("scaleTargetRef") or {}
    return {
        "namespace": metadata["namespace"],
        "name": PREFIX + metadata["name"],
        "target": f"{target.get('kind', 'Deployment')}/{target.get('name')}",
        "current": status.get("observedGeneration") == metadata["generation"],
        "replicas": status.get("replicas"),
        "minReplicas": status.get("minReplicas"),
        "maxReplicas": template["maxReplicas"],
        "lastChange": last_change(fleet),
        "members": status.get("members") or [],
        "conditions": status.get("conditions") or [],
    }


def title(found: Document) -> str:
    count = "has no whole count yet" if found["replicas"] is None else f"is at {found['replicas']} in all"
    bounds = f"between {found['minReplicas']} and" if found["minReplicas"] else "at most"
    name = f"{found['namespace']}/{found['name'].removeprefix(PREFIX)}"
    return f"FleetAutoscaler {name}: {found['target']} {count}, and may be {bounds} {found['maxReplicas']}."


def rows(found: Document) -> Iterator[tuple[str, ...]]:
    for member in found["members"]:
        granted = member.get("granted") or {}
        cells = (member.get("weight"), granted.get("share"), granted.get("maxReplicas"), member.get("replicas"))
        yield member["name"], *("-" if cell is None else str(cell) for cell in cells), member["state"]


def remarks(found: Document) -> Iterator[str]:
    if not found["current"]:
        yield "The controller has not yet looked at this version of the spec. If that lasts, run `weir doctor`."
    for member in found["members"]:
        name = member["name"]
        if member.get("message"):
            yield f"{name}: {member['message']}"
        if since := member.get("unreachableSince"):
            yield f"{name}: unreachable since {since}; what is shown of it is older than that."
        if held := member.get("held"):
            yield f"{name}: may still be using a maximum of {held['maxReplicas']} and a share of {held['share']}."
        for each in member.get("conditions") or ():
            if each["type"] != "Active" and (each["type"], each["status"]) not in _WELL:
                yield f"{name}: {each['type']} is {each['status']} ({each['reason']}): {each['message']}"
    yield "For a member's signals and HPA, run `weir explain` against that cluster."
