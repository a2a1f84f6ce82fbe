"""The chart's Grafana dashboards, which `make generate` writes as JSON.

Every adapter replica serves the same series, so each query takes `max` over replicas. No panel draws more than a fixed
number of Autoscalers, however many there are.
"""

from typing import Any

Json = dict[str, Any]

_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_SOME = '{namespace=~"$namespace"}'
_ONE = '{namespace="$namespace", autoscaler="$autoscaler"}'
_EACH = "{{namespace}}/{{autoscaler}}"
_TOP = 15
_RATE = "[$__rate_interval]"


def _panel(kind: str, title: str, queries: dict[str, str], unit: str, width: int, height: int, **more: Any) -> Json:
    targets = [
        {"refId": chr(ord("A") + index), "expr": query, "legendFormat": legend, "datasource": _SOURCE}
        for index, (legend, query) in enumerate(queries.items())
    ]
    defaults = {"unit": unit, "min": 0, **more.pop("defaults", {})}
    return {
        "type": kind,
        "title": title,
        "datasource": _SOURCE,
        "gridPos": {"w": width, "h": height},
        "targets": targets,
        "fieldConfig": {"defaults": defaults, "overrides": []},
        **more,
    }


def _graph(title: str, queries: dict[str, str], unit: str = "short", *, steps: bool = False, width: int = 12) -> Json:
    line = {"lineInterpolation": "stepAfter" if steps else "linear", "showPoints": "never"}
    defaults = {"custom": line} | ({"decimals": 0} if steps else {})
    return _panel("timeseries", title, queries, unit, width, 8, defaults=defaults)


def _stat(title: str, query: str, *, bad_from: int | None = None, good_from: int | None = None) -> Json:
    first, change = ("red", (good_from, "green")) if good_from else ("green", (bad_from, "red"))
    steps = [{"value": None, "color": first}, *([{"value": change[0], "color": change[1]}] if change[0] else [])]
    defaults = {"thresholds": {"mode": "absolute", "steps": steps}}
    return _panel("stat", title, {title: query}, "short", 6, 4, defaults=defaults)


def _table(title: str, column: str, query: str) -> Json:
    renaming = {"excludeByName": {"Time": True}, "renameByName": {"Value": column}}
    address = "/d/weir-autoscaler?var-namespace=${__data.fields.namespace}&var-autoscaler=${__data.fields.autoscaler}"
    defaults = {"links": [{"title": "Open this Autoscaler", "url": address + "&${datasource:queryparam}"}]}
    transformations = [{"id": "organize", "options": renaming}]
    panel = _panel("table", title, {"": query}, "short", 12, 8, defaults=defaults, transformations=transformations)
    panel["targets"][0] |= {"instant": True, "format": "table"}
    return panel


def _variable(name: str, series: str, *, every: bool = False) -> Json:
    query = {"type": "query", "datasource": _SOURCE, "query": f"label_values({series}, {name})", "refresh": 2}
    return {"name": name, "sort": 1, **query} | ({"includeAll": True, "multi": True, "allValue": ".*"} if every else {})


def _dashboard(uid: str, title: str, variables: list[Json], panels: list[Json]) -> Json:
    left = top = 0
    for number, panel in enumerate(panels, 1):
        panel["id"] = number
        panel["gridPos"] |= {"x": left, "y": top}
        left = (left + panel["gridPos"]["w"]) % 24
        top += 0 if left else panel["gridPos"]["h"]
    return {
        "uid": uid,
        "title": title,
        "tags": ["weir"],
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "30s",
        "time": {"from": "now-3h", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["weir"], "keepTime": True}],
        "templating": {"list": [{"name": "datasource", "type": "datasource", "query": "prometheus"}, *variables]},
        "panels": panels,
    }


def _of_each(metric: str) -> str:
    return f"max by (namespace, autoscaler) ({metric}{_SOME})"


def _largest(query: str, metric: str) -> str:
    """A plain topk would choose anew at each step, and so draw any number of lines."""
    peak = f"max by (namespace, autoscaler) (max_over_time({metric}{_SOME}[$__range] @ end()))"
    return f"{query} and on (namespace, autoscaler) topk({_TOP}, {peak})"


