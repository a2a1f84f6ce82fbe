"""The backlog of one Pulsar subscription, from the statistics of its topic."""

import re
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.rest import RestSource, number, segment
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.sources.pulsar import MeteredPulsarQuery, PulsarQuery, PulsarSystem

# Sizes cost the broker a lock, and the clients are most of a reply. Older brokers ignore these.
_LEAN = {"subscriptionBacklogSize": "false", "excludePublishers": "true", "excludeConsumers": "true"}


def backlog(partitions: list[Any], query: PulsarQuery, started: float, added: float | None = None) -> Result:
    """From the statistics of each partition. A topic that is not partitioned has one."""
    found = [each["subscriptions"].get(query.subscription) for each in partitions]
    if not any(found):
        message = f"the topic has no subscription {query.subscription}; create it, or mend its name"
        return Failure("NotFound", message)
    total, taken = (sum(number(each[key]) for each in found if each) for key in ("msgBacklog", "unackedMessages"))
    # A partition that lacks it has yet to be subscribed to. What consumers hold is counted in messages, not entries.
    held = max(min(taken, total), 0)
    uncounted = any(each.get("type") in ("Exclusive", "Failover") for each in found if each)
    tally = Tally(total, mixed=True, arrived=added) if uncounted else Tally(total - held, held, arrived=added)
    return Sample(total, started, tally=tally, in_flight=held, at_least=not all(found))


class PulsarSource(RestSource[PulsarQuery]):
    api = "Pulsar's admin API"
    redirects_to_peers = True

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(PulsarSystem)
        method = "basic" if system.basic_auth else "token" if system.bearer_token else ""
        self._method = {"X-Pulsar-Auth-Method-Name": method} if method else {}

    async def measure(self, query: PulsarQuery, started: float, timeout: float) -> Result:
        try:
            partitions, added = await self._statistics(query.topic, timeout, "stats", _LEAN), None
            if isinstance(
                query, MeteredPulsarQuery
            ):  # msgInCounter counts a batch's messages, and the backlog does not
                internal = await self._statistics(query.topic, timeout, "internalStats", {})
                added = sum(number(each["entriesAddedCounter"]) for each in internal)
            return backlog(partitions, query, started, added)
        except TransientError as error:
            if error.reason != "AuthenticationFailed":
                raise
        # Pulsar answers 401 for a missing permission too. This needs only a login.
        await self.request("/admin/v2/brokers/version", timeout, headers=self._method)
        return Failure("AccessDenied", f"the role may not read {query.topic}; grant it consume, or mend the name")

    async def _statistics(self, topic: str, timeout: float, kind: str, options: dict[str, str]) -> list[Any]:
        path = "/admin/v2/persistent/" + "/".join(map(segment, topic.removeprefix("persistent://").split("/")))
        refusals = {
            404: Failure("NotFound", f"there is no topic {topic}; create it, or mend its name"),
            412: Failure("InvalidQuery", "Pulsar refuses the topic's name, or its namespace is not in this cluster"),
        }

        async def get(resource: str, **asked: str) -> Any:
            where = f"{path}/{resource}"
            return await self.ask(where, timeout, parameters=asked, headers=self._method, refusals=refusals)

        count = 0 if re.search(r"-partition-[0-9]+$", topic) else number((await get("partitions"))["partitions"])
        if not count:
            return [await get(kind, **options)]
        partitions = (await get(f"partitioned-{kind}", perPartition="true", **options))["partitions"]
        if len(partitions) < count:  # the broker leaves out those that it could not read, and still answers 200
            message = "some of the topic's partitions gave no statistics; check the brokers, and that all are created"
            raise TransientError("PartialResponse", message)
        return list(partitions.values())


class PulsarDriver(Driver[PulsarQuery]):
    trial_query = PulsarQuery(topic="public/default/weir-doctor", subscription="weir-doctor")
    harmless_in_trial = ("NotFound", "AccessDenied")

    def open(self, endpoint: Endpoint) -> PulsarSource:
        return PulsarSource(endpoint)
