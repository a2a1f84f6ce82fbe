"""The parts of autoscaling/v2 that an Autoscaler passes on to its HPA."""

from decimal import Decimal
from typing import Annotated, Literal

from weir_core.resources.base import Field, Model, PositiveCount, PositiveQuantity, Quantity, Rule, exactly_one_of
from weir_core.resources.selector import LabelSelector

PathSegment = Annotated[str, Field(pattern=r"^[^/%]*[^/%.][^/%]*$", max_length=253)]
ApiVersion = Annotated[str, Field(pattern=r"^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9]+$", max_length=317)]


def _matches_type(key: str, field: str, kind: str) -> Rule:
    return Rule(
        f"{key} is needed by, and only by, type {kind}",
        f"has(self.{key}) == (self.type == '{kind}')",
        lambda model: (getattr(model, field) is not None) == (model.type == kind),
        key,
    )


class MetricTarget(Model):
    type: Literal["Utilization", "Value", "AverageValue"]
    """Which of the other fields is set."""
    value: PositiveQuantity | None = None
    """The target for the total."""
    average_value: PositiveQuantity | None = None
    """The target for each replica."""
    average_utilization: PositiveCount | None = None
    """The target as a percentage of the pods' requests."""

    rules = (
        _matches_type("averageUtilization", "average_utilization", "Utilization"),
        Rule(
            "type Value needs value, and type AverageValue needs averageValue",
            None,
            lambda target: (
                (target.value is not None, target.average_value is not None)
                == (target.type == "Value", target.type == "AverageValue")
            ),
        ),
    )

    @property
    def number(self) -> Decimal:
        return self.value or self.average_value or Decimal(self.average_utilization or 1)


class MetricIdentifier(Model):
    name: PathSegment
    """The metric's name."""
    selector: LabelSelector | None = None
    """Narrows the metric's series."""


class DescribedObject(Model):
    api_version: ApiVersion | None = None
    """Its group and version."""
    kind: PathSegment
    """Its kind."""
    name: PathSegment
    """Its name."""


class ResourceMetric(Model):
    name: PathSegment
    """`cpu` or `memory`."""
    target: MetricTarget
    """Utilization or AverageValue."""


class ContainerResourceMetric(ResourceMetric):
    container: PathSegment
    """The container's name."""


class NamedMetric(Model):
    metric: MetricIdentifier
    """Which metric."""
    target: MetricTarget
    """Its target."""


class ObjectMetric(NamedMetric):
    described_object: DescribedObject
    """The object that the metric describes."""


class NativeMetric(Model):
    type: Literal["Resource", "ContainerResource", "Pods", "Object", "External"]
    """Which of the other fields is set."""
    resource: ResourceMetric | None = None
    """A resource of the pods."""
    container_resource: ContainerResourceMetric | None = None
    """A resource of one container of the pods."""
    pods: NamedMetric | None = None
    """A custom metric of each pod."""
    object: ObjectMetric | None = None
    """A custom metric of one object."""
    external: NamedMetric | None = None
    """An external metric."""

    rules = (
        exactly_one_of("resource", "container_resource", "pods", "object", "external"),
        _matches_type("resource", "resource", "Resource"),
        _matches_type("containerResource", "container_resource", "ContainerResource"),
        _matches_type("pods", "pods", "Pods"),
        _matches_type("object", "object", "Object"),
        _matches_type("external", "external", "External"),
        Rule(
            "Resource and ContainerResource take a target of type Utilization or AverageValue, Pods takes "
            "AverageValue, and Object and External take Value or AverageValue",
            "(!has(self.resource) || self.resource.target.type != 'Value') && "
            "(!has(self.containerResource) || self.containerResource.target.type != 'Value') && "
            "(!has(self.pods) || self.pods.target.type == 'AverageValue') && "
            "(!has(self.object) || self.object.target.type != 'Utilization') && "
            "(!has(self.external) || self.external.target.type != 'Utilization')",
            lambda metric: (
                metric.target.type == "AverageValue"
                or (metric.type != "Pods" and metric.of_pods == (metric.target.type == "Utilization"))
            ),
        ),
    )

    @property
    def target(self) -> MetricTarget:
        source = self.resource or self.container_resource or self.pods or self.object or self.external
        assert source is not None
        return source.target

    @property
    def of_pods(self) -> bool:
        return self.type in ("Resource", "ContainerResource", "Pods")


class ScalingPolicy(Model):
    type: Literal["Pods", "Percent"]
    """The unit of `value`."""
    value: PositiveCount
    """The largest change in one period."""
    period_seconds: Annotated[int, Field(ge=1, le=1800, strict=True)]
    """The period."""


class ScalingRules(Model):
    stabilization_window_seconds: Annotated[int, Field(ge=0, le=3600, strict=True)] | None = None
    """How far back the HPA looks for a wish that speaks against the change."""
    select_policy: Literal["Max", "Min", "Disabled"] | None = None
    """Which policy wins."""
    policies: Annotated[tuple[ScalingPolicy, ...], Field(min_length=1, max_length=16)] | None = None
    """Limits on the rate of change."""
    tolerance: Quantity | None = None
    """The relative change to ignore. Clusters without the HPAConfigurableTolerance gate drop it."""


class Behavior(Model):
    scale_up: ScalingRules | None = None
    """Rules for adding replicas."""
    scale_down: ScalingRules | None = None
    """Rules for removing replicas."""
