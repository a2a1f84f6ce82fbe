"""What /metrics tells of a scaler's `status.history`."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from weir_core.duration import parse_time
from weir_core.kube.kinds import Document

_HOUR = 3600


class Rescales(NamedTuple):
    total: int
    time: float
    """That of the newest, as are the reason and the signal."""
    reason: str
    signal: str
    turns: tuple[float, ...]
    """When the count changed direction, in the hour up to `time`."""

    @classmethod
    def read(cls, history: Sequence[Document]) -> "Rescales | None":
        """None if there is no entry, or one that is not as the controller writes them."""
        try:
            last = history[-1]
            newest = parse_time(last["time"])
            turned = (b for a, b in pairwise(history) if (a["to"] > a["from"]) != (b["to"] > b["from"]))
            turns = tuple(at for each in turned if (at := parse_time(each["time"])) > newest - _HOUR)
            words = sys.intern(last["reason"]), sys.intern(last.get("signal") or "")
            return cls(int(last.get("number") or len(history)), newest, *words, turns)
        except (LookupError, TypeError, ValueError):
            return None

    def reversals(self, now: float) -> int:
        return sum(at > now - _HOUR for at in self.turns)
