"""Gives each FleetAutoscaler a keeper. Until there is one, it only watches for them."""

import asyncio
import base64

from controller.fleets.objects import Fleet
from controller.fleets.reconciler import Hub, Keeper
from controller.runtime.events import Events
from controller.settings import ControllerSettings
from weir_core.connections import READABLE_LABEL
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Key
from weir_core.kube.optional import OptionalInformer
from weir_core.resources.values import KeyRef


class Fleets:
    """Made anew for each term as leader."""

    def __init__(self, kube: Kube, settings: ControllerSettings) -> None:
        selected = {"labelSelector": settings.label_selector} if settings.label_selector else None
        fleets = OptionalInformer(
            kube, kinds.FLEET_AUTOSCALER, Fleet.read, self._changed, namespaces=settings.namespaces, params=selected
        )
        self._hub = Hub(kube, settings, fleets, Events(kube, kinds.FLEET_AUTOSCALER), self._secret)
        self._secrets: Informer[dict[str, str]] = Informer(
            kube,
            kinds.SECRET,
            lambda secret: secret.get("data") or {},
            lambda *_: None,  # each visit to a member looks its kubeconfig up
            namespaces=settings.namespaces,
            params={"labelSelector": f"{READABLE_LABEL}=true"},
        )
        self._keepers: dict[str, tuple[Keeper, asyncio.Task[None]]] = {}
        self._listed = asyncio.Event()
        """A fleet has come or gone."""

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._hub.fleets.run())
            await self._listed.wait()
            group.create_task(self._secrets.run())
            group.create_task(self._hub.events.run())
            await self._secrets.synced.wait()
            while True:
                self._listed.clear()
                keys = {fleet.stored.uid: key for key, fleet in self._hub.fleets.items.items()}
                for uid in self._keepers.keys() - keys.keys():
                    self._keepers.pop(uid)[1].cancel()
                for uid in keys.keys() - self._keepers.keys():
                    keeper = Keeper(self._hub, keys[uid], uid)
                    self._keepers[uid] = keeper, group.create_task(keeper.run())
                await self._listed.wait()

    def _changed(self, _: Key, old: Fleet | None, new: Fleet | None) -> None:
        if not (old and new and old.stored.uid == new.stored.uid):
            self._listed.set()
        if new and new.stored.uid in self._keepers:
            self._keepers[new.stored.uid][0].wake.set()

    def _secret(self, namespace: str, ref: KeyRef) -> bytes:
        place = Key(namespace, ref.name)
        data = self._secrets.items.get(place)
        if data is None:
            cure = f"kubectl -n {namespace} label secret {ref.name} {READABLE_LABEL}=true"
            raise WaitingError("SecretNotReadable", f"Secret {place} does not exist or is not labelled; run: {cure}")
        if ref.key not in data:
            raise WaitingError("KeyNotFound", f"Secret {place} has no key {ref.key!r}")
        return base64.b64decode(data[ref.key])
