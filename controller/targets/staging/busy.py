"""Carries out `busy`: learns each pod's work while the count is to fall, marks the idle pods, and reports the wait."""

import math
import time
from dataclasses import replace

from controller.runtime.conditions import Cause, Finding
from controller.runtime.readings import fetch_work
from controller.runtime.reconciler import is_refusal
from controller.targets.base import BusyState, Context, StagedView, describe
from controller.targets.pods import Pod, marking, unmarking
from controller.targets.scales import Workloads
from controller.targets.staging.gates import patch_pods
from controller.targets.staging.marks import MarkReconciler
from controller.targets.staging.removal import Fall, Removal, Work, plan_removal
from weir_core.duration import format_time
from weir_core.kube.client import ApiError, Kube
from weir_core.resources.busy import Busy
from weir_core.resources.history import PODS_BUSY
from weir_core.summary import NO_POD_LABEL, WARMING

BUSY_READY = "BusyReady"

_MEANWHILE = "; until then idle pods cannot be put first, so the count falls only when all are idle or after maxWait"
_OFF = Finding("False", "BusyOff", f"set the chart's busy.enabled, or --enable-busy{_MEANWHILE}")
_FORBIDDEN = Finding(
    "False", "BusyForbidden", f"the controller may not watch pods or patch pods/status; run `weir doctor`{_MEANWHILE}"
)
_READY = Finding("True", "IdleFirst", "idle pods are removed first, and pods with work are waited for")
_STARTING = (WARMING, "EmptyResult")


class BusyPods:
    def __init__(self, kube: Kube, workloads: Workloads, marks: MarkReconciler) -> None:
        self._kube = kube
        self._workloads = workloads
        self._marks = marks

    async def observe(self, context: Context, view: StagedView, lowest: int) -> Work | None:
        """None at rest, when nothing is read. `lowest` is the least that the count may be asked to fall to."""
        stored, state = context.stored, context.state
        if not context.spec.busy or not (lowest < view.order.replicas or state.busy.marked):
            state.busy, context.report.status["busy_waits"] = BusyState(), None
            return None
        workload, pods = view.workload, view.pods
        if workload is None:
            listed = await self._workloads.pods(stored.key.namespace, view.scale.selector)
            pods = [pod for pod in map(Pod.read, listed) if pod and pod.workload == describe(context.spec)]
            workload = await self._workloads.whole(stored.key.namespace, context.ref)
        values, sampled = await fetch_work(self._kube, stored)
        pods = [replace(pod, work=values.get(pod.name, math.inf) if pod.running else 0) for pod in pods]
        return Work(workload, pods, sampled)

    async def prepare(self, context: Context, work: Work, fall: Fall, *, cutting: bool) -> Removal:
        """Say how far the count may fall now. A cutoff gives pods their deletion costs itself."""
        state, now = context.state.busy, time.time()
        may_mark = not cutting and not self._lacking(context)
        removal = self._plan(context, work, fall, may_mark=may_mark)
        patches = {pod: unmarking(pod) for pod in removal.unmark} | {pod: marking(pod, now) for pod in removal.mark}
        state.marked = may_mark and (bool(patches) or any(pod.marked_at for pod in work.pods))
        try:
            await patch_pods(self._kube, context.stored.key.namespace, patches)
        except ApiError as error:
            if not is_refusal(error):
                raise
            state.refused, removal = True, self._plan(context, work, fall, may_mark=False)
        else:
            state.refused = state.refused and not patches
        # The wait for the next sample also gives the ReplicaSet controller time to see a new cost.
        newly = {pod.uid for pod in removal.mark if not pod.marked}
        state.idle_since = {uid: time.time() if uid in newly else since for uid, since in removal.idle_since.items()}
        context.report.status["busy_waits"] = removal.waits or None
        context.report.recheck(removal.recheck_at)
        return removal

    def finding(self, context: Context, view: StagedView) -> Finding:
        lacking = self._lacking(context) or (_FORBIDDEN if context.state.busy.refused else None)
        if lacking and context.ref.kind == "Deployment" and view.order.line is None:
            return lacking
        if not view.order.replicas or not context.signals.summary.busy_fault:
            return _READY
        reason, cause = context.signals.summary.busy_fault
        message = f"no pod counts as idle, since signal {_busy(context).signal} has a value for none: {cause}"
        if reason in _STARTING:
            return Finding("Unknown", "NoPodValues", message)
        return Finding("False", reason if reason == NO_POD_LABEL else "SignalUnknown", message)

    def _lacking(self, context: Context) -> Finding | None:
        if not self._marks.enabled:
            return _OFF
        return _FORBIDDEN if self._marks.refused(context.stored.key.namespace) else None

    def _plan(self, context: Context, work: Work, fall: Fall, *, may_mark: bool) -> Removal:
        waits, idle_since = context.status.busy_waits or (), context.state.busy.idle_since
        return plan_removal(work, fall, _busy(context).max_wait, waits, idle_since, time.time(), may_mark=may_mark)


def held_by(context: Context, removal: Removal, fall: Fall) -> Cause | None:
    if removal.most == fall.by or not any(wait.held for wait in removal.waits):
        return None
    until = format_time(math.ceil(removal.waits[-1].since + _busy(context).max_wait))
    return Cause(PODS_BUSY, f"the fall to {fall.goal} waits for pods that have work or no value, until {until} at most")


def history_fields(removal: Removal, fall: Fall, now: float) -> dict[str, object]:
    """What the entry of this removal says of the wait."""
    waited = max((math.floor(now - wait.since) for wait in removal.waits if wait.held), default=0)
    fields = {"waited": waited if waited > 0 else None, "interrupted": removal.interrupted or None}
    return {**fields, **({"limit": PODS_BUSY} if removal.most < fall.by else {})}


def _busy(context: Context) -> Busy:
    assert context.spec.busy is not None
    return context.spec.busy
