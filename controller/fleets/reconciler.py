"""Keeps one fleet: decides, records that on the hub, and only then gives the members' links their orders."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from controller.autoscalers.plan.situation import Cause
from controller.fleets.conditions import status_of
from controller.fleets.karmada import bound_members
from controller.fleets.link import Link
from controller.fleets.objects import FINALIZER, FORGET, Fleet
from controller.fleets.plan import Plan, decide
from controller.fleets.remote import Remote
from controller.runtime.events import Events
from controller.settings import ControllerSettings
from weir_core.backoff import backoff_delay
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Document, Key
from weir_core.resources.fleet import FleetAutoscalerStatus, Member
from weir_core.resources.values import KeyRef

_GAP = 0.1
"""The least time between two passes, so that many members' news makes one write."""
_ALARMING = ("Ready", "MembersReachable")

log = logging.getLogger(__name__)


class Hub(NamedTuple):
    """What all keepers share."""

    kube: Kube
    settings: ControllerSettings
    fleets: Informer[Fleet]
    events: Events
    secret: Callable[[str, KeyRef], bytes]
    """By namespace. Raises WaitingError."""


class Keeper:
    def __init__(self, hub: Hub, key: Key, uid: str) -> None:
        self.wake = asyncio.Event()
        self._hub, self._key, self._uid = hub, key, uid
        self._links: dict[str, tuple[Link, asyncio.Task[None]]] = {}
        self._secrets: dict[str, KeyRef] = {}
        self._last_kubeconfigs: dict[str, bytes] = {}
        self._deleted = False

    async def run(self) -> None:
        """Until it is cancelled."""
        failures = 0
        async with asyncio.TaskGroup() as group:
            while True:
                self.wake.clear()
                failed, soon = await self._attempt(group)
                failures = failures + 1 if failed else 0
                await asyncio.sleep(backoff_delay(failures) if failed else _GAP)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0 if failed else self._hub.settings.fleet_interval if soon else None):
                        await self.wake.wait()

    async def _attempt(self, group: asyncio.TaskGroup) -> tuple[bool, bool]:
        """Whether it failed, and whether something can change of which nobody would tell it."""
        fleet = self._hub.fleets.items.get(self._key)
        if fleet is None or fleet.stored.uid != self._uid:
            return False, False
        try:
            return False, await self._keep(fleet, group)
        except TransientError as error:
            expected = isinstance(error, ApiError) and error.status in (404, 409)
            log.log(logging.DEBUG if expected else logging.WARNING, "FleetAutoscaler %s: %s", self._key, error)
        except Exception:  # one fleet must not stop the others
            log.exception("FleetAutoscaler %s", self._key)
        return True, True

    async def _keep(self, fleet: Fleet, group: asyncio.TaskGroup) -> bool:
        if FINALIZER not in fleet.finalizers:
            if fleet.deleted:
                self._follow(fleet, Plan((), {}, 0), group)
                return False
            fleet = await self._set_finalizers(fleet, [*fleet.finalizers, FINALIZER])
        members, refusal = await self._members(fleet)
        old, now = FleetAutoscalerStatus.parse_status(fleet.status), time.time()
        if fleet.deleted and await self._namespace_is_going():  # each member is asked once, and holds up nothing
            everyone = ",".join(member.name for member in old.members)
            fleet = replace(fleet, annotations=fleet.annotations | {FORGET: everyone})
        sightings = {name: link.sighting for name, (link, _) in self._links.items() if link.sighting}
        plan = decide(fleet, members, old.members, sightings, now)
        fleet = await self._record(fleet, old, status_of(fleet, plan, refusal, old, now))
        self._follow(fleet, plan, group)
        if fleet.deleted and not plan.members:
            await self._set_finalizers(fleet, [name for name in fleet.finalizers if name != FINALIZER])
        spec = fleet.stored.parsed
        polled = not isinstance(spec, str) and (spec.members_from != "List" or spec.redistribute_after is not None)
        return polled or fleet.deleted

    async def _namespace_is_going(self) -> bool:
        chosen = {"fieldSelector": f"metadata.name={self._key.namespace},status.phase=Terminating"}
        return bool((await self._hub.kube.get(kinds.NAMESPACE.path(), chosen))["items"])

    async def _members(self, fleet: Fleet) -> tuple[Sequence[Member] | None, Cause | None]:
        if fleet.deleted:
            return (), None
        try:
            spec = fleet.stored.spec
            if spec.members_from == "List":
                return spec.members, None
            return await bound_members(self._hub.kube, self._key.namespace, spec), None
        except (InvalidError, WaitingError) as error:
            return None, Cause(error.reason, error.message)

    async def _set_finalizers(self, fleet: Fleet, finalizers: list[str]) -> Fleet:
        patch = {"metadata": {"finalizers": finalizers, "resourceVersion": fleet.version}}
        written = await self._hub.kube.patch(kinds.FLEET_AUTOSCALER.path(*self._key), patch)
        return self._hub.fleets.remember(written) if FINALIZER in finalizers else fleet

    async def _record(self, fleet: Fleet, old: FleetAutoscalerStatus, new: FleetAutoscalerStatus) -> Fleet:
        """Raises ApiError 409 if the fleet has changed, so that an old view never undoes a grant."""
        if new.to_json() == fleet.status:
            return fleet
        patch: list[Document] = [
            {"op": "replace", "path": "/metadata/resourceVersion", "value": fleet.version},
            {"op": "add", "path": "/status", "value": new.to_json()},
        ]
        written = await self._hub.kube.patch(kinds.FLEET_AUTOSCALER.path(*self._key, "status"), patch)
        before = {condition.type: condition for condition in old.conditions}
        for condition in new.conditions:
            was, alarm = before.get(condition.type), condition.status == "False"
            recovered = was is not None and was.status == "False" and condition.status == "True"
            news = recovered or (alarm and (was is None or was.reason != condition.reason))
            if condition.type in _ALARMING and news and not fleet.deleted:
                self._hub.events.emit(fleet.stored, condition.reason, condition.message, warning=alarm)
        return self._hub.fleets.remember(written)

    def _follow(self, fleet: Fleet, plan: Plan, group: asyncio.TaskGroup) -> None:
        self._secrets = {member.name: member.kubeconfig.reference for member in plan.members}
        self._deleted = fleet.deleted
        for name in self._links.keys() - plan.orders.keys():
            self._last_kubeconfigs.pop(name, None)
            self._links.pop(name)[1].cancel()
        for name, order in plan.orders.items():
            if name not in self._links:
                kubeconfig, interval = partial(self._kubeconfig, name), self._hub.settings.fleet_interval
                link = Link(self._key, fleet.mark(name), kubeconfig, self._connect, self.wake.set, interval)
                self._links[name] = link, group.create_task(link.run())
            self._links[name][0].order(order)

    def _kubeconfig(self, member: str) -> bytes:
        """A Secret is often deleted along with its fleet, and then serves for the members' removal all the same."""
        try:
            self._last_kubeconfigs[member] = self._hub.secret(self._key.namespace, self._secrets[member])
        except WaitingError:
            if not self._deleted or member not in self._last_kubeconfigs:
                raise
        return self._last_kubeconfigs[member]

    def _connect(self, kubeconfig: bytes) -> Remote:
        return Remote(kubeconfig, self._key, self._hub.settings.address_policy, self._hub.kube.before_write)
