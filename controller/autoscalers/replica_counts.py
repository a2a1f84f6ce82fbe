"""Counts the replicas of each target that run.

Deployments and StatefulSets are watched, and only their counts are kept, so their pods are listed only while too few
are Ready. Weir may not read every kind that it can scale, so the pods of any other kind are listed at a bounded rate.
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from controller.autoscalers.plan import readiness
from controller.autoscalers.plan.objective import Supply
from controller.autoscalers.plan.readiness import REPLICAS_READY, ReplicaCount, Shortfall
from controller.runtime.caches import ignore
from controller.runtime.clock import Clock
from controller.runtime.conditions import Cause, Finding, findings_of
from controller.runtime.index import Index
from controller.targets.base import Context, TargetState
from controller.targets.scales import Workloads
from weir_core.errors import WeirError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.kube.optional import OptionalInformer
from weir_core.resources.autoscaler import AutoscalerSpec, ScaleTargetRef
from weir_core.resources.status import AutoscalerStatus
from weir_core.resources.stored import Stored
from weir_core.serving import run_together

_LISTS_A_SECOND = 5
_FIRST_LIST_WAIT = 2.0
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
    listed: ReplicaCount | None = None
    fault: Cause | None = None
    written_at: float = -math.inf


class ReplicaCounter:
    def __init__(
        self, kube: Kube, workloads: Workloads, namespaces: Sequence[str], touch: Callable[[Key], None]
    ) -> None:
        self.on_count: Callable[[str, Key, ReplicaCount], None] = ignore
        """Hears of each watched workload's counts, in order, with its kind."""
        self._workloads = workloads
        self._touch = touch
        self._informers = {
            (kind.api_version, kind.name): OptionalInformer(
                kube, kind, readiness.count_workload, partial(self._changed, kind.name), namespaces=namespaces
            )
            for kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET)
        }
        self._tracked: dict[Key, _Tracked] = {}
        self._askers: Index[Key] = Index()
        """The Autoscalers of each workload, by its namespace, kind and name."""
        self._short: set[Key] = set()
        self._at_rest: set[Key] = set()
        """Those whose pods are listed. Each set has a rate of its own, so that a start is seen to its end."""

    async def run(self) -> None:
        await run_together(*(informer.run() for informer in self._informers.values()))

    async def wait_until_listed(self) -> None:
        """Not for long, since it may be refused, and scaling does not depend on it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_LIST_WAIT):
                for informer in self._informers.values():
                    await informer.synced.wait()

    def watches(self, namespace: str, ref: ScaleTargetRef) -> bool:
        informer = self._informers.get((ref.api_version, ref.kind))
        return informer is not None and not informer.refused(namespace)

    def listed(self, namespace: str, ref: ScaleTargetRef) -> ReplicaCount | None:
        """Only for a workload that it watches."""
        return self._informers[ref.api_version, ref.kind].items.get(Key(namespace, ref.name))

    def forget(self, key: Key) -> None:
        self._short.discard(key)
        self._at_rest.discard(key)
        if (tracked := self._tracked.pop(key, None)) and tracked.ref:
            self._askers.move(key, [(key.namespace, tracked.ref.kind, tracked.ref.name)], [])

    async def review(self, context: Context) -> Supply:
        """Report `ReplicasReady` and `status.readyReplicas`, once the pass has scaled."""
        report, clock = context.report, Clock(time.time())
        status = context.status.model_copy(update=report.status)
        same_target = context.status.target == status.target
        before = findings_of(status.conditions).get(REPLICAS_READY) if same_target else None
        finding, ready = await self._count(context.stored, status, before, context.state, clock)
        report.findings[REPLICAS_READY], report.status["ready_replicas"] = finding, ready
        report.recheck(clock.next)
        replicas = status.replicas or 0
        return Supply(context.state.plan, replicas, lacks_pods=finding.status == "False" or ready == 0 < replicas)

    async def _count(
        self,
        stored: Stored[AutoscalerSpec],
        status: AutoscalerStatus,
        before: Finding | None,
        state: TargetState,
        clock: Clock,
    ) -> tuple[Finding, int | None]:
        tracked, allowance = self._track(stored), readiness.start_allowance(status.learned or ())
        if state.scale:
            tracked.selector = state.scale.selector
        if seen := state.driver and state.driver.seen:
            count, tracked.fault = readiness.count_tasks(seen), readiness.fault_of_tasks(seen)
            tracked.shortfall = readiness.next_shortfall(tracked.shortfall, count, clock.now)
        elif counted := await self._count_pods(stored.key, tracked, status, before, allowance, clock):
            count = counted
        elif tracked.selector == "":
            return _NO_SELECTOR, None
        else:
            clock.reached(clock.now + _LIST_AT_REST)
            return before or _NOT_COUNTED, status.ready_replicas
        finding = readiness.replicas_ready(
            count, tracked.fault, tracked.shortfall, before, allowance, clock, connector=tracked.ref is None
        )
        if count.ready != status.ready_replicas:
            if (
                finding == before
                and count.ready < count.asked
                and not clock.reached(tracked.written_at + _BETWEEN_WRITES)
            ):
                return finding, status.ready_replicas
            tracked.written_at = clock.now
        return finding, count.ready

    def _changed(self, kind: str, key: Key, _: ReplicaCount | None, new: ReplicaCount | None) -> None:
        if new:
            self.on_count(kind, key, new)
        for asker in self._askers.get((key.namespace, kind, key.name)):
            self._touch(asker)

    def _track(self, stored: Stored[AutoscalerSpec]) -> _Tracked:
        key, ref = stored.key, stored.spec.scale_target_ref
        if key not in self._tracked or self._tracked[key].ref != ref:
            self.forget(key)
            self._tracked[key] = _Tracked(ref)
            if ref:
                self._askers.move(key, [], [(key.namespace, ref.kind, ref.name)])
        return self._tracked[key]

    async def _count_pods(
        self,
        key: Key,
        tracked: _Tracked,
        status: AutoscalerStatus,
        before: Finding | None,
        allowance: float,
        clock: Clock,
    ) -> ReplicaCount | None:
        if (ref := tracked.ref) is None:
            return None
        # Pods that are cut off are not Ready on purpose.
        cut_off = (status.staging and status.staging.cut_off) or 0
        if watched := self.watches(key.namespace, ref):
            count = self.listed(key.namespace, ref)
            count = count and count._replace(asked=count.asked - cut_off)
        else:
            asked = (status.replicas or 0) - cut_off
            await self._list_if_due(key, tracked, asked, allowance, clock, watched=False)
            # A list from before the count was raised says nothing of the new pods.
            count = tracked.listed and tracked.listed._replace(asked=min(asked, tracked.listed.asked))
        if count is None:
            return None
        tracked.shortfall = readiness.next_shortfall(tracked.shortfall, count, clock.now)
        if watched:
            if count.made and not count.failure and readiness.is_overdue(tracked.shortfall, before, allowance, clock):
                await self._list_if_due(key, tracked, count.asked, allowance, clock, watched=True)
            else:
                tracked.fault = None
                self._short.discard(key)
                self._at_rest.discard(key)
        return count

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
                tracked.listed = count = readiness.count_pods(asked, pods)
                if not watched and count.made < asked:
                    with suppress(WeirError):  # the finding stands without its cause
                        workload = await self._workloads.whole(key.namespace, tracked.ref)
                        tracked.listed = count._replace(failure=readiness.replica_failure(workload))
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
