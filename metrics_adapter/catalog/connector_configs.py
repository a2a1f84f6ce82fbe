"""The configs of the connectors that Autoscalers scale, polled in the background."""

import asyncio
from collections.abc import Callable

from metrics_adapter.catalog.queries import failure_of
from metrics_adapter.sources.base import Failure
from weir_core.connectors import Connector, ConnectorConfig
from weir_core.errors import TransientError
from weir_core.summary import WARMING

_INTERVAL = 10.0
_RETRY = 3.0


class FollowedConfig:
    """While Connect cannot be reached the last config stands, since the lag does not depend on Connect."""

    def __init__(self, identity: tuple[object, object], connector: Connector, on_change: Callable[[], None]) -> None:
        self.identity = identity
        """Which connector it is, and the login."""
        self.config: ConnectorConfig | Failure = Failure(WARMING, "the connector's config has not been read yet")
        self._task = asyncio.create_task(self._poll(connector, on_change))

    def stop(self) -> None:
        self._task.cancel()

    async def _poll(self, connector: Connector, on_change: Callable[[], None]) -> None:
        try:
            while True:
                config = self.config
                try:
                    config, _ = await connector.read()
                except Exception as error:
                    if isinstance(config, Failure) or not isinstance(error, TransientError):
                        failure = failure_of(error, "the call")
                        config = Failure(failure.reason, f"reading the connector's config: {failure.message}")
                if config != self.config:
                    self.config = config
                    on_change()
                await asyncio.sleep(_RETRY if isinstance(config, Failure) else _INTERVAL)
        finally:
            await connector.close()
