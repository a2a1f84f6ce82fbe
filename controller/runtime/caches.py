"""The controller's view of the cluster, cut down to what it acts on."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from controller.autoscalers.plan.hpa import STAGED_TARGET, canonical
from controller.autoscalers.plan.release import Release
from controller.autoscalers.plan.situation import PAUSED, PAUSED_REPLICAS
from controller.settings import ControllerSettings
from weir_core.connections import Connections
from weir_core.duration import parse_time
from weir_core.kube import kinds
from weir_core.kube.client import FIELD_MANAGER, Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key, controller_of
from weir_core.proxies import Proxy
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored

PREVIEW = "preview of "
"""How the purpose of a proxy starts that claims nothing."""
STAGED = "staging of "
"""Nor does this one. Its HPA holds the workload."""


@dataclass(frozen=True, slots=True)
class Autoscaler:
    stored: Stored[AutoscalerSpec]
    annotations: tuple[tuple[str, str], ...]
    finalizers: tuple[str, ...]
    deleted: float | None
    status: str
    """As JSON, which takes a fraction of the memory."""

    @classmethod
    def read(cls, document: Document) -> "Autoscaler":
        metadata = document["metadata"]
        annotations = metadata.get("annotations") or {}
        return cls(
            Stored.read(AutoscalerSpec, document),
            tuple((key, annotations[key]) for key in (PAUSED, PAUSED_REPLICAS) if key in annotations),
            tuple(metadata.get("finalizers") or ()),
            parse_time(metadata["deletionTimestamp"]) if "deletionTimestamp" in metadata else None,
            json.dumps(document.get("status") or {}, separators=(",", ":"), sort_keys=True),
        )


class Target(NamedTuple):
    group: str
    kind: str
    name: str

    @classmethod
    def of(cls, ref: Document) -> "Target":
        return cls(ref.get("apiVersion", "").rpartition("/")[0], ref["kind"], ref["name"])


class Progress(NamedTuple):
    """The part of an HPA's status that is not a metric's value."""

    current: int
    desired: int
    last_scaled: float
    reads_target: bool


class Owner(NamedTuple):
    """The object that controls another; all empty without one."""

    kind: str
    name: str
    uid: str


@dataclass(frozen=True, slots=True)
class Hpa:
    uid: str
    owner: Owner
    target: Target
    spec: str
    labels: Mapping[str, str]
    """Those that Weir has set."""
    annotations: Mapping[str, str]
    progress: Progress | None
    """None until the HPA controller has looked at it."""
    staged: bool = False
    """It drives a proxy, and `target` is the workload behind that."""
    release: Release | None = None
    """It names the owner, and there is no owner reference."""

    @classmethod
    def read(cls, document: Document) -> "Hpa":
        metadata, status, owner = document["metadata"], document.get("status") or {}, controller_of(document)
        ours: Document = {}
        for entry in metadata.get("managedFields") or ():
            if (entry.get("manager"), entry.get("operation")) == (FIELD_MANAGER, "Apply"):
                ours = entry["fieldsV1"].get("f:metadata", {})
        labels, annotations = (
            {key: value for key, value in (metadata.get(part) or {}).items() if f"f:{key}" in ours.get(f"f:{part}", ())}
            for part in ("labels", "annotations")
        )
        progress = None
        if conditions := status.get("conditions"):
            progress = Progress(
                status.get("currentReplicas", 0),
                status.get("desiredReplicas", 0),
                parse_time(status["lastScaleTime"]) if status.get("lastScaleTime") else 0.0,
                not any(condition.get("reason") == "FailedGetScale" for condition in conditions),
            )
        identity = Owner(owner.get("kind", ""), owner.get("name", ""), owner.get("uid", ""))
        if release := None if owner else Release.read(document):
            identity = Owner(kinds.AUTOSCALER.name, release.autoscaler, release.uid)
        spec = document["spec"]
        target = Target.of(spec["scaleTargetRef"])
        behind = (metadata.get("annotations") or {}).get(STAGED_TARGET, "").split("/")
        if staged := target.kind == kinds.SCALE_PROXY.name and len(behind) == 3:
            target = Target(*behind)
        return cls(metadata["uid"], identity, target, canonical(spec), labels, annotations, progress, staged, release)


def claims(namespace: str, purpose: str, status: ScaleProxyStatus) -> list[Hashable]:
    """What only one proxy in the cluster may stand for: the connector by its URL, and by its worker."""
    if purpose.startswith((PREVIEW, STAGED)):
        return []
    if not status.connector or not status.worker:
        return [purpose]
    # A host name with no dot means another host in each namespace.
    return [purpose, (status.connector, status.worker, "" if "." in status.worker else namespace)]


class _Index:
    def __init__(self) -> None:
        self._keys: dict[Hashable, tuple[Key, ...]] = defaultdict(tuple)

    def get(self, term: Hashable) -> tuple[Key, ...]:
        return self._keys.get(term, ())

    def move(self, key: Key, old: Iterable[Hashable], new: Iterable[Hashable]) -> None:
        for term in old:
            self._keys[term] = tuple(other for other in self._keys[term] if other != key)
            if not self._keys[term]:
                del self._keys[term]
        for term in new:
            self._keys[term] += (key,)


class Caches:
    """`touch(key)` asks for a look at an Autoscaler. `on_progress` hears of each step that its HPA reports."""

    def __init__(
        self,
        kube: Kube,
        settings: ControllerSettings,
        touch: Callable[[Key], None],
        on_progress: Callable[[Key, Progress, Progress], None],
    ) -> None:
        self._touch = touch
        self._on_progress = on_progress
        scope = settings.namespaces
        selected = {"labelSelector": settings.label_selector} if settings.label_selector else None
        self.autoscalers = Informer(
            kube, kinds.AUTOSCALER, Autoscaler.read, self._autoscaler_changed, namespaces=scope, params=selected
        )
        self.hpas = Informer(kube, kinds.HPA, Hpa.read, self._hpa_changed, namespaces=scope)
        self.proxies = Informer(kube, kinds.SCALE_PROXY, Proxy.read, self._proxy_changed, namespaces=scope)
        self.connections = Connections(
            kube, self._connections_changed, weir_namespace=settings.weir_namespace, namespaces=scope
        )
        self.keys: dict[str, Key] = {}
        """Each Autoscaler's, by its UID."""
        self.of_workers: set[Key] = set()
        """The Autoscalers that have a kafkaConnect signal."""
        self._of_connectors: set[Key] = set()
        self._hpas = _Index()
        self._claims = _Index()
        self._parts = (self.autoscalers, self.hpas, self.proxies, self.connections)

    @property
    def synced(self) -> bool:
        return all(part.synced.is_set() for part in self._parts)

    async def wait_until_synced(self) -> None:
        for part in self._parts:
            await part.synced.wait()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for part in self._parts:
                group.create_task(part.run())

    def hpas_of(self, uid: str) -> dict[Key, Hpa]:
        return {key: self.hpas.items[key] for key in self._hpas.get(uid)}

    def hpas_naming(self, autoscaler: Key) -> dict[Key, Hpa]:
        """Those that have something to undo for an Autoscaler of this name, which may be gone."""
        return {key: self.hpas.items[key] for key in self._hpas.get(autoscaler)}

    def named_by_hpas(self) -> set[Key]:
        return {Key(key.namespace, hpa.owner.name) for key, hpa in self.hpas.items.items() if hpa.release}

    def hpas_on(self, namespace: str, target: Target) -> dict[Key, Hpa]:
        """An HPA that leaves out the group is taken to mean this target too."""
        found = {key: self.hpas.items[key] for key in self._hpas.get((namespace, target.kind, target.name))}
        return {key: hpa for key, hpa in found.items() if hpa.target.group in ("", target.group)}

    def claimants(self, terms: Iterable[Hashable]) -> set[Key]:
        return {key for term in terms for key in self._claims.get(term)}

    def _autoscaler_changed(self, key: Key, old: Autoscaler | None, new: Autoscaler | None) -> None:
        if old:
            del self.keys[old.stored.uid]
            self.of_workers.discard(key)
            self._of_connectors.discard(key)
        if new:
            self.keys[new.stored.uid] = key
            if not isinstance(spec := new.stored.parsed, str):
                if spec.connector:
                    self._of_connectors.add(key)
                if any(signal.kafka_connect is not None for signal in spec.signals):
                    self.of_workers.add(key)
        self._touch(key)

    def _hpa_changed(self, key: Key, old: Hpa | None, new: Hpa | None) -> None:
        def terms(hpa: Hpa | None) -> list[Hashable]:
            if hpa is None:
                return []
            named = hpa.release and Key(key.namespace, hpa.owner.name)
            return [(key.namespace, hpa.target.kind, hpa.target.name), *filter(None, [hpa.owner.uid, named])]

        self._hpas.move(key, terms(old), terms(new))
        if new and new.release and not (old and old.release and old.owner == new.owner):
            self._touch(Key(key.namespace, new.owner.name))
        for hpa in filter(None, (old, new)):
            for neighbour in (hpa, *self.hpas_on(key.namespace, hpa.target).values()):
                if owner := self.keys.get(neighbour.owner.uid):
                    self._touch(owner)
        if old and new and old.progress and new.progress and (owner := self.keys.get(new.owner.uid)):
            self._on_progress(owner, old.progress, new.progress)

    def _proxy_changed(self, key: Key, old: Proxy | None, new: Proxy | None) -> None:
        before, after = (claims(key.namespace, p.purpose, p.status) if p and p.owner_uid else [] for p in (old, new))
        self._claims.move(key, before, after)
        for claimant in {key, *self.claimants(after)}:
            self._touch(claimant)

    def _connections_changed(self, namespace: str | None) -> None:
        for key in self._of_connectors:
            if namespace in (None, key.namespace):
                self._touch(key)
