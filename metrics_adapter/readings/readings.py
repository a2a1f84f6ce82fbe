"""Readings: what each Autoscaler measures and wishes for, in plain numbers."""

import asyncio
import hashlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

from metrics_adapter.catalog.catalog import Catalog, Entry
from metrics_adapter.catalog.probes import Probe, Probes, failure_of
from metrics_adapter.readings.guards import guard_results, guard_state
from metrics_adapter.readings.jobs import combined_wish, hidden_wish
from metrics_adapter.readings.verdicts import Verdict, granted_wish
from metrics_adapter.sources.base import Failure, Note, Result, Sample
from metrics_adapter.status import encode
from weir_core.delays import coarse_share
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.pacing import paced
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.staging import Guard
from weir_core.summary import NOT_FAILING, Summary

_INSPECT_TIMEOUT = 5.0
_SLOW_DETAIL = "the source took too long over the detail"
_SUMMARY_REUSE = 0.25


def largest_wish(verdicts: Mapping[str, Verdict]) -> int | None:
    return max((wish for verdict in verdicts.values() if (wish := granted_wish(verdict)) is not None), default=None)


def limited(entry: Entry, verdicts: Mapping[str, Verdict]) -> tuple[int | None, str | None]:
    """The largest wish within the bounds, and what limits it."""
    wish = combined_wish(entry.stored.spec, entry.combine, verdicts) if entry.combine else largest_wish(verdicts)
    if wish is None or entry.bound is None:
        return None, None
    spec, standing = entry.stored.spec, entry.standing
    floor, floor_reason = standing.floor, standing.floor_reason
    ceiling, ceiling_reason = standing.ceiling, standing.ceiling_reason
    if floor is None or ceiling is None:
        floor, floor_reason = max(1, spec.min_replicas), "MinReplicas"
        partitions = entry.bound.judge.partition_limit(verdicts) or spec.max_replicas
        ceiling = max(floor, min(spec.max_replicas, partitions))
        ceiling_reason = "PartitionLimit" if ceiling < spec.max_replicas else "MaxReplicas"
    if not floor <= wish <= ceiling:
        return (floor, floor_reason) if wish < floor else (ceiling, ceiling_reason)
    cut = any(verdict.capped and (verdict.wish or 0) > wish for verdict in verdicts.values())
    return wish, "PartitionLimit" if cut else next(iter(_stop(verdicts)), None)


def _stop(verdicts: Mapping[str, Verdict]) -> Sequence[str]:
    for name, verdict in verdicts.items():
        if verdict.sizing and verdict.sizing.limit:
            return verdict.sizing.limit, f"signal {name}: {verdict.sizing.message}"
        if verdict.kept_awake:
            return verdict.kept_awake.reason, f"signal {name}: {verdict.kept_awake.message}"
    return ()


def summarize(entry: Entry, verdicts: Mapping[str, Verdict]) -> Summary:
    if entry.bound is None:
        return Summary(entry.stored.generation, reason="InvalidSpec", message=str(entry.stored.parsed))
    awake, reason, message, capped, wish = False, "", "", "", largest_wish(verdicts)
    for name, verdict in verdicts.items():
        awake = awake or verdict.awake
        if verdict.capped and (verdict.wish or 0) > (wish or 0):
            capped = name
        result = verdict.fault or verdict.result
        if isinstance(result, Failure) and (not reason or (reason in NOT_FAILING and result.reason not in NOT_FAILING)):
            reason, message = result.reason, f"signal {name}: {result.message}"
    if entry.combine:
        wish = combined_wish(entry.stored.spec, entry.combine, verdicts)
        sampled = _oldest_sample(verdicts) if wish else 0
        summary = Summary(entry.stored.generation, awake, reason=reason, message=message, wish=wish, sampled=sampled)
        return summary._replace(hidden_wish=hidden_wish(entry.stored.spec, entry.combine, verdicts))
    last_awake = 0.0
    formula = entry.stored.spec.compiled_formula
    for signal in () if awake else entry.stored.spec.signals:
        if formula and signal.name in formula.signals:
            continue
        if isinstance(probe := entry.bound.bindings[signal.name], Probe):
            last_awake = max(last_awake, probe.awake_at.get(float(signal.activation), 0.0))
    limit = entry.bound.judge.partition_limit(verdicts)
    summary = Summary(entry.stored.generation, awake, int(last_awake), reason, message, wish, limit, capped)
    if not awake:
        empty = (name for name, each in verdicts.items() if isinstance(each.result, Sample) and each.result.empty)
        summary = summary._replace(empty=tuple(empty))
    if entry.bound.guards:
        results = guard_results(entry, time.monotonic())
        summary = summary._replace(guards=tuple((guard.name, guard_state(guard, result)) for guard, result in results))
    proposals = tuple(filter(None, (signal.proposal() for signal in entry.sized.values())))
    return _with_delay(summary._replace(stop=_stop(verdicts), learned=proposals), entry.stored.spec, verdicts)


