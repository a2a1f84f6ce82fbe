"""The lag of a Liiklus group."""

import time
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.grpc.link import Link, bearer
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.sources.liiklus import LiiklusQuery, LiiklusSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.liiklus.wire import Liiklus


class LiiklusSource(PolledSource[LiiklusQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._link: Link[Liiklus] = self.own(Link(endpoint, "liiklus.wire", "Liiklus"))
        self._login = bearer(endpoint.optional_text(endpoint.system(LiiklusSystem).bearer_token))

    async def read(self, query: LiiklusQuery, timeout: float) -> Result:
        started = time.monotonic()
        async with self._link.channel() as liiklus:
            acknowledged, last = await liiklus.offsets(query, timeout, self._login)
        if not last:
            return Failure("NotFound", "the topic has no partitions; check its name")
        lag = sum(max(offset - acknowledged.get(partition, -1), 0) for partition, offset in last.items())
        return Sample(float(lag), started, partitions=len(last))


class LiiklusDriver(Driver[LiiklusQuery]):
    trial_query = LiiklusQuery(topic="weir-doctor", group="weir-doctor")
    harmless_in_trial = ("NotFound", "QueryFailed")

    def open(self, endpoint: Endpoint) -> LiiklusSource:
        return LiiklusSource(endpoint)
