"""What the controller writes: an Autoscaler's status, and the whole of a ScaleProxy."""

from typing import Annotated, Literal

from weir_core.resources.base import Count, Field, Model

Timestamp = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Condition(Model):
    type: str
    """Ready, SignalsHealthy, Active or ScalingLimited."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """A stable word for the cause."""
    message: str
    """The cause and the cure."""
    last_transition_time: Timestamp
    """Since when `status` has had this value."""
    observed_generation: int
    """The generation of the spec that it speaks of."""


class AutoscalerStatus(Model):
    observed_generation: int | None = None
    """The generation of the spec that was last looked at."""
    target: str | None = None
    """What is scaled, as KIND/NAME."""
    hpa_name: str | None = None
    """The HPA that Weir made."""
    conditions: Annotated[
        tuple[Condition, ...],
        Field(json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}),
    ] = ()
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
    """The real count."""
    selector: str | None = None
    """A selector that matches no pod; the HPA insists on one."""
    tasks: TaskCounts | None = None
    """A connector's tasks."""
    worker: str | None = None
    """The worker that runs the connector itself. It tells when two URLs lead to one connector."""
