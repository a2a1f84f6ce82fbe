"""What `weir uninstall` does for KEDA's objects."""

from controller.keda.objects import KINDS, Owned
from controller.keda.status import conditions_of
from controller.runtime.conditions import Finding
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key, Kind


class Retirement:
    """The scalers stay, since a JobScaler would take its running Jobs with it."""

    def __init__(self, kube: Kube, ready: Finding) -> None:
        self._kube = kube
        self._ready = ready
        self._owners: set[str] = set()

    async def tell_source(self, scaler: Document) -> None:
        """A status that is KEDA's is left alone."""
        owned = Owned.read(scaler)
        self._owners.add(owned.owner_uid)
        if owned.owner and not owned.previews:
            path = KINDS[owned.owner.name.partition("/")[0]].path(*Key.of(scaler), "status")
            await self._kube.patch(path, {"status": {"conditions": conditions_of({"Ready": self._ready})}})

    async def delete_connection(self, kind: Kind, connection: Document) -> None:
        """One of a scaler that `tell_source` has seen. The copies of its credentials go with it."""
        owned = Owned.read(connection)
        if owned.owner_uid in self._owners:
            await self._kube.delete(kind.path(*Key.of(connection)), owned.uid)
