"""One pass over a fleet: decide, record that on the hub, and only then give the members' workers their orders."""

import asyncio
import base64
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from controller.fleets.changes import with_history
from controller.fleets.conditions import event_for, status_of
from controller.fleets.karmada import bound_members
from controller.fleets.member import MemberWorker
from controller.fleets.objects import FINALIZER, FORGET, Fleet
from controller.fleets.plan import Plan, decide
from controller.fleets.remote import Remote
from controller.runtime.caches import ignore
from controller.runtime.conditions import Cause
from controller.runtime.events import Events
from controller.runtime.reconciler import Outcome, Reconciler
from controller.runtime.status import StatusWriter
from controller.settings import ControllerSettings
from weir_core.connections import READABLE_LABEL
from weir_core.errors import InvalidError, WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key
from weir_core.kube.optional import OptionalInformer
from weir_core.resources.fleet import FleetAutoscalerStatus, Member
from weir_core.resources.values import KeyRef
from weir_core.tasks import Tasks

_WORKERS = 8


@dataclass(slots=True)
class _Member:
    worker: MemberWorker
    task: asyncio.Task[None]
    secret: KeyRef
    last_kubeconfig: bytes | None = None


@dataclass(slots=True)
class _State:
    uid: str
    members: dict[str, _Member] = field(default_factory=dict)
    deleted: bool = False

    def keep_only(self, names: Iterable[str]) -> None:
        for name in self.members.keys() - names:
            self.members.pop(name).task.cancel()


class FleetReconciler(Reconciler):
    """Made anew for each term as leader. Until there is a fleet, it only watches for them."""

    name = kinds.FLEET_AUTOSCALER.name
    gap = 0.1  # so that changes on many members make one write

    def __init__(self, kube: Kube, settings: ControllerSettings) -> None:
        super().__init__()
        self._kube = kube
        self._settings = settings
        kind, scope, readable = kinds.FLEET_AUTOSCALER, settings.namespaces, {"labelSelector": f"{READABLE_LABEL}=true"}
        self._fleets = OptionalInformer(
            kube, kind, Fleet.read, self._changed, namespaces=scope, params=settings.selection
        )
        # Each visit to a member looks its kubeconfig up, so a change needs no pass.
        self._secrets: Informer[dict[str, str]] = Informer(
            kube, kinds.SECRET, lambda secret: secret.get("data") or {}, ignore, namespaces=scope, params=readable
        )
        self._status = StatusWriter(kube, kind, self._fleets.remember, Events(kube, kind), event_for)
        self._states: dict[Key, _State] = {}
        self._tasks = Tasks()
        self._needed = asyncio.Event()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._fleets.run())
                await self._needed.wait()
                group.create_task(self._secrets.run())
                group.create_task(self._status.events.run())
                await self._secrets.synced.wait()
                await self.work(_WORKERS)
        finally:
            await self._tasks.close()

    async def reconcile(self, key: Key) -> Outcome:
        fleet, state = self._fleets.items.get(key), self._states.get(key)
        gone = fleet is None or (fleet.stored.deleted is not None and FINALIZER not in fleet.finalizers)
        if state and (gone or (fleet and fleet.stored.uid != state.uid)):
            self._states.pop(key).keep_only(())
        if fleet is None or gone:
            return None
        state = self._states.setdefault(key, _State(fleet.stored.uid))
        if FINALIZER not in fleet.finalizers:
            fleet = self._fleets.remember(await self._set_finalizers(fleet, [*fleet.finalizers, FINALIZER]))
        deleted = fleet.stored.deleted is not None
        members, refusal = await self._members(fleet)
        old, now = FleetAutoscalerStatus.parse_status(fleet.status), time.time()
        if deleted and await self._is_terminating(key.namespace):
            # Each member is asked once, and holds up nothing.
            everyone = ",".join(member.name for member in old.members)
            fleet = replace(fleet, annotations=fleet.annotations | {FORGET: everyone})
        views = {name: member.worker.view for name, member in state.members.items() if member.worker.view}
        plan = decide(fleet, members, old.members, views, now)
        new = with_history(old, status_of(fleet, plan, refusal, old, now), views, now)
        written = await self._status.write(fleet.stored, fleet.status, new, version=fleet.version, quiet=deleted)
        fleet = written or fleet
        self._give_orders(fleet, state, plan)
        if deleted and not plan.members:
            await self._set_finalizers(fleet, [name for name in fleet.finalizers if name != FINALIZER])
        spec = fleet.stored.parsed
        polled = not isinstance(spec, str) and (spec.members_from != "List" or spec.redistribute_after is not None)
        return self._settings.fleet_interval if polled or deleted else None

    def _changed(self, key: Key, *_: Fleet | None) -> None:
        self._needed.set()
        self.add(key)

    async def _is_terminating(self, namespace: str) -> bool:
        chosen = {"fieldSelector": f"metadata.name={namespace},status.phase=Terminating"}
        return bool((await self._kube.get(kinds.NAMESPACE.path(), chosen))["items"])

    async def _members(self, fleet: Fleet) -> tuple[Sequence[Member] | None, Cause | None]:
        if fleet.stored.deleted:
            return (), None
        try:
            spec = fleet.stored.spec
            if spec.members_from == "List":
                return spec.members, None
            return await bound_members(self._kube, fleet.stored.key.namespace, spec), None
        except (InvalidError, WaitingError) as error:
            return None, Cause(error.reason, error.message)

    async def _set_finalizers(self, fleet: Fleet, finalizers: list[str]) -> Document:
        patch = {"metadata": {"finalizers": finalizers, "resourceVersion": fleet.version}}
        return await self._kube.patch(kinds.FLEET_AUTOSCALER.path(*fleet.stored.key), patch)

    def _give_orders(self, fleet: Fleet, state: _State, plan: Plan) -> None:
        key, settings = fleet.stored.key, self._settings
        state.deleted = fleet.stored.deleted is not None
        state.keep_only(plan.orders)
        for record in plan.members:
            name, secret = record.name, record.kubeconfig.reference
            if name not in state.members:
                kubeconfig = partial(self._kubeconfig, key.namespace, state, name)
                connect = partial(Remote, key=key, policy=settings.address_policy, fence=self._kube.before_write)
                changed = partial(self.add, key)
                worker = MemberWorker(key, fleet.mark(name), kubeconfig, connect, changed, settings.fleet_interval)
                state.members[name] = _Member(worker, self._tasks.spawn(worker.run()), secret)
            state.members[name].secret = secret
            state.members[name].worker.order(plan.orders[name])

    def _kubeconfig(self, namespace: str, state: _State, name: str) -> bytes:
        """A Secret is often deleted along with its fleet, and then serves for the members' removal all the same."""
        member = state.members[name]
        try:
            member.last_kubeconfig = self._secret(namespace, member.secret)
        except WaitingError:
            if not state.deleted or member.last_kubeconfig is None:
                raise
        return member.last_kubeconfig

    def _secret(self, namespace: str, ref: KeyRef) -> bytes:
        place = Key(namespace, ref.name)
        data = self._secrets.items.get(place)
        if data is None:
            cure = f"kubectl -n {namespace} label secret {ref.name} {READABLE_LABEL}=true"
            raise WaitingError("SecretNotReadable", f"Secret {place} does not exist or is not labelled; run: {cure}")
        if ref.key not in data:
            raise WaitingError("KeyNotFound", f"Secret {place} has no key {ref.key!r}")
        return base64.b64decode(data[ref.key])
