"""`kafka-consumer-lag`: lag that is asked for by selector alone, and read for as long as somebody keeps asking."""

import asyncio
import time
from collections import Counter

from metrics_adapter.catalog.queries import Queries, RunningQuery
from metrics_adapter.status import StatusError
from weir_core.connections import Connections
from weir_core.errors import InvalidError
from weir_core.resources.connection import ConnectionRef
from weir_core.selectors import Selector
from weir_core.sources.kafka import KafkaQuery

NAME = "kafka-consumer-lag"
MAX_PER_NAMESPACE = 5000
MAX_IN_ALL = 20_000

_LEASE_SECONDS = 300
_KINDS = {"connection": "Connection", "clusterConnection": "ClusterConnection"}
_USAGE = f"{NAME} takes labelSelector=connection=NAME,group=GROUP[,topic=TOPIC], or clusterConnection= for the first"


def parse_request(selector: Selector) -> tuple[ConnectionRef, KafkaQuery]:
    """Terms on `topic` other than a list of names are left for filtering the answer."""
    named: dict[str, str] = {}
    topics = None
    for term in selector.requirements:
        if term.key == "topic":
            topics = term.values if term.operator == "In" else topics
        elif term.key not in (*_KINDS, "group"):
            raise StatusError(400, f"the selector has the unknown key {term.key!r}; {_USAGE}")
        elif term.operator != "In" or len(term.values) > 1 or term.key in named:
            raise StatusError(400, f"the selector must give {term.key} exactly one value; {_USAGE}")
        else:
            named[term.key] = term.values[0]
    keys = [key for key in _KINDS if key in named]
    if len(keys) != 1 or "group" not in named:
        raise StatusError(400, _USAGE)
    try:
        ref = ConnectionRef.parse({"kind": _KINDS[keys[0]], "name": named[keys[0]]}, keys[0])
        return ref, KafkaQuery.parse({"consumerGroup": named["group"], "topics": topics}, "selector")
    except InvalidError as error:
        raise StatusError(400, f"{error}; {_USAGE}") from None


class OnDemandLag:
    def __init__(self, connections: Connections, queries: Queries) -> None:
        self._connections = connections
        self._queries = queries
        self._leases: dict[tuple[str, str, float, KafkaQuery], tuple[RunningQuery, float]] = {}
        self._counts: Counter[str] = Counter()

    def running(self, namespace: str, ref: ConnectionRef, query: KafkaQuery) -> RunningQuery:
        """Raises WeirError. The Connection is looked up each time, so a grant that is withdrawn ends at once."""
        endpoint = self._connections.resolve(namespace, ref, "kafka")
        key = (namespace, endpoint.identity, endpoint.refresh_interval, query)
        if lease := self._leases.get(key):
            running = lease[0]
        elif self._counts[namespace] >= MAX_PER_NAMESPACE or len(self._leases) >= MAX_IN_ALL:
            limits = f"{MAX_PER_NAMESPACE} selectors a namespace and {MAX_IN_ALL} in all"
            raise StatusError(429, f"{NAME} follows at most {limits}; use a Metric")
        else:
            running = self._queries.acquire(endpoint, query)
            self._counts[namespace] += 1
        self._leases[key] = running, time.monotonic() + _LEASE_SECONDS
        return running

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LEASE_SECONDS / 10)
            now = time.monotonic()
            for key in [key for key, (_, until) in self._leases.items() if until < now]:
                self._queries.release(self._leases.pop(key)[0])
                self._counts[key[0]] -= 1
            self._counts = +self._counts
