"""Reads a staged workload, and carries out each stage."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from controller.autoscalers.outcome import Outcome
from controller.autoscalers.plan.bounds import Plan
from controller.autoscalers.plan.conditions import Finding
from controller.autoscalers.plan.situation import Situation
from controller.autoscalers.state import Memory
from controller.runtime.events import Events
from controller.targets.staging.gates import Gatekeeper, patch_pod
from controller.targets.staging.pod_order import Lineup, line_up
from controller.targets.staging.pods import Pod, closing, opening
from controller.targets.staging.ramp import Stage, next_stage
from controller.targets.targets import Targets, describe, staged_purpose
from controller.targets.workloads import Scale
from weir_core.errors import TransientError
from weir_core.gates import IN_SERVICE_GATE, INJECT_GATE_LABEL
from weir_core.inputs import inputs_of
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.staging import StagingStatus
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored

STAGING = "Staging"
CUTOFF_READY = "CutoffReady"

_AT_ONCE = 32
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


@dataclass(frozen=True)
class Sight:
    scale: Scale
    lineup: Lineup
    pods: Sequence[Pod] = ()
    ready: int | None = None
    """Only where some input's wish depends on it."""
    cutoff: Finding | None = None

    def proxy_status(self, in_service: int) -> ScaleProxyStatus:
        ready = None if self.ready is None else min(self.ready, in_service)
        return ScaleProxyStatus(replicas=in_service, ready_replicas=ready, pod_selector=self.scale.selector or None)


class Stager:
    def __init__(self, kube: Kube, targets: Targets, gatekeeper: Gatekeeper, events: Events, sync_period: float):
        self._kube = kube
        self._targets = targets
        self._gatekeeper = gatekeeper
        self._events = events
        self._sync_period = sync_period

    async def look(self, stored: Stored[AutoscalerSpec], scale: Scale) -> Sight:
        spec, namespace, workloads = stored.spec, stored.key.namespace, self._targets.workloads
        assert spec.staging is not None
        assert spec.scale_target_ref is not None
        lacking = _OFF if not self._gatekeeper.enabled else _FORBIDDEN if self._gatekeeper.refused(namespace) else None
        cutting, relative = spec.staging.cutoff and not lacking, not all(each.per_replica for each in inputs_of(spec))
        listed = await workloads.pods(namespace, scale.selector) if scale.selector and (cutting or relative) else []
        pods = [pod for pod in map(Pod.read, listed) if pod]
        ready = sum(pod.ready and not pod.cut for pod in pods) if relative and scale.selector else None
        if not cutting:
            return Sight(scale, Lineup(scale.replicas), (), ready, lacking if spec.staging.cutoff else None)
        workload = await workloads.whole(namespace, spec.scale_target_ref)
        pods = [pod for pod in pods if pod.workload == describe(spec)]
        lineup = line_up(workload, pods)
        scale = scale._replace(replicas=lineup.replicas, version=workload["metadata"]["resourceVersion"])
        gated = Finding("True", "PodsGated", "every pod has the readiness gate")
        return Sight(scale, lineup, pods, ready, gated if all(pod.can_be_cut for pod in pods) else _GATE_MISSING)

    async def follow(
        self,
        stored: Stored[AutoscalerSpec],
        situation: Situation,
        plan: Plan,
        wish: int,
        sight: Sight,
        before: StagingStatus | None,
        memory: Memory,
        outcome: Outcome,
    ) -> None:
        """Move the workload toward `wish`, the proxy's count."""
        now, lineup = time.time(), sight.lineup
        if memory.staged_at not in (None, lineup.replicas) and not situation.pause:
            memory.rival.saw_reset(lineup.replicas, now)
        memory.staged_at = lineup.replicas
        self._gatekeeper.set_stalled(stored.key, False)
        stage = next_stage(situation, plan, wish, lineup, before or StagingStatus(), now)
        moves = stage.moves
        # The gatekeeper does not see a pod that has the gate without the label.
        unwatched = [pod for pod in sight.pods if not pod.labelled and pod.gate in ("Unset", "Closed")]
        try:
            await self._patch(stored, {pod: opening(pod, now) for pod in (*moves.bring_back, *unwatched)})
        finally:  # a pod that cannot be patched must not keep new ones from starting
            if moves.replicas > lineup.replicas:
                await self._resize(stored, moves.replicas, "", memory)
        if moves.replicas < lineup.replicas:
            await self._resize(stored, moves.replicas, sight.scale.version, memory)
        await self._patch(stored, {pod: closing(pod, stored.key.name, now) for pod in moves.cut_off})
        outcome.status |= {"staging": stage.progress, "replicas": moves.replicas}
        outcome.findings |= {STAGING: stage.finding} | ({CUTOFF_READY: sight.cutoff} if sight.cutoff else {})
        self._tell(stored, lineup, stage, wish)
        status = sight.proxy_status(moves.in_service)
        await self._targets.proxies.ensure(stored, staged_purpose(stored.spec), wish, status)
        outcome.recheck(stage.recheck_at)
        outcome.recheck(now + self._poll(sight, stage))

    def _poll(self, sight: Sight, stage: Stage) -> float:
        """Nothing watches the workload itself."""
        moves = stage.moves
        if moves.replicas != moves.in_service or not (sight.lineup.settled or sight.lineup.rolling):
            return _BUSY_POLL
        starting = sight.ready is not None and sight.ready < moves.in_service
        return self._sync_period * (1 / 3 if starting or sight.lineup.rolling else 2)

    async def _resize(self, stored: Stored[AutoscalerSpec], replicas: int, version: str, memory: Memory) -> None:
        assert stored.spec.scale_target_ref is not None
        memory.staged_at = None  # the write may land even if its answer is lost
        await self._targets.workloads.write(stored.key.namespace, stored.spec.scale_target_ref, replicas, version)
        memory.staged_at = replicas

    async def _patch(self, stored: Stored[AutoscalerSpec], patches: dict[Pod, Document]) -> None:
        slots = asyncio.Semaphore(_AT_ONCE)

        async def send(pod: Pod) -> None:
            async with slots:
                await patch_pod(self._kube, stored.key.namespace, pod, patches[pod])

        for error in await asyncio.gather(*map(send, patches), return_exceptions=True):
            if isinstance(error, ApiError) and error.status == 403:
                raise TransientError(_FORBIDDEN.reason, "the controller may not patch pods/status; run `weir doctor`")
            if error:
                raise error

    def _tell(self, stored: Stored[AutoscalerSpec], lineup: Lineup, stage: Stage, wish: int) -> None:
        moves, emit = stage.moves, self._events.emit
        if stage.rolled_back_by:
            message = f"guard {stage.rolled_back_by} took the count back from {lineup.in_service} to {moves.in_service}"
            emit(stored, "RolledBack", message, warning=True)
        if moves.bring_back:
            emit(stored, "PodsReturned", f"put back in service: {_names(moves.bring_back)}")
        if moves.cut_off:
            emit(stored, "PodsCutOff", f"cut off on the way to {wish}: {_names(moves.cut_off)}")
        if moves.replicas != lineup.replicas:
            reason = "ScaledToZero" if not moves.replicas else "Stepped" if lineup.replicas else "Woken"
            emit(stored, reason, f"scaled from {lineup.replicas} to {moves.replicas}; the HPA wants {wish}")


def _names(pods: Sequence[Pod]) -> str:
    more = f" and {len(pods) - _NAMED} more" if len(pods) > _NAMED else ""
    return ", ".join(pod.name for pod in pods[:_NAMED]) + more
