"""The former names of what is in `queries`."""

from metrics_adapter.catalog.queries import WARMING, is_awake
from metrics_adapter.catalog.queries import Queries as Probes
from metrics_adapter.catalog.queries import RunningQuery as Probe

__all__ = ["WARMING", "Probe", "Probes", "is_awake"]
