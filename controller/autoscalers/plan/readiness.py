"""Whether the replicas that were asked for run, and what keeps them from it."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from controller.runtime.clock import Clock
from controller.runtime.conditions import Cause, Finding
from controller.targets.conflicts import count_owner
from controller.targets.tasks import ConnectorState
from weir_core.duration import parse_time
from weir_core.gates import CUT_OFF_BY
from weir_core.kube.kinds import Document
from weir_core.pods import is_ready
from weir_core.resources.learned import Learned

REPLICAS_READY = "ReplicasReady"

_USUAL_START = 120.0
_SHORTEST_START = 30.0
_AFTER_CRASHES = 60.0
"""A pod that crashes is Ready for a moment after each restart, so it must stay so for this long."""

_ALL_READY = Finding("True", "AllReady", "every replica that was asked for runs")
_STARTING = Finding("True", "Starting", "some replicas have yet to start, and are not overdue")
_REFUSED = Cause("PodsRefused", "the API server refuses new pods; see the workload's ReplicaFailure condition")
_UNSCHEDULABLE = Cause("Unschedulable", "no node can take a pod; see its PodScheduled condition, and add room")
_IMAGE = Cause("ImagePullFailed", "a pod's image cannot be pulled; check its name and the pull secret")
_CONFIG = Cause("ContainerNotCreated", "a container cannot be created; check the Secrets and ConfigMaps that it names")
_CRASHING = Cause("Crashing", "a container keeps exiting; see `kubectl logs --previous`")
_MEMORY = Cause(_CRASHING.reason, "a container keeps running out of memory; raise its limit")
_NOT_READY = Cause("PodsNotReady", "pods have not become Ready in the time that a start takes; see their events")
_MISSING = Cause("PodsMissing", "the workload has not made all its pods; see its events for a quota or a policy")
_NO_TASKS = Cause("TasksNotRunning", "some of the connector's tasks do not run; see its status, and Connect's workers")
_BY_PRIORITY = (_UNSCHEDULABLE, _IMAGE, _CONFIG, _MEMORY, _CRASHING, _NOT_READY)
_WAITING = {
    "ErrImagePull": _IMAGE,
    "ImagePullBackOff": _IMAGE,
    "InvalidImageName": _IMAGE,
    "ErrImageNeverPull": _IMAGE,
    "CreateContainerConfigError": _CONFIG,
    "CreateContainerError": _CONFIG,
    "RunContainerError": _CRASHING,
    "CrashLoopBackOff": _CRASHING,
}


class ReplicaCount(NamedTuple):
    asked: int
    ready: int
    made: int
    """The replicas that exist, Ready or not."""
    failure: Cause | None = None
    """What no wait will mend."""
    writer: str = ""
    """Who set `asked`, if that is known."""


class Shortfall(NamedTuple):
    """Losing this only gives the pods the time of one more start."""

    since: float = math.inf
    progress: float = math.inf
    """When it began, or when one more replica last became ready."""
    ready: int = 0
    ended: float = math.inf


def start_allowance(learned: Iterable[Learned]) -> float:
    startups = [each.startup for each in learned if each.startup is not None]
    return 2 * max(startups) + _SHORTEST_START if startups else _USUAL_START


def count_workload(workload: Document) -> ReplicaCount:
    """For a Deployment or a StatefulSet."""
    status = workload.get("status") or {}
    asked = workload["spec"].get("replicas", 1)
    ready, made = status.get("readyReplicas", 0), status.get("replicas", 0)
    return ReplicaCount(asked, ready, made, replica_failure(workload), count_owner(workload.get("metadata", {})))


def count_pods(asked: int, pods: Sequence[Document]) -> ReplicaCount:
    return ReplicaCount(asked, sum(map(is_ready, pods)), sum(map(_counts, pods)))


def count_tasks(seen: ConnectorState) -> ReplicaCount:
    failed = "FAILED" in (seen.status.state, *seen.status.tasks)
    return ReplicaCount(seen.real, seen.counts.running, seen.counts.created, seen.held if failed else None)


def replica_failure(workload: Document) -> Cause | None:
    for condition in (workload.get("status") or {}).get("conditions") or ():
        if (condition.get("type"), condition.get("status")) == ("ReplicaFailure", "True"):
            # The rest of the message names a pod and the usage, which change with each attempt.
            if quota := re.search(r"exceeded quota: ([a-z0-9.-]{1,253})", condition.get("message") or ""):
                return Cause("QuotaExceeded", f"ResourceQuota {quota[1]} allows no more pods; raise it")
            return None if condition.get("reason") == "FailedDelete" else _REFUSED
    return None


def fault_of_pods(pods: Sequence[Document], overdue_before: float) -> Cause | None:
    """None if each pod that is not Ready may just be starting, as all through a long rollout."""
    faults = {_fault(pod, overdue_before) for pod in pods if _counts(pod) and not is_ready(pod)}
    return next((cause for cause in _BY_PRIORITY if cause in faults), None)


def fault_of_tasks(seen: ConnectorState) -> Cause | None:
    return seen.held if seen.status.state in ("PAUSED", "STOPPED") else None


def _counts(pod: Document) -> bool:
    metadata, ended = pod["metadata"], pod.get("status", {}).get("phase") in ("Succeeded", "Failed")
    return not (ended or metadata.get("deletionTimestamp") or CUT_OFF_BY in (metadata.get("annotations") or ()))


def _fault(pod: Document, overdue_before: float) -> Cause | None:
    status = pod.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions") or ()}
    for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())):
        state = container.get("state") or {}
        cause = _WAITING.get(state.get("waiting", {}).get("reason", ""))
        if cause is _CRASHING or (state.get("terminated", {}).get("exitCode") and container.get("restartCount")):
            last = state.get("terminated") or container.get("lastState", {}).get("terminated", {})
            return _MEMORY if last.get("reason") == "OOMKilled" else _CRASHING
        if cause:
            return cause
    since = conditions.get("Ready", {}).get("lastTransitionTime") or pod["metadata"]["creationTimestamp"]
    if parse_time(since) > overdue_before:  # a new pod may be waiting for a new node
        return None
    return _UNSCHEDULABLE if conditions.get("PodScheduled", {}).get("reason") == "Unschedulable" else _NOT_READY


def next_shortfall(before: Shortfall, count: ReplicaCount, now: float) -> Shortfall:
    if count.ready >= count.asked:
        return Shortfall(ready=count.ready, ended=min(before.ended, now))
    progress = now if count.ready > before.ready else min(before.progress, now)
    return Shortfall(min(before.since, now), progress, count.ready)


def is_overdue(shortfall: Shortfall, before: Finding | None, allowance: float, clock: Clock) -> bool:
    """Whether the pods are worth a look."""
    if shortfall.since == math.inf:
        return False
    return bool(before and before.status == "False") or clock.reached(shortfall.since + allowance)


def replicas_ready(
    count: ReplicaCount,
    fault: Cause | None,
    shortfall: Shortfall,
    before: Finding | None,
    allowance: float,
    clock: Clock,
    *,
    connector: bool = False,
) -> Finding:
    """Once false it stays so until every replica runs. `fault` is what the pods or the tasks show."""
    failed = before if before and before.status == "False" else None
    crashed = failed if failed and failed.reason == _CRASHING.reason else None
    if count.ready >= count.asked:
        return (
            crashed if crashed and count.asked and not clock.reached(shortfall.ended + _AFTER_CRASHES) else _ALL_READY
        )
    if count.failure:
        return Finding("False", *count.failure)
    if not is_overdue(shortfall, before, allowance, clock):
        return _STARTING
    if fault:
        return crashed if crashed and fault is _NOT_READY else Finding("False", *fault)
    if not failed and not clock.reached(shortfall.progress + allowance):
        return _STARTING
    cause = _NO_TASKS if connector else _MISSING if count.made < count.asked else _NOT_READY
    return crashed or Finding("False", *cause)
