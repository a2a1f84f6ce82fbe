"""Events on one kind. They are sent in the background, and dropped rather than allowed to hold up scaling."""

import asyncio
import logging
import time
from typing import Any

from weir_core.cache import TTLCache
from weir_core.duration import format_time
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document
from weir_core.resources.history import Change
from weir_core.resources.stored import Stored
from weir_core.text import printable

_QUEUE_SIZE = 2000
_REPEAT_SECONDS = 60
_RESCALED = "Rescaled"

log = logging.getLogger(__name__)


class Events:
    def __init__(self, kube: Kube, kind: kinds.Kind = kinds.AUTOSCALER) -> None:
        self._kind = kind
        self._kube = kube
        self._queue: asyncio.Queue[Document] = asyncio.Queue(_QUEUE_SIZE)
        self._recent: TTLCache[tuple[str, str, str], bool] = TTLCache(_QUEUE_SIZE, _REPEAT_SECONDS)

    def emit(self, about: Stored[Any], reason: str, message: str, *, warning: bool = False) -> None:
        if (about.uid, reason, message) in self._recent:
            return
        self._recent[about.uid, reason, message] = True
        level = logging.WARNING if warning else logging.INFO
        log.log(level, "%s %s: %s: %s", self._kind.name, about.key, reason, message)
        self._send(about, reason, message, warning=warning)

    def rescaled(self, about: Stored[Any], change: Change) -> None:
        """Never taken for a repeat: a count that flaps makes the same change again and again."""
        message = f"scaled from {change.from_replicas} to {change.to_replicas}, {change.reason}: {change.cause}"
        subject = {"kind": self._kind.name, "namespace": about.key.namespace, "name": about.key.name}
        log.info("%s", message, extra={"fields": {"event": _RESCALED} | subject | change.to_json()})
        self._send(about, _RESCALED, message, warning=False)

    def _send(self, about: Stored[Any], reason: str, message: str, *, warning: bool) -> None:
        if self._queue.full():
            return
        (namespace, name), kind, now = about.key, self._kind, format_time(time.time())
        subject = {"apiVersion": kind.api_version, "kind": kind.name, "namespace": namespace, "name": name}
        self._queue.put_nowait(
            {
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"namespace": namespace, "name": f"{name[:200].rstrip('.-')}.{time.time_ns():x}"},
                "involvedObject": subject | {"uid": about.uid},
                "type": "Warning" if warning else "Normal",
                "reason": reason,
                "message": printable(message)[:1024],
                "source": {"component": "weir-controller"},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            }
        )

    async def run(self) -> None:
        while True:
            event = await self._queue.get()
            try:
                await self._kube.create(kinds.EVENT.path(event["metadata"]["namespace"]), event)
            except Exception as error:  # no event is worth more than the ones after it
                log.debug("dropped an event: %s", error)
