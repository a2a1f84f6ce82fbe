"""The HPAs that outlive their Autoscaler, so that the controller can undo what it did."""

import logging

from controller.autoscalers.hpas import Hpas
from controller.runtime.caches import Caches
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key

log = logging.getLogger(__name__)


class Leftovers:
    """It goes by what the HPAs say, so it also mends what was deleted while no controller ran."""

    def __init__(self, kube: Kube, caches: Caches, hpas: Hpas) -> None:
        self._kube = kube
        self._caches = caches
        self._hpas = hpas

    async def release(self, autoscaler: Key, *, was_ours: bool) -> bool:
        """Returns whether an Autoscaler that this controller does not handle still holds one. Raises TransientError."""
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
            elif (
                was_ours and hpa.release and hpa.release.wake
            ):  # it has lost its label, and there may be no other controller to wake it
                await self._hpas.wake(key, hpa)
        return any(hpa.owner.uid == uid for hpa in left.values())
