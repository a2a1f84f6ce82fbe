"""Writing and deleting what is made for sources. An object without the source's label is never touched."""

from collections.abc import Callable, Iterator
from functools import partial

from controller.keda.objects import DIGEST, OWNER_UID, Owned, digest
from controller.keda.plan import Login
from controller.runtime.index import Index
from controller.settings import ControllerSettings
from weir_core.errors import InvalidError, WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key, Kind
from weir_core.resources.crds import DEFINITIONS

_MODELS = {definition.kind: definition.spec for definition in DEFINITIONS}
_CONNECTIONS = (kinds.CONNECTION, kinds.CLUSTER_CONNECTION)


class OwnedObjects:
    """`on_change` hears of the source of each one that changes. The methods raise WeirError."""

    def __init__(self, kube: Kube, settings: ControllerSettings, on_change: Callable[[Key], None]) -> None:
        self._kube = kube
        self._on_change = on_change
        self._connections: Index[tuple[Kind, Key]] = Index()
        scope = settings.namespaces
        self.informers: dict[Kind, Informer[Owned]] = {
            kind: Informer(
                kube,
                kind,
                Owned.read,
                partial(self._changed, kind),
                namespaces=[*scope, settings.weir_namespace] if scope and kind == kinds.SECRET else scope,
                params={"labelSelector": OWNER_UID},
            )
            for kind in (kinds.AUTOSCALER, kinds.JOB_SCALER, *_CONNECTIONS, kinds.SECRET)
        }

    def get(self, kind: Kind, key: Key, owner_uid: str) -> Owned | None:
        found = self.informers[kind].items.get(key)
        return found if found and found.owner_uid == owner_uid else None

    def connections_of(self, source: Key) -> Iterator[tuple[Kind, Key, Owned]]:
        for kind, key in self._connections.get(source):
            if found := self.informers[kind].items.get(key):
                yield kind, key, found

    def sources(self) -> set[Key]:
        """Those that have ClusterConnections, and may be gone."""
        return {each.owner for each in self.informers[kinds.CLUSTER_CONNECTION].items.values() if each.owner}

    async def check_free(self, kind: Kind, key: Key, owner_uid: str) -> Owned | None:
        """The object, if the cache is behind. Raises WaitingError if the name is another's."""
        live = await self._kube.find(kind.path(*key))
        found = Owned.read(live) if live else None
        if found and found.owner_uid != owner_uid:
            raise WaitingError("NameTaken", f"{kind.name} {key.name} exists, and was not made for this; delete it")
        return found

    async def apply_login(self, login: Login) -> None:
        """The Connection owns the Secret, which so goes with it."""
        made = await self.apply(login.kind, login.connection)
        if secret := login.secret:
            owner = {"apiVersion": login.kind.api_version, "kind": login.kind.name, "uid": made.uid}
            owners = [owner | {"name": login.connection["metadata"]["name"]}]
            await self.apply(kinds.SECRET, secret | {"metadata": secret["metadata"] | {"ownerReferences": owners}})

    async def apply(self, kind: Kind, document: Document) -> Owned:
        key, metadata = Key.of(document), document["metadata"]
        annotations = {name: text for name, text in metadata["annotations"].items() if name != DIGEST}
        metadata = metadata | {"annotations": annotations}
        # It shows that a label or an annotation is to go. It covers no Secret's data.
        metadata["annotations"] = annotations | {DIGEST: digest(metadata)}
        owner_uid, path, informer = metadata["labels"][OWNER_UID], kind.path(*key), self.informers[kind]
        found = self.get(kind, key, owner_uid)
        if found and _is_current(kind, found, document | {"metadata": metadata}):
            return found
        found = found or await self.check_free(kind, key, owner_uid)
        guarded = metadata | ({"uid": found.uid} if found else {})
        made = informer.remember(await self._kube.apply(path, document | {"metadata": guarded}, force=bool(found)))
        if not _has_content(kind, made, document):  # apply leaves in place the fields that others have added
            part = "data" if kind == kinds.SECRET else "spec"
            made = informer.remember(await self._kube.set_part(path, made.uid, part, document[part]))
        return made

    async def delete(self, kind: Kind, key: Key, found: Owned) -> None:
        await self._kube.delete(kind.path(*key), found.uid)
        self.informers[kind].forget(key, found)

    def _changed(self, kind: Kind, key: Key, old: Owned | None, new: Owned | None) -> None:
        before, after = ([each.owner] if each and each.owner else [] for each in (old, new))
        if kind in _CONNECTIONS:
            self._connections.move((kind, key), before, after)
        for source in {*before, *after}:
            self._on_change(source)


def _is_current(kind: Kind, found: Owned, document: Document) -> bool:
    metadata = document["metadata"]
    marked = all(metadata[part].items() <= getattr(found, part).items() for part in ("labels", "annotations"))
    return marked and _has_content(kind, found, document)


def _has_content(kind: Kind, found: Owned, document: Document) -> bool:
    """By the models, since the API server fills in defaults."""
    if kind == kinds.SECRET:
        return found.content == digest(document["data"])
    try:
        return found.spec == document["spec"] or (
            _MODELS[kind].parse(found.spec).to_json() == _MODELS[kind].parse(document["spec"]).to_json()
        )
    except InvalidError:
        return False
