"""Keeps each Autoscaler's journal supplied with what happens to its target, and moves its entries to the status."""

import time
from collections.abc import Callable, Hashable

from controller.autoscalers.plan.readiness import ReplicaCount
from controller.autoscalers.replica_counts import ReplicaCounter
from controller.runtime.caches import Caches
from controller.runtime.index import Index
from controller.runtime.readings import Evidence, fetch_evidence
from controller.runtime.summaries import SummaryCache
from controller.targets.base import Context, Decision
from controller.targets.causes import Grounds
from controller.targets.decision import Bound
from controller.targets.journal import PATIENCE, Journal
from weir_core.inputs import needs_adapter
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.resources.history import appended


class Recorder:
    def __init__(
        self, kube: Kube, caches: Caches, summaries: SummaryCache, counter: ReplicaCounter, touch: Callable[[Key], None]
    ) -> None:
        self._kube = kube
        self._caches = caches
        self._summaries = summaries
        self._counter = counter
        self._touch = touch
        self._followed: dict[Key, tuple[Hashable, Journal]] = {}
        self._followers: Index[Key] = Index()
        """The Autoscalers of each watched workload, by its namespace, kind and name."""
        counter.on_count = self._count_changed

    def follow(self, context: Context, decision: Decision, asked: float) -> None:
        """Before a pass writes anything. `asked` is when the count in `decision` was read, or minus infinity."""
        (observed, situation, plan), key, status, now = decision, context.stored.key, context.status, time.time()
        ref, grounds = context.spec.scale_target_ref, Grounds.of(situation, plan)
        if context.spec.mode == "Preview":
            self.stop(context)
            return
        count, journal = observed.count.configured or observed.real, context.state.journal
        watched = ref is not None and self._counter.watches(key.namespace, ref)
        if journal is None:
            listed = self._counter.listed(key.namespace, ref) if ref and watched else None
            journal = context.state.journal = Journal(listed.asked if listed else count, grounds, watched)
            if status.recorded_replicas is not None:
                journal.count, journal.resuming = status.recorded_replicas, True
                if was := status.bounds:  # the HPA has had these since
                    floor, ceiling = Bound(was.min, was.min_reason), Bound(was.max, was.max_reason)
                    journal.grounds = grounds._replace(floor=floor, ceiling=ceiling, windows=("", ""), awake=False)
            # What the controller writes next is no missed change, even if the watch has yet to list the workload.
            journal.saw(listed.asked if listed else count, now, listed.writer if listed else "")
            self.forget(key)
            self._followed[key] = (term := ref and (key.namespace, ref.kind, ref.name)), journal
            self._followers.move(key, [], [term] if term else [])
        journal.watched = watched
        journal.read(count, asked, now)
        journal.grounds = grounds

    def stop(self, context: Context) -> None:
        """The count that comes next is no change of the last one."""
        self.forget(context.stored.key)
        context.state.journal = context.report.status["recorded_replicas"] = None

    def forget(self, key: Key) -> None:
        if (followed := self._followed.pop(key, None)) and followed[0]:
            self._followers.move(key, [followed[0]], [])

    async def record(self, context: Context) -> None:
        """Before the status is written, since the adapter learns the count from that and then wishes anew."""
        if (journal := context.state.journal) is None:
            return
        await self._gather(context, journal)
        report, entries = context.report, context.status.history
        hpa = next(iter(self._caches.hpas_of(context.stored.uid).values()), None)
        since = entries[-1].time if entries else 0.0
        if changes := journal.settle(hpa.progress if hpa else None, since, time.time()):
            report.status["history"] = appended(entries, changes)
        report.status["recorded_replicas"] = journal.steps[0].old if journal.steps else journal.count
        if journal.steps:
            report.recheck(journal.steps[0].time + PATIENCE)
        elif journal.goal in (None, journal.count):
            journal.decided = None

    async def _gather(self, context: Context, journal: Journal) -> None:
        fresh, goal = [step for step in journal.steps if step.evidence is None], journal.goal
        new_goal = goal not in (None, journal.decided[0] if journal.decided else journal.count)
        if not fresh and not new_goal:
            return
        evidence, spec = Evidence(), context.stored.parsed
        if not isinstance(spec, str) and needs_adapter(spec) and not self._summaries.down:
            targets = {source.name: float(source.target) for source in context.inputs}
            evidence = await fetch_evidence(self._kube, context.stored.key, targets)
        for step in fresh:
            step.evidence = evidence
        if new_goal and goal is not None:
            journal.decided = goal, evidence

    def _count_changed(self, kind: str, workload: Key, count: ReplicaCount) -> None:
        for key in self._followers.get((workload.namespace, kind, workload.name)):
            if (journal := self._followed[key][1]).watched:
                journal.saw(count.asked, time.time(), count.writer)
                self._touch(key)
