"""`restoreOnDelete`, the one thing that needs a finalizer."""

from controller.autoscalers.hpas import Hpas
from controller.autoscalers.state import Memory
from controller.runtime.caches import Autoscaler, Caches
from controller.runtime.events import Events
from controller.targets.connector import Order
from controller.targets.targets import NotYetError, Targets
from weir_core.errors import WeirError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.resources.status import AutoscalerStatus

FINALIZER = "weir.dev/restore"

_PATIENCE = 120.0
"""How long a deletion waits for a target that cannot be written."""
_GONE = ("TargetNotFound", "KindNotFound", "ConnectorNotFound", "ConnectionNotFound", "InvalidSpec")


class Restorer:
    def __init__(self, kube: Kube, caches: Caches, targets: Targets, hpas: Hpas, events: Events) -> None:
        self._kube = kube
        self._caches = caches
        self._targets = targets
        self._hpas = hpas
        self._events = events

    async def set_finalizer(self, autoscaler: Autoscaler, wanted: bool) -> None:
        if (FINALIZER in autoscaler.finalizers) == wanted:
            return
        path = kinds.AUTOSCALER.path(*autoscaler.stored.key)
        metadata = (await self._kube.find(path) or {}).get("metadata", {})
        if metadata.get("uid") == autoscaler.stored.uid:
            finalizers = [name for name in metadata.get("finalizers") or () if name != FINALIZER] + [FINALIZER] * wanted
            patch = {"metadata": {"finalizers": finalizers, "resourceVersion": metadata["resourceVersion"]}}
            await self._kube.patch(path, patch)

    async def finish(self, autoscaler: Autoscaler, status: AutoscalerStatus, memory: Memory, now: float) -> bool:
        """Let an Autoscaler that is being deleted go. False means that it needs another call soon."""
        original = status.original_replicas
        if FINALIZER in autoscaler.finalizers and original is not None and "orphan" not in autoscaler.finalizers:
            try:
                done, fault = await self._restore(autoscaler, original, memory), "the connector did not settle"
            except NotYetError:
                done, fault = False, "Connect gave no answer"
            except WeirError as error:
                done, fault = error.reason in _GONE, error.message
            if not done and now - (autoscaler.deleted or now) < _PATIENCE:
                return False
            if not done:
                self._events.emit(autoscaler.stored, "RestoreFailed", f"left the count as it is: {fault}", warning=True)
        self._targets.stop_following(memory)
        if FINALIZER not in autoscaler.finalizers and self._caches.hpas_naming(autoscaler.stored.key):
            await self._hpas.release_all(autoscaler.stored)  # another's finalizer may keep it for long
        await self.set_finalizer(autoscaler, False)
        return True

    async def _restore(self, autoscaler: Autoscaler, original: int, memory: Memory) -> bool:
        stored = autoscaler.stored
        given_back = await self._hpas.release_all(stored, wake=original > 0)
        if stored.spec.mode == "Preview":
            return True
        if ref := stored.spec.scale_target_ref:
            if not given_back:
                self._hpas.claim(stored)  # raises if another HPA has taken over meanwhile
            await self._targets.workloads.read(stored.key.namespace, ref)  # raises if it is gone already
            await self._targets.workloads.write(stored.key.namespace, ref, original)
            return True
        found = await self._targets.find(stored, memory)
        self._targets.check_claim(stored, found)
        assert memory.follower is not None
        memory.follower.order(Order(original))
        return found.count.configured == original or found.count.held is not None
