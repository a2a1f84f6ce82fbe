"""An Autoscaler's `busy`, and how long a scale-down has waited for pods with work."""

from weir_core.resources.base import Count, DnsLabel, Duration, Field, Model, Time

POD_LABEL = "pod"
SOURCES_BY_POD = ("scrape", "prometheus")
"""The sources whose samples can have a series for each pod."""


class Busy(Model):
    signal: DnsLabel
    """A signal with a series for each pod, under the label `pod`. A pod is idle at 0. It needs no target."""
    max_wait: Duration = Field(3600.0, json_schema_extra={"default": "1h"})
    """The longest that a scale-down waits for a pod that is not idle."""


class Wait(Model):
    outlined = True

    replicas: Count
    """The count that is waiting to be set."""
    since: Time
    """When `maxWait` began for it."""
    held: bool | None = None
    """Whether a pod that was not idle has stood in its way."""
