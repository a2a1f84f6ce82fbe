"""The adapter's /metrics page. Every replica serves the same series, so take `max` over replicas, never `sum`."""

import time
from collections.abc import Mapping, Sequence

from metrics_adapter.catalog.catalog import Catalog, Entry
from metrics_adapter.catalog.queries import Queries
from metrics_adapter.catalog.scalers import Standing
from metrics_adapter.readings.summaries import limited
from metrics_adapter.readings.verdicts import Verdict, verdicts_of
from metrics_adapter.sources.base import Sample
from weir_core.pacing import paced
from weir_core.series import series_label
from weir_core.telemetry import CONTENT_TYPE, GaugeSeries, render_registered

_GAUGES = {
    "weir_signal_known": "1 while the signal has a value, 0 while it has none.",
    "weir_signal_value": "The signal's true value, in its source's unit. Absent while it is unknown.",
    "weir_signal_arrival_rate": "For Kafka, the records that arrive each second.",
    "weir_signal_consumption_rate": "For Kafka, the records that the group commits each second.",
    "weir_signal_replica_throughput": "With maxDelay, the records a second that one busy replica handles.",
    "weir_signal_age_seconds": "The time since that value was read.",
    "weir_signal_wish_replicas": "The count that the signal asks for, before any limit.",
    "weir_signal_delay_seconds": "With maxDelay, how long the oldest unread record has waited. Absent while unknown.",
    "weir_signal_max_delay_seconds": "The signal's maxDelay.",
    "weir_autoscaler_ready": "1 while the Ready condition is true.",
    "weir_autoscaler_replicas": "The target's count.",
    "weir_autoscaler_ready_replicas": "The target's pods that are Ready, or its tasks that are running.",
    "weir_autoscaler_granted_replicas": "The largest wish, within the bounds.",
    "weir_autoscaler_min_replicas": "The floor in force.",
    "weir_autoscaler_max_replicas": "The ceiling in force.",
    "weir_autoscaler_recommended_replicas": "In Preview, the count that Weir would set.",
    "weir_autoscaler_at_max": "1 while the count is at a ceiling that more load cannot lift.",
    "weir_autoscaler_over_objective": "With maxDelay, 1 while a signal's delay is past it. Absent while unknown.",
    "weir_autoscaler_reversals": "How often the count changed direction in the last hour. Absent at 0.",
    "weir_autoscaler_rescales_total": "The changes of the count since the object was created.",
    "weir_autoscaler_last_rescale_timestamp_seconds": "When the count last changed, and why.",
    "weir_autoscaler_condition": "Each condition with its present reason: 1 while true, 0 while false, -1 if unknown.",
    "weir_metric_known": "1 while the Metric has a value, 0 while it has none.",
    "weir_metric_value": "The Metric's value, summed over its series.",
    "weir_adapter_queries": "The distinct queries that this replica keeps reading.",
}
_OWN_LABELS = {
    "weir_autoscaler_rescales_total": ("created",),
    "weir_autoscaler_last_rescale_timestamp_seconds": ("reason", "signal"),
    "weir_autoscaler_condition": ("type", "reason"),
}
_STATES = {"True": 1, "False": 0}
_MAXIMUMS = ("MaxReplicas", "PartitionLimit", "TaskLimit")

_Gauges = Mapping[str, GaugeSeries]


def at_max(count: int | None, standing: Standing) -> bool | None:
    """Idling, a pause and a schedule can also pin both bounds to the count, and that is no maximum."""
    if count is None or standing.floor is None or standing.ceiling is None:
        return None
    scheduled = standing.ceiling_reason == "Schedule" and standing.floor < standing.ceiling
    return count >= standing.ceiling > 0 and (scheduled or standing.ceiling_reason in _MAXIMUMS)


def over_objective(goals: Mapping[str, float], verdicts: Mapping[str, Verdict]) -> bool | None:
    late = [sizing.delay > goal for name, goal in goals.items() if (sizing := verdicts[name].sizing)]
    return any(late) or (False if goals and len(late) == len(goals) else None)


