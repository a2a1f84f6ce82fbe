"""Liiklus: the lag of a consumer group."""

from typing import Annotated

from weir_core.resources.base import Count, Field
from weir_core.resources.declaration import Declaration, Mapped, Query, Trigger
from weir_core.resources.values import SecretValue
from weir_core.sources.grpc import GrpcServer, map_address

Name = Annotated[str, Field(min_length=1, max_length=255)]


class LiiklusSystem(GrpcServer):
    """A Liiklus gateway, by gRPC."""

    bearer_token: SecretValue | None = None
    """A token, if the gateway asks for one."""


class LiiklusQuery(Query):
    """The records of a Liiklus topic that a group has not acknowledged."""

    topic: Name
    """The topic's name."""
    group: Name
    """The group's name."""
    group_version: Count = 0
    """The group's version."""

    @property
    def partitions_per_replica(self) -> int:
        return 1


def map_trigger(trigger: Trigger) -> Mapped:
    version = trigger.integer("groupVersion") or None
    query = {"topic": trigger.required("topic"), "group": trigger.required("group"), "groupVersion": version}
    threshold, activation = trigger.number("lagThreshold", default=10), trigger.number("activationLagThreshold")
    return Mapped(map_address(trigger, "address"), query, threshold, activation)


SOURCE = Declaration(
    system=LiiklusSystem,
    query=LiiklusQuery,
    tested_against="A stand-in that follows Liiklus' gRPC service",
    unit="records",
    is_queue=True,
    keda_types=("liiklus",),
    map_trigger=map_trigger,
)
