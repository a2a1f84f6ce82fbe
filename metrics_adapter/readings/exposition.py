"""The adapter's /metrics page. Every replica serves the same series, so take `max` over replicas, never `sum`."""

import time
from collections.abc import Sequence

from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.catalog.probes import Probes
from metrics_adapter.readings.readings import limited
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


async def metrics_page(catalog: Catalog, probes: Probes) -> tuple[int, str, bytes]:
    gauges = {name: GaugeSeries(name, text, _LABELS[name.split("_")[1]]) for name, text in _GAUGES.items()}
    conditions = GaugeSeries("weir_autoscaler_condition", _CONDITION, (*_LABELS["autoscaler"], "type", "reason"))

    def add(name: str, labels: Sequence[str], value: float | None) -> None:
        gauges[name].add(labels, value)

    async for key, entry in paced(list(catalog.autoscalers.items())):
        now = time.monotonic()
        verdicts = catalog.verdicts(entry, now)
        add("weir_autoscaler_ready", key, entry.standing.ready)
        add("weir_autoscaler_replicas", key, catalog.count(entry))
        add("weir_autoscaler_granted_replicas", key, limited(entry, verdicts)[0])
        add("weir_autoscaler_min_replicas", key, entry.standing.floor)
        add("weir_autoscaler_max_replicas", key, entry.standing.ceiling)
        add("weir_autoscaler_recommended_replicas", key, entry.standing.recommendation)
        add("weir_autoscaler_ready_replicas", key, entry.standing.ready_replicas)
        for kind, reason, state in entry.standing.conditions:
            conditions.add((*key, kind, reason), _STATES.get(state, -1))
        goals = entry.stored.spec.max_delays if entry.bound else {}
        for name, verdict in verdicts.items():
            of_signal = (*key, name)
            add("weir_signal_known", of_signal, isinstance(verdict.result, Sample))
            add("weir_signal_max_delay_seconds", of_signal, goals.get(name))
            add("weir_signal_delay_seconds", of_signal, round(verdict.sizing.delay, 1) if verdict.sizing else None)
            if isinstance(verdict.result, Sample):
                add("weir_signal_value", of_signal, verdict.result.value)
                add("weir_signal_arrival_rate", of_signal, verdict.result.details.get("arrivalRate"))
                add("weir_signal_age_seconds", of_signal, round(now - verdict.result.time, 3))
                add("weir_signal_wish_replicas", of_signal, verdict.wish)
    async for key in paced(list(catalog.metrics)):
        if key in catalog.metrics:
            result = catalog.metric_result(key, time.monotonic())
            add("weir_metric_known", key, isinstance(result, Sample))
            add("weir_metric_value", key, result.value if isinstance(result, Sample) else None)
    add("weir_adapter_queries", (), len(probes))
    page = bytearray(render_registered())
    for gauge in (*gauges.values(), conditions):
        await gauge.render(page)
    return 200, CONTENT_TYPE, bytes(page)
