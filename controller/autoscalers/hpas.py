"""Making, mending, adopting and letting go of HPAs. One that is not ours is touched only under `hpa.adopt`."""

import json

from controller.autoscalers.plan.hpa import with_release
from controller.autoscalers.releasing import Releaser
from controller.runtime.caches import Caches
from controller.runtime.events import Events
from controller.runtime.objects import Hpa, canonical
from controller.runtime.release import Original, Release, Wake
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key
from weir_core.resources.autoscaler import AutoscalerSpec, ScaleTargetRef
from weir_core.resources.stored import Stored

_NO_TOLERANCE = ".tolerance: field not declared in schema"
"""How Kubernetes before 1.33 refuses the whole apply. Later ones drop the field while its feature gate is off."""


class Hpas:
    def __init__(self, kube: Kube, caches: Caches, events: Events) -> None:
        self._kube = kube
        self._caches = caches
        self._events = events
        self._releaser = Releaser(kube)
        self._accepted: dict[str, tuple[str, str]] = {}
        """By owner, a spec that was asked for and the different one that the server keeps, as without `tolerance`."""

    def forget(self, uid: str) -> None:
        self._accepted.pop(uid, None)

    async def apply(
        self, autoscaler: Stored[AutoscalerSpec], desired: Document, existing: Hpa | None, wake: Wake | None
    ) -> Hpa:
        key, ours = Key.of(desired), existing is not None and existing.owner.uid == autoscaler.uid
        original = existing.release.original if existing and existing.release else None
        if existing and not ours and (found := await self._releaser.whole(key, existing)):
            original = Original.of(found)
        release = Release(autoscaler=autoscaler.key.name, uid=autoscaler.uid, wake=wake, original=original)
        desired = with_release(desired, release)
        metadata, wanted = desired["metadata"], canonical(desired["spec"])
        if existing and ours:
            same = existing.spec == wanted or self._accepted.get(autoscaler.uid) == (wanted, existing.spec)
            if same and (existing.labels, existing.annotations) == (metadata["labels"], metadata["annotations"]):
                return existing
        try:
            hpa = await self._write(desired, existing)
        except ApiError as error:
            if _NO_TOLERANCE not in error.message:
                raise
            hpa = await self._write(_without_tolerance(desired), existing)
        self.forget(autoscaler.uid)
        if hpa.spec != wanted:
            self._accepted[autoscaler.uid] = (wanted, hpa.spec)
        if existing is None:
            self._events.emit(autoscaler, "HPACreated", f"created HPA {key.name}")
        elif not ours:
            self._events.emit(autoscaler, "HPAAdopted", f"took over HPA {key.name}")
        return hpa

    def lacks_tolerance(self, uid: str) -> bool:
        """Whether the server left `behavior.*.tolerance` out of this Autoscaler's HPA."""
        wanted, kept = self._accepted.get(uid, ("", ""))
        return wanted.count('"tolerance"') > kept.count('"tolerance"')

    async def _write(self, desired: Document, existing: Hpa | None) -> Hpa:
        path = kinds.HPA.path(*Key.of(desired))
        # Forced apply takes over anyone's HPA, so it names the UID of the one that was checked.
        guarded = desired | {"metadata": desired["metadata"] | {"uid": existing.uid}} if existing else desired
        hpa = self._caches.hpas.remember(await self._kube.apply(path, guarded, force=existing is not None))
        if hpa.spec != canonical(desired["spec"]):  # apply leaves in place the fields that others have added
            hpa = self._caches.hpas.remember(await self._kube.set_part(path, hpa.uid, "spec", desired["spec"]))
        return hpa

    async def release_all(
        self, autoscaler: Stored[AutoscalerSpec], *, keep: Key | None = None, wake: bool = True
    ) -> bool:
        """Let go of this Autoscaler's HPAs, and say whether one was given back."""
        given_back = False
        for key, hpa in self._caches.hpas_of(autoscaler.uid).items():
            if key == keep:
                continue
            if await self.release(key, hpa, wake=wake):
                given_back = True
                self._events.emit(autoscaler, "HPAGivenBack", f"gave HPA {key.name} back as it was found")
            else:
                self._events.emit(autoscaler, "HPADeleted", f"deleted HPA {key.name}")
        return given_back

    async def release(self, key: Key, hpa: Hpa, *, wake: bool = True) -> bool:
        """Says whether it was given back."""
        if given := await self._releaser.release(key, hpa, wake=wake):
            self._caches.hpas.remember(given)
        else:
            self._caches.hpas.forget(key, hpa)
        return given is not None

    async def wake(self, key: Key, hpa: Hpa) -> int:
        """An HPA that nothing tends would leave a workload at zero for good. Returns the count to wake to."""
        wake = (hpa.release and hpa.release.wake) or to_its_minimum(hpa)
        await self._releaser.wake(key.namespace, wake, only_from_zero=True)
        return wake.replicas


def to_its_minimum(hpa: Hpa) -> Wake:
    """For an HPA with no record of a workload that was put to sleep: an earlier release's, or KEDA's."""
    spec, (group, kind, name) = json.loads(hpa.spec), hpa.target
    preferred = f"{group}/" if group else "v1"
    version = preferred if hpa.staged else spec["scaleTargetRef"].get("apiVersion", preferred)
    target = ScaleTargetRef.model_construct(api_version=version, kind=kind, name=name)
    return Wake.model_construct(target=target, replicas=spec.get("minReplicas") or 1)


def _without_tolerance(hpa: Document) -> Document:
    behavior = {
        direction: {name: value for name, value in rules.items() if name != "tolerance"}
        for direction, rules in hpa["spec"]["behavior"].items()
    }
    return hpa | {"spec": hpa["spec"] | {"behavior": behavior}}
