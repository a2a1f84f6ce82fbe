"""A FleetAutoscaler as the controller keeps it, and what passes between the reconciler and a member's worker."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from controller.runtime.conditions import Cause
from weir_core.kube.kinds import Document
from weir_core.resources.fleet import Allotment, FleetAutoscalerSpec
from weir_core.resources.status import AutoscalerStatus
from weir_core.resources.stored import Stored

FINALIZER = "weir.dev/fleet"
MARK = "weir.dev/fleet"
"""The annotation on a member's Autoscaler, as FLEET_UID/MEMBER."""
FORGET = "weir.dev/forget-members"


@dataclass(frozen=True, slots=True)
class Fleet:
    stored: Stored[FleetAutoscalerSpec]
    template: Document
    """As it was written, so that the members get no defaults."""
    annotations: dict[str, str]
    finalizers: tuple[str, ...]
    version: str
    status: Document

    @classmethod
    def read(cls, document: Document) -> "Fleet":
        metadata = document["metadata"]
        return cls(
            Stored.read(FleetAutoscalerSpec, document),
            (document.get("spec") or {}).get("template") or {},
            {key: text for key, text in (metadata.get("annotations") or {}).items() if key.startswith("weir.dev/")},
            tuple(metadata.get("finalizers") or ()),
            metadata["resourceVersion"],
            document.get("status") or {},
        )

    def mark(self, member: str) -> str:
        return f"{self.stored.uid}/{member}"

    @property
    def forgotten(self) -> set[str]:
        return {name.strip() for name in self.annotations.get(FORGET, "").split(",")}


class Placement(NamedTuple):
    allotment: Allotment
    spec: Document
    pause: dict[str, str]
    """The annotations."""


class Action(Enum):
    LOOK = "look"
    REMOVE = "remove"
    DRAIN = "drain"
    """Take the workload to zero, and then remove."""


Order = Placement | Action


def removes(order: Order | None) -> bool:
    return order in (Action.REMOVE, Action.DRAIN)


class MemberView(NamedTuple):
    """How a visit to a member ended."""

    reached: bool
    """Its Autoscaler was read, or found not to exist."""
    fault: Cause | None = None
    foreign: bool = False
    status: AutoscalerStatus | None = None
    """Of an Autoscaler that is this fleet's."""
    current: bool = False
    """The member's controller has looked at that Autoscaler's present spec."""
    done: Order | None = None
    """The order that it now agrees with. No other has been given since."""
    removing: bool = False
    """The visit was to delete the Autoscaler, whatever came of that."""