def _add_scaler(gauges: _Gauges, key: tuple[str, ...], catalog: Catalog, entry: Entry) -> None:
    now, standing, count = time.monotonic(), entry.standing, catalog.count(entry)
    verdicts, goals = verdicts_of(catalog, entry, now), entry.bound.plan.max_delays if entry.bound else {}
    gauges["weir_autoscaler_ready"].add(key, standing.ready)
    gauges["weir_autoscaler_replicas"].add(key, count)
    gauges["weir_autoscaler_granted_replicas"].add(key, limited(entry, verdicts)[0])
    gauges["weir_autoscaler_min_replicas"].add(key, standing.floor)
    gauges["weir_autoscaler_max_replicas"].add(key, standing.ceiling)
    gauges["weir_autoscaler_recommended_replicas"].add(key, standing.recommendation)
    gauges["weir_autoscaler_ready_replicas"].add(key, standing.ready_replicas)
    gauges["weir_autoscaler_at_max"].add(key, at_max(count, standing))
    gauges["weir_autoscaler_over_objective"].add(key, over_objective(goals, verdicts))
    if last := standing.rescales:
        gauges["weir_autoscaler_last_rescale_timestamp_seconds"].add((*key, last.reason, last.signal), last.time)
        gauges["weir_autoscaler_reversals"].add(key, last.reversals(time.time()) or None)
    if last or count is not None:
        gauges["weir_autoscaler_rescales_total"].add((*key, entry.scaler.created), last.total if last else 0)
    for kind, reason, state in standing.conditions:
        gauges["weir_autoscaler_condition"].add((*key, kind, reason), _STATES.get(state, -1))
    for name, verdict in verdicts.items():
        of_signal = (*key, name)
        gauges["weir_signal_known"].add(of_signal, isinstance(verdict.result, Sample))
        gauges["weir_signal_max_delay_seconds"].add(of_signal, goals.get(name))
        if sizing := verdict.sizing:
            gauges["weir_signal_delay_seconds"].add(of_signal, round(sizing.delay, 1))
            gauges["weir_signal_replica_throughput"].add(of_signal, sizing.details.get("replicaThroughput") or None)
        if isinstance(verdict.result, Sample):
            gauges["weir_signal_value"].add(of_signal, verdict.result.value)
            details = {**(sizing.details if sizing else {}), **verdict.result.details}
            gauges["weir_signal_arrival_rate"].add(of_signal, details.get("arrivalRate"))
            gauges["weir_signal_consumption_rate"].add(of_signal, verdict.result.details.get("consumptionRate"))
            gauges["weir_signal_age_seconds"].add(of_signal, round(now - verdict.result.time, 3))
            gauges["weir_signal_wish_replicas"].add(of_signal, verdict.wish)


async def metrics_page(catalog: Catalog, queries: Queries, listed: Sequence[str] = ()) -> tuple[int, str, bytes]:
    """`listed` are the keys of the scalers' labels that go on their series."""
    scaler = ("namespace", "autoscaler", *map(series_label, listed))
    labels = {"adapter": (), "metric": ("namespace", "metric"), "autoscaler": scaler, "signal": (*scaler, "signal")}
    gauges = {
        name: GaugeSeries(name, text, (*labels[name.split("_")[1]], *_OWN_LABELS.get(name, ())))
        for name, text in _GAUGES.items()
    }
    async for key in paced(catalog.reading_keys()):
        if entry := catalog.find(key):
            _add_scaler(gauges, (*key, *(entry.scaler.labels.get(each, "") for each in listed)), catalog, entry)
    async for key in paced(list(catalog.metrics)):
        if key in catalog.metrics:
            result = catalog.metric_result(key, time.monotonic())
            gauges["weir_metric_known"].add(key, isinstance(result, Sample))
            gauges["weir_metric_value"].add(key, result.value if isinstance(result, Sample) else None)
    gauges["weir_adapter_queries"].add((), len(queries))
    page = bytearray(render_registered())
    for gauge in gauges.values():
        await gauge.render(page)
    return 200, CONTENT_TYPE, bytes(page)
