"""An Autoscaler's `staging`, and where a staged change stands."""

from typing import Annotated, Any, ClassVar, Literal

from weir_core.resources.access import ConnectionRef
from weir_core.resources.base import (
    Count,
    DnsLabel,
    Duration,
    Field,
    Model,
    Quantity,
    Rule,
    Time,
    keyed_by,
    unique_names,
)
from weir_core.resources.registry import SOURCES
from weir_core.resources.signal import Question, standalone_rules

MAX_GUARDS = 8
CUTOFF_KINDS = ["Deployment", "StatefulSet"]


def _a_second_or_more(field: str) -> Rule:
    return Rule(
        f"{field} must be at least 1s",
        f"!has(self.{field}) || duration(self.{field}) >= duration('1s')",
        lambda model: getattr(model, field) >= 1,
        field,
    )


class Pace(Model):
    percent: Annotated[int, Field(ge=1, le=100, strict=True)]
    """How much of the whole gap each step closes, rounded up to whole pods."""
    interval: Duration
    """The least time between two steps."""

    rules = (_a_second_or_more("interval"),)


class Cutoff(Model):
    observation: Duration = Field(300.0, json_schema_extra={"default": "5m"})
    """How long a pod stays running, out of its Services, before it is removed."""

    rules = (_a_second_or_more("observation"),)


class Limit(Model):
    max: Quantity | None = None
    """A value above this is a breach."""
    min: Quantity | None = None
    """A value below this is a breach."""

    schema_extra: ClassVar[dict[str, Any]] = {"minProperties": 1}  # CEL cannot see an untyped quantity
    rules = (
        Rule("set max, min or both", None, lambda it: (it.max, it.min) != (None, None)),
        Rule("min must not be above max", None, lambda it: None in (it.min, it.max) or it.min <= it.max, "min"),
    )

    def breached_by(self, value: float) -> bool:
        return (self.max is not None and value > float(self.max)) or (self.min is not None and value < float(self.min))


class Guard(Question):
    name: DnsLabel
    """Unique among the guards."""
    connection_ref: ConnectionRef | None = None
    """The system to ask. Every source but `cron`, `pods` and `scrape` needs one."""
    limit: Limit
    """The values that are healthy, in the source's own unit."""
    action: Literal["Pause", "Rollback"] = "Pause"
    """What a breach does to a scale-down. Rollback returns to the count at which it began."""
    cool_down: Duration = Field(300.0, json_schema_extra={"default": "5m"})
    """How long the change stays paused after the breach has ended."""
    hold_scale_up: bool = False
    """Pause a scale-up too, above the floor. For what more pods make worse, like a database's connections."""

    rules = standalone_rules("a guard")
    # The CRD has each query in full under `signals`, and no room for it twice. A rule looks into Kafka's.
    schema_extra: ClassVar[dict[str, Any]] = {"opaqueFields": [s.key for s in SOURCES.values() if s.name != "kafka"]}


class Staging(Model):
    scale_up: Pace | None = None
    """The pace of a rise. Without it, a rise is immediate."""
    scale_down: Pace | None = None
    """The pace of a fall. Without it, a fall is immediate."""
    cutoff: Cutoff | None = None
    """Take pods out of their Services for a while before they are removed."""
    guards: Annotated[tuple[Guard, ...], Field(max_length=MAX_GUARDS, json_schema_extra=keyed_by("name"))] = ()
    """Signals with a limit, whose breach pauses a change or rolls it back."""

    rules = (
        Rule(
            "set scaleUp, scaleDown, cutoff or guards",
            "has(self.scaleUp) || has(self.scaleDown) || has(self.cutoff) || "
            "(has(self.guards) && size(self.guards) > 0)",
            lambda staging: bool(staging.scale_up or staging.scale_down or staging.cutoff or staging.guards),
        ),
        unique_names("guards"),
    )


class Breach(Model):
    guard: str
    """The guard's name."""
    cool_down_until: Time | None = None
    """Unset while the breach lasts."""


class StagingStatus(Model):
    in_service: Count | None = None
    """The target's count, less the pods that are cut off."""
    cut_off: Count | None = None
    """The pods that are running out of their Services."""
    from_replicas: Count | None = None
    """During a change, the count in service when the HPA last changed its wish."""
    to_replicas: Count | None = None
    """During a change, that wish."""
    rollback_replicas: Count | None = None
    """During a scale-down, the count at which it began."""
    last_step_up: Time | None = None
    """When the count last took a step up."""
    last_step_down: Time | None = None
    """When it last took a step down."""
    next_step: Time | None = None
    """When the next step is due, unless something holds it."""
    next_removal: Time | None = None
    """When the first of the pods that are cut off has been observed for long enough."""
    breaches: tuple[Breach, ...] | None = None
    """The guards that are breached or cooling down."""