def _with_delay(summary: Summary, spec: AutoscalerSpec, verdicts: Mapping[str, Verdict]) -> Summary:
    goals = spec.max_delays
    sizings = {name: sizing for name in goals if (sizing := verdicts[name].sizing)}
    shares = {name: coarse_share(sizing.delay, goals[name]) for name, sizing in sizings.items()}
    if not shares:
        return summary
    name = max(shares, key=shares.__getitem__)
    late, sizing = shares[name] > 1, sizings[name]
    if not late and len(shares) < len(goals):
        return summary
    limit = (sizing.limit, sizing.message) if late and sizing.limit else ()
    return summary._replace(delay_signal=name, delay_share=shares[name], delay_limit=limit)


def _oldest_sample(verdicts: Mapping[str, Verdict]) -> int:
    oldest = min(verdict.result.time for verdict in verdicts.values() if isinstance(verdict.result, Sample))
    return int(time.time() - (time.monotonic() - oldest))


class Readings:
    def __init__(self, catalog: Catalog, probes: Probes) -> None:
        self._catalog = catalog
        self._probes = probes
        self._encoded: dict[Key, tuple[str, Summary, str]] = {}
        self._summarized = float("-inf")
        self._summarizing = asyncio.Lock()

    def reading(self, entry: Entry) -> Document:
        stored = entry.stored
        metadata = {"uid": stored.uid, "generation": stored.generation, "creationTimestamp": stored.created}
        try:
            body = self._body(entry)
        except Exception as error:
            failure = failure_of(error, "making the Reading")
            body = {"error": {"reason": failure.reason, "message": failure.message}, "signals": []}
        return kinds.READING.document(stored.key, **metadata, labels=dict(stored.labels)) | body

    def _body(self, entry: Entry) -> Document:
        now, stored = time.monotonic(), entry.stored
        verdicts = self._catalog.verdicts(entry, now)
        granted, limit = limited(entry, verdicts)
        wish = max((verdict.wish for verdict in verdicts.values() if verdict.wish is not None), default=None)
        body = {
            "replicas": self._catalog.count(entry),
            "recommendation": entry.standing.recommendation,
            "wish": combined_wish(stored.spec, entry.combine, verdicts) if entry.combine else wish,
            "granted": granted,
            "limit": limit,
            "minReplicas": entry.standing.floor,
            "maxReplicas": entry.standing.ceiling,
            "error": None if entry.bound else {"reason": "InvalidSpec", "message": stored.parsed},
            "signals": [self._signal(entry, verdict, now) for verdict in verdicts.values()],
            "guards": [_guard(guard, result, now) for guard, result in guard_results(entry, now)] or None,
        }
        return _given(body)

    async def detailed(self, entry: Entry) -> Document:
        """A Reading with the bulky parts, such as partitions."""
        reading = self.reading(entry)
        for signal in reading["signals"] if entry.bound else ():
            if entry.bound and isinstance(probe := entry.bound.bindings.get(signal["name"]), Probe):
                try:
                    async with asyncio.timeout(_INSPECT_TIMEOUT):
                        signal |= await probe.inspect()
                except Exception as error:
                    late = isinstance(error, TimeoutError)
                    message = _SLOW_DETAIL if late else failure_of(error, "reading the detail").message
                    signal.setdefault("notes", []).append({"reason": "NoDetail", "message": message})
        return reading

    async def summaries(self, namespace: str) -> tuple[str, str]:
        """The items of the compact list as JSON, and a version that two replicas agree on when they agree on those."""
        async with self._summarizing:
            if time.monotonic() - self._summarized > _SUMMARY_REUSE:
                await self._summarize()
                self._summarized = time.monotonic()
        items = ",".join(text for key, (_, _, text) in self._encoded.items() if namespace in ("", key.namespace))
        return items, hashlib.blake2b(items.encode(), digest_size=12).hexdigest()

    async def _summarize(self) -> None:
        encoded = {}
        async for key in paced(sorted(self._catalog.autoscalers)):
            if entry := self._catalog.autoscalers.get(key):
                uid, summary = entry.stored.uid, self._summary(entry)
                known = self._encoded.get(key)
                if known is None or known[:2] != (uid, summary):
                    known = uid, summary, encode({"uid": uid} | summary.to_json())
                encoded[key] = known
        self._encoded = encoded

    def _summary(self, entry: Entry) -> Summary:
        try:
            return summarize(entry, self._catalog.verdicts(entry, time.monotonic()))
        except Exception as error:
            failure = failure_of(error, "making the Reading")
            return Summary(entry.stored.generation, reason=failure.reason, message=failure.message)

    def unit(self, entry: Entry, name: str) -> str:
        for signal in entry.stored.spec.signals:
            if name == signal.name or name == signal.forecast_name:
                if signal.pods:
                    return "nodes" if signal.pods.group_by_node else "pods"
                if signal.rabbitmq:
                    return signal.rabbitmq.unit
                rate = signal.sized and name != signal.name
                return self._probes.driver(signal.source).unit + ("/s" if rate else "")
        return ""

    def _signal(self, entry: Entry, verdict: Verdict, now: float) -> Document:
        result = verdict.result
        signal: Document = {"name": verdict.name, "unit": self.unit(entry, verdict.name), "awake": verdict.awake}
        if max_delay := entry.stored.spec.max_delays.get(verdict.name):
            delay = verdict.sizing and plain(round(verdict.sizing.delay, 1))
            signal |= _given({"delaySeconds": delay, "maxDelaySeconds": plain(max_delay)})
        if isinstance(result, Failure):
            return signal | {"error": {"reason": result.reason, "message": result.message}}
        return signal | _given(_measured(verdict, result, now))


