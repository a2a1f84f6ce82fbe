"""Everything that a decision rests on, and the decision, which a target carries out."""

from dataclasses import dataclass, field
from typing import NamedTuple

from controller.runtime.conditions import Cause
from controller.runtime.pause import Pause
from controller.runtime.signals import SignalState
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import Timers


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
    signals: SignalState
    count: Count
    timers: Timers
    created: float = 0.0
    pause: Pause | None = None
    handover: bool = False
    """The HPA was adopted or the pause ended just now, so its history says nothing of this count."""
    last_change: float = 0.0
    """When the HPA last changed the count. It is infinite while the HPA has yet to report the current one."""


class Bound(NamedTuple):
    replicas: int
    reason: str


@dataclass(frozen=True, slots=True)
class Plan:
    floor: Bound
    ceiling: Bound
    hpa_bounds: tuple[int, int]
    """Those two, except at zero: the HPA is then off, and keeps the bounds that it will need on waking."""
    frozen: tuple[str, ...]
    """The directions of `behavior` that are disabled."""
    replicas: int | None
    """A count that the controller must write itself."""
    timers: Timers
    awake: bool
    windows: tuple[str, str]
    """The schedules that set the floor and the ceiling."""
    recheck_at: float = field(compare=False)
