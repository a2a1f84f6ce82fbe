"""`status.history`: the last changes of a count, each with its cause."""

from collections.abc import Sequence
from typing import Annotated

from weir_core.duration import format_duration
from weir_core.resources.base import Count, Field, Model, Time

KEPT = 30

SIGNAL = "Signal"
FORECAST = "Forecast"
PROBE = "Probe"
WOKEN = "Woken"
IDLE = "Idle"
PAUSED = "Paused"
SCHEDULE = "Schedule"
FALLBACK = "Fallback"
ROLLED_BACK = "RolledBack"
NOT_READY = "NotReady"
EXTERNAL = "External"
FINISHED = "Finished"
MEMBER_JOINED = "MemberJoined"
MEMBER_LEFT = "MemberLeft"
UNKNOWN = "Unknown"
"""A bound that forces a change gives its own word, as in `status.bounds`."""
PODS_BUSY = "PodsBusy"

_CAUSES = {
    SIGNAL: "the count followed its signals",
    FORECAST: "a forecast asked for it",
    PROBE: "fewer replicas are tried, to measure their throughput",
    WOKEN: "a signal is awake",
    IDLE: "no signal is awake",
    PAUSED: "it is paused at that count",
    SCHEDULE: "a schedule set the count",
    FALLBACK: "a signal is unknown, and the fallback is in force",
    ROLLED_BACK: "a guard was breached",
    NOT_READY: "the Autoscaler is not Ready, and does not leave its target at zero",
    EXTERNAL: "someone else set the count",
    FINISHED: "the Jobs have ended",
    MEMBER_JOINED: "it joined the fleet",
    MEMBER_LEFT: "it left the fleet",
    UNKNOWN: "the cause was not seen",
    "MinReplicas": "the count was brought to minReplicas",
    "MaxReplicas": "the count was brought to maxReplicas",
    "PartitionLimit": "the partitions give work to no more replicas",
    "TaskLimit": "the connector starts no more tasks",
    "OutageHold": "the count is held after a signal was unknown",
    "ScheduleEnded": "a schedule has ended",
}

_Number = Annotated[float, Field(allow_inf_nan=False)]


class Change(Model):
    """One change of the count."""

    outlined = True

    number: Annotated[int, Field(ge=1)] | None = None
    """1 for the object's first change, and one more for each later one."""
    time: Time
    """When it was made, or else when it was first seen."""
    from_replicas: Annotated[Count, Field(alias="from")]
    """The count before."""
    to_replicas: Annotated[Count, Field(alias="to")]
    """The count after."""
    reason: str
    """A stable word for the cause."""
    by: str | None = None
    """The schedule, the guard, or the other writer's field manager."""
    member: str | None = None
    """In a fleet, the member whose count changed."""
    signal: str | None = None
    """The signal with the largest wish. For a fallback, the one that is unknown."""
    value: _Number | None = None
    """Its value."""
    target: _Number | None = None
    """Its target: `averageValue`, `value`, or `maxDelay` in seconds."""
    wish: Count | None = None
    """The count that it asked for."""
    limit: str | None = None
    """What kept the count from that wish."""
    arrival_rate: _Number | None = None
    """For `maxDelay`, the records that arrived each second."""
    throughput: _Number | None = None
    """For `maxDelay`, the records that one replica handles each second."""
    delay: _Number | None = None
    """For `maxDelay`, the seconds for which the oldest record had waited."""
    waited: Count | None = None
    """Under `busy`, the seconds for which pods that were not idle held this change back."""
    interrupted: Count | None = None
    """Under `busy`, the pods that were removed after `maxWait` although they were not idle."""

    @property
    def cause(self) -> str:
        """The reason and its numbers, for people."""
        parts = [_CAUSES.get(self.reason, self.reason) + (f" ({self.by})" if self.by else "")]
        if self.signal:
            parts.append(self._measured())
        if self.limit:
            parts.append(f"limited by {self.limit}")
        if self.waited:
            parts.append(f"waited {format_duration(self.waited)} for busy pods")
        if self.interrupted:
            parts.append(f"maxWait had passed, and {self.interrupted} of the pods were not idle")
        return (f"member {self.member}: " if self.member else "") + "; ".join(parts)

    def _measured(self) -> str:
        if self.value is None:
            return f"{self.signal} had no value" if self.reason == FALLBACK else f"the signal was {self.signal}"
        facts = [f"{self.signal} was {self.value:.10g}"]
        if self.target is not None and self.delay is not None:
            facts.append(f"with a delay of {format_duration(self.delay)} against {format_duration(self.target)}")
        elif self.target is not None:
            facts[0] += f" against a target of {self.target:.10g}"
        if self.arrival_rate is not None:
            facts.append(f"{self.arrival_rate:.10g}/s arriving")
        if self.throughput is not None:
            facts.append(f"{self.throughput:.10g}/s a replica")
        return ", ".join(facts) + ("" if self.wish is None else f", and asked for {self.wish}")


def last_number(history: Sequence[Change] | None) -> int:
    return (history[-1].number or 0) if history else 0


def appended(history: Sequence[Change] | None, changes: Sequence[Change]) -> tuple[Change, ...] | None:
    numbered = (change.model_copy(update={"number": n}) for n, change in enumerate(changes, last_number(history) + 1))
    return (*(history or ()), *numbered)[-KEPT:] or None


def after(history: Sequence[Change] | None, number: int) -> list[Change]:
    return [change for change in history or () if (change.number or 0) > number]
