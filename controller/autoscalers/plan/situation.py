"""Everything that a decision rests on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from controller.autoscalers.plan.signals import News
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import Timers

PAUSED = "weir.dev/paused"
PAUSED_REPLICAS = "weir.dev/paused-replicas"


class Cause(NamedTuple):
    reason: str
    message: str


class Pause(NamedTuple):
    replicas: int | None = None
    """None holds the count as it is."""
    fault: str = ""
    """What is wrong with the annotations. Whoever wrote them meant to pause, so the count is held."""


def read_pause(annotations: Mapping[str, str], *, connector: bool) -> Pause | None:
    paused, count = annotations.get(PAUSED, "").strip().lower(), annotations.get(PAUSED_REPLICAS, "").strip()
    if paused == "false" or not (paused or count):
        return None
    if paused not in ("true", ""):
        return Pause(fault=f'annotation {PAUSED} must be "true" or "false"')
    if not count:
        return Pause()
    if not (count.isascii() and count.isdecimal() and len(count) < 10):
        return Pause(fault=f"annotation {PAUSED_REPLICAS} must be a whole number")
    if connector and not int(count):
        return Pause(fault=f"annotation {PAUSED_REPLICAS} must not be 0: a connector always has at least one task")
    return Pause(int(count))


class Count(NamedTuple):
    """The target, as the HPA sees it."""

    current: int
    held: tuple[int, Cause] | None = None
    """The count at which a connector must stay, and why."""
    task_limit: int | None = None
    """The `tasks.max` of a connector that starts fewer tasks than that."""
    configured: int | None = None
    """A connector's `tasks.max`, which `current` can be ahead of."""
    in_service: int = 0
    """Under `staging`, the workload's own count, which trails `current`."""


@dataclass(frozen=True)
class Situation:
    spec: AutoscalerSpec
    news: News
    count: Count
    timers: Timers
    created: float = 0.0
    pause: Pause | None = None
    handover: bool = False
    """The HPA was adopted or the pause ended just now, so its history says nothing of this count."""
    last_change: float = 0.0
    """When the HPA last changed the count. It is infinite while the HPA has yet to report the current one."""
