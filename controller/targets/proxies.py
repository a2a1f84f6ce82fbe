"""Making and updating ScaleProxies."""

from controller.runtime.caches import Caches
from controller.runtime.objects import LABELS, owner_reference
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.proxies import PURPOSE_ANNOTATION, Proxy
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored


class Proxies:
    def __init__(self, kube: Kube, caches: Caches) -> None:
        self._kube = kube
        self._caches = caches
        self._informer = caches.proxies

    async def ensure(
        self, autoscaler: Stored[AutoscalerSpec], purpose: str, start: int, status: ScaleProxyStatus
    ) -> Proxy:
        key, kind = autoscaler.key, kinds.SCALE_PROXY
        proxy = self._informer.items.get(key)
        if proxy and not proxy.owner_uid:  # left by a deletion with --cascade=orphan, or by a restore from backup
            await self._kube.delete(kind.path(*key), proxy.uid)
            proxy = None
        if proxy and proxy.owner_uid != autoscaler.uid:
            raise WaitingError("ProxyNameTaken", f"ScaleProxy {key.name} of an earlier Autoscaler is not gone yet")
        if proxy is None:
            owners, annotations = [owner_reference(autoscaler)], {PURPOSE_ANNOTATION: purpose}
            document = kind.document(key, labels=LABELS, annotations=annotations, ownerReferences=owners)
            created = await self._kube.create(kind.path(key.namespace), document | {"spec": {"replicas": start}})
            proxy = self._informer.remember(created)
        status = status.model_copy(update={"selector": f"weir.dev/scale-proxy={autoscaler.uid}"})
        if proxy.status.to_json() != status.to_json():
            written = await self._kube.set_part(kind.path(*key, "status"), proxy.uid, "status", status.to_json())
            proxy = self._informer.remember(written)
        return proxy

    async def set_replicas(self, autoscaler: Stored[AutoscalerSpec], replicas: int) -> None:
        path = kinds.SCALE_PROXY.path(*autoscaler.key)
        self._informer.remember(await self._kube.patch(path, {"spec": {"replicas": replicas}}))

    async def delete(self, autoscaler: Stored[AutoscalerSpec]) -> None:
        if proxy := self._caches.proxy_of(autoscaler):
            await self._kube.delete(kinds.SCALE_PROXY.path(*autoscaler.key), proxy.uid)
            self._informer.forget(autoscaler.key, proxy)
