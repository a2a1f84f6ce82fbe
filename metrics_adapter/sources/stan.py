"""The lag of a durable queue group of NATS Streaming."""

from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import RestSource, number
from weir_core.endpoint import Endpoint
from weir_core.sources.stan import StanQuery

_NO_CHANNEL = Failure("NotFound", "the server has no such channel, or is not NATS Streaming")


def interpret(channel: Any, query: StanQuery, started: float) -> Result:
    stored, group = number(channel["msgs"]), f"{query.durable_name}:{query.queue_group}"
    members = [each for each in channel.get("subscriptions", ()) if each.get("queue_name") == group]
    if not members:
        message = "the channel has no such durable queue group; its first member makes it"
        return Failure("ConsumerNotFound", message, awake=stored > 0)
    unsent = number(channel["last_seq"]) - max(number(each["last_sent"]) for each in members)
    pending = sum(number(each["pending_count"]) for each in members)
    # The channel's limits may have removed messages that were never sent.
    return Sample(min(max(unsent, 0.0), stored), started, awake=pending > 0, in_flight=pending, hides_in_flight=True)


class StanSource(RestSource[StanQuery]):
    api = "NATS Streaming's monitoring endpoint"

    async def measure(self, query: StanQuery, started: float, timeout: float) -> Result:
        asked = {"channel": query.channel, "subs": 1}
        channel = await self.ask("/streaming/channelsz", timeout, parameters=asked, refusals={404: _NO_CHANNEL})
        return interpret(channel, query, started)


class StanDriver(Driver[StanQuery]):
    trial_query = StanQuery(channel="weir-doctor", durable_name="weir", queue_group="weir")
    harmless_in_trial = ("NotFound", "ConsumerNotFound")

    def open(self, endpoint: Endpoint) -> StanSource:
        return StanSource(endpoint)
