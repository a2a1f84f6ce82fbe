"""The annotations that pause an Autoscaler, a JobScaler or a fleet."""

from collections.abc import Mapping
from typing import NamedTuple

PAUSED = "weir.dev/paused"
PAUSED_REPLICAS = "weir.dev/paused-replicas"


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
