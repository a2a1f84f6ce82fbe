"""The adapter's /metrics page. Every replica serves the same series, so take `max` over replicas, never `sum`."""

import time

from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.catalog.queries import Queries
from metrics_adapter.readings.summaries import limited
from metrics_adapter.readings.verdicts import verdicts_of
from metrics_adapter.sources.base import Sample
from weir_core.pacing import paced
from weir_core.telemetry import CONTENT_TYPE, GaugeSeries, render_registered

_LABELS = {
    "adapter": (),
    "autoscaler": ("namespace", "autoscaler"),
    "metric": ("namespace", "metric"),
    "signal": ("namespace", "autoscaler", "signal"),
}
_GAUGES = {
    "weir_signal_known": "1 while the signal has a value, 0 while it has none.",
    "weir_signal_value": "The signal's true value, in its source's unit. Absent while it is unknown.",
    "weir_signal_arrival_rate": "For Kafka, the records that arrive each second.",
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
    "weir_metric_known": "1 while the Metric has a value, 0 while it has none.",
    "weir_metric_value": "The Metric's value, summed over its series.",
    "weir_adapter_queries": "The distinct queries that this replica keeps reading.",
}
_CONDITION = "Each condition with its present reason: 1 while it is true, 0 while false, and -1 while unknown."
_STATES = {"True": 1, "False": 0}


async def metrics_page(catalog: Catalog, queries: Queries) -> tuple[int, str, bytes]:
    gauges = {name: GaugeSeries(name, text, _LABELS[name.split("_")[1]]) for name, text in _GAUGES.items()}
    conditions = GaugeSeries("weir_autoscaler_condition", _CONDITION, (*_LABELS["autoscaler"], "type", "reason"))

    async for key in paced(catalog.reading_keys()):
        if (entry := catalog.find(key)) is None:
            continue
        now = time.monotonic()
        verdicts = verdicts_of(catalog, entry, now)
        gauges["weir_autoscaler_ready"].add(key, entry.standing.ready)
        gauges["weir_autoscaler_replicas"].add(key, catalog.count(entry))
        gauges["weir_autoscaler_granted_replicas"].add(key, limited(entry, verdicts)[0])
        gauges["weir_autoscaler_min_replicas"].add(key, entry.standing.floor)
        gauges["weir_autoscaler_max_replicas"].add(key, entry.standing.ceiling)
        gauges["weir_autoscaler_recommended_replicas"].add(key, entry.standing.recommendation)
        gauges["weir_autoscaler_ready_replicas"].add(key, entry.standing.ready_replicas)
        for kind, reason, state in entry.standing.conditions:
            conditions.add((*key, kind, reason), _STATES.get(state, -1))
        goals = entry.bound.plan.max_delays if entry.bound else {}
        for name, verdict in verdicts.items():
            of_signal = (*key, name)
            gauges["weir_signal_known"].add(of_signal, isinstance(verdict.result, Sample))
            gauges["weir_signal_max_delay_seconds"].add(of_signal, goals.get(name))
            gauges["weir_signal_delay_seconds"].add(
                of_signal, round(verdict.sizing.delay, 1) if verdict.sizing else None
            )
            if isinstance(verdict.result, Sample):
                gauges["weir_signal_value"].add(of_signal, verdict.result.value)
                gauges["weir_signal_arrival_rate"].add(of_signal, verdict.result.details.get("arrivalRate"))
                gauges["weir_signal_age_seconds"].add(of_signal, round(now - verdict.result.time, 3))
                gauges["weir_signal_wish_replicas"].add(of_signal, verdict.wish)
    async for key in paced(list(catalog.metrics)):
        if key in catalog.metrics:
            result = catalog.metric_result(key, time.monotonic())
            gauges["weir_metric_known"].add(key, isinstance(result, Sample))
            gauges["weir_metric_value"].add(key, result.value if isinstance(result, Sample) else None)
    gauges["weir_adapter_queries"].add((), len(queries))
    page = bytearray(render_registered())
    for gauge in (*gauges.values(), conditions):
        await gauge.render(page)
    return 200, CONTENT_TYPE, bytes(page)
