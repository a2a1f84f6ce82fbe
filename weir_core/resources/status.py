"""What the controller writes: an Autoscaler's status, and the whole of a ScaleProxy."""

from typing import Annotated, Literal

from weir_core.resources.base import Count, Field, Model, Time, keyed_by
from weir_core.resources.busy import Wait
from weir_core.resources.history import Change
from weir_core.resources.learned import Learned
from weir_core.resources.staging import StagingStatus


class Condition(Model):
    type: str
    """Ready, SignalsHealthy, Active, ScalingLimited, ReplicasReady, ObjectiveMet, Staging,
    CutoffReady, BusyReady or ForecastScheduled."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """A stable word for the cause."""
    message: str
    """The cause and the cure."""
    last_transition_time: Time
    """Since when `status` has had this value."""
    observed_generation: int
    """The generation of the spec that it speaks of."""


class Bounds(Model):
    min: Count
    """The floor in force."""
    max: Count
    """The ceiling in force."""
    min_reason: str
    """What sets the floor."""
    max_reason: str
    """What sets the ceiling."""


class ScheduleFloor(Model):
    replicas: Count
    """The floor that a schedule set."""
    until: Time | None = None
    """One scale-down window after it ended. Unset while it is in force."""


class Timers(Model):
    quiet_since: Time | None = None
    """Since when no signal has been awake."""
    idle: bool | None = None
    """Whether `idle.after` has passed since."""
    had_data: tuple[str, ...] | None = None
    """While idle, the signals with `onEmpty: Zero` that had data when the last pods were removed."""
    schedule_floors: tuple[ScheduleFloor, ...] | None = None
    """The floors of schedules that are open, or closed less than one scale-down window ago."""
    unknown_since: Time | None = None
    """Since when a signal has had no value, Warming included."""
    failing_since: Time | None = None
    """Since when a signal has been failing."""
    fallback: bool | None = None
    """Whether the fallback is in force."""
    hold_replicas: Count | None = None
    """A floor that stands in for the HPA's empty scale-down window."""
    hold_until: Time | None = None
    """When it is lifted. Unset while its cause lasts."""
    handover_until: Time | None = None
    """After an adoption or a pause, until when the count may not fall."""
    partition_limit: Count | None = None
    """The ceiling that the partitions set."""
    fewer_partitions_since: Time | None = None
    """Since when they have called for a lower one."""
    hpa_deleted: Time | None = None
    """When the HPA was deleted for a new target. The next is made once the HPA controller has forgotten it."""


class Delay(Model):
    signal: str = ""
    """The signal that is furthest into its `maxDelay`."""
    max_delay: str = ""
    """Its objective."""
    oldest: str | None = None
    """How long its oldest unread record has waited, roughly, as `<15s` or `>2m2s`. Unset while that is unknown."""
    share: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """The same as a share of `maxDelay`, rounded up. Within the objective it is the peak of the last minutes."""
    time: Time | None = None
    """When it last changed."""


class AutoscalerStatus(Model):
    observed_generation: int | None = None
    """The generation of the spec that was last looked at."""
    target: str | None = None
    """What is scaled, as KIND/NAME."""
    hpa_name: str | None = None
    """The HPA that Weir made."""
    replicas: Count | None = None
    """The target's count."""
    ready_replicas: Count | None = None
    """Its pods that are Ready, or its tasks that are running."""
    delay: Delay | None = None
    """With `maxDelay`, a coarse form of the delay. The exact one is in the Reading."""
    recommendation: Count | None = None
    """In Preview, the count that Weir would set."""
    original_replicas: Count | None = None
    """The count that Weir found when it took the target over."""
    bounds: Bounds | None = None
    """The bounds in force."""
    timers: Timers | None = None
    """What the controller must not forget over a restart."""
    staging: StagingStatus | None = None
    """Where a staged change stands."""
    busy_waits: tuple[Wait, ...] | None = None
    """Under `busy`, the lower counts that wait for pods to be idle."""
    learned: tuple[Learned, ...] | None = None
    """What has been learned for each signal with `maxDelay`."""
    history: tuple[Change, ...] | None = None
    """The last 30 changes of the count, oldest first."""
    recorded_replicas: Count | None = None
    """The count that `history` has reached. A new leader records any other as a change."""
    conditions: Annotated[tuple[Condition, ...], Field(json_schema_extra=keyed_by("type"))] = ()
    """How it is doing. Live values are in its Reading."""


class ScaleProxySpec(Model):
    replicas: Count
    """The count that the HPA wants."""


class TaskCounts(Model):
    configured: Count
    """The connector's `tasks.max`."""
    created: Count
    """The tasks that the connector has made."""
    running: Count
    """Those of them that are RUNNING."""


class ScaleProxyStatus(Model):
    replicas: Count | None = None
    """The real count, less the pods that are cut off."""
    ready_replicas: Count | None = None
    """Under `staging`, those of them that are Ready, where an input's wish depends on it."""
    selector: str | None = None
    """A selector that matches no pod; the HPA insists on one."""
    pod_selector: str | None = None
    """In Preview and under `staging`, the selector of the workload's real pods."""
    tasks: TaskCounts | None = None
    """A connector's tasks."""
    connector: str | None = None
    """The connector's name, unless this is a preview."""
    worker: str | None = None
    """The worker that runs the connector itself. It tells when two URLs lead to one connector."""
