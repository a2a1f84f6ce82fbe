"""Gives a pod its own deletion cost back once the one that `busy` gave it has not been renewed for a while."""

import time

from controller.runtime.reconciler import Outcome, Reconciler
from controller.settings import ControllerSettings
from controller.targets.pods import MARK_LASTS, Pod, unmarking
from controller.targets.staging.gates import patch_pod
from weir_core.gates import MARKED_AT_LABEL
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.kube.optional import OptionalInformer
from weir_core.serving import run_together


class MarkReconciler(Reconciler):
    """It goes by the pods alone, so it does not matter what became of their Autoscaler, or when."""

    name = "Pod"

    def __init__(self, kube: Kube, settings: ControllerSettings) -> None:
        super().__init__()
        self.enabled = settings.enable_busy
        self._kube = kube
        self._pods: OptionalInformer[Pod | None] = OptionalInformer(
            kube,
            kinds.POD,
            Pod.read,
            lambda key, _old, _new: self.add(key),
            namespaces=settings.namespaces,
            params={"labelSelector": MARKED_AT_LABEL},
        )

    def refused(self, namespace: str) -> bool:
        return self._pods.refused(namespace)

    async def run(self) -> None:
        if self.enabled:
            await run_together(self._pods.run(), self.work())

    async def reconcile(self, key: Key) -> Outcome:
        if (pod := self._pods.items.get(key)) is None:
            return None
        if (left := pod.marked_at + MARK_LASTS - time.time()) > 0:
            return left
        await patch_pod(self._kube, key.namespace, pod, unmarking(pod))
        self._pods.forget(key, pod)
        return None
