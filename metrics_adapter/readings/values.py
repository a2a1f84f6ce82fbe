"""The values behind the external and custom metrics APIs, whatever form they are sent in."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from metrics_adapter.catalog import on_demand
from metrics_adapter.catalog.binding import Binding
from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.catalog.probes import Probe
from metrics_adapter.sources.base import Failure, Result, Series
from metrics_adapter.status import StatusError
from weir_core.errors import WeirError
from weir_core.inputs import HpaTarget
from weir_core.kube.kinds import Key
from weir_core.selectors import Selector

_NO_LABELS: Mapping[str, str] = {}


class NoSuchNameError(StatusError):
    """Nothing of Weir's has the name, so a rule may."""

    def __init__(self, message: str) -> None:
        super().__init__(404, message)


class Values(NamedTuple):
    series: list[Series]
    time: float
    """When they were read, by `time.monotonic()`."""


class Lookup:
    """Each method raises StatusError for a value that is unknown, since the HPA takes any answer for the truth."""

    def __init__(self, catalog: Catalog, lag: on_demand.OnDemandLag) -> None:
        self._catalog = catalog
        self._lag = lag

    async def external(self, namespace: str, name: str, selector: Selector) -> Values:
        """client-go lower-cases the name and kubectl does not, so case does not count."""
        name = name.lower()
        autoscaler, dot, signal = name.rpartition(".")
        if dot:
            return await self.signal(Key(namespace, autoscaler), signal, selector)
        self.require_synced()
        if name == on_demand.NAME:
            return await self._consumer_lag(namespace, selector)
        key = Key(namespace, name)
        await _first_results([self._catalog.metrics.get(key)])
        if key not in self._catalog.metrics:
            raise NoSuchNameError(f"there is no Metric {key}; an Autoscaler's signal is named AUTOSCALER.SIGNAL")
        return _selected(f"Metric {name}", self._catalog.metric_result(key, time.monotonic()), selector, _NO_LABELS)

    async def signal(self, key: Key, name: str, selector: Selector) -> Values:
        """One item: what the HPA is to act on, or with a selector of series the sum of those that match."""
        self.require_synced()
        entry = self._catalog.autoscalers.get(key)
        if entry is None:
            raise NoSuchNameError(f"there is no Autoscaler {key}")
        if entry.bound is None:
            raise StatusError(503, f"Autoscaler {key} is invalid: {entry.stored.parsed}")
        await _first_results(entry.bound.bindings.values())
        verdict = self._catalog.verdicts(entry, time.monotonic()).get(name)
        if verdict is None:
            raise NoSuchNameError(f"Autoscaler {key} has no signal named {name!r}")
        target = _hpa_target(selector)
        if (selector.requirements and not target) or isinstance(verdict.result, Failure):
            matched = _selected(f"signal {name}", verdict.result, selector, _NO_LABELS)
            return Values([Series(_NO_LABELS, sum(part.value for part in matched.series))], matched.time)
        served = entry.bound.judge.served_to(target, verdict) if target else verdict.served
        if served is None:
            raise StatusError(503, f"signal {name} has another kind of target now, and the HPA has not been updated")
        return Values([Series(_NO_LABELS, served)], verdict.result.time)

    def require_synced(self) -> None:
        if not self._catalog.synced:
            raise StatusError(503, "Warming: this replica has not listed Weir's resources yet")

    async def _consumer_lag(self, namespace: str, selector: Selector) -> Values:
        ref, query = on_demand.parse_request(selector)
        subject = f"the lag of group {query.consumer_group}"
        try:
            probe = self._lag.probe(namespace, ref, query)
        except WeirError as error:
            code = {"ConnectionNotFound": 404, "ConnectionNotAllowed": 403}.get(error.reason, 503)
            raise StatusError(code, f"{subject} is unknown ({error.reason}): {error.message}") from None
        await probe.first_result()
        labels = {term.key: term.values[0] for term in selector.requirements if term.key != "topic"}
        return _selected(subject, probe.result(time.monotonic()), selector, labels)


def _hpa_target(selector: Selector) -> HpaTarget | None:
    match selector.requirements:
        case (term,) if len(term.values) == 1:
            try:
                return HpaTarget.from_label(term.key, term.values[0])
            except ValueError as error:
                raise StatusError(400, f"the selector's {term.key}: {error}") from None
    return None


async def _first_results(bindings: Iterable[Binding | None]) -> None:
    for binding in bindings:
        if isinstance(binding, Probe) and binding.pending:
            await binding.first_result()


def _selected(subject: str, result: Result, selector: Selector, labels: Mapping[str, str]) -> Values:
    if isinstance(result, Failure):
        raise StatusError(503, f"{subject} is unknown ({result.reason}): {result.message}")
    if not result.series and not selector.requirements:
        return Values([Series(labels, result.value)], result.time)
    series = [Series({**part.labels, **labels}, part.value) for part in result.series]
    matched = [part for part in series if selector.matches(part.labels)]
    if not result.series and not result.value:  # onEmpty: Zero, which no selector can narrow
        matched = [Series(labels, 0.0)]
    if not matched:
        raise StatusError(404, f"{subject} has no series that matches {selector}")
    return Values(matched, result.time)
