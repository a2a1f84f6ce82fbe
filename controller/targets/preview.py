"""A target in Preview: it is observed as usual, and its HPA drives a proxy that nothing follows."""

from dataclasses import replace

from controller.runtime.caches import PREVIEW
from controller.targets.base import Context, Decision, Observation, Target, describe
from controller.targets.proxies import Proxies
from weir_core.resources.status import ScaleProxyStatus


class PreviewTarget(Target):
    def __init__(self, proxies: Proxies, real: Target) -> None:
        super().__init__(proxies)
        self._real = real

    async def observe(self, context: Context) -> Observation:
        observed = await self._real.observe(context)
        if context.spec.connector:
            return replace(observed, purpose=PREVIEW + observed.purpose)
        assert context.state.scale is not None
        status = ScaleProxyStatus(replicas=observed.real, pod_selector=context.state.scale.selector or None)
        return replace(observed, purpose=PREVIEW + describe(context.spec), proxy_status=status)

    def count_to_set(self, decision: Decision) -> int | None:
        return self._real.count_to_set(decision)

    async def apply(self, context: Context, decision: Decision, count: int) -> None:
        if context.state.driver:  # it may still have an order from before the preview
            context.state.driver.order(None)
