"""What the adapter has learned about the consumers of one signal with `target.maxDelay`."""

from typing import Annotated

from weir_core.resources.base import Field, Model, PositiveCount, Time

_Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Learned(Model):
    """What takes too long to learn again after a restart. Every adapter replica reads it."""

    signal: str = ""
    """The signal's name."""
    basis: str = ""
    """A digest of what was measured. The entry is ignored once the signal measures something else."""
    time: Time | None = None
    """When this entry last changed."""
    replica_throughput: _Rate | None = None
    """Records a second that one busy replica handles. Only a lower bound while `measured` is absent."""
    measured: Time | None = None
    """When a backlog last showed the throughput."""
    probe_interval: _Seconds | None = None
    """Seconds after `measured` at which fewer replicas are tried, in case that the consumer has become faster."""
    commit_interval: _Seconds | None = None
    """Seconds between a partition's commits."""
    startup: _Seconds | None = None
    """Seconds from a scale-out until the new replicas have joined the group."""
    pause: _Seconds | None = None
    """Seconds for which a rescale stops the group."""
    ceiling: PositiveCount | None = None
    """The count past which more replicas brought no more throughput."""
    ceiling_throughput: _Rate | None = None
    """Records a second that the whole group handled at the ceiling."""
    ceiling_expires: Time | None = None
    """When more replicas than the ceiling may be tried again."""
