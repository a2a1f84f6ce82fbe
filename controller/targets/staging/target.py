"""A staged workload: its HPA drives a proxy, and the workload follows that in steps."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from controller.runtime.caches import STAGED
from controller.runtime.conditions import Cause, Finding
from controller.runtime.events import Events
from controller.targets.base import Context, Decision, Observation, StagedView, Target, describe
from controller.targets.decision import Count
from controller.targets.pod_order import PodOrder, order_pods
from controller.targets.pods import Pod, closing, opening
from controller.targets.proxies import Proxies
from controller.targets.scales import Workloads
from controller.targets.staging.busy import BUSY_READY, BusyPods, held_by, history_fields
from controller.targets.staging.gates import GateReconciler, patch_pods
from controller.targets.staging.marks import MarkReconciler
from controller.targets.staging.ramp import Stage, next_stage, proxy_count
from controller.targets.staging.removal import Fall
from controller.targets.workload import WorkloadTarget
from weir_core.errors import TransientError
from weir_core.gates import IN_SERVICE_GATE, INJECT_GATE_LABEL
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.history import PODS_BUSY, ROLLED_BACK
from weir_core.resources.staging import StagingStatus
from weir_core.resources.stored import Stored

STAGING = "Staging"
CUTOFF_READY = "CutoffReady"

_BUSY_POLL = 2.0
_NAMED = 5
_MEANWHILE = "; until then pods are removed without a cutoff"
_OFF = Finding("False", "CutoffOff", f"set the chart's cutoff.enabled, or --enable-cutoff{_MEANWHILE}")
_FORBIDDEN = Finding("False", "CutoffForbidden", f"the controller may not watch pods; run `weir doctor`{_MEANWHILE}")
_GATE_MISSING = Finding(
    "False",
    "GateMissing",
    f'some pods lack the label {INJECT_GATE_LABEL}: "true" or the readiness gate {IN_SERVICE_GATE}, and are removed '
    "without a cutoff; add both to the pod template",
)


class StagedTarget(Target):
    def __init__(
        self,
        kube: Kube,
        proxies: Proxies,
        workloads: Workloads,
        gates: GateReconciler,
        marks: MarkReconciler,
        events: Events,
        period: float,
    ) -> None:
        super().__init__(proxies)
        self._workload = WorkloadTarget(proxies, workloads, period)
        self._kube = kube
        self._workloads = workloads
        self._gates = gates
        self._busy = BusyPods(kube, workloads, marks)
        self._events = events
        self._sync_period = period

    async def observe(self, context: Context) -> Observation:
        real = (await self._workload.observe(context)).real
        view = await self._view(context)
        count = Count(real, in_service=view.order.in_service)
        return Observation(real, count, STAGED + describe(context.spec), view.proxy_status(count.in_service), view)

    def count_to_set(self, decision: Decision) -> int | None:
        return proxy_count(decision.situation, decision.plan, decision.observed.real)

    async def trouble(self, context: Context, now: float) -> Cause | None:
        stage = context.report.findings.get(STAGING)
        held = Cause(stage.reason, stage.message) if stage and stage.reason == PODS_BUSY else None
        return await self._workload.trouble(context, now) or held

    async def _view(self, context: Context) -> StagedView:
        spec, namespace, scale = context.spec, context.stored.key.namespace, context.state.scale
        assert scale is not None
        cutoff = spec.staging and spec.staging.cutoff
        lacking = _OFF if not self._gates.enabled else _FORBIDDEN if self._gates.refused(namespace) else None
        cutting, relative = cutoff and not lacking, not all(each.per_replica for each in context.inputs)
        needs_pods = scale.selector and (cutting or relative)
        listed = await self._workloads.pods(namespace, scale.selector) if needs_pods else []
        pods = [pod for pod in map(Pod.read, listed) if pod]
        ready = sum(pod.ready and not pod.cut for pod in pods) if relative and scale.selector else None
        if not cutting:
            return StagedView(scale, PodOrder(scale.replicas), (), ready, lacking if cutoff else None)
        workload = await self._workloads.whole(namespace, context.ref)
        pods = [pod for pod in pods if pod.workload == describe(spec)]
        order = order_pods(workload, pods)
        scale = scale._replace(replicas=order.replicas, version=workload["metadata"]["resourceVersion"])
        gated = Finding("True", "PodsGated", "every pod has the readiness gate")
        return StagedView(
            scale, order, pods, ready, gated if all(pod.can_be_cut for pod in pods) else _GATE_MISSING, workload
        )

    async def apply(self, context: Context, decision: Decision, count: int) -> None:
        """Move the workload toward the proxy's count."""
        (observed, situation, _), stored, state, report = decision, context.stored, context.state, context.report
        view = observed.staged
        assert view is not None
        now, order = time.time(), view.order
        if state.staged_at not in (None, order.replicas) and not situation.pause:
            state.conflict.saw_reset(order.replicas, now)
        state.staged_at = order.replicas
        self._gates.set_stalled(stored.key, False)
        stage, waited = await self._stage(context, decision, view, count)
        moves = stage.moves
        if moves.replicas != order.replicas:
            on_the_way = (count - moves.replicas) * (moves.replicas - order.replicas) > 0
            goal = count if on_the_way else moves.replicas
            cause = (ROLLED_BACK, stage.rolled_back_by) if stage.rolled_back_by else None
            context.journal.will_write(order.replicas, moves.replicas, now, goal=goal, cause=cause, more=waited)
        # The GateReconciler does not see a pod that has the gate without the label.
        unwatched = [pod for pod in view.pods if not pod.labelled and pod.gate in ("Unset", "Closed")]
        try:
            await self._patch(stored, {pod: opening(pod, now) for pod in (*moves.bring_back, *unwatched)})
        finally:  # a pod that cannot be patched must not keep new ones from starting
            if moves.replicas > order.replicas:
                await self._resize(context, moves.replicas, "")
        if moves.replicas < order.replicas:
            await self._resize(context, moves.replicas, view.scale.version)
        await self._patch(stored, {pod: closing(pod, stored.key.name, now) for pod in moves.cut_off})
        report.status |= {"staging": stage.progress, "replicas": moves.replicas}
        report.findings |= {STAGING: stage.finding} | ({CUTOFF_READY: view.cutoff} if view.cutoff else {})
        if context.spec.busy:
            report.findings[BUSY_READY] = self._busy.finding(context, view)
            report.status["busy_waits"] = (
                tuple(w for w in report.status["busy_waits"] or () if w.replicas < moves.replicas) or None
            )
        if interrupted := waited.get("interrupted"):
            message = f"maxWait has passed, and {interrupted} of the pods that were removed had work or no value"
            self._events.emit(stored, "MaxWaitPassed", message, warning=True)
        self._announce(stored, order, stage, count)
        status = view.proxy_status(moves.in_service)
        await self._proxies.ensure(stored, observed.purpose, count, status)
        report.recheck(stage.recheck_at)
        report.recheck(now + self._poll(view, stage))

    async def _stage(
        self, context: Context, decision: Decision, view: StagedView, wish: int
    ) -> tuple[Stage, dict[str, object]]:
        """The next stage as far as busy pods allow it, and what the history is to say of them."""
        (_, situation, plan), order = decision, view.order
        work = await self._busy.observe(context, view, min(wish, plan.ceiling.replicas))
        if work and view.workload:
            order = order_pods(work.workload, work.pods)
        before, now = context.status.staging or StagingStatus(), time.time()
        stage_above = partial(next_stage, situation, plan, wish, order, before, now)
        stage = stage_above(order.replicas if context.spec.busy and not work else 0)
        if work is None:
            return stage, {}
        moves, goal = stage.moves, stage.progress.to_replicas
        # Pods that come back change the order of deletion, so none goes in the same pass.
        by = 0 if moves.bring_back else max(0, order.replicas - moves.replicas)
        fall = Fall(by, moves.replicas if goal is None else goal)
        cutting = bool(order.cut) or (order.line is not None and not situation.pause)
        removal = await self._busy.prepare(context, work, fall, cutting=cutting)
        stage = stage_above(order.replicas - removal.most)
        if cause := held_by(context, removal, fall):
            stage = replace(stage, finding=Finding("True", *cause))
        return stage, history_fields(removal, fall, now)

    def _poll(self, view: StagedView, stage: Stage) -> float:
        """Nothing watches the workload itself."""
        moves = stage.moves
        if moves.replicas != moves.in_service or not (view.order.settled or view.order.rolling):
            return _BUSY_POLL
        starting = view.ready is not None and view.ready < moves.in_service
        return self._sync_period * (1 / 3 if starting or view.order.rolling else 2)

    async def _resize(self, context: Context, replicas: int, version: str) -> None:
        context.state.staged_at = None  # the write may land even if its answer is lost
        await self._workloads.write(context.stored.key.namespace, context.ref, replicas, version)
        context.state.staged_at = replicas
        context.journal.read(replicas, time.time(), time.time())

    async def _patch(self, stored: Stored[AutoscalerSpec], patches: dict[Pod, Document]) -> None:
        try:
            await patch_pods(self._kube, stored.key.namespace, patches)
        except ApiError as error:
            if error.status != 403:
                raise
            message = "the controller may not patch pods/status; run `weir doctor`"
            raise TransientError(_FORBIDDEN.reason, message) from None

    def _announce(self, stored: Stored[AutoscalerSpec], order: PodOrder, stage: Stage, wish: int) -> None:
        moves, emit = stage.moves, self._events.emit
        if stage.rolled_back_by:
            message = f"guard {stage.rolled_back_by} took the count back from {order.in_service} to {moves.in_service}"
            emit(stored, "RolledBack", message, warning=True)
        if moves.bring_back:
            emit(stored, "PodsReturned", f"put back in service: {_names(moves.bring_back)}")
        if moves.cut_off:
            emit(stored, "PodsCutOff", f"cut off on the way to {wish}: {_names(moves.cut_off)}")


def _names(pods: Sequence[Pod]) -> str:
    more = f" and {len(pods) - _NAMED} more" if len(pods) > _NAMED else ""
    return ", ".join(pod.name for pod in pods[:_NAMED]) + more
