"""One pass over one of KEDA's objects. While KEDA's operator runs, nothing of KEDA's is written but a hand-back."""

import asyncio
import time
from functools import partial
from typing import Any

from controller.keda.handover import Handover
from controller.keda.objects import (
    AUTHENTICATED_BY,
    CLUSTER_AUTHENTICATION,
    FINALIZER,
    IGNORE,
    KINDS,
    SCALED_JOB,
    SCALERS,
    Owned,
    Source,
    subject,
)
from controller.keda.operator import Operator
from controller.keda.owned import OwnedObjects
from controller.keda.plan import Translation, desired_scaler, pause_of, translate, trusts
from controller.keda.references import References
from controller.keda.status import condition, status_changes
from controller.runtime.caches import Caches
from controller.runtime.events import Events
from controller.runtime.objects import TargetRef
from controller.runtime.pause import PAUSED
from controller.runtime.reconciler import Outcome, Reconciler
from controller.settings import ControllerSettings
from weir_core.connections import CONFINED_LABEL
from weir_core.errors import WeirError
from weir_core.keda.inventory import Wanted
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Key, Kind

_WORKERS = 8
_IN_THE_WAY = ("TargetHeld", "HPANameTaken")
"""What an Autoscaler says of KEDA's HPA: the second if the source's target has changed since KEDA stopped."""
_FOREIGN_POLL = 120.0
"""How often to ask whether a source that has ClusterConnections, and is not this controller's, has gone."""
_TRUCE = 600.0
"""How long a source stays in Preview after a KEDA with no Lease in sight has taken its HPA back."""


