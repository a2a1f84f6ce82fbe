"""A signal's `forecast`: how far ahead to scale, and when Weir's job predicts. The job itself cannot be chosen."""

import re
from typing import Annotated, Any

from weir_core.cron import check_expression
from weir_core.duration import format_duration
from weir_core.resources.base import AfterValidator, Duration, Field, FieldError, Model

_HOUR = 3600.0
_LIMITS = {
    "lead": (0.0, 24 * _HOUR),
    "history": (72 * _HOUR, 2160 * _HOUR),
    "horizon": (600.0, 168 * _HOUR),
    "step": (60.0, _HOUR),
}
_MOST_STEPS = {"history": 11_000, "horizon": 4000}
"""What Prometheus gives for one range query, and what fits in a forecast's ConfigMap."""


def _check_schedule(expression: str) -> str:
    fields = check_expression(expression).upper().split()
    if len(fields) == 6:
        raise ValueError("a CronJob's schedule has five fields, with no seconds; write it like '17 * * * *'")
    if len(fields) == 5 and ("L" in fields[2] or re.search(r"[L#]|(?<!/)7", fields[4])):
        raise ValueError("a CronJob's schedule has no L or #, and its Sunday is 0")
    return " ".join(expression.split())


def _default(seconds: float) -> Any:
    return Field(seconds, json_schema_extra={"default": format_duration(seconds)})


class Forecast(Model):
    lead: Duration = _default(300.0)
    """How long before the predicted load its replicas are asked for, up to 24h: the time that one takes to start."""
    own_job: Annotated[bool, Field(strict=True)] = False
    """A job of your own writes the forecast's ConfigMap, so Weir makes no CronJob."""
    schedule: Annotated[str, Field(min_length=1, max_length=256), AfterValidator(_check_schedule)] | None = None
    """When Weir's job runs, as a cron expression in UTC. Hourly by default, at a minute that differs by signal."""
    history: Duration = _default(672 * _HOUR)
    """How much of the past the job reads: 72h to 2160h, at least 66h more than `horizon`, at most 11,000 steps."""
    horizon: Duration = _default(6 * _HOUR)
    """How far the job predicts: 10m to 168h, at most 4,000 steps. Keep it above `lead` plus the gap between runs."""
    step: Duration = _default(300.0)
    """The time between two points, of the history and of the forecast: 1m to 1h, and a whole fraction of a day."""

    def check(self) -> None:
        for name, (least, most) in _LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise FieldError(name, f"must be between {format_duration(least)} and {format_duration(most)}")
        if self.step % 1 or 24 * _HOUR % self.step:
            raise FieldError("step", "must divide a day into equal parts of whole seconds, like 5m or 1h")
        for name, steps in _MOST_STEPS.items():
            if getattr(self, name) > steps * self.step:
                longest = format_duration(steps * self.step)
                raise FieldError(name, f"must be at most {steps:,} steps ({longest}); shorten it or lengthen step")
        if self.own_job and self.schedule:
            raise FieldError("schedule", "is for Weir's job; leave it out with ownJob")
        if not self.own_job and self.horizon < self.lead + self.step:
            raise FieldError("horizon", "must be at least one step longer than lead")
