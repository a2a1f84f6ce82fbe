"""A signal's past. The adapter keeps none, so it asks Prometheus."""

import asyncio
import json
import math
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager

from metrics_adapter.catalog.scalers import Plan
from metrics_adapter.status import StatusError
from weir_core.connections import Connections
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError, WeirError
from weir_core.kube.kinds import Key
from weir_core.net.addresses import AddressPolicy
from weir_core.pacing import FairSlots
from weir_core.prometheus import PrometheusClient
from weir_core.quantity import LARGEST_VALUE
from weir_core.ranges import Point, RangeSeries, Span, pieces
from weir_core.sources.prometheus import PrometheusQuery

VALUE, ARRIVAL_RATE = "value", "arrivalRate"
GAUGES = {VALUE: "weir_signal_value", ARRIVAL_RATE: "weir_signal_arrival_rate"}

_DEADLINE = 30.0
_STEPS_A_PIECE = 2500
"""Decoding holds the event loop, so a piece is kept to a few milliseconds of it."""
_RUNNING, _RUNNING_A_NAMESPACE = 8, 2
_ADMITTED, _ADMITTED_A_NAMESPACE = 128, 16


def gauge_query(series: str, key: Key, signal: str, weir_namespace: str) -> str:
    """Without `honor_labels`, `namespace` is the adapter's own, and the Autoscaler's is `exported_namespace`.

    Each form names both labels. Otherwise Weir's namespace would read every other's values, and any scraped pod could
    add to them.
    """
    namespace, name, signal, home = (json.dumps(text, ensure_ascii=False) for text in (*key, signal, weir_namespace))
    start = f"{GAUGES[series]}{{autoscaler={name},signal={signal}"
    honoured = f'{start},namespace={namespace},exported_namespace=""}}'
    return f"max({honoured} or {start},namespace={home},exported_namespace={namespace}}})"


def summed(piece: Iterable[RangeSeries], query: PrometheusQuery) -> dict[float, float]:
    """The signal's value at each time. It is NaN where the signal would have been unknown."""
    sums: dict[float, float] = {}
    for series in piece:
        for at, value in series.points:
            if math.isnan(value) and query.on_nan == "Zero":
                value = 0.0
            sums[at] = sums.get(at, 0.0) + (value if value >= 0 else math.nan)
    return sums


def known_points(sums: dict[float, float], query: PrometheusQuery, span: Span) -> list[Point]:
    """`onEmpty: Zero` counts only from the first sample: before it, Prometheus may simply have kept nothing."""
    if query.on_empty == "Zero" and sums:
        first = min(sums)
        sums = {at: 0.0 for at in map(span.time, range(span.steps)) if at > first} | sums
    return sorted((at, value) for at, value in sums.items() if value <= LARGEST_VALUE)


class Turns:
    """A bounded queue, in which one namespace with a slow Prometheus cannot hold up the others."""

    def __init__(self) -> None:
        self._slots = FairSlots(_RUNNING, _RUNNING_A_NAMESPACE)

    def take(self, namespace: str) -> AbstractAsyncContextManager[None]:
        if self._slots.admitted[namespace] >= _ADMITTED_A_NAMESPACE:
            raise StatusError(429, f"{_ADMITTED_A_NAMESPACE} history requests, a namespace's limit, are under way")
        if self._slots.admitted.total() >= _ADMITTED:
            raise StatusError(429, f"{_ADMITTED} history requests, the limit, are under way")
        return self._slots.take(namespace)


class History:
    def __init__(
        self, connections: Connections, policy: AddressPolicy, connection: str | None, weir_namespace: str
    ) -> None:
        """`connection` names the ClusterConnection of the Prometheus that scrapes the adapter."""
        self._connections = connections
        self._policy = policy
        self._connection = connection
        self._home = weir_namespace
        self._turns = Turns()

    async def read(self, key: Key, plan: Plan, signal: str, series: str, span: Span) -> tuple[str, list[Point]]:
        """The name and the points. An empty `signal` stands for the only one in the spec. Raises StatusError."""
        signal = _named(key, plan, signal)
        try:
            if self._connection:
                await self._connections.first_reads(Key("", self._connection))
            endpoint, query = self._question(key, plan, signal, series)
            async with asyncio.timeout(_DEADLINE), self._turns.take(key.namespace):
                return signal, await self._ask(endpoint, query, span)
        except TimeoutError:
            reason, message = "Timeout", f"it took over {_DEADLINE:g}s; ask for a shorter range or a longer step"
        except WeirError as error:
            reason, message = error.reason, error.message
        code = 403 if reason == "ConnectionNotAllowed" else 503
        raise StatusError(code, f"the history of signal {signal} is unknown ({reason}): {message}")

    def _question(self, key: Key, plan: Plan, name: str, series: str) -> tuple[Endpoint, PrometheusQuery]:
        signal = next((signal for signal in plan.signals if signal.name == name), None)
        if series == ARRIVAL_RATE and not (signal and (signal.kafka or signal.sized)):
            raise StatusError(
                400, f"series: only a Kafka signal, or one with maxDelay, has an {ARRIVAL_RATE}, and {name} is none"
            )
        if signal and signal.prometheus and signal.connection_ref:
            query = signal.prometheus.of_arrivals if series == ARRIVAL_RATE else signal.prometheus
            if query:
                return self._connections.resolve(key.namespace, signal.connection_ref, "prometheus"), query
        if not self._connection:
            message = (
                "Weir does not know which Prometheus scrapes it; name its ClusterConnection in the chart value "
                "history.clusterConnection (the adapter's --history-connection)"
            )
            raise WaitingError("NoHistoryConnection", message)
        endpoint = self._connections.resolve_for_all(self._connection)
        if endpoint.spec.prometheus is None:
            message = f"ClusterConnection {self._connection}, which --history-connection names, is not for prometheus"
            raise WaitingError("WrongConnection", message)
        return endpoint, PrometheusQuery(query=gauge_query(series, key, name, self._home))

    async def _ask(self, endpoint: Endpoint, query: PrometheusQuery, span: Span) -> list[Point]:
        """With a client of its own, so that a long request takes nothing from the reads that the HPA waits for."""
        sums: dict[float, float] = {}
        http = PrometheusClient(endpoint.under(self._policy))
        try:
            async for piece in pieces(http, query.query, span, timeout=_DEADLINE, size=_STEPS_A_PIECE):
                sums |= summed(piece, query)
                if len(sums) > span.steps:
                    raise TransientError("BadResponse", "the answer has more points than were asked for")
        finally:
            await http.close()
        return known_points(sums, query, span)


def _named(key: Key, plan: Plan, signal: str) -> str:
    if not signal and len(plan.signals) == 1:
        return plan.signals[0].name
    if signal in plan.names:
        return signal
    choice = f"it has {', '.join(plan.names) or 'none'}"
    if not signal:
        raise StatusError(400, f"signal: name a signal of Autoscaler {key}; {choice}")
    raise StatusError(404, f"Autoscaler {key} has no signal named {signal[:80]!r}; {choice}")
