"""What is asked of a Sizer, and what it answers."""

from typing import NamedTuple

HOT_PARTITION = "HotPartition"
STUCK_RECORD = "StuckRecord"
SINK_SATURATED = "SinkSaturated"
PARTITION_LIMIT = "PartitionLimit"
NO_CONSUMERS = "NoConsumers"


class Goal(NamedTuple):
    max_delay: float
    replica_throughput: float | None = None
    """Learned when None."""
    consumers_per_replica: int = 1
    connector: bool = False
    concurrency: int = 1
    """How many of a queue's items one replica works on at once."""
    jobs: bool = False
    """The replicas are Jobs, which end by themselves."""


class Sizing(NamedTuple):
    replicas: int
    """For the HPA, with a target of 1."""
    limit: str
    """Why more replicas would not help, or empty."""
    message: str
    details: dict[str, float]
    delay: float = 0.0
    """For how many seconds the oldest record that no consumer has begun has waited."""
