"""Keeps the readiness gate open on every labelled pod that no Autoscaler is cutting off just now."""

import asyncio
import time
from collections.abc import Mapping

from controller.runtime.caches import Caches
from controller.runtime.index import Index
from controller.runtime.objects import Autoscaler
from controller.runtime.reconciler import Outcome, Reconciler
from controller.settings import ControllerSettings
from controller.targets.base import describe
from controller.targets.pods import Pod, opening
from weir_core.gates import INJECT_GATE_LABEL
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key
from weir_core.kube.optional import OptionalInformer
from weir_core.serving import run_together

_WORKERS = 8
_AT_ONCE = 32
_FOREIGN_POLL = 10.0


async def patch_pod(kube: Kube, namespace: str, pod: Pod, patch: Document) -> None:
    try:
        await kube.patch_by_keys(kinds.POD.path(namespace, pod.name, "status"), patch)
    except ApiError as error:
        if error.status != 404:
            raise


async def patch_pods(kube: Kube, namespace: str, patches: Mapping[Pod, Document]) -> None:
    """Every one is tried before the first failure is raised."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def send(pod: Pod) -> None:
        async with slots:
            await patch_pod(kube, namespace, pod, patches[pod])

    for error in await asyncio.gather(*map(send, patches), return_exceptions=True):
        if error:
            raise error


def _shut(document: Document) -> Pod | None:
    """A pod in service takes no memory, unless it was opened by hand and still has a cutoff's annotations."""
    pod = Pod.read(document)
    return pod if pod and (pod.gate == "Unset" or (pod.gate != "None" and pod.cut_by)) else None


class GateReconciler(Reconciler):
    """It goes by what the pods and the Autoscalers say, so it also mends what happened while no controller ran."""

    name = "Pod"

    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings) -> None:
        super().__init__()
        self.enabled = settings.enable_cutoff
        self._kube = kube
        self._caches = caches
        self._shared_with_others = bool(settings.selection)
        self._cut: Index[Key] = Index()
        """Pods, by the Autoscaler that cut them off."""
        self._stalled: set[Key] = set()
        labelled = {"labelSelector": f"{INJECT_GATE_LABEL}=true"}
        self._pods: OptionalInformer[Pod | None] = OptionalInformer(
            kube, kinds.POD, _shut, self._changed, namespaces=settings.namespaces, params=labelled
        )

    def refused(self, namespace: str) -> bool:
        return self._pods.refused(namespace)

    def review(self, autoscaler: Key) -> None:
        """It may have changed, or be gone."""
        for key in self._cut.get(autoscaler):
            self.add(key)

    def set_stalled(self, autoscaler: Key, stalled: bool) -> None:
        """An Autoscaler that is not Ready cannot bring its pods back, so it may not keep them out."""
        if stalled:
            self._stalled.add(autoscaler)
            self.review(autoscaler)
        else:
            self._stalled.discard(autoscaler)

    async def run(self) -> None:
        """The Autoscalers must have been listed."""
        if self.enabled:
            await run_together(self._pods.run(), self.work(_WORKERS))

    def _changed(self, key: Key, old: Pod | None, new: Pod | None) -> None:
        before, after = ([Key(key.namespace, pod.cut_by)] if pod and pod.cut else [] for pod in (old, new))
        self._cut.move(key, before, after)
        self.add(key)

    async def reconcile(self, key: Key) -> Outcome:
        if (pod := self._pods.items.get(key)) is None:
            return None
        holder = Key(key.namespace, pod.cut_by)
        if pod.cut and holder not in self._stalled:
            if ours := self._caches.autoscalers.items.get(holder):
                if _cuts_off(ours, pod):
                    return None
            elif self._shared_with_others:
                theirs = await self._kube.find(kinds.AUTOSCALER.path(*holder))
                if theirs and "spec" in theirs and _cuts_off(Autoscaler.read(theirs), pod):
                    return _FOREIGN_POLL
        await patch_pod(self._kube, key.namespace, pod, opening(pod, time.time()))
        self._pods.forget(key, pod)
        return None


def _cuts_off(autoscaler: Autoscaler, pod: Pod) -> bool:
    spec = autoscaler.stored.parsed
    if isinstance(spec, str) or autoscaler.stored.deleted is not None:
        return False
    return bool(spec.staged and spec.staging and spec.staging.cutoff) and describe(spec) == pod.workload
