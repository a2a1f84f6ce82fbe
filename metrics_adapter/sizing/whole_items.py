"""The rule treats work as a fluid. These are its corrections for a queue whose items are few or slow."""

import math

from metrics_adapter.sizing.arrivals import Rates
from metrics_adapter.sizing.goal import Goal
from metrics_adapter.sizing.queue_meter import QueueMeter
from metrics_adapter.sizing.rule import Plant
from metrics_adapter.sizing.timing import SLOW

_SURE_SILENCE, _UNSURE_SILENCE = 3.0, 0.5
_STALL = 20.0
"""A shorter silence overturns no measurement."""


def throughput_despite(silence: float, throughput: float, concurrency: int, *, sure: bool) -> float:
    """A worker that has finished nothing for a time is no faster than that allows, and may be only halfway."""
    if not silence or (sure and silence < _STALL):
        return throughput
    return min(throughput, concurrency * (_SURE_SILENCE if sure else _UNSURE_SILENCE) / silence)


def with_spare(rates: Rates, plant: Plant) -> Rates:
    """Items that come by chance bunch up. There is to be room for two more in each maxDelay, if that many come."""
    spare = min(2 / plant.max_delay, math.sqrt(rates.mean * plant.throughput), rates.mean)
    return rates._replace(noise=max(rates.noise, spare))


def corrected(wanted: int, replicas: int, queue: QueueMeter, goal: Goal, plant: Plant, rates: Rates) -> int:
    """No replica is added that would find nothing to take, and none goes that is in the middle of a slow item."""
    each = goal.concurrency / plant.throughput
    coming = 0.0 if goal.jobs else min(rates.lasting, rates.mean) * plant.horizon
    useful = math.ceil(queue.busy + (queue.waiting + coming) / goal.concurrency - 1e-9)
    wanted = min(wanted, useful if goal.jobs else max(replicas, useful))
    if each < SLOW:
        return wanted
    # No busy replica need finish before a new one could start, so an item that cannot wait for longer gets its own.
    due = queue.older_than(max(plant.max_delay - plant.horizon, 0.0)) if each > plant.horizon else 0.0
    return max(wanted, math.ceil(queue.busy + due / goal.concurrency - 1e-9))
