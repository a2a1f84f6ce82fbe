"""All that the controller decides on, of the signals: one compact list of Readings on each tick."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from weir_core.backoff import backoff_delay
from weir_core.kube.client import Kube
from weir_core.kube.kinds import READING, Key
from weir_core.summary import Summary

_TICK = 1.0
_TIMEOUT = 4.0

log = logging.getLogger(__name__)


class SummaryCache:
    def __init__(self, kube: Kube, namespaces: Sequence[str]) -> None:
        self.by_uid: dict[str, Summary] = {}
        """By the Autoscaler's UID."""
        self.down = False
        self.asked = float("-inf")
        """When the list in `by_uid` was asked for, by `time.monotonic()`."""
        self.tried = asyncio.Event()
        self._kube = kube
        self._path = READING.path(namespaces[0] if len(namespaces) == 1 else "")
        self._subscribers: list[tuple[Mapping[str, Key], Callable[[Key], None]]] = []
        self._version = ""

    def subscribe(self, keys: Mapping[str, Key], on_change: Callable[[Key], None]) -> None:
        """`keys` has the objects of one kind by their UIDs, and its owner keeps it current."""
        self._subscribers.append((keys, on_change))

    async def run(self) -> None:
        failures = 0
        while True:
            started = time.monotonic()
            try:
                await self._fetch()
                self.asked, failures = started, 0
            except Exception as error:  # an answer that cannot be read is as good as none
                failures += 1
                log.log(logging.DEBUG if self.down else logging.WARNING, "listing Readings: %s", error)
            if self.down != bool(failures):
                self.down = bool(failures)
                self._notify(uid for keys, _ in self._subscribers for uid in keys)
            self.tried.set()
            pause = backoff_delay(failures, first=_TICK, longest=2) if failures else started + _TICK - time.monotonic()
            await asyncio.sleep(max(pause, _TICK / 10))

    async def _fetch(self) -> None:
        page = await self._kube.get(self._path, {"view": "summary", "known": self._version}, timeout=_TIMEOUT)
        if "items" not in page:
            return
        old, self.by_uid = self.by_uid, {item["uid"]: Summary.from_json(item) for item in page["items"]}
        self._version = page["metadata"]["resourceVersion"]
        self._notify(uid for uid in old.keys() | self.by_uid.keys() if old.get(uid) != self.by_uid.get(uid))

    def _notify(self, uids: Iterable[str]) -> None:
        for uid in uids:
            for keys, on_change in self._subscribers:
                if uid in keys:
                    on_change(keys[uid])
