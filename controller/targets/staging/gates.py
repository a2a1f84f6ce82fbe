"""Keeps the readiness gate open on every labelled pod that no Autoscaler is cutting off just now."""

import asyncio
import logging
import time

from controller.runtime.caches import Autoscaler, Caches
from controller.runtime.workqueue import WorkQueue
from controller.settings import ControllerSettings
from controller.targets.staging.pods import Pod, opening
from controller.targets.targets import describe
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.gates import INJECT_GATE_LABEL
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key
from weir_core.kube.optional import OptionalInformer

_WORKERS = 8
_FOREIGN_POLL = 10.0

log = logging.getLogger(__name__)


async def patch_pod(kube: Kube, namespace: str, pod: Pod, patch: Document) -> None:
    try:
        await kube.patch_by_keys(kinds.POD.path(namespace, pod.name, "status"), patch)
    except ApiError as error:
        if error.status != 404:
            raise


def _shut(document: Document) -> Pod | None:
    """A pod in service takes no memory, unless it was opened by hand and still has a cutoff's annotations."""
    pod = Pod.read(document)
    return pod if pod and (pod.gate == "Unset" or (pod.gate != "None" and pod.cut_by)) else None


class Gatekeeper:
    """It goes by what the pods and the Autoscalers say, so it also mends what happened while no controller ran."""

    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings) -> None:
        self.enabled = settings.enable_cutoff
        self._kube = kube
        self._caches = caches
        self._shared_with_others = bool(settings.label_selector)
        self._queue: WorkQueue[Key] = WorkQueue()
        self._cut: dict[Key, set[Key]] = {}
        """Pods, by the Autoscaler that cut them off."""
        self._stalled: set[Key] = set()
        self._failures: dict[Key, int] = {}
        labelled = {"labelSelector": f"{INJECT_GATE_LABEL}=true"}
        self._pods: OptionalInformer[Pod | None] = OptionalInformer(
            kube, kinds.POD, _shut, self._changed, namespaces=settings.namespaces, params=labelled
        )

    def refused(self, namespace: str) -> bool:
        return self._pods.refused(namespace)

    def review(self, autoscaler: Key) -> None:
        """It may have changed, or be gone."""
        for key in self._cut.get(autoscaler, ()):
            self._queue.add(key)

    def set_stalled(self, autoscaler: Key, stalled: bool) -> None:
        """An Autoscaler that is not Ready cannot bring its pods back, so it may not keep them out."""
        if stalled:
            self._stalled.add(autoscaler)
            self.review(autoscaler)
        else:
            self._stalled.discard(autoscaler)

    async def run(self) -> None:
        """The Autoscalers must have been listed."""
        if not self.enabled:
            return
        async with asyncio.TaskGroup() as group:
            group.create_task(self._pods.run())
            for _ in range(_WORKERS):
                group.create_task(self._queue.work(self._attempt))

    def _changed(self, key: Key, old: Pod | None, new: Pod | None) -> None:
        if old and old.cut:
            self._cut[holder := Key(key.namespace, old.cut_by)].discard(key)
            if not self._cut[holder]:
                del self._cut[holder]
        if new and new.cut:
            self._cut.setdefault(Key(key.namespace, new.cut_by), set()).add(key)
        self._queue.add(key)

    async def _attempt(self, key: Key) -> float | None:
        failures, pod = self._failures.pop(key, 0), self._pods.items.get(key)
        try:
            return await self._tend(key.namespace, pod) if pod else None
        except TransientError as error:
            log.log(logging.DEBUG if failures else logging.WARNING, "opening the gate of pod %s: %s", key, error)
            self._failures[key] = failures + 1
            return backoff_delay(failures + 1, longest=10)

    async def _tend(self, namespace: str, pod: Pod) -> float | None:
        holder = Key(namespace, pod.cut_by)
        if pod.cut and holder not in self._stalled:
            if ours := self._caches.autoscalers.items.get(holder):
                if _cuts_off(ours, pod):
                    return None
            elif self._shared_with_others:
                theirs = await self._kube.find(kinds.AUTOSCALER.path(*holder))
                if theirs and "spec" in theirs and _cuts_off(Autoscaler.read(theirs), pod):
                    return _FOREIGN_POLL
        await patch_pod(self._kube, namespace, pod, opening(pod, time.time()))
        self._pods.forget(Key(namespace, pod.name), pod)
        return None


def _cuts_off(autoscaler: Autoscaler, pod: Pod) -> bool:
    spec = autoscaler.stored.parsed
    if isinstance(spec, str) or autoscaler.deleted is not None:
        return False
    return bool(spec.staged and spec.staging and spec.staging.cutoff) and describe(spec) == pod.workload
