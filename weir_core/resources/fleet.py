"""FleetAutoscaler: one Autoscaler for each of several clusters, with the bounds split among them."""

from typing import Annotated, Literal

from weir_core.resources.autoscaler import MAX_SIGNALS, AutoscalerSpec
from weir_core.resources.base import (
    Count,
    DnsLabel,
    Duration,
    Field,
    FieldError,
    Model,
    Rule,
    Time,
    keyed_by,
    unique_names,
)
from weir_core.resources.history import Change
from weir_core.resources.shares import Share
from weir_core.resources.signal import UNCONNECTED, Signal, cel_unconnected
from weir_core.resources.status import Condition
from weir_core.resources.values import InSecret

MAX_MEMBERS = 64


class FleetSignal(Signal):
    scope: Literal["Shared", "Local"]
    """Shared: every member sees the same value, and takes its share of the wish. Local: each sees only its own."""

    rules = (
        *Signal.rules,
        Rule("the fleet sets it from the weights", "!has(self.share)", lambda signal: signal.share is None, "share"),
        Rule(
            f"{UNCONNECTED} reads a member's own pods, so it is Local",
            f"!{cel_unconnected('self')} || self.scope == 'Local'",
            lambda signal: not signal.unconnected or signal.scope == "Local",
            "scope",
        ),
        Rule(
            "a target of value scales each member from its own count, so it has no share; "
            "make it Local, or use averageValue",
            None,  # CEL cannot see a quantity
            lambda signal: signal.scope == "Local" or signal.target is None or signal.target.value is None,
            "scope",
        ),
    )


class FleetTemplate(AutoscalerSpec):
    signals: Annotated[tuple[FleetSignal, ...], Field(max_length=MAX_SIGNALS, json_schema_extra=keyed_by("name"))] = ()
    """What to measure, through each member's own Connections. The largest wish wins."""

    rules = (  # type: ignore[assignment]  # it is one longer than the tuple that it extends
        Rule(
            "a connector has one tasks.max and cannot be split; give it an Autoscaler in one cluster",
            "!has(self.connector)",
            lambda spec: spec.connector is None,
            "connector",
        ),
        *AutoscalerSpec.rules,
    )

    def check(self) -> None:
        super().check()
        formula = self.compiled_formula
        scopes = {signal.scope for signal in self.signals if formula and signal.name in formula.signals}
        if len(scopes) > 1:
            raise FieldError("formula.expression", "the signals that it names must be all Shared or all Local")
        if "Shared" in scopes and self.formula and self.formula.target.value is not None:
            raise FieldError("formula.target", "a formula of Shared signals needs averageValue")

    def too_small_for(self, members: int) -> tuple[str, str] | None:
        """The field of a ceiling that cannot give each member a replica, and the cause."""
        ceilings = {"maxReplicas": self.max_replicas} | {
            f"schedules[{index}].maxReplicas": window.max_replicas or 0 for index, window in enumerate(self.schedules)
        }
        cause = f"must be at least the number of members, {members}, since an HPA's maximum is at least 1"
        return next(((field, cause) for field, count in ceilings.items() if 0 < count < members), None)


class Member(Model):
    name: DnsLabel
    """Unique in this fleet. It stands for one cluster: give another cluster another name."""
    kubeconfig: InSecret
    """A kubeconfig whose current context leads to the cluster, with a token or a client certificate in place."""
    weight: Annotated[int, Field(ge=1, le=1_000_000, strict=True)] = 1
    """Its share is this, over the sum of the weights."""


class FleetAutoscalerSpec(Model):
    template: FleetTemplate
    """An Autoscaler's spec, whose counts are those of the whole fleet."""
    members: Annotated[tuple[Member, ...], Field(max_length=MAX_MEMBERS, json_schema_extra=keyed_by("name"))] = ()
    """The clusters. Each gets an Autoscaler with this object's namespace and name."""
    members_from: Literal["List", "ResourceBinding"] = "List"
    """With ResourceBinding, the target's Karmada binding names the clusters, and `members` only describes them."""
    redistribute_after: Duration | None = None
    """Give the share of a member that has been unreachable for this long to the others. It can pass `maxReplicas`."""

    rules = (
        Rule(
            "give at least one member, or set membersFrom",
            "(has(self.members) && size(self.members) > 0) || (has(self.membersFrom) && self.membersFrom != 'List')",
            lambda spec: bool(spec.members) or spec.members_from != "List",
            "members",
        ),
        unique_names("members"),
        Rule(
            "must be at least the number of members, since an HPA's maximum is at least 1",
            "!has(self.members) || (has(self.membersFrom) && self.membersFrom != 'List') || "
            "self.template.maxReplicas >= size(self.members)",
            lambda spec: spec.members_from != "List" or spec.template.max_replicas >= len(spec.members),
            "template.maxReplicas",
        ),
    )

    def check(self) -> None:
        if self.members_from == "List" and (fault := self.template.too_small_for(len(self.members))):
            raise FieldError(f"template.{fault[0]}", fault[1])


class Allotment(Model):
    max_replicas: Count
    """Its part of `maxReplicas`."""
    share: Share
    """Its part of each Shared signal."""
    schedules: dict[str, Count] | None = None
    """Its part of each schedule's `maxReplicas`."""


class MemberStatus(Model):
    name: str
    """The member's name."""
    kubeconfig: InSecret
    """Its Secret, which is needed once more after it has left the spec."""
    weight: int | None = None
    """Unset once it is no longer a member."""
    state: str = "Connecting"
    """Placed, or a stable word for why it is not."""
    message: str | None = None
    """The cause and the cure."""
    unreachable_since: Time | None = None
    """Since when its Autoscaler could not be read."""
    granted: Allotment | None = None
    """What its Autoscaler is given. It is recorded before it is written."""
    held: Allotment | None = None
    """What it may still be using, while a lowering has yet to take effect."""
    replicas: Count | None = None
    """Its count, when last seen."""
    recorded_replicas: Count | None = None
    """Its part of the count that the fleet's `history` has reached."""
    last_change: int | None = None
    """The number of the last entry of its own history that the hub has seen."""
    conditions: tuple[Condition, ...] | None = None
    """Its Autoscaler's conditions, when last seen."""


class FleetAutoscalerStatus(Model):
    observed_generation: int | None = None
    """The generation of the spec that was last looked at."""
    replicas: Count | None = None
    """The sum of the members' counts as last seen. Unset while one has never been seen."""
    min_replicas: Count | None = None
    """The effective minimum while awake: at least one replica for each member."""
    placed: str | None = None
    """How many members have their whole share in force, as PLACED/ALL."""
    members: Annotated[tuple[MemberStatus, ...], Field(json_schema_extra=keyed_by("name"))] = ()
    """The members, and the former ones that are still to be cleaned up."""
    history: tuple[Change, ...] | None = None
    """The last 30 changes of the sum of the members' counts, oldest first."""
    conditions: Annotated[tuple[Condition, ...], Field(json_schema_extra=keyed_by("type"))] = ()
    """Ready, MembersReachable, Balanced and SignalsHealthy."""
