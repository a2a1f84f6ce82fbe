"""Why a count was what it was at a past moment, from `status.history` and from the adapter's series in Prometheus."""

import asyncio
import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from weir_cli.diagnostics import fleet, gather
from weir_cli.diagnostics.changes import changes_of, described, local_time, times_of
from weir_cli.prometheus import connect, instant
from weir_core.duration import format_time, parse_time
from weir_core.errors import InvalidError, WeirError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key
from weir_core.prometheus import QueryApi
from weir_core.ranges import RangeSeries
from weir_core.resources.history import Change
from weir_core.series import selected

Samples = Mapping[str, Sequence[RangeSeries]]
"""By the series' name."""

_COUNTS = {
    "replicas": "weir_autoscaler_replicas",
    "readyReplicas": "weir_autoscaler_ready_replicas",
    "granted": "weir_autoscaler_granted_replicas",
    "min": "weir_autoscaler_min_replicas",
    "max": "weir_autoscaler_max_replicas",
}
_OF_SIGNALS = {
    "value": "weir_signal_value",
    "wish": "weir_signal_wish_replicas",
    "arrivalRate": "weir_signal_arrival_rate",
    "delaySeconds": "weir_signal_delay_seconds",
    "maxDelaySeconds": "weir_signal_max_delay_seconds",
}
_KNOWN = "weir_signal_known"
_CONDITION = "weir_autoscaler_condition"
_LAST_RESCALE = "weir_autoscaler_last_rescale_timestamp_seconds"
_SCRAPED = "scraped"
_TIMEOUT = 20.0
_STATES = {1.0: "True", 0.0: "False"}


async def explanations(
    kube: Kube, namespace: str, name: str, at: float, url: str | None, headers: list[str] | None
) -> list[Document]:
    """In a given namespace, Prometheus may still know one that has been deleted."""
    histories = {gather.key_of(each): changes_of(each) for each in await gather.named(kube, namespace, name)}
    found = []
    for key in histories or [Key(namespace, name)] * bool(namespace):
        samples: Samples | str = "a fleet's signals are in its members' clusters"
        if not key.name.startswith(fleet.PREFIX):
            try:
                async with connect(url, headers, kube) as server:
                    samples = await _samples_at(server, key, at)
            except WeirError as error:
                samples = error.message
        if histories or (not isinstance(samples, str) and any(samples.values())):
            found.append(explain_past(key, histories.get(key, ()), samples, at))
    return found


async def _samples_at(server: QueryApi, reading: Key, at: float) -> Samples:
    """Raises WeirError."""
    names = (*_COUNTS.values(), *_OF_SIGNALS.values(), _KNOWN, _CONDITION, _LAST_RESCALE)
    asked = {name: ("%s", name) for name in names} | {_SCRAPED: ("timestamp(%s)", _CONDITION)}
    queries = (selected(form, name, reading.namespace, {"autoscaler": reading.name}) for form, name in asked.values())
    answers = await asyncio.gather(*(instant(server, query, at, _TIMEOUT) for query in queries), return_exceptions=True)
    samples = {}
    for name, answer in zip(asked, answers, strict=True):
        if isinstance(answer, BaseException):
            raise answer
        samples[name] = [series for series in answer if math.isfinite(_value(series))]
    return samples


def explain_past(key: Key, changes: Sequence[Document], samples: Samples | str, at: float) -> Document:
    """`samples` is a message if Prometheus gave none. Raises InvalidError if nothing is known of that moment."""
    if not isinstance(samples, str) and not any(samples.values()):
        samples = "Prometheus has no sample of it from that time"
    before = changes[: bisect_right(times_of(changes), at)]
    if isinstance(samples, str) and not before:
        begins = f"begins at {local_time(parse_time(changes[0]['time']))}" if changes else "has no change"
        raise InvalidError(
            "NotRecorded", f"nothing is known of {key} at {local_time(at)}: its history {begins}; {samples}"
        )
    found: Document = {"namespace": key.namespace, "name": key.name, "at": format_time(at)}
    if isinstance(samples, str):
        found |= {"prometheus": None, "prometheusError": samples}
    else:
        recorded, last = _recorded(samples), _last_rescale(samples[_LAST_RESCALE])
        found |= {"replicas": recorded["replicas"], "lastChange": last, "nextChange": None}
        found |= {"prometheus": recorded, "prometheusError": None}
    if before:  # a scrape may be older than the change
        following = next(iter(changes[len(before) :]), None)
        found |= {"replicas": before[-1]["to"], "lastChange": before[-1], "nextChange": following}
    return found


def _value(series: RangeSeries) -> float:
    return series.points[0][1]


def _largest(found: Iterable[RangeSeries], signal: str | None = None) -> float | None:
    """Each replica of the adapter has its own series."""
    largest = max((_value(each) for each in found if signal in (None, each.labels.get("signal"))), default=None)
    return int(largest) if largest is not None and largest.is_integer() else largest


def _recorded(samples: Samples) -> Document:
    names = sorted({each.labels.get("signal", "") for each in samples[_KNOWN]})
    conditions = {
        each.labels.get("type", ""): (_STATES.get(_value(each), "Unknown"), each.labels.get("reason", ""))
        for each in samples[_CONDITION]
    }
    scraped = _largest(samples[_SCRAPED])
    return {field: _largest(samples[series]) for field, series in _COUNTS.items()} | {
        "time": None if scraped is None else format_time(scraped),
        "signals": [
            {"name": name} | {field: _largest(samples[series], name) for field, series in _OF_SIGNALS.items()}
            for name in names
        ],
        "conditions": [
            {"type": kind, "status": status, "reason": reason} for kind, (status, reason) in sorted(conditions.items())
        ],
    }


def _last_rescale(found: Sequence[RangeSeries]) -> Document | None:
    """The series has the time, the reason and the signal, but neither count."""
    if not found:
        return None
    newest = max(found, key=_value)
    facts = {"time": _value(newest), "reason": newest.labels.get("reason", ""), "signal": newest.labels.get("signal")}
    change = described(Change.parse(facts | {"from": 0, "to": 0}))
    return change | {"from": None, "to": None}
