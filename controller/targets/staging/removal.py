"""Under `busy`: how many pods can be removed just now without cutting work short, and which to put first. Pure.

Nobody can name the pods that a workload loses. So its count falls only as far as every pod that its controller could
pick is idle. For a Deployment, a low deletion cost narrows that choice to the idle pods.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from controller.runtime.clock import Clock
from controller.targets.pod_order import PodOrder, cost_of, line_up
from controller.targets.pods import MARK_LASTS, Pod
from weir_core.kube.kinds import Document
from weir_core.resources.busy import Wait

_MOST_WAITS = 16
_SOON, _LATER = 0.5, 2.0
_NEXT_SAMPLE = 15.0
"""For this long after a pod was found idle, the sample that confirms it is looked for often."""

Line = Sequence[Pod | None]


@dataclass(frozen=True)
class Work:
    """A workload, and its pods with the work of each."""

    workload: Document
    pods: Sequence[Pod]
    sampled: float
    """No pod's value is older than this."""


class Fall(NamedTuple):
    by: int
    """How many pods would be removed now, if none had work."""
    goal: int
    """Where the whole change leads."""


@dataclass(frozen=True)
class Removal:
    most: int
    waits: tuple[Wait, ...]
    """Before the removal. Each is for a lower count than the last, and began later."""
    idle_since: Mapping[str, float]
    """By UID, when each pod was first found idle."""
    recheck_at: float
    mark: tuple[Pod, ...] = ()
    unmark: tuple[Pod, ...] = ()
    interrupted: int = 0
    """How many of the pods that go are not known to be idle."""


def plan_removal(
    work: Work,
    fall: Fall,
    max_wait: float,
    waits: Sequence[Wait],
    idle_since: Mapping[str, float],
    now: float,
    *,
    may_mark: bool,
) -> Removal:
    order, clock = line_up(work.workload, work.pods), Clock(now)
    marking = may_mark and not order.by_ordinal and not order.rolling
    line = _by_work(order, work.pods) if marking else _as_it_stands(order, work.pods, _is_idle)
    at_risk = work.pods if order.rolling and fall.by and not order.by_ordinal else line[: fall.by]
    waits = _next_waits(waits, order.replicas, fall, now, held=not all(map(_is_idle, at_risk)))
    overdue = [wait.replicas for wait in waits if not max_wait or clock.reached(wait.since + max_wait)]
    due = min(fall.by, order.replicas - min(overdue, default=order.replicas))
    idle_since = {pod.uid: idle_since.get(pod.uid, now) for pod in work.pods if fall.by and _is_idle(pod)}

    def is_free(pod: Pod | None) -> bool:
        """A second sample must show it idle, so the count falls just after a sample, and not on an old one."""
        return not pod or (_is_idle(pod) and (not pod.running or idle_since.get(pod.uid, math.inf) <= work.sampled))

    chosen = {pod for pod in line[: max(due, min(fall.by, _leading(line, _is_idle)))] if pod and marking}
    if len(work.pods) > order.replicas and not order.rolling:  # the ReplicaSet has yet to act on the last marks
        chosen |= {pod for pod in work.pods if pod.marked}
    mark = tuple(pod for pod in chosen if may_mark and (not pod.marked or now > pod.marked_at + MARK_LASTS / 2))
    unmark = tuple(pod for pod in work.pods if may_mark and pod.marked_at and pod not in chosen)
    # A mark that is about to run out could be gone by the time that the ReplicaSet looks.
    most = 0 if any(pod.marked for pod in mark) else min(fall.by, _removable(order, work.pods, is_free))
    interrupted = 0
    if due > most and not mark and not unmark:
        most, interrupted = due, min(due, sum(not _is_idle(pod) for pod in (at_risk if order.rolling else line[:due])))
    awaited = any(pod and now < idle_since.get(pod.uid, -math.inf) + _NEXT_SAMPLE for pod in line[: fall.by])
    clock.reached(now + (_SOON if most or mark or unmark or awaited else _LATER if fall.by or chosen else math.inf))
    if most:
        return Removal(most, waits, idle_since, clock.next, interrupted=interrupted)
    return Removal(0, waits, idle_since, clock.next, mark, unmark)


def _is_idle(pod: Pod | None) -> bool:
    return pod is None or pod.work == 0


def _leading(line: Line, test: Callable[[Pod | None], bool]) -> int:
    return sum(1 for _ in takewhile(test, line))


def _missing(order: PodOrder) -> list[Pod | None]:
    return [pod for pod in order.line or () if pod is None]


def _by_work(order: PodOrder, pods: Sequence[Pod]) -> Line:
    """The best order that deletion costs can bring about."""
    ranked = sorted(pods, key=lambda p: (p.rank, p.work > 0, not p.marked, p.work, cost_of(p.cost), -p.created, p.name))
    return [*_missing(order), *ranked]


def _as_it_stands(order: PodOrder, pods: Sequence[Pod], may_go: Callable[[Pod | None], bool]) -> Line:
    """The order of deletion. A ReplicaSet may pick any of equal pods, so those that must stay are put first."""
    if order.by_ordinal:
        return order.line or ()
    return [*_missing(order), *sorted(pods, key=lambda pod: (pod.rank, cost_of(pod.cost_in_force), may_go(pod)))]


def _removable(order: PodOrder, pods: Sequence[Pod], is_free: Callable[[Pod | None], bool]) -> int:
    line = _as_it_stands(order, pods, is_free)
    if not order.by_ordinal:
        # In a rollout, or before the last change is carried out, any pod may be the one.
        return _leading(line, is_free) if order.settled else order.replicas * all(map(is_free, pods))
    if not order.settled:
        return 0
    if not order.one_by_one:
        return _leading(line, is_free)
    # Its controller deletes one pod at a time, and none while a lower one is unready. Those that wait could take work.
    absent = _leading(line, lambda pod: pod is None)
    next_goes = not order.terminating and all(pod and pod.ready for pod in line[absent + 1 :])
    return min(_leading(line, is_free), absent + next_goes)


def _next_waits(before: Sequence[Wait], replicas: int, fall: Fall, now: float, *, held: bool) -> tuple[Wait, ...]:
    """Each lower count has a wait of its own, so a pod that became surplus late gets the whole of `maxWait` too."""
    waits: list[Wait] = []
    for wait in before:
        if (count := max(wait.replicas, fall.goal)) < (waits[-1].replicas if waits else replicas):
            waits.append(Wait(replicas=count, since=wait.since, held=wait.held or held or None))
    if (count := replicas - fall.by) < (waits[-1].replicas if waits else replicas):
        waits = [*waits[: _MOST_WAITS - 1], Wait(replicas=count, since=math.ceil(now), held=held or None)]
    return tuple(waits)
