"""Passing a source's HPA and Jobs between KEDA and Weir. No HPA is deleted, and no count is written."""

import json
import time

from controller.autoscalers.hpas import to_its_minimum
from controller.autoscalers.releasing import Releaser
from controller.jobs.objects import LABEL, Job
from controller.keda.objects import FINALIZER, JOB_LABEL, Owned, Source
from controller.keda.status import holds
from controller.runtime.caches import Caches
from controller.runtime.objects import Hpa
from controller.runtime.release import RELEASE, Release
from weir_core.duration import format_time
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key


class Handover:
    """Every method raises TransientError, and can then be called again."""

    def __init__(self, kube: Kube, caches: Caches) -> None:
        self._kube = kube
        self._caches = caches
        self._releaser = Releaser(kube)

    def kedas_hpas(self, source: Source) -> dict[Key, Hpa]:
        return self._caches.hpas_of(source.stored.uid)

    async def take_hpas(self, source: Source, autoscaler: Owned) -> None:
        """The record names the new owner, and has nothing to give back: the HPA is to go with the source."""
        record = json.dumps(Release(autoscaler=source.key.name, uid=autoscaler.uid).to_json())
        for key, hpa in self.kedas_hpas(source).items():
            await self._pass(key, hpa, None, record)

    async def give_hpas_back(self, source: Source, autoscaler: Owned) -> None:
        """Before the Autoscaler goes to Preview, in which it would delete them. KEDA writes its own spec again."""
        for key, hpa in self._caches.hpas_of(autoscaler.uid).items():
            if hpa.target.kind != kinds.SCALE_PROXY.name:
                await self._pass(key, hpa, [source.as_owner()], None)
        if holds(source, "Active"):  # KEDA's cooldown counts from this
            await self.write_status(source, {"lastActiveTime": format_time(time.time())})

    async def _pass(self, key: Key, hpa: Hpa, owners: list[Document] | None, record: str | None) -> None:
        metadata = {"uid": hpa.uid, "ownerReferences": owners, "annotations": {RELEASE: record}}
        self._caches.hpas.remember(await self._kube.patch(kinds.HPA.path(*key), {"metadata": metadata}))

    async def wake(self, source: Source) -> None:
        """Nothing tends the HPA of a source that Weir cannot run, so its workload would stay at zero for good."""
        for key, hpa in self.kedas_hpas(source).items():
            await self._releaser.wake(key.namespace, to_its_minimum(hpa), only_from_zero=True)

    async def count_jobs(self, source: Source) -> None:
        """Give KEDA's unfinished Jobs the label by which a JobScaler counts them."""
        namespace, name = source.key
        async for job in self._kube.list(kinds.JOB.path(namespace), {"labelSelector": f"{JOB_LABEL}={name},!{LABEL}"}):
            if Job.read(job).unfinished:
                await self._kube.patch(kinds.JOB.path(*Key.of(job)), {"metadata": {"labels": {LABEL: name}}})

    async def restore_to_kedas_count(self, source: Source, autoscaler: Owned) -> None:
        """`restoreToOriginalReplicaCount` means the count from before KEDA, not the one that Weir found."""
        theirs, ours = source.status.get("originalReplicaCount"), autoscaler.progress.original_replicas
        if None not in (theirs, ours) and theirs != ours and autoscaler.spec.get("restoreOnDelete"):
            patch = {"metadata": {"uid": autoscaler.uid}, "status": {"originalReplicas": theirs}}
            await self._kube.patch(kinds.AUTOSCALER.path(*source.key, "status"), patch)

    async def remove_finalizer(self, source: Source) -> Document:
        """With KEDA gone, it would keep the object from ever being deleted. KEDA adds it again if it comes back."""
        path = f"/metadata/finalizers/{source.finalizers.index(FINALIZER)}"
        patch = [{"op": "test", "path": path, "value": FINALIZER}, {"op": "remove", "path": path}]
        return await self._kube.patch(source.kind.path(*source.key), patch)

    async def write_status(self, source: Source, changes: Document) -> Document:
        patch = {"metadata": {"uid": source.stored.uid}, "status": changes}
        return await self._kube.patch(source.kind.path(*source.key, "status"), patch)
