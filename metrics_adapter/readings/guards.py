"""An Autoscaler's guards, as its Reading and its summary show them. They wish for nothing, and wake nothing."""

from collections.abc import Iterator

from metrics_adapter.catalog.binding import result_of
from metrics_adapter.catalog.catalog import Entry
from metrics_adapter.sources.base import Failure, Result
from metrics_adapter.sources.consumers import of_consumers
from weir_core.resources.staging import Guard
from weir_core.summary import BREACHED, WITHIN_LIMIT


def guard_results(entry: Entry, now: float) -> Iterator[tuple[Guard, Result]]:
    if entry.bound:
        for guard, binding in zip(entry.bound.plan.guards, entry.bound.guards, strict=True):
            yield guard, of_consumers(result_of(binding, now), None)


def guard_state(guard: Guard, result: Result) -> str:
    if isinstance(result, Failure):
        return result.reason
    if result.at_least and not (guard.limit.max is not None and result.value > guard.limit.max):
        return "AtLeast"
    return BREACHED if guard.limit.breached_by(result.value) else WITHIN_LIMIT
