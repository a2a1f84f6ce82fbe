"""Keeps one member's Autoscaler as ordered. Each has its own task and connection, so that none waits for another."""

import asyncio
import logging
import random
from collections.abc import Callable

from controller.fleets.objects import MARK, Action, MemberView, Order, Placement, removes
from controller.fleets.placement import drained, in_force
from controller.fleets.remote import CONFLICT, Remote
from controller.runtime.conditions import Cause
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS
from weir_core.backoff import backoff_delay
from weir_core.errors import WeirError
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.pacing import wait_for_event
from weir_core.resources.status import AutoscalerStatus

_SOON = 0.25
_PASSING_FAILURES = 2
"""How many failed visits in a row go unreported."""
_PASSING = (CONFLICT, "Unreachable", "NotLeader")
_REFUSALS = ("NotInstalled", "Refused", "AccessDenied")
"""After these, unlike after a timeout, a write has surely not landed."""
_AT_ZERO = {PAUSED: "true", PAUSED_REPLICAS: "0"}
_BROKEN = Cause("InternalError", "the hub's controller failed to handle its answer; see the controller's log")

log = logging.getLogger(__name__)


class MemberWorker:
    """`kubeconfig()` and `connect(kubeconfig)` may raise WeirError. `changed()` is told of each new view."""

    def __init__(
        self,
        key: Key,
        mark: str,
        kubeconfig: Callable[[], bytes],
        connect: Callable[[bytes], Remote],
        changed: Callable[[], None],
        interval: float,
    ) -> None:
        self.view: MemberView | None = None
        self._key, self._mark, self._interval = key, mark, interval
        self._kubeconfig, self._connect, self._changed = kubeconfig, connect, changed
        self._order: Order = Action.LOOK
        self._orders = 0
        """How many have been given. A visit speaks only for the one that it began under."""
        self._hurried = 0
        """Visits since all was last in place."""
        self._wake = asyncio.Event()
        self._remote: tuple[bytes, Remote] | None = None

    def order(self, order: Order) -> None:
        if order != self._order:
            self._order, self._orders, self._hurried = order, self._orders + 1, 0
            self.view = self.view and self.view._replace(done=None)
            self._wake.set()

    async def run(self) -> None:
        failures = 0
        try:
            while True:
                self._wake.clear()
                order, serial = self._order, self._orders
                view = (await self._visit(order))._replace(removing=order is Action.REMOVE)
                view = view if serial == self._orders else view._replace(done=None)
                failures = failures + 1 if view.fault else 0
                passing = view.fault and view.fault.reason in _PASSING and failures < _PASSING_FAILURES
                if not passing and view != self.view:
                    self.view = view
                    self._changed()
                await wait_for_event(self._wake, self._pause(order, view))
        finally:
            await self._disconnect()

    def _pause(self, order: Order, view: MemberView) -> float:
        if isinstance(order, Placement) and in_force(view, order.allotment):
            self._hurried = 0
            return self._interval * random.uniform(0.75, 1)
        self._hurried += 1
        return backoff_delay(self._hurried, first=_SOON, longest=self._interval)

    async def _visit(self, order: Order) -> MemberView:
        view = MemberView(reached=False)
        try:
            remote = await self._connected()
            found = await remote.read()
            if found and (found["metadata"].get("annotations") or {}).get(MARK) != self._mark:
                if removes(order):
                    return MemberView(reached=True, done=order)
                return MemberView(reached=True, fault=self._foreign(), foreign=True)
            view = _view_of(found)
            if found and "deletionTimestamp" in found["metadata"]:
                return view._replace(current=False)
            if isinstance(order, Placement):
                return _view_of(await self._place(remote, found, order.spec, order.pause))._replace(done=order)
            if order is Action.DRAIN and found:
                # A pause's count outlasts the Autoscaler, unless that restores the one that it found.
                paused = await self._place(remote, found, found["spec"] | {"restoreOnDelete": False}, _AT_ZERO)
                if paused is not found or not drained(view):
                    return view
            if removes(order) and found:
                await remote.delete(found["metadata"]["uid"])
                return view
            return view._replace(done=order)
        except WeirError as error:
            # With no Autoscaler at all, it is within any allotment.
            absent = view.reached and view.status is None and error.reason in _REFUSALS
            return view._replace(fault=Cause(error.reason, error.message), done=order if absent else None)
        except Exception as error:  # one member must not stop the others; the text may quote its answer
            log.error("FleetAutoscaler %s: visiting a member failed with %s", self._key, type(error).__name__)
            return view._replace(fault=_BROKEN)

    async def _place(self, remote: Remote, found: Document | None, spec: Document, pause: dict[str, str]) -> Document:
        if found is None:
            document = kinds.AUTOSCALER.document(self._key, annotations={MARK: self._mark} | pause)
            return await remote.create(document | {"spec": spec})
        metadata = found["metadata"]
        kept = {key: text for key, text in metadata["annotations"].items() if key not in (PAUSED, PAUSED_REPLICAS)}
        wanted = found | {"metadata": metadata | {"annotations": kept | pause}, "spec": spec}
        return found if wanted == found else await remote.replace(wanted)

    def _foreign(self) -> Cause:
        cure = f"delete it, or hand it over with the annotation {MARK}={self._mark}"
        return Cause("NotOurs", f"it has an Autoscaler {self._key} that was not placed for this member; {cure}")

    async def _connected(self) -> Remote:
        try:
            kubeconfig = self._kubeconfig()
        except WeirError:
            await self._disconnect()
            raise
        if self._remote is None or self._remote[0] != kubeconfig:
            await self._disconnect()
            self._remote = kubeconfig, self._connect(kubeconfig)
        return self._remote[1]

    async def _disconnect(self) -> None:
        if old := self._remote:
            self._remote = None
            await old[1].close()


def _view_of(found: Document | None) -> MemberView:
    if found is None:
        return MemberView(reached=True)
    status = AutoscalerStatus.parse_status(found.get("status"))
    return MemberView(
        reached=True, status=status, current=status.observed_generation == found["metadata"]["generation"]
    )
