"""NATS Streaming, by its monitoring endpoint."""

from typing import Annotated

from weir_core.resources.access import HttpSystem
from weir_core.resources.base import Field
from weir_core.resources.declaration import METADATA_AUTH, Declaration, Mapped, Query, Trigger
from weir_core.sources.nats import monitoring_url

Name = Annotated[str, Field(min_length=1, max_length=255)]


class StanSystem(HttpSystem):
    """The monitoring endpoint of a NATS Streaming server."""


class StanQuery(Query):
    """The messages of a NATS Streaming channel that a durable queue group has not been sent."""

    channel: Name
    """The channel's name."""
    durable_name: Name
    """The subscription's durable name."""
    queue_group: Name
    """The queue group's name."""


def map_trigger(trigger: Trigger) -> Mapped:
    url, tls = monitoring_url(trigger, METADATA_AUTH), trigger.tls_if_enabled()
    query = {"channel": trigger.required("subject")} | {
        key: trigger.required(key) for key in ("durableName", "queueGroup")
    }
    threshold, activation = trigger.number("lagThreshold", default=10), trigger.number("activationLagThreshold")
    return Mapped({"url": url, "tls": tls if url.startswith("https") else None}, query, threshold, activation)


SOURCE = Declaration(
    system=StanSystem,
    query=StanQuery,
    tested_against="A stand-in that follows NATS Streaming's source",
    unit="messages",
    is_queue=True,
    keda_types=("stan",),
    map_trigger=map_trigger,
)
