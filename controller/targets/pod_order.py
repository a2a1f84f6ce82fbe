"""The order in which a workload loses its pods, and so which of them to cut off, bring back and remove. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from controller.targets.pods import Pod
from weir_core.kube.kinds import Document

_LONGEST_LINE = 10_000


@dataclass(frozen=True)
class PodOrder:
    replicas: int
    line: tuple[Pod | None, ...] | None = None
    """First to go first, with None for a pod that does not exist yet. There is no line without a cutoff."""
    rolling: bool = False
    settled: bool = True
    """The workload's own controller has carried out the last change."""
    one_by_one: bool = False
    by_ordinal: bool = False
    terminating: bool = False
    """A StatefulSet still counts pods beyond its replicas."""

    @property
    def cut(self) -> tuple[Pod, ...]:
        return tuple(pod for pod in self.line or () if pod and pod.cut)

    @property
    def in_service(self) -> int:
        """A rollout brings every pod back."""
        return self.replicas if self.rolling else self.replicas - len(self.cut)


class Moves(NamedTuple):
    replicas: int
    in_service: int
    bring_back: tuple[Pod, ...] = ()
    cut_off: tuple[Pod, ...] = ()
    next_removal: float | None = None


def order_pods(workload: Document, pods: Sequence[Pod]) -> PodOrder:
    """`workload` is a Deployment or a StatefulSet, and `pods` are its own."""
    if not any(pod.can_be_cut for pod in pods):
        return PodOrder(workload["spec"].get("replicas", 1))
    return line_up(workload, pods)


def line_up(workload: Document, pods: Sequence[Pod]) -> PodOrder:
    """The order of the pods, whether or not they can be cut off."""
    seen = workload.get("status", {}).get("observedGeneration", 0) >= workload["metadata"]["generation"]
    settled = seen and all(pod.gate != "Unset" for pod in pods)
    return (_of_stateful_set if workload["kind"] == "StatefulSet" else _of_deployment)(workload, pods, settled)


def _of_deployment(workload: Document, pods: Sequence[Pod], settled: bool) -> PodOrder:
    """A ReplicaSet deletes unready pods before ready ones, and of those the lowest deletion cost first.

    In a rollout the Deployment spreads a change over its ReplicaSets by their sizes, whichever pods are unready.
    """
    replicas = workload["spec"].get("replicas", 1)
    line = sorted(
        pods,
        key=lambda p: (not p.cut, p.cut_at, not p.can_be_cut, p.ready, p.work, cost_of(p.cost), -p.created, p.name),
    )
    if len({pod.revision for pod in pods}) > 1:
        return PodOrder(replicas, tuple(line), rolling=True, settled=False)
    leaving, missing = max(0, len(pods) - replicas), min(replicas - len(pods), _LONGEST_LINE)
    current = workload["spec"].get("paused") or workload.get("status", {}).get("updatedReplicas", 0) >= len(pods)
    return PodOrder(replicas, (*[None] * missing, *line[leaving:]), settled=settled and bool(current) and not leaving)


def _of_stateful_set(workload: Document, pods: Sequence[Pod], settled: bool) -> PodOrder:
    """The highest ordinal goes first.

    Under OrderedReady an unready pod is deleted only if no lower one is unready, so two that are cut off would stay.
    """
    spec, name = workload["spec"], workload["metadata"]["name"]
    replicas, first = spec.get("replicas", 1), spec.get("ordinals", {}).get("start", 0)
    by_name = {pod.name: pod for pod in pods}
    ordinals = islice(reversed(range(first, first + replicas)), _LONGEST_LINE)
    line = tuple(by_name.pop(f"{name}-{ordinal}", None) for ordinal in ordinals)
    strategy, wanted = spec.get("updateStrategy", {}), workload.get("status", {}).get("updateRevision")
    updated = line[: max(0, replicas - strategy.get("rollingUpdate", {}).get("partition", 0))]
    rolling = strategy.get("type") != "OnDelete" and any(pod and pod.revision != wanted for pod in updated)
    one_by_one = spec.get("podManagementPolicy") != "Parallel"
    terminating = workload.get("status", {}).get("replicas", 0) > replicas
    return PodOrder(replicas, line, rolling, settled and not by_name, one_by_one, True, terminating)


def cost_of(annotation: str | None) -> int:
    try:
        return int(annotation or 0)
    except ValueError:
        return 0


def arrange(order: PodOrder, target: int, observation: float, now: float, *, held: bool, fewest: int = 0) -> Moves:
    """What brings the count in service to `target`, or as near as can be just now.

    `held` lets no pod go further, and no pod is removed under a count of `fewest`.
    """
    replicas = order.replicas
    if order.line is None:
        return Moves(max(target, fewest), max(target, fewest))
    if target >= replicas or order.rolling:
        return Moves(max(target, replicas), max(target, replicas), order.cut)

    def may_go(pod: Pod | None) -> bool:
        # A pod that is still Ready is still in its Services, and a ReplicaSet would not pick it.
        return not pod or not pod.can_be_cut or (pod.cut and not pod.ready and now >= pod.cut_at + observation)

    head, free = order.line[: replicas - target], order.settled and not held
    removed = sum(1 for _ in takewhile(may_go, head[: replicas - fewest])) if free else 0
    staying = {pod for pod in head[removed:] if pod and pod.cut}
    fresh: tuple[Pod, ...] = ()
    if free and not removed:
        run = takewhile(lambda pod: pod and pod.can_be_cut, head[:1] if order.one_by_one else head)
        fresh = tuple(pod for pod in run if pod and not pod.cut)
    chosen, times = set(head), [pod.cut_at for pod in staying] + [math.ceil(now)] * len(fresh)
    return Moves(
        replicas - removed,
        replicas - removed - len(times),
        tuple(pod for pod in order.cut if pod not in chosen),
        fresh,
        math.ceil(min(times) + observation) if times else None,
    )
