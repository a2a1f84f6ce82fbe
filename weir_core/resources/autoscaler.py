"""Autoscaler: what to scale, on which signals, within which bounds."""

from typing import Annotated

from weir_core.resources.base import Field, Model, ObjectName, PositiveCount, Rule, exactly_one_of
from weir_core.resources.connection import ConnectionRef
from weir_core.resources.native import ApiVersion, Behavior, NativeMetric, PathSegment
from weir_core.resources.signal import Signal

MAX_SIGNALS = 32


class ScaleTargetRef(Model):
    api_version: ApiVersion = "apps/v1"
    """Its group and version."""
    kind: PathSegment = "Deployment"
    """Any kind with a `/scale` subresource."""
    name: PathSegment
    """Its name, in this namespace."""


class ConnectorRef(Model):
    connection_ref: ConnectionRef
    """A `kafkaConnect` Connection."""
    name: Annotated[str, Field(min_length=1, max_length=1024)]
    """The connector's name."""


class HpaOptions(Model):
    name: ObjectName | None = None
    """The HPA's name; the Autoscaler's by default."""
    labels: dict[str, str] | None = None
    """Labels for the HPA. The Autoscaler's own are not copied."""
    annotations: dict[str, str] | None = None
    """Annotations for the HPA."""


class AutoscalerSpec(Model):
    scale_target_ref: ScaleTargetRef | None = None
    """The workload to scale."""
    connector: ConnectorRef | None = None
    """A Kafka Connect connector to scale, in place of `scaleTargetRef`. A replica is then a task."""
    min_replicas: PositiveCount = 1
    """The fewest replicas."""
    max_replicas: PositiveCount
    """The most replicas."""
    signals: Annotated[
        tuple[Signal, ...],
        Field(
            max_length=MAX_SIGNALS,
            json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
        ),
    ] = ()
    """What to measure. The largest wish wins."""
    metrics: Annotated[tuple[NativeMetric, ...], Field(max_length=MAX_SIGNALS)] = ()
    """Native autoscaling/v2 metrics, beside the signals."""
    behavior: Behavior | None = None
    """The HPA's native `behavior`."""
    hpa: HpaOptions | None = None
    """Options for the HPA that Weir makes."""

    rules = (
        exactly_one_of("scale_target_ref", "connector"),
        Rule(
            "minReplicas must not be above maxReplicas",
            "!has(self.minReplicas) || self.minReplicas <= self.maxReplicas",
            lambda spec: spec.min_replicas <= spec.max_replicas,
            "minReplicas",
        ),
        Rule(
            "give at least one signal or metric",
            "(has(self.signals) && size(self.signals) > 0) || (has(self.metrics) && size(self.metrics) > 0)",
            lambda spec: bool(spec.signals or spec.metrics),
            "signals",
        ),
        Rule(
            "two signals have the same name",
            None,  # the list's map key says so
            lambda spec: len({signal.name for signal in spec.signals}) == len(spec.signals),
            "signals",
        ),
        Rule(
            "each signal needs a connectionRef, except a connector's Kafka signal",
            "!has(self.signals) || "
            "self.signals.all(s, has(s.connectionRef) || (has(s.kafka) && has(self.connector)))",
            lambda spec: all(s.connection_ref or (s.kafka and spec.connector) for s in spec.signals),
            "signals",
        ),
        Rule(
            "each Kafka signal of a workload needs kafka.consumerGroup",
            "!has(self.signals) || has(self.connector) || "
            "self.signals.all(s, !has(s.kafka) || has(s.kafka.consumerGroup))",
            lambda spec: bool(spec.connector) or all(not s.kafka or s.kafka.consumer_group for s in spec.signals),
            "signals",
        ),
    )
