"""The parts of an Autoscaler that move its bounds: idling, schedules and the fallback."""

from decimal import Decimal
from typing import Annotated

from weir_core.cron import check_expression, check_time_zone
from weir_core.resources.base import (
    AfterValidator,
    Count,
    DnsLabel,
    Duration,
    Field,
    Model,
    Quantity,
    Rule,
)
from weir_core.resources.targets import Threshold

Cron = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(check_expression)]
TimeZone = Annotated[str, Field(min_length=1, max_length=64), AfterValidator(check_time_zone)]


class Idle(Model):
    replicas: Count = 0
    """The count while idle."""
    after: Duration = Field(300.0, json_schema_extra={"default": "5m"})
    """How long no signal must have been awake, and no schedule's floor in force."""
    grace_period: Duration | None = None
    """How long after its creation the Autoscaler leaves a running workload up, even if `after` has passed."""
    ignore_behavior: bool = False
    """Go to the idle count in one step once `after` has passed, whatever `behavior.scaleDown` says."""


class Schedule(Model):
    name: DnsLabel
    """Unique in this Autoscaler."""
    start: Cron
    """When the window opens, as a cron expression of five fields, or six with seconds first."""
    end: Cron
    """When it closes."""
    time_zone: TimeZone = "UTC"
    """The IANA time zone of both."""
    min_replicas: Count | None = None
    """The floor while it is open, in place of the spec's. Above 0 it also keeps the workload awake."""
    max_replicas: Count | None = None
    """The ceiling while it is open, in place of the spec's. 0 turns the workload off."""
    priority: Annotated[int, Field(ge=-(2**31), le=2**31 - 1, strict=True)] = 0
    """Where open windows disagree, the higher wins."""

    rules = (
        Rule(
            "set minReplicas, maxReplicas or both",
            "has(self.minReplicas) || has(self.maxReplicas)",
            lambda window: window.min_replicas is not None or window.max_replicas is not None,
        ),
        Rule(
            "minReplicas must not be above maxReplicas",
            "!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas",
            lambda w: w.min_replicas is None or w.max_replicas is None or w.min_replicas <= w.max_replicas,
            "minReplicas",
        ),
        Rule("start and end must differ", "self.start != self.end", lambda window: window.start != window.end, "end"),
    )


class Fallback(Model):
    replicas: Count = 1
    """The floor while a signal is unknown, if the usual one is lower. 0 leaves an idle workload idle."""
    after: Duration = Field(60.0, json_schema_extra={"default": "1m"})
    """How long it must have been unknown."""


class Formula(Model):
    expression: Annotated[str, Field(min_length=1, max_length=2048)]
    """Arithmetic in CEL over the signals' names, with `_` for `-`: `math.greatest(backlog / 10, requests)`.

    `during('START', 'END', 'ZONE')` is true within that cron window.
    """
    target: Threshold
    """What turns its value into a wish for replicas."""
    activation: Quantity = Field(Decimal(0))
    """It is awake above this value."""
