"""From each pod's state and latest read to the signal's result. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from metrics_adapter.sources.base import Failure, Note, Result, Sample, Series
from metrics_adapter.sources.scrape.pod import Pod
from weir_core.summary import WARMING

MAX_AGE = 2.0
RESTART_HOLD = 30.0
"""A server loses its queue when it restarts, and its clients take a while to come back."""
PATIENCE = 300.0
"""How long a replica with no node, or no pod, holds the count. A full cluster or quota must not hold it for good."""

_NAMED_PODS = 3
_UNREAD = Note(WARMING, "it has not been read yet")
_RATE_WARMING = Note("RateWarming", "its counter has not been read for a whole window yet")
_PENDING = Note("PodPending", "it has not started yet")
_NOT_READY = Note("PodNotReady", "it is not ready")
_RESTARTED = Note("PodRestarted", "it has just restarted")
_SLOW = Note("SlowPod", f"it has not answered for over {MAX_AGE:g}s")
_NO_ADDRESS = Note("Unreachable", "it has no IP address")
_NEW_TO_WEIR = (_UNREAD, _RATE_WARMING)
_PASSING = (*_NEW_TO_WEIR, _PENDING, _NOT_READY, _RESTARTED)


class Read(NamedTuple):
    value: float
    time: float
    """When the page arrived, by `time.monotonic()`."""
    whole: bool = True
    """False for a rate over less than its window."""


class Part(NamedTuple):
    """One pod's part of the signal."""

    pod: str
    read: Read | None = None
    doubt: Note | None = None
    """Why the pod may have more work than it shows."""
    holds: bool = True
    """Whether that keeps the count from falling."""


def part_of(name: str, pod: Pod, last: Read | Failure | None, now: float, clock: float) -> Part:
    """`now` is by `time.monotonic()`, and `clock` in seconds since the epoch."""
    if pod.pending:
        return Part(name, None, _PENDING, pod.unschedulable_since is None or clock < pod.unschedulable_since + PATIENCE)
    if not isinstance(last, Read):
        doubt = Note(last.reason, last.message) if last else _UNREAD if pod.address else _NO_ADDRESS
        return Part(name, None, doubt if pod.ready else _NOT_READY)
    if now - last.time > MAX_AGE:
        # Overload slows a server's page too, so its last value still counts. An old 0 does not show that it is idle.
        return Part(name, last if last.value else None, _SLOW)
    if not pod.ready:
        return Part(name, last, _NOT_READY)
    if pod.restarts and clock < pod.ready_since + RESTART_HOLD:
        return Part(name, last, _RESTARTED)
    return Part(name, last, None if last.whole else _RATE_WARMING)


def total_of(parts: Sequence[Part], missing: int, now: float) -> Result:
    """`missing` is how many replicas have no part and hold the count."""
    doubts = [(part.pod, part.doubt) for part in parts if part.doubt and part.holds]
    doubts.sort(key=lambda pair: (pair[1] in _PASSING, pair[0]))  # the broken pods first
    reads = [(part.pod, part.read) for part in parts if part.read]
    value = sum(read.value for _, read in reads)
    notes = [Note(doubt.reason, f"pod {pod}: {doubt.message}") for pod, doubt in doubts[:_NAMED_PODS]]
    if (more := len(doubts) - len(notes)) > 0:
        notes.append(Note("MorePods", f"{more} more of the pods are starting or cannot be read"))
    if missing:
        notes.append(Note("PodsMissing", f"{missing} of the target's replicas have no pod to read"))
    only_new = all(doubt in _NEW_TO_WEIR for _, doubt in doubts)
    # A lower bound keeps the workload awake, and an adapter that has just started must wake none.
    if notes and (not reads or (doubts and only_new and not value)):
        broken = bool(doubts) and doubts[0][1] not in _PASSING
        return Failure(notes[0].reason if broken else WARMING, notes[0].message)
    fresh = [read.time for _, read in reads if now - read.time <= MAX_AGE]
    return Sample(
        value,
        min(fresh or [read.time for _, read in reads], default=now),
        tuple(Series({"pod": pod}, read.value) for pod, read in reads),
        awake=not only_new,
        notes=tuple(notes),
        at_least=bool(notes),
    )
