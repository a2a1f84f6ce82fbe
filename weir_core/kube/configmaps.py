"""The few ConfigMaps that Connections name. They are polled, since a watch would hold all of the cluster's."""

import asyncio
import logging
from collections.abc import Callable

from weir_core.errors import TransientError, WaitingError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import CONFIG_MAP, Key
from weir_core.pacing import wait_for_event

_INTERVAL = 10.0

log = logging.getLogger(__name__)


class ConfigMaps:
    def __init__(self, kube: Kube, wanted: Callable[[], set[Key]], on_change: Callable[[Key], None]) -> None:
        self.synced = asyncio.Event()
        self._kube = kube
        self._wanted = wanted
        self._on_change = on_change
        self._data: dict[Key, dict[str, str] | str] = {}
        """Each one's data, or why there is none."""
        self._wake = asyncio.Event()

    def data(self, key: Key) -> dict[str, str]:
        """Raises WaitingError if there is none. `on_change` follows when that changes."""
        if key not in self._data:
            self._wake.set()
            raise WaitingError("Warming", f"ConfigMap {key} has not been read yet")
        data = self._data[key]
        if isinstance(data, str):
            raise WaitingError("ConfigMapNotFound", f"ConfigMap {key} {data}")
        return data

    async def run(self) -> None:
        while True:
            self._wake.clear()
            wanted = self._wanted()
            self._data = {key: data for key, data in self._data.items() if key in wanted}
            for key in sorted(wanted, key=self._data.__contains__):
                await self._read(key)
            self.synced.set()
            await wait_for_event(self._wake, _INTERVAL)

    async def _read(self, key: Key) -> None:
        data: dict[str, str] | str
        try:
            document = await self._kube.find(CONFIG_MAP.path(*key))
            data = "does not exist" if document is None else document.get("data") or {}
        except TransientError as error:
            log.warning("reading ConfigMap %s: %s", key, error)
            data = self._data.get(key, f"cannot be read: {error}")
        if self._data.get(key) != data:
            self._data[key] = data
            self._on_change(key)
