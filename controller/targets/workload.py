"""A workload that its HPA scales itself. The controller only takes it to zero and back."""

import time
from functools import partial

from controller.runtime.conditions import Cause
from controller.targets.base import Context, Decision, Observation, Target
from controller.targets.decision import Count, Plan
from controller.targets.proxies import Proxies
from controller.targets.scales import Workloads


class WorkloadTarget(Target):
    def __init__(self, proxies: Proxies, workloads: Workloads, sync_period: float) -> None:
        super().__init__(proxies)
        self._workloads = workloads
        self._sync_period = sync_period

    async def observe(self, context: Context) -> Observation:
        """The workload is read only if its state has no scale."""
        state, namespace = context.state, context.stored.key.namespace
        scale = state.scale = state.scale or await self._workloads.read(namespace, context.ref)
        state.saw_target(scale.uid)
        if scale.unset and context.spec.mode == "Auto":  # until it is set, the HPA cannot read the count either
            state.scale = await self._workloads.write(namespace, context.ref, scale.replicas)
        return Observation(scale.replicas, Count(scale.replicas))

    async def set_count(self, context: Context, old: int, new: int, plan: Plan) -> None:
        stored, state = context.stored, context.state
        assert state.scale is not None
        context.journal.will_write(old, new, asked := time.time())
        await self._workloads.write(stored.key.namespace, context.ref, new, state.scale.version)
        context.journal.read(new, asked, time.time())
        if state.written == new and state.plan == plan:
            state.conflict.saw_reset(old, time.time())
        # The HPA's status does not show a reset that comes before its next sync, so look again.
        state.written, state.scale = new, None
        context.report.recheck(time.time() + self._sync_period)

    async def apply(self, context: Context, decision: Decision, count: int) -> None:
        await self._proxies.delete(context.stored)  # left from staging, and only now does the HPA no longer drive it

    async def trouble(self, context: Context, now: float) -> Cause | None:
        metadata = partial(self._workloads.metadata, context.stored.key.namespace, context.ref)
        await context.state.conflict.find_name(metadata, "replicas", now)
        return context.state.conflict.cause("spec.replicas", now)