def _guard(guard: Guard, result: Result, now: float) -> Document:
    limit = {end: plain(float(number)) for end, number in guard.limit if number is not None}
    shown = {"name": guard.name, "limit": limit}
    if isinstance(result, Failure):
        return shown | {"error": {"reason": result.reason, "message": result.message}}
    measured = {"value": plain(result.value), "ageSeconds": round(now - result.time, 3)}
    return shown | measured | {"breached": guard.limit.breached_by(result.value)}


def _measured(verdict: Verdict, sample: Sample, now: float) -> Document:
    notes, details, sizing = sample.notes, sample.details, verdict.sizing
    if sizing:
        notes = (Note(sizing.limit, sizing.message), *notes) if sizing.limit else notes
        details = {**details, **sizing.details}
    return {
        "value": plain(sample.value),
        "ageSeconds": round(now - sample.time, 3),
        "served": plain(verdict.served),
        "wish": verdict.wish,
        "partitionLimit": verdict.partition_limit,
        "inFlight": plain(sample.in_flight) if sample.in_flight else None,
        "hidesInFlight": sample.hides_in_flight or None,
        "atLeast": sample.at_least or None,
        "notes": [note._asdict() for note in notes] or None,
        **{name: plain(value) for name, value in details.items()},
    }


def plain(value: float) -> float:
    return int(value) if value == int(value) else float(f"{value:.12g}")


def _given(fields: Mapping[str, Any]) -> Document:
    return {name: value for name, value in fields.items() if value is not None}