class KedaReconciler(Reconciler):
    """Made anew for each term as leader. Its keys are those of `subject`."""

    name = "KEDA's object"
    longest_backoff = 30.0

    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings) -> None:
        super().__init__()
        self._kube = kube
        self._caches = caches
        self._settings = settings
        selector = ",".join(filter(None, (settings.label_selector, f"{IGNORE}!=true")))
        self._sources: dict[Kind, Informer[Source]] = {
            kind: Informer(
                kube,
                kind,
                partial(Source.read, kind),
                partial(self._source_changed, kind),
                namespaces=settings.namespaces,
                params=settings.selection | {"labelSelector": selector} if kind in SCALERS else None,
            )
            for kind in KINDS.values()
        }
        self._events = {kind: Events(kube, kind) for kind in SCALERS}
        self._operator = Operator(kube, settings.keda_namespace, self._operator_changed)
        self._references = References(kube, self._find, self.add)
        self._owned = OwnedObjects(kube, settings, self.add)
        self._handover = Handover(kube, caches)
        self._taken: set[str] = set()
        """The UIDs of the sources whose HPA has been taken over since the operator stopped."""
        self._truces: dict[str, float] = {}
        self._warned: dict[str, str] = {}

    async def run(self) -> None:
        informers: list[Informer[Any]] = [*self._sources.values(), *self._owned.informers.values()]
        async with asyncio.TaskGroup() as group:
            group.create_task(self._operator.run())
            group.create_task(self._references.run())
            for events in self._events.values():
                group.create_task(events.run())
            for informer in informers:
                group.create_task(informer.run())
            for informer in informers:
                await informer.synced.wait()
            await self._caches.wait_until_synced()
            await self.work(_WORKERS)

    async def reconcile(self, key: Key) -> Outcome:
        if self._operator.state == "Unknown":
            return None
        kind, source = self._lookup(key)
        if source and FINALIZER in source.finalizers and await self._operator.is_gone():
            answer = await self._handover.remove_finalizer(source)
            source = source if source.stored.deleted is not None else self._sources[kind].remember(answer)
        if kind not in SCALERS:
            return None
        if source is None or source.stored.deleted is not None:
            await self._references.fetch(key, set(), set())
            return await self._clean_up(key, kind)
        await self._revoke(key)
        translation = await self._translate(key, source)
        await self._carry_out(key, source, translation)
        return max(0.0, self._truces.get(source.stored.uid, 0) - time.monotonic()) or None

    async def show(self, key: Key, fault: WeirError) -> Outcome:
        kind, source = self._lookup(key)
        if source is None or kind not in SCALERS:
            raise fault
        await self._carry_out(key, source, Translation(None, [], fault.message))
        return None

    async def _translate(self, key: Key, source: Source) -> Translation:
        """Again and again, until the mapping asks for nothing new."""
        while True:
            translation = translate(source, lookups := self._references.lookups(), self._settings)
            if not await self._references.fetch(key, lookups.asked, lookups.unknown):
                return translation

    async def _carry_out(self, key: Key, source: Source, translation: Translation) -> None:
        kind, preview = SCALERS[source.kind], self._previews(source)
        scaler = self._owned.get(kind, source.key, source.stored.uid)
        if desired := desired_scaler(source, translation, scaler, preview=preview):
            if source.kind != SCALED_JOB:
                if preview and scaler and not scaler.previews:
                    await self._handover.give_hpas_back(source, scaler)
            elif self._settings.enable_jobs and _is_resuming(scaler, desired["metadata"]["annotations"]):
                await self._handover.count_jobs(source)
            if scaler is None:
                await self._owned.check_free(kind, source.key, source.stored.uid)
            for login in translation.logins:
                await self._owned.apply_login(login)
            scaler = await self._owned.apply(kind, desired)
        if translation.scaler:
            used = {Key.of(login.connection) for login in translation.logins}
            for connection in self._owned.connections_of(key):
                if connection[1] not in used:
                    await self._owned.delete(*connection)
        if preview:
            self._warn(source, translation.fault)
        else:
            kept = f"\n{kind.name} {source.key.name} runs on as it was" if scaler and not translation.scaler else ""
            await self._run(source, scaler, translation.fault + kept)

    async def _run(self, source: Source, scaler: Owned | None, fault: str) -> None:
        """What follows once the scaler is in place, and KEDA is not there."""
        ready = scaler.progress.findings.get("Ready") if scaler else None
        # Only now is the HPA of its preview gone, with which it would have deleted this one.
        if scaler and ready and ready.reason in _IN_THE_WAY and self._handover.kedas_hpas(source):
            await self._handover.take_hpas(source, scaler)
            self._taken.add(source.stored.uid)
            self._events[source.kind].emit(source.stored, "TakenOver", "Weir has taken the HPA over from KEDA")
        if scaler and ready and ready.reason == "TargetHeld":
            holders = self._caches.hpas_on(source.key.namespace, TargetRef.of(scaler.spec["scaleTargetRef"]))
            if all(hpa.owner.uid == scaler.uid for hpa in holders.values()):  # the condition is about to change
                return
        if scaler:
            await self._handover.restore_to_kedas_count(source, scaler)
        if changes := status_changes(source, scaler, fault, time.time()):
            before, after = condition(source.status, "Ready"), condition(changes, "Ready")
            if after.get("status") == "False" and after != before:
                if scaler is None and not pause_of(source):
                    await self._handover.wake(source)
                self._events[source.kind].emit(source.stored, after["reason"], after["message"], warning=True)
            self._sources[source.kind].remember(await self._handover.write_status(source, changes))

    def _previews(self, source: Source) -> bool:
        uid = source.stored.uid
        # The finalizer keeps a tenant's Lease from stopping what Weir already runs.
        if FINALIZER in source.finalizers and self._operator.elsewhere:
            return True
        if self._operator.state == "Stopped" and uid in self._taken and self._handover.kedas_hpas(source):
            self._taken.remove(uid)
            self._truces[uid] = time.monotonic() + _TRUCE
            message = "KEDA has taken the HPA back, so Weir previews; does its operator run without --leader-elect?"
            self._events[source.kind].emit(source.stored, "KEDAIsBack", message)
        return self._operator.state != "Stopped" or time.monotonic() < self._truces.get(uid, 0)

    def _warn(self, source: Source, fault: str) -> None:
        if self._warned.get(source.stored.uid, "") != fault:
            self._warned[source.stored.uid] = fault
            if fault:
                self._events[source.kind].emit(source.stored, "NotCarriedOver", fault.replace("\n", "; "), warning=True)

    async def _revoke(self, key: Key) -> None:
        """What an administrator has taken back does not live on in the last good scaler."""
        for kind, name, connection in self._owned.connections_of(key):
            shared = connection.annotations.get(AUTHENTICATED_BY)
            gone = shared and Key("", shared) not in self._sources[CLUSTER_AUTHENTICATION].items
            untrusted = CONFINED_LABEL not in connection.labels and not trusts(self._settings, key.namespace)
            if kind == kinds.CLUSTER_CONNECTION and (gone or untrusted):
                await self._owned.delete(kind, name, connection)

    async def _clean_up(self, key: Key, kind: Kind) -> Outcome:
        """Garbage collection sees to all but the ClusterConnections."""
        left = [each for each in self._owned.connections_of(key) if each[0] == kinds.CLUSTER_CONNECTION]
        if not left or (self._settings.namespaces and key.namespace not in self._settings.namespaces):
            return None
        # The cache may be behind, or leave it out for its labels.
        live = (await self._kube.find(kind.path(key.namespace, key.name.partition("/")[2])) or {}).get("metadata", {})
        for each in left:
            if each[2].owner_uid != live.get("uid") or "deletionTimestamp" in live:
                await self._owned.delete(*each)
        if IGNORE in (live.get("labels") or {}):
            await self._revoke(key)
        return _FOREIGN_POLL if live else None

    def _lookup(self, key: Key) -> tuple[Kind, Source | None]:
        kind, _, name = key.name.partition("/")
        return KINDS[kind], self._sources[KINDS[kind]].items.get(Key(key.namespace, name))

    def _find(self, wanted: Wanted) -> Source | None:
        kind = KINDS.get(wanted.kind)
        return self._sources[kind].items.get(Key(wanted.namespace, wanted.name)) if kind else None

    def _source_changed(self, kind: Kind, key: Key, old: Source | None, new: Source | None) -> None:
        if old and (new is None or new.stored.uid != old.stored.uid):
            self._taken.discard(old.stored.uid)
            self._truces.pop(old.stored.uid, None)
            self._warned.pop(old.stored.uid, None)
        if (old and old.spec) != (new and new.spec):
            self._references.changed(Wanted(kind.api_version, kind.name, *key))
        self.add(subject(kind, key))

    def _operator_changed(self) -> None:
        self._taken.clear()
        self._truces.clear()
        for key in self._owned.sources():
            self.add(key)
        for kind, informer in self._sources.items():
            for key in informer.items:
                self.add(subject(kind, key))


def _is_resuming(scaler: Owned | None, annotations: dict[str, str]) -> bool:
    return PAUSED not in annotations and (scaler is None or PAUSED in scaler.annotations)
