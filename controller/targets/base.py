"""What every kind of target can do, and what it is given to do it with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from controller.runtime.conditions import Cause, Finding
from controller.runtime.objects import Autoscaler, Progress
from controller.runtime.signals import SignalState
from controller.runtime.status import Report
from controller.targets.conflicts import WriterConflict
from controller.targets.decision import Count, Plan, Situation
from controller.targets.driver import ConnectorDriver
from controller.targets.journal import Journal
from controller.targets.pod_order import PodOrder
from controller.targets.pods import Pod
from controller.targets.proxies import Proxies
from controller.targets.scales import Scale
from weir_core.inputs import Input, inputs_of
from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import AutoscalerSpec, ScaleTargetRef
from weir_core.resources.status import AutoscalerStatus, ScaleProxyStatus
from weir_core.resources.stored import Stored


class NotYetError(Exception):
    """A first answer is on its way, and another reconcile will follow it."""


@dataclass(slots=True)
class BusyState:
    """What is kept during a scale-down under `busy`."""

    idle_since: Mapping[str, float] = field(default_factory=dict)
    marked: bool = False
    """Some pod may have a mark."""
    refused: bool = False
    """The last marks could not be written."""


@dataclass(slots=True)
class TargetState:
    """What the leader keeps of one Autoscaler's target. Losing it costs a few reads; timers are in the status."""

    first_seen: float
    uid: str = ""
    plan: Plan | None = None
    """The last that was carried out."""
    scale: Scale | None = None
    scale_basis: object = None
    """What was true when `scale` was read. Once that changes, it is read again."""
    written: int | None = None
    """The count that the controller last wrote itself, until the HPA reports it."""
    staged_at: int | None = None
    """Under `staging`, the count at which the controller last left the workload."""
    driver: ConnectorDriver | None = None
    journal: Journal | None = None
    """From the first decision on, except in Preview."""
    conflict: WriterConflict = field(default_factory=WriterConflict)
    busy: BusyState = field(default_factory=BusyState)

    def saw_target(self, uid: str) -> None:
        """A workload that was made anew starts at its manifest's count, which is no reset."""
        if self.uid not in ("", uid):
            self.conflict, self.written, self.staged_at = WriterConflict(), None, None
        self.uid = uid

    def hpa_moved(self, old: Progress, new: Progress, now: float) -> None:
        """The HPA reports the count that it found. If that is not the one it left, someone else wrote it."""
        # An edit of its metrics can change the last field, with no new rescale.
        if self.journal and new.rescale and new.rescale[:-1] != (old.rescale and old.rescale[:-1]):
            self.journal.hpa_rescaled(new.rescale, now)
        if (old.current, old.last_scaled) == (new.current, new.last_scaled) or not old.reads_target:
            return
        if new.current == self.written:
            self.written = None
        elif new.current != old.desired and self.driver is None and self.staged_at is None:
            self.conflict.saw_reset(new.current, now)


@dataclass(frozen=True)
class Context:
    """One pass over one Autoscaler."""

    autoscaler: Autoscaler
    status: AutoscalerStatus
    signals: SignalState
    state: TargetState
    report: Report

    @property
    def stored(self) -> Stored[AutoscalerSpec]:
        return self.autoscaler.stored

    @property
    def spec(self) -> AutoscalerSpec:
        """Raises InvalidError if the spec is invalid."""
        return self.stored.spec

    @property
    def ref(self) -> ScaleTargetRef:
        """Only for a workload."""
        assert self.spec.scale_target_ref is not None
        return self.spec.scale_target_ref

    @property
    def journal(self) -> Journal:
        """Only once a decision is being carried out, and not in Preview."""
        assert self.state.journal is not None
        return self.state.journal

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return inputs_of(self.spec)


@dataclass(frozen=True)
class StagedView:
    """A staged workload and its pods."""

    scale: Scale
    order: PodOrder
    pods: Sequence[Pod] = ()
    ready: int | None = None
    """Only where some input's wish depends on it."""
    cutoff: Finding | None = None
    workload: Document | None = None
    """Only under a cutoff, like `pods`."""

    def proxy_status(self, in_service: int) -> ScaleProxyStatus:
        ready = None if self.ready is None else min(self.ready, in_service)
        return ScaleProxyStatus(replicas=in_service, ready_replicas=ready, pod_selector=self.scale.selector or None)


@dataclass(frozen=True)
class Observation:
    real: int
    count: Count
    purpose: str = ""
    """What its proxy stands for, if it needs one."""
    proxy_status: ScaleProxyStatus | None = None
    staged: StagedView | None = None


class Decision(NamedTuple):
    observed: Observation
    situation: Situation
    plan: Plan


class Target(ABC):
    """One object serves all targets of its kind, and keeps what it knows of each in that one's TargetState.

    The methods are in the order of a pass. They raise WeirError, and `observe` also NotYetError.
    """

    def __init__(self, proxies: Proxies) -> None:
        self._proxies = proxies

    @abstractmethod
    async def observe(self, context: Context) -> Observation: ...

    def count_to_set(self, decision: Decision) -> int | None:
        """A count that the controller must write itself, since the HPA would not."""
        return decision.plan.replicas

    async def set_count(self, context: Context, old: int, new: int, plan: Plan) -> None:
        """Write that count where the HPA reads it."""
        await self._proxies.set_replicas(context.stored, new)

    @abstractmethod
    async def apply(self, context: Context, decision: Decision, count: int) -> None:
        """With the HPA in place and `count` where it reads it, bring the real thing into line."""

    async def trouble(self, context: Context, now: float) -> Cause | None:
        """What keeps the HPA's decisions from taking effect."""
        return None


def describe(spec: AutoscalerSpec) -> str:
    if spec.connector:
        return f"{'KafkaConnector' if spec.connector.strimzi else 'Connector'}/{spec.connector.connector_name}"
    assert spec.scale_target_ref is not None
    return f"{spec.scale_target_ref.kind}/{spec.scale_target_ref.name}"
