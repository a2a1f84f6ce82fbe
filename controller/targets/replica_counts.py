"""Counts the replicas of each target that run.

Deployments and StatefulSets are watched, and only their counts are kept, so their pods are listed only while too few
are Ready. Weir may not read every kind that it can scale, so the pods of any other kind are listed at a bounded rate.
"""

import asyncio
import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from controller.autoscalers.plan import readiness
from controller.autoscalers.plan.conditions import Finding
from controller.autoscalers.plan.readiness import Census, Shortfall
from controller.autoscalers.plan.situation import Cause
from controller.autoscalers.plan.timers import Clock
from controller.autoscalers.state import Memory
from controller.targets.workloads import Workloads
from weir_core.errors import WeirError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.kube.optional import OptionalInformer
from weir_core.resources.autoscaler import AutoscalerSpec, ScaleTargetRef
from weir_core.resources.status import AutoscalerStatus
from weir_core.resources.stored import Stored

_LISTS_A_SECOND = 5
_SOONEST_LIST, _LIST_AT_REST, _LATEST_LIST = 5.0, 30.0, 300.0
_BETWEEN_WRITES = 2.0
"""While pods are starting, so that a hundred of them do not cost a hundred writes of the status."""
_NOT_COUNTED = Finding(
    "Unknown", "NotCounted", "the target's pods cannot be counted yet; if that lasts, run `weir doctor`"
)
_NO_SELECTOR = Finding("Unknown", "NoSelector", "the target's /scale gives no selector, so its pods cannot be found")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Tracked:
    ref: ScaleTargetRef | None
    shortfall: Shortfall = Shortfall()  # noqa: RUF009
    selector: str | None = None
    listed_at: float = -math.inf
    listed: Census | None = None
    fault: Cause | None = None
    written_at: float = -math.inf


