"""The floor and the ceiling that an Autoscaler's schedules set."""

import math
from typing import NamedTuple

from weir_core.cron import window
from weir_core.resources.autoscaler import AutoscalerSpec


class Scheduled(NamedTuple):
    floor: int
    ceiling: int
    floor_window: str = ""
    """The schedule that sets the floor, if one does."""
    ceiling_window: str = ""
    changes_at: float = math.inf

    @property
    def keeps_awake(self) -> bool:
        return bool(self.floor_window and self.floor)


def scheduled(spec: AutoscalerSpec, now: float) -> Scheduled:
    """At equal priority all windows hold, so the highest floor and the lowest ceiling count."""
    states = [(each, *window(each.start, each.end, each.time_zone, now)) for each in spec.schedules]
    open_now = [each for each, is_open, _ in states if is_open]
    floors = [(each.priority, each.min_replicas, each.name) for each in open_now if each.min_replicas is not None]
    ceilings = [(each.priority, -each.max_replicas, each.name) for each in open_now if each.max_replicas is not None]
    floor_rank, floor, floor_window = max(floors, default=(-math.inf, spec.min_replicas, ""))
    ceiling_rank, negated, ceiling_window = max(ceilings, default=(-math.inf, -spec.max_replicas, ""))
    ceiling = -negated
    if floor > ceiling and ceiling_window and floor_rank >= ceiling_rank:
        ceiling, ceiling_window = max(ceiling, min(floor, spec.max_replicas)), floor_window
    changes_at = min((time for _, _, time in states), default=math.inf)
    return Scheduled(min(floor, ceiling), ceiling, floor_window, ceiling_window, changes_at)
