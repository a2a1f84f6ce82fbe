"""Deleting the HPA and the proxy that were made for a target which an Autoscaler no longer has."""

import math
import time

from controller.autoscalers.hpas import Hpas
from controller.autoscalers.outcome import Outcome
from controller.autoscalers.plan.hpa import held_target
from controller.runtime.caches import STAGED, Caches, Target
from controller.targets.proxies import Proxies
from weir_core.errors import WaitingError
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import AutoscalerStatus, Timers
from weir_core.resources.stored import Stored


class Outdated:
    def __init__(self, caches: Caches, hpas: Hpas, proxies: Proxies, sync_period: float) -> None:
        self._caches = caches
        self._hpas = hpas
        self._proxies = proxies
        self._sync_period = sync_period

    async def drop(
        self, stored: Stored[AutoscalerSpec], purpose: str | None, status: AutoscalerStatus, outcome: Outcome
    ) -> None:
        """Delete what was made for another target. An HPA's history goes with its name, for one more sync."""
        proxy, target = self._proxies.of(stored), Target.of(held_target(stored))
        timers = outcome.status.get("timers", status.timers) or Timers()
        stale_proxy = proxy is not None and (
            purpose not in (None, proxy.purpose) if stored.spec.proxied else not proxy.purpose.startswith(STAGED)
        )
        owned = self._caches.hpas_of(stored.uid)
        if stale_proxy or any(hpa.target != target for hpa in owned.values()):
            await self._hpas.release_all(stored)
            await self._proxies.delete(stored)
            if any(key.name.endswith("-preview") == (stored.spec.mode == "Preview") for key in owned):
                timers = outcome.status["timers"] = Timers(hpa_deleted=math.ceil(time.time()))
            outcome.status |= {"hpa_name": None, "original_replicas": None}
        if timers.hpa_deleted and time.time() < (due := timers.hpa_deleted + self._sync_period + 1):
            outcome.recheck(due)
            raise WaitingError("ReplacingHPA", "the target changed; a new HPA follows once the old one is forgotten")

    async def release(self, stored: Stored[AutoscalerSpec], outcome: Outcome) -> None:
        """Give a connector up. If it comes back, a new proxy starts at its real count."""
        await self._hpas.release_all(stored)
        await self._proxies.delete(stored)
        outcome.status |= dict.fromkeys(("hpa_name", "replicas", "bounds", "timers", "original_replicas"))
