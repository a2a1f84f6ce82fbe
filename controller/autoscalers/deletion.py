"""Undoing what a deleted Autoscaler did. Only `restoreOnDelete` needs a finalizer."""

import logging

from controller.autoscalers.hpas import Hpas
from controller.runtime.caches import Caches
from controller.runtime.events import Events
from controller.runtime.objects import Autoscaler
from controller.targets.base import Context, NotYetError
from controller.targets.claims import claim_hpa
from controller.targets.driver import Order
from controller.targets.targets import Targets
from weir_core.errors import WeirError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key

FINALIZER = "weir.dev/restore"

_PATIENCE = 120.0
"""How long a deletion waits for a target that cannot be written."""
_GONE = ("TargetNotFound", "KindNotFound", "ConnectorNotFound", "ConnectionNotFound", "InvalidSpec")


log = logging.getLogger(__name__)


class Deletion:
    """Every method raises TransientError."""

    def __init__(self, kube: Kube, caches: Caches, targets: Targets, hpas: Hpas, events: Events) -> None:
        self._kube = kube
        self._caches = caches
        self._targets = targets
        self._hpas = hpas
        self._events = events

    async def release_leftovers(self, autoscaler: Key, *, was_ours: bool) -> bool:
        """Let go of the HPAs that have outlived it, perhaps while no controller ran.

        Returns whether an Autoscaler that this controller does not handle still holds one.
        """
        cached = self._caches.autoscalers.items.get(autoscaler)
        named = self._caches.hpas_naming(autoscaler)
        left = {key: hpa for key, hpa in named.items() if not cached or hpa.owner.uid != cached.stored.uid}
        if not left:
            return False
        # The cache may be behind, or leave it out for its labels.
        uid = (await self._kube.find(kinds.AUTOSCALER.path(*autoscaler)) or {}).get("metadata", {}).get("uid")
        for key, hpa in left.items():
            if hpa.owner.uid != uid:
                await self._hpas.release(key, hpa)
                log.info("Autoscaler %s is gone; let go of HPA %s", autoscaler, key.name)
            elif was_ours and hpa.release and hpa.release.wake:
                # It has lost its label, and there may be no other controller to wake it.
                await self._hpas.wake(key, hpa)
        return any(hpa.owner.uid == uid for hpa in left.values())

    async def set_finalizer(self, autoscaler: Autoscaler, wanted: bool) -> None:
        if (FINALIZER in autoscaler.finalizers) == wanted:
            return
        path = kinds.AUTOSCALER.path(*autoscaler.stored.key)
        metadata = (await self._kube.find(path) or {}).get("metadata", {})
        if metadata.get("uid") == autoscaler.stored.uid:
            finalizers = [name for name in metadata.get("finalizers") or () if name != FINALIZER] + [FINALIZER] * wanted
            patch = {"metadata": {"finalizers": finalizers, "resourceVersion": metadata["resourceVersion"]}}
            await self._kube.patch(path, patch)

    async def finish(self, context: Context, now: float) -> bool:
        """Let an Autoscaler that is being deleted go. False means that it needs another call soon."""
        autoscaler, original = context.autoscaler, context.status.original_replicas
        if FINALIZER in autoscaler.finalizers and original is not None and "orphan" not in autoscaler.finalizers:
            try:
                done, fault = await self._restore(context, original), "the connector did not settle"
            except NotYetError:
                done, fault = False, "Connect gave no answer"
            except WeirError as error:
                done, fault = error.reason in _GONE, error.message
            if not done and now - (autoscaler.stored.deleted or now) < _PATIENCE:
                return False
            if not done:
                self._events.emit(autoscaler.stored, "RestoreFailed", f"left the count as it is: {fault}", warning=True)
        self._targets.connector.stop(context.state)
        if FINALIZER not in autoscaler.finalizers and self._caches.hpas_naming(autoscaler.stored.key):
            await self._hpas.release_all(autoscaler.stored)  # another's finalizer may keep it for long
        await self.set_finalizer(autoscaler, False)
        return True

    async def _restore(self, context: Context, original: int) -> bool:
        stored = context.stored
        given_back = await self._hpas.release_all(stored, wake=original > 0)
        if stored.spec.mode == "Preview":
            return True
        if ref := stored.spec.scale_target_ref:
            if not given_back:
                claim_hpa(self._caches, stored)  # raises if another HPA has taken over meanwhile
            await self._targets.workloads.read(stored.key.namespace, ref)  # raises if it is gone already
            await self._targets.workloads.write(stored.key.namespace, ref, original)
            return True
        count = (await self._targets.connector.observe(context)).count
        assert context.state.driver is not None
        context.state.driver.order(Order(original))
        return count.configured == original or count.held is not None
