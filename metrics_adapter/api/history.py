"""The route for a signal's history."""

import math
import re
import time
from datetime import UTC, datetime

from fastapi import FastAPI, Request, Response

from metrics_adapter.api.requests import named_entry, parameter
from metrics_adapter.api.responses import (
    HISTORY_KIND,
    streamed,
)
from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.readings.history import ARRIVAL_RATE, GAUGES, VALUE, History
from metrics_adapter.readings.readings import plain, unit_of
from metrics_adapter.status import StatusError
from weir_core.duration import format_time, parse_long_duration
from weir_core.kube.kinds import READING, Document
from weir_core.ranges import Point, Span

MAX_STEPS = 50_000

_DAY = 86_400
_DEFAULT_RANGE = 3600
_DEFAULT_STEPS = (15, 30, 60, 300, 900, 3600, 6 * 3600, _DAY)
_MOST_STEPS_BY_DEFAULT = 1000
_LONGEST_STEP = 366 * _DAY
_MILLISECONDS_FROM = 1e11
"""As seconds this is the year 5138; as milliseconds, 1973."""
_POINTS_A_PIECE = 200
_NUMBER = re.compile(r"[0-9]{1,16}(\.[0-9]{1,9})?")


def add_routes(app: FastAPI, catalog: Catalog, history: History) -> None:
    async def past(request: Request) -> Response:
        entry = named_entry(request, catalog, "history")
        series = parameter(request, "series") or VALUE
        if series not in GAUGES:
            raise StatusError(400, f"series: give {' or '.join(GAUGES)}")
        span = span_of(parameter(request, "start"), parameter(request, "end"), parameter(request, "step"), time.time())
        key, plan = entry.scaler.reading_key, entry.scaler.plan
        if isinstance(plan, str):
            raise StatusError(503, f"Autoscaler {key} is invalid: {plan}")
        signal, points = await history.read(key, plan, parameter(request, "signal"), series, span)
        head = READING.document(key) | {
            "kind": HISTORY_KIND,
            "signal": signal,
            "series": series,
            "unit": "records/s" if series == ARRIVAL_RATE else unit_of(plan, signal),
            "start": format_time(span.start),
            "end": format_time(span.end),
            "stepSeconds": span.step,
        }
        return streamed(head, "points", points, _point, _POINTS_A_PIECE)

    app.add_route(f"/apis/{READING.api_version}/namespaces/{{namespace}}/readings/{{name}}/history", past)


def _point(point: Point) -> Document:
    return {"time": format_time(point[0]), "value": plain(point[1])}


def span_of(start: str, end: str, step: str, now: float) -> Span:
    """In whole seconds, and never past `now`. Raises StatusError."""
    last = math.floor(_moment("end", end or "now", now))
    first = math.floor(_moment("start", start, now)) if start else max(0, min(last, int(now)) - _DEFAULT_RANGE)
    if first > min(last, now):
        raise StatusError(400, "start: it is in the future" if first > now else "start: it is after end")
    last = min(last, math.floor(now))
    fitting = (each for each in _DEFAULT_STEPS if last - first <= each * _MOST_STEPS_BY_DEFAULT)
    span = Span(first, last, _step(step) if step else next(fitting, _DAY))
    if span.steps > MAX_STEPS:
        enough = (last - first) // MAX_STEPS + 1
        raise StatusError(400, f"step: the range has over {MAX_STEPS:,} steps, the limit; take {enough}s or more")
    return span


def _step(text: str) -> int:
    try:
        seconds = float(text) if _NUMBER.fullmatch(text) else parse_long_duration(text)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_STEP:
        raise StatusError(400, f"step: {text[:40]!r} is not a duration above 0 and within a year, like 300, 5m or 1d")
    return math.ceil(seconds)


def _moment(name: str, text: str, now: float) -> float:
    try:
        if _NUMBER.fullmatch(text):
            seconds = float(text) / (1000 if float(text) >= _MILLISECONDS_FROM else 1)
        elif text == "now" or text.startswith("now-"):
            seconds = now - (parse_long_duration(text.removeprefix("now-")) if text != "now" else 0)
        else:
            # The `+` of an offset arrives as a space, unless the caller has encoded it.
            moment = datetime.fromisoformat(re.sub(r"(:[0-9.]+) ([0-9:]{2,5})$", r"\1+\2", text[:64].upper()))
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        seconds = -1
    if seconds < 0:
        forms = "RFC 3339 (2030-01-31T08:00:00Z), Unix seconds or milliseconds, now, or now-6h"
        raise StatusError(400, f"{name}: {text[:40]!r} is not a time since 1970; give {forms}")
    return seconds
