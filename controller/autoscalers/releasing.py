"""Letting go of an HPA: what was asleep is raised, and the HPA is given back if it was adopted, or else deleted."""

from contextlib import suppress

from controller.runtime.objects import Hpa
from controller.runtime.release import RELEASE, Original, Wake
from controller.targets.scales import Workloads
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Document, Key


class Releaser:
    """Every method raises TransientError, and can then be called again."""

    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._workloads = Workloads(kube, Discovery(kube))

    async def release(self, key: Key, hpa: Hpa, *, wake: bool = True) -> Document | None:
        """Returns the HPA if it was given back."""
        asleep, original = (hpa.release.wake, hpa.release.original) if hpa.release else (None, None)
        if asleep and wake:
            await self.wake(key.namespace, asleep)
        given = await self._give_back(key, hpa, original) if original else None
        if not original:
            await self._kube.delete(kinds.HPA.path(*key), hpa.uid)
        if asleep and wake:  # until now, the bounds of an idle count above zero could take it down again
            await self.wake(key.namespace, asleep)
        return given

    async def wake(self, namespace: str, wake: Wake, *, only_from_zero: bool = False) -> None:
        with suppress(WaitingError):  # the workload is gone
            scale = await self._workloads.read(namespace, wake.target)
            if scale.replicas < (1 if only_from_zero else wake.replicas):
                await self._workloads.write(namespace, wake.target, wake.replicas)

    async def whole(self, key: Key, hpa: Hpa) -> Document | None:
        """By a list, since the controller has no need of the right to get one."""
        page = await self._kube.get(kinds.HPA.path(key.namespace), {"fieldSelector": f"metadata.name={key.name}"})
        return next((each for each in page["items"] or () if each["metadata"]["uid"] == hpa.uid), None)

    async def _give_back(self, key: Key, hpa: Hpa, original: Original) -> Document | None:
        live = await self.whole(key, hpa)
        if live is None:
            return None
        path = kinds.HPA.path(*key)
        patch: list[Document] = [
            {"op": "test", "path": "/metadata/uid", "value": hpa.uid},
            {"op": "add", "path": "/spec", "value": original.spec},
        ]
        for part in ("labels", "annotations"):
            now, ours = live["metadata"].get(part) or {}, getattr(hpa, part)
            others = {name: text for name, text in now.items() if name not in ours and name != RELEASE}
            patch.append({"op": "add", "path": f"/metadata/{part}", "value": getattr(original, part) | others})
        given = await self._kube.patch(path, patch)
        # Or its owner's next server-side apply would conflict with Weir. A write that changes fields takes them.
        of_status = [entry for entry in given["metadata"].get("managedFields") or () if entry.get("subresource")]
        managers = [*original.managed_fields, *of_status]
        return await self._kube.patch(path, {"metadata": {"uid": hpa.uid, "managedFields": managers}})