class CensusTaker:
    def __init__(
        self, kube: Kube, workloads: Workloads, namespaces: Sequence[str], touch: Callable[[Key], None]
    ) -> None:
        self._workloads = workloads
        self._touch = touch
        self._informers = {
            (kind.api_version, kind.name): OptionalInformer(
                kube, kind, readiness.census_of_workload, partial(self._changed, kind.name), namespaces=namespaces
            )
            for kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET)
        }
        self._tracked: dict[Key, _Tracked] = {}
        self._askers: dict[tuple[str, str, str], tuple[Key, ...]] = {}
        """The Autoscalers of each workload, by its namespace, kind and name."""
        self._short: set[Key] = set()
        self._at_rest: set[Key] = set()
        """Those whose pods are listed. Each set has a rate of its own, so that a start is seen to its end."""

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for informer in self._informers.values():
                group.create_task(informer.run())

    def forget(self, key: Key) -> None:
        self._short.discard(key)
        self._at_rest.discard(key)
        if (tracked := self._tracked.pop(key, None)) and tracked.ref:
            workload = (key.namespace, tracked.ref.kind, tracked.ref.name)
            if others := tuple(other for other in self._askers.pop(workload) if other != key):
                self._askers[workload] = others

    async def review(
        self,
        stored: Stored[AutoscalerSpec],
        status: AutoscalerStatus,
        before: Finding | None,
        memory: Memory,
        clock: Clock,
    ) -> tuple[Finding, int | None]:
        """`ReplicasReady` and `status.readyReplicas`. `status` has what this pass has done."""
        tracked, allowance = self._track(stored), readiness.start_allowance(status.learned or ())
        if memory.scale:
            tracked.selector = memory.scale.selector
        if seen := memory.follower and memory.follower.seen:
            census, tracked.fault = readiness.census_of_tasks(seen), readiness.fault_of_tasks(seen)
            tracked.shortfall = readiness.next_shortfall(tracked.shortfall, census, clock.now)
        elif counted := await self._count_pods(stored.key, tracked, status, before, allowance, clock):
            census = counted
        elif tracked.selector == "":
            return _NO_SELECTOR, None
        else:
            clock.reached(clock.now + _LIST_AT_REST)
            return before or _NOT_COUNTED, status.ready_replicas
        finding = readiness.replicas_ready(
            census, tracked.fault, tracked.shortfall, before, allowance, clock, connector=tracked.ref is None
        )
        if census.ready != status.ready_replicas:
            if (
                finding == before
                and census.ready < census.asked
                and not clock.reached(tracked.written_at + _BETWEEN_WRITES)
            ):
                return finding, status.ready_replicas
            tracked.written_at = clock.now
        return finding, census.ready

    def _changed(self, kind: str, key: Key, *_: Census | None) -> None:
        for asker in self._askers.get((key.namespace, kind, key.name), ()):
            self._touch(asker)

    def _track(self, stored: Stored[AutoscalerSpec]) -> _Tracked:
        key, ref = stored.key, stored.spec.scale_target_ref
        if key not in self._tracked or self._tracked[key].ref != ref:
            self.forget(key)
            self._tracked[key] = _Tracked(ref)
            if ref:
                workload = (key.namespace, ref.kind, ref.name)
                self._askers[workload] = (*self._askers.get(workload, ()), key)
        return self._tracked[key]

    async def _count_pods(
        self,
        key: Key,
        tracked: _Tracked,
        status: AutoscalerStatus,
        before: Finding | None,
        allowance: float,
        clock: Clock,
    ) -> Census | None:
        if (ref := tracked.ref) is None:
            return None
        # Pods that are cut off are not Ready on purpose.
        cut_off = (status.staging and status.staging.cut_off) or 0
        informer = self._informers.get((ref.api_version, ref.kind))
        watched = informer is not None and not informer.refused(key.namespace)
        if informer and watched:
            census = informer.items.get(Key(key.namespace, ref.name))
            census = census and census._replace(asked=census.asked - cut_off)
        else:
            asked = (status.replicas or 0) - cut_off
            await self._list_if_due(key, tracked, asked, allowance, clock, watched=False)
            # A list from before the count was raised says nothing of the new pods.
            census = tracked.listed and tracked.listed._replace(asked=min(asked, tracked.listed.asked))
        if census is None:
            return None
        tracked.shortfall = readiness.next_shortfall(tracked.shortfall, census, clock.now)
        if watched:
            if census.made and not census.failure and readiness.is_overdue(tracked.shortfall, before, allowance, clock):
                await self._list_if_due(key, tracked, census.asked, allowance, clock, watched=True)
            else:
                tracked.fault = None
                self._short.discard(key)
                self._at_rest.discard(key)
        return census

    async def _list_if_due(
        self, key: Key, tracked: _Tracked, asked: int, allowance: float, clock: Clock, *, watched: bool
    ) -> None:
        assert tracked.ref is not None
        if not clock.reached(tracked.listed_at + self._interval(key, tracked, asked)):
            return
        tracked.listed_at = clock.now
        try:
            if tracked.selector is None:
                tracked.selector = (await self._workloads.read(key.namespace, tracked.ref)).selector
            if tracked.selector:
                pods = await self._workloads.cached_pods(key.namespace, tracked.selector)
                tracked.fault = readiness.fault_of_pods(pods, clock.now - allowance)
                tracked.listed = census = readiness.census_of_pods(asked, pods)
                if not watched and census.made < asked:
                    with suppress(WeirError):  # the finding stands without its cause
                        workload = await self._workloads.whole(key.namespace, tracked.ref)
                        tracked.listed = census._replace(failure=readiness.replica_failure(workload))
        except WeirError as error:  # scaling does not depend on it
            log.warning("Autoscaler %s: listing its pods: %s", key, error)
            tracked.listed = None
        clock.reached(clock.now + self._interval(key, tracked, asked))

    def _interval(self, key: Key, tracked: _Tracked, asked: int) -> float:
        """The longer a shortfall has lasted, and the more targets need a list, the rarer each gets one."""
        wait, peers, others = _LIST_AT_REST, self._at_rest, self._short
        if tracked.listed and tracked.listed.ready < asked:
            wait = min(max(_SOONEST_LIST, (tracked.listed_at - tracked.shortfall.progress) / 4), _LATEST_LIST)
            peers, others = others, peers
        peers.add(key)
        others.discard(key)
        return max(wait, len(peers) / _LISTS_A_SECOND)
