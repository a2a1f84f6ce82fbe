"""Making, mending, adopting and deleting HPAs. One that is not ours is touched only under `hpa.adopt`."""

from controller.caches import Caches, Hpa, Target
from controller.decide.hpa import canonical, held_target
from controller.events import Events
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key
from weir_core.names import with_suffix
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored


class Hpas:
    def __init__(self, kube: Kube, caches: Caches, events: Events) -> None:
        self._kube = kube
        self._caches = caches
        self._events = events
        self._accepted: dict[str, tuple[str, str]] = {}
        """By owner, a spec that was asked for and the different one that the server keeps, as without `tolerance`."""

    def forget(self, uid: str) -> None:
        self._accepted.pop(uid, None)

    def claim(self, autoscaler: Stored[AutoscalerSpec]) -> tuple[Key, Hpa | None]:
        """The HPA that this Autoscaler is to write, and what is there now. Raises WaitingError if it may not."""
        spec, namespace, target = autoscaler.spec, autoscaler.key.namespace, Target.of(held_target(autoscaler))
        adopt = bool(spec.hpa and spec.hpa.adopt) and spec.mode == "Auto"
        holders = self._caches.hpas_on(namespace, target)
        name = (spec.hpa and spec.hpa.name) or autoscaler.key.name
        if spec.mode == "Preview":
            name = with_suffix(autoscaler.key.name, "-preview")
        elif spec.hpa and not spec.hpa.name and holders:
            ours = [key for key, hpa in holders.items() if hpa.owner.uid == autoscaler.uid]
            name = min(ours or holders).name if adopt else name
        key = Key(namespace, name)
        for other, hpa in sorted(holders.items()):
            if hpa.owner.uid != autoscaler.uid and not (adopt and other == key and not hpa.owner.uid):
                raise WaitingError("TargetHeld", _held_message(other, hpa))
        existing = self._caches.hpas.items.get(key)
        if existing and existing.owner.uid != autoscaler.uid and key not in holders:
            cure = "rename this Autoscaler" if spec.mode == "Preview" else "choose another with hpa.name"
            raise WaitingError("HPANameTaken", f"HPA {name} exists and scales something else; {cure}")
        return key, existing

    async def apply(self, autoscaler: Stored[AutoscalerSpec], desired: Document, existing: Hpa | None) -> None:
        key, metadata, wanted = Key.of(desired), desired["metadata"], canonical(desired["spec"])
        if existing and existing.owner.uid == autoscaler.uid:
            same = existing.spec == wanted or self._accepted.get(autoscaler.uid) == (wanted, existing.spec)
            if same and (existing.labels, existing.annotations) == (metadata["labels"], metadata["annotations"]):
                return
        path = kinds.HPA.path(*key)
        # Forced apply takes over anyone's HPA, so it names the UID of the one that was checked.
        guarded = desired | {"metadata": metadata | {"uid": existing.uid}} if existing else desired
        hpa = self._caches.hpas.remember(await self._kube.apply(path, guarded, force=existing is not None))
        if hpa.spec != wanted:  # apply leaves in place the fields that others have added
            hpa = self._caches.hpas.remember(await self._kube.set_part(path, hpa.uid, "spec", desired["spec"]))
        self.forget(autoscaler.uid)
        if hpa.spec != wanted:
            self._accepted[autoscaler.uid] = (wanted, hpa.spec)
        if existing is None:
            self._events.emit(autoscaler, "HPACreated", f"created HPA {key.name}")
        elif existing.owner.uid != autoscaler.uid:
            self._events.emit(autoscaler, "HPAAdopted", f"took over HPA {key.name}")

    async def delete_all(self, autoscaler: Stored[AutoscalerSpec], *, keep: Key | None = None) -> bool:
        """Delete this Autoscaler's HPAs, and say whether there were any."""
        doomed = {key: hpa for key, hpa in self._caches.hpas_of(autoscaler.uid).items() if key != keep}
        for key, hpa in doomed.items():
            await self._kube.delete(kinds.HPA.path(*key), hpa.uid)
            self._caches.hpas.forget(key, hpa)
            self._events.emit(autoscaler, "HPADeleted", f"deleted HPA {key.name}")
        return bool(doomed)


def _held_message(key: Key, hpa: Hpa) -> str:
    kind, owner = hpa.owner.kind, hpa.owner.name
    scales = f"{hpa.target.kind} {hpa.target.name} is already scaled by"
    if kind == kinds.AUTOSCALER.name:
        return f"{scales} Autoscaler {owner}; delete one of the two"
    if kind:
        return f"{scales} HPA {key.name} of {kind} {owner}; delete that, with --cascade=orphan to adopt its HPA"
    return f"{scales} HPA {key.name}; delete it, or take it over with hpa: {{name: {key.name}, adopt: true}}"
