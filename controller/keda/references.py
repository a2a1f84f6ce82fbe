"""The Secrets, ConfigMaps and workloads that sources name. They are polled, since a watch would bring all of them."""

import asyncio
import logging
from collections.abc import Callable, Mapping

from controller.keda.objects import VERSION, Source
from controller.runtime.index import Index
from weir_core.errors import InvalidError, WaitingError, WeirError
from weir_core.keda.fields import Item
from weir_core.keda.inventory import Inventory, Wanted, from_cluster
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Document, Key

_INTERVAL = 10.0
_PAUSE = 0.1
"""After each read of a round, so that many sources make the round longer and the load no higher."""
_MOST = 256
_HOLDERS = {kind.name: kind for kind in (kinds.SECRET, kinds.CONFIG_MAP)}

log = logging.getLogger(__name__)


class Lookups(Inventory):
    """Answers from what has been fetched, and records each question."""

    def __init__(self, known: Mapping[Wanted, Document | None], keda: Callable[[Wanted], Source | None]) -> None:
        super().__init__()
        self.asked: set[Wanted] = set()
        self.unknown: set[Wanted] = set()
        """Those of them that have never been fetched."""
        self._known = known
        self._keda = keda

    def find(self, api_version: str, kind: str, namespace: str, name: str) -> Item | None:
        if (wanted := Wanted(api_version, kind, namespace, name)) not in self.asked:
            self.asked.add(wanted)
            if api_version != VERSION and wanted not in self._known:
                self.unknown.add(wanted)
            source = self._keda(wanted) if api_version == VERSION else None
            if document := source.document() if source else self._known.get(wanted):
                self.add([from_cluster(api_version, kind, document)])
        return super().find(api_version, kind, namespace, name)


class References:
    """`keda` finds an authentication, which is watched. `on_change` hears of each user of what has changed."""

    def __init__(self, kube: Kube, keda: Callable[[Wanted], Source | None], on_change: Callable[[Key], None]) -> None:
        self._kube = kube
        self._keda = keda
        self._on_change = on_change
        self._discovery = Discovery(kube)
        self._known: dict[Wanted, Document | None] = {}
        self._users: Index[Key] = Index()
        self._used: dict[Key, list[Wanted]] = {}

    def lookups(self) -> Lookups:
        return Lookups(self._known, self._keda)

    async def fetch(self, user: Key, asked: set[Wanted], unknown: set[Wanted]) -> bool:
        """Follow just `asked` for `user`, and say whether there was anything to fetch. Raises WeirError."""
        if len(asked) > _MOST:
            raise InvalidError("InvalidSpec", f"spec.triggers: they draw on more than {_MOST} other objects")
        before = self._used.pop(user, [])
        self._users.move(user, before, used := sorted(asked.union(before) if unknown else asked))
        if used:
            self._used[user] = used
        for wanted in unknown:
            self._known.setdefault(wanted, await self._read(wanted))
        return bool(unknown)

    def changed(self, wanted: Wanted) -> None:
        for user in self._users.get(wanted):
            self._on_change(user)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_INTERVAL)
            for wanted in list(self._known):
                if not self._users.get(wanted):
                    del self._known[wanted]
                    continue
                await self._refresh(wanted)
                await asyncio.sleep(_PAUSE)

    async def _refresh(self, wanted: Wanted) -> None:
        """If it fails, what was last read stands."""
        try:
            document = await self._read(wanted)
        except Exception as error:  # a custom kind may have any shape, and must not end the controller
            cause = error if isinstance(error, WeirError) else type(error).__name__
            log.warning("reading %s %s/%s: %s", wanted.kind, wanted.namespace, wanted.name, cause)
            return
        if document != self._known[wanted]:
            self._known[wanted] = document
            self.changed(wanted)

    async def _read(self, wanted: Wanted) -> Document | None:
        kind = _HOLDERS.get(wanted.kind) if wanted.api_version == "v1" else None
        try:
            kind = kind or await self._discovery.kind(wanted.api_version, wanted.kind, "scale")
        except WaitingError:
            return None
        found = await self._kube.find(kind.path(wanted.namespace, wanted.name)) if wanted.name.strip(".") else None
        if found is None:
            return None
        named = kind.document(Key(wanted.namespace, wanted.name))
        if kind in _HOLDERS.values():
            return named | {"data": found.get("data")}
        containers = found.get("spec", {}).get("template", {}).get("spec", {}).get("containers") or ()
        variables = [{part: each.get(part) for part in ("name", "env", "envFrom")} for each in containers]
        return named | {"spec": {"template": {"spec": {"containers": variables}}}}