def _all_autoscalers() -> Json:
    replicas, wish = "weir_autoscaler_replicas", "weir_signal_wish_replicas"
    unknown = f"max by (namespace, autoscaler, signal) (weir_signal_known{_SOME}) == 0"
    short = f"({_of_each(wish)} - {_of_each('weir_autoscaler_max_replicas')}) > 0"
    panels = [
        _stat("Autoscalers", f"count({_of_each('weir_autoscaler_ready')}) or vector(0)"),
        _stat("Not ready", f"count({_of_each('weir_autoscaler_ready')} == 0) or vector(0)", bad_from=1),
        _stat("Unknown signals", f"count({unknown}) or vector(0)", bad_from=1),
        _stat("At their ceiling", f"count({short}) or vector(0)"),
        _table("Unknown signals (at most 100)", "known", f"topk(100, {unknown})"),
        _table("Wishing for more than the ceiling (at most 100)", "replicas short", f"topk(100, {short})"),
        _graph(f"Replicas, the {_TOP} largest", {_EACH: _largest(_of_each(replicas), replicas)}, steps=True),
        _graph(f"Wishes, the {_TOP} largest", {_EACH: _largest(_of_each(wish), wish)}, steps=True),
        _graph("All replicas", {"replicas": f"sum({_of_each(replicas)})"}, steps=True, width=24),
    ]
    variables = [_variable("namespace", "weir_autoscaler_ready", every=True)]
    return _dashboard("weir-autoscalers", "Weir / All Autoscalers", variables, panels)


def _one_autoscaler() -> Json:
    def by_signal(metric: str) -> dict[str, str]:
        return {"{{signal}}": f"max by (signal) (weir_signal_{metric}{_ONE})"}

    counts = {"replicas": "", "running": "ready_"}
    counts |= {"granted": "granted_", "floor": "min_", "ceiling": "max_", "recommended": "recommended_"}
    lines = {legend: f"max(weir_autoscaler_{part}replicas{_ONE})" for legend, part in counts.items()}
    objectives = {"{{signal}}: maxDelay": f"max by (signal) (weir_signal_max_delay_seconds{_ONE})"}
    panels = [
        _stat("Ready", f"max(weir_autoscaler_ready{_ONE})", good_from=1),
        _stat("Replicas", lines["replicas"]),
        _stat("Largest wish", f"max(weir_signal_wish_replicas{_ONE})"),
        _stat("Unknown signals", f"sum(1 - max by (signal) (weir_signal_known{_ONE}))", bad_from=1),
        _graph("Replicas and bounds", lines, steps=True),
        _graph("Each signal's wish", by_signal("wish_replicas"), steps=True),
        _graph("Each signal's value; a gap is unknown", by_signal("value")),
        _graph("Each value's age", by_signal("age_seconds"), "s"),
        _graph("Each delay, and its maxDelay", by_signal("delay_seconds") | objectives, "s", width=24),
    ]
    variables = [
        _variable("namespace", "weir_autoscaler_ready"),
        _variable("autoscaler", 'weir_autoscaler_ready{namespace="$namespace"}'),
    ]
    return _dashboard("weir-autoscaler", "Weir / One Autoscaler", variables, panels)


def _health() -> Json:
    def p99(histogram: str) -> str:
        return f"histogram_quantile(0.99, sum by (le) (rate({histogram}_duration_seconds_bucket{_RATE})))"

    def of_servers(query: str) -> dict[str, str]:
        marks = {"adapter": "weir_adapter_queries", "controller": "weir_controller_leader"}
        return {f"{name} {{{{instance}}}}": f"{query} and on (job, instance) {mark}" for name, mark in marks.items()}

    requests = {
        "authorized": f"sum(rate(weir_adapter_request_duration_seconds_count{_RATE}))",
        "refused with {{code}}": f"sum by (code) (rate(weir_adapter_refusals_total{_RATE}))",
    }
    work = {
        "{{result}}": f"sum by (result) (rate(weir_controller_reconciles_total{_RATE}))",
        "writes to Connect": f"sum(rate(weir_controller_connector_writes_total{_RATE}))",
    }
    panels = [
        _stat("Adapter replicas", "count(weir_adapter_queries) or vector(0)", good_from=2),
        _stat("Leading controllers", "sum(weir_controller_leader) or vector(0)", good_from=1),
        _stat("Distinct queries", "max(weir_adapter_queries)"),
        _stat("Controller's queue", "max(weir_controller_queue_depth)", bad_from=1000),
        _graph("Requests to the adapter", requests, "reqps"),
        _graph("Latency, p99", {"request": p99("weir_adapter_request"), "pass": p99("weir_controller_reconcile")}, "s"),
        _graph("Controller's passes", work, "ops"),
        _graph("Oldest value", {"{{instance}}": "max by (instance) (weir_signal_age_seconds)"}, "s"),
        _graph("Memory, without the Kafka reader", of_servers("process_resident_memory_bytes"), "bytes"),
        _graph("Cores, without the Kafka reader", of_servers(f"rate(process_cpu_seconds_total{_RATE})")),
    ]
    return _dashboard("weir-health", "Weir / Health", [], panels)


def dashboards() -> list[Json]:
    return [_all_autoscalers(), _one_autoscaler(), _health()]
