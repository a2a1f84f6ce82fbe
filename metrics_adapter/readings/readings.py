"""Readings: what each scaler measures and wishes for, in plain numbers."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from metrics_adapter.catalog.catalog import Catalog, Entry
from metrics_adapter.catalog.queries import RunningQuery, failure_of
from metrics_adapter.catalog.scalers import Plan
from metrics_adapter.readings.busy import work_by_pod
from metrics_adapter.readings.guards import guard_results
from metrics_adapter.readings.jobs import combined_wish
from metrics_adapter.readings.summaries import limited
from metrics_adapter.readings.verdicts import Verdict, verdicts_of
from metrics_adapter.sources.base import Failure, Note, Result, Sample
from weir_core.kube import kinds
from weir_core.kube.kinds import Document
from weir_core.resources.staging import Guard

_INSPECT_TIMEOUT = 5.0
_SLOW_DETAIL = "the source took too long over the detail"


def reading_of(catalog: Catalog, entry: Entry) -> Document:
    scaler = entry.scaler
    metadata = {"uid": scaler.uid, "generation": scaler.generation, "creationTimestamp": scaler.created}
    try:
        body = _body(catalog, entry)
    except Exception as error:
        body = error_of(failure_of(error, "making the Reading")) | {"signals": []}
    return kinds.READING.document(scaler.reading_key, **metadata, labels=dict(scaler.labels)) | body


def _body(catalog: Catalog, entry: Entry) -> Document:
    now, plan, conditions = time.monotonic(), entry.scaler.plan, entry.standing.conditions
    verdicts = verdicts_of(catalog, entry, now)
    granted, limit = limited(entry, verdicts)
    wish = max((verdict.wish for verdict in verdicts.values() if verdict.wish is not None), default=None)
    if isinstance(plan, Plan) and plan.jobs:
        wish = combined_wish(plan, verdicts)
    body = {
        "replicas": catalog.count(entry),
        "readyReplicas": entry.standing.ready_replicas,
        "recommendation": entry.standing.recommendation,
        "wish": wish,
        "granted": granted,
        "limit": limit,
        "minReplicas": entry.standing.floor,
        "maxReplicas": entry.standing.ceiling,
        "error": None if entry.bound else {"reason": "InvalidSpec", "message": plan},
        "signals": [_signal(plan, verdict, now) for verdict in verdicts.values() if isinstance(plan, Plan)],
        "guards": [_guard(guard, result, now) for guard, result in guard_results(entry, now)] or None,
        "busy": _busy(verdicts[plan.busy], now) if isinstance(plan, Plan) and plan.busy in verdicts else None,
        "conditions": [{"type": kind, "status": state, "reason": why} for kind, why, state in conditions] or None,
    }
    return _given(body)


async def detailed_reading(catalog: Catalog, entry: Entry) -> Document:
    """A Reading with the bulky parts, such as partitions."""
    reading = reading_of(catalog, entry)
    for signal in reading["signals"]:
        if entry.bound and isinstance(running := entry.bound.bindings.get(signal["name"]), RunningQuery):
            try:
                async with asyncio.timeout(_INSPECT_TIMEOUT):
                    signal |= await running.inspect()
            except Exception as error:
                late = isinstance(error, TimeoutError)
                message = _SLOW_DETAIL if late else failure_of(error, "reading the detail").message
                signal.setdefault("notes", []).append({"reason": "NoDetail", "message": message})
    return reading


def unit_of(plan: Plan, name: str) -> str:
    for signal in plan.signals:
        if name in (signal.name, signal.forecast_name):
            return signal.unit + ("/s" if signal.sized and name != signal.name else "")
    return ""


def _signal(plan: Plan, verdict: Verdict, now: float) -> Document:
    result = verdict.result
    signal: Document = {"name": verdict.name, "unit": unit_of(plan, verdict.name), "awake": verdict.awake}
    if max_delay := plan.max_delays.get(verdict.name):
        delay = verdict.sizing and plain(round(verdict.sizing.delay, 1))
        signal |= _given({"delaySeconds": delay, "maxDelaySeconds": plain(max_delay)})
    if isinstance(result, Failure):
        return signal | error_of(result)
    return signal | _given(_measured(verdict, result, now))


def _guard(guard: Guard, result: Result, now: float) -> Document:
    limit = {end: plain(float(number)) for end, number in guard.limit if number is not None}
    shown = {"name": guard.name, "limit": limit}
    if isinstance(result, Failure):
        return shown | error_of(result)
    measured = {"value": plain(result.value), "ageSeconds": round(now - result.time, 3)}
    return shown | measured | {"breached": guard.limit.breached_by(result.value)}


def _busy(verdict: Verdict, now: float) -> Document:
    if isinstance(sample := verdict.result, Failure):
        return {"signal": verdict.name}
    pods = {name: plain(work) for name, work in work_by_pod(sample).items()}
    return {"signal": verdict.name, "ageSeconds": round(now - sample.time, 3), "pods": pods}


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


def error_of(failure: Failure) -> Document:
    return {"error": {"reason": failure.reason, "message": failure.message}}


def plain(value: float) -> float:
    return int(value) if value == int(value) else float(f"{value:.12g}")


def _given(fields: Mapping[str, Any]) -> Document:
    return {name: value for name, value in fields.items() if value is not None}
