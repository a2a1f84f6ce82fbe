"""Making, mending and deleting the objects of forecast jobs. One that is not the Autoscaler's is never touched."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from controller.forecasts.plan import JOB_LABEL, KINDS, QUESTION, digest
from controller.runtime.index import Index
from controller.runtime.objects import LABELS
from weir_core import forecasts
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key, Kind, controller_of
from weir_core.kube.optional import OptionalInformer
from weir_core.serving import run_together

_PARTS = ("spec", "rules", "roleRef", "subjects")
"""What the controller sets beside metadata. A ConfigMap's data is the job's, and a ServiceAccount's the cluster's."""

Place = tuple[Kind, Key]


class Held(NamedTuple):
    uid: str
    owner_uid: str
    content: str
    """A digest of what the controller sets."""

    @classmethod
    def read(cls, document: Document) -> "Held":
        labels = document["metadata"].get("labels") or {}
        ours = [labels.get(name) for name in (*LABELS, JOB_LABEL, forecasts.LABEL)]
        content = digest(ours, _question(document), _pruned({part: document.get(part) for part in _PARTS}))
        return cls(document["metadata"].get("uid", ""), controller_of(document).get("uid", ""), content)


class ForecastObjects:
    """`on_change(uid)` tells of a change to an object of that Autoscaler."""

    def __init__(self, kube: Kube, namespaces: Sequence[str], on_change: Callable[[str], None]) -> None:
        self._kube = kube
        self._on_change = on_change
        labelled = {"labelSelector": f"{JOB_LABEL}=true"}
        self._informers = {
            kind: OptionalInformer(
                kube, kind, Held.read, partial(self._changed, kind), namespaces=namespaces, params=labelled
            )
            for kind in KINDS
        }
        self._by_owner: Index[Place] = Index()
        self._accepted: dict[Place, tuple[str, str]] = {}
        """What was asked for, and the different thing that the server keeps, as when a webhook changes the image."""

    async def run(self) -> None:
        await run_together(*(informer.run() for informer in self._informers.values()))

    async def wait_until_synced(self) -> None:
        for informer in self._informers.values():
            await informer.synced.wait()

    def of(self, owner_uid: str) -> set[Place]:
        return set(self._by_owner.get(owner_uid))

    async def ensure(self, kind: Kind, desired: Document) -> tuple[str, bool]:
        """Returns the object's UID, and whether it starts afresh. Raises WaitingError if the name is another's."""
        key, wanted = Key.of(desired), Held.read(desired)
        if (held := self._informers[kind].items.get(key)) and self._fits((kind, key), held, wanted):
            return held.uid, False
        # The cache may lag, and holds nothing that has lost its label or never had it.
        live = await self._kube.find(kind.path(*key))
        if live:
            held = Held.read(live)
            if held.owner_uid != wanted.owner_uid:
                cure = "delete it, or set forecast.ownJob" if kind == kinds.CONFIG_MAP else "delete it"
                raise WaitingError("ForecastNameTaken", f"{kind.name} {key.name} is not this Autoscaler's; {cure}")
            if self._fits((kind, key), held, wanted):
                return held.uid, False
            if live.get("roleRef") != desired.get("roleRef"):  # which cannot be changed
                await self._kube.delete(kind.path(*key), held.uid)
                live = None
        if live:
            written = await self._kube.replace(kind.path(*key), _mended(live, desired))
        else:
            written = await self._kube.create(kind.path(key.namespace), desired)
        kept = self._informers[kind].remember(written)
        self._accepted[kind, key] = (wanted.content, kept.content)
        return kept.uid, not live or _question(live) != _question(desired)

    async def delete(self, kind: Kind, key: Key, owner_uid: str) -> None:
        informer = self._informers[kind]
        if (held := informer.items.get(key)) and held.owner_uid == owner_uid:
            await self._kube.delete(kind.path(*key), held.uid)
            informer.forget(key, held)

    def _fits(self, place: Place, held: Held, wanted: Held) -> bool:
        same = held.content == wanted.content or self._accepted.get(place) == (wanted.content, held.content)
        return same and held.owner_uid == wanted.owner_uid

    def _changed(self, kind: Kind, key: Key, old: Held | None, new: Held | None) -> None:
        self._by_owner.move((kind, key), [old.owner_uid] if old else [], [new.owner_uid] if new else [])
        if new is None:
            self._accepted.pop((kind, key), None)
        for held in filter(None, (old, new)):
            self._on_change(held.owner_uid)


def _question(document: Document) -> str | None:
    return (document["metadata"].get("annotations") or {}).get(QUESTION)


def _mended(live: Document, desired: Document) -> Document:
    """It keeps the resourceVersion, so that only the object which was checked is replaced."""
    metadata = live["metadata"] | {
        part: (live["metadata"].get(part) or {}) | desired["metadata"].get(part, {})
        for part in ("labels", "annotations")
    }
    mended = live | desired | {"metadata": metadata}
    if _question(live) != _question(desired):  # the forecast is of another query, perhaps in another unit
        mended.pop("data", None)
    return mended


def _pruned(node: Any) -> Any:
    if isinstance(node, list):
        return [_pruned(child) for child in node]
    if isinstance(node, dict):
        return {key: _pruned(child) for key, child in node.items() if child is not None and child != []}
    return node
