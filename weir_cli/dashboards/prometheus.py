"""The dashboards on Prometheus.

Every adapter replica serves the same series, so each query takes `max` over replicas. No panel draws more than a fixed
number of Autoscalers, however many there are.
"""

from weir_cli.dashboards.grafana import (
    Json,
    dashboard,
    graph,
    label_variable,
    marks,
    number,
    prometheus_source,
    series_table,
)

_TEAM = 'label_team=~"$team"'
"""The chart puts another label in its place if `monitoring.labels` has no `team`."""
_SOME = f'{{namespace=~"$namespace", {_TEAM}}}'
_ONE = '{namespace="$namespace", autoscaler="$autoscaler"}'
_EACH = "{{namespace}}/{{autoscaler}}"
_TOP = 15
_RATE = "[$__rate_interval]"
_READY, _REPLICAS, _WISH = "weir_autoscaler_ready", "weir_autoscaler_replicas", "weir_signal_wish_replicas"
_OPEN = {
    "Open this Autoscaler": "/d/weir-autoscaler?var-namespace=${__data.fields.namespace}"
    "&var-autoscaler=${__data.fields.autoscaler}&${datasource:queryparam}&${__url_time_range}"
}


def _of_each(metric: str) -> str:
    return f"max by (namespace, autoscaler) ({metric}{_SOME})"


def _of_each_signal(metric: str) -> str:
    return f"max by (namespace, autoscaler, signal) (weir_signal_{metric}{_SOME})"


def _peak(metric: str, by: str = "namespace, autoscaler") -> str:
    return f"max by ({by}) (max_over_time({metric}{_SOME}[$__range] @ end()))"


def _largest(query: str, peak: str) -> str:
    """A plain topk would choose anew at each step, and so draw any number of lines."""
    return f"{query} and on (namespace, autoscaler) topk({_TOP}, {peak})"


def _rescales(selector: str) -> str:
    """Looks back over the whole step, so that a reason that soon gave way to another is still marked."""
    newest = f"max_over_time(weir_autoscaler_last_rescale_timestamp_seconds{selector}[$__interval])"
    return f"1000 * max by (namespace, autoscaler, reason, signal) ({newest})"


def all_autoscalers() -> Json:
    unknown = f"{_of_each_signal('known')} == 0"
    short = f"({_of_each(_WISH)} - {_of_each('weir_autoscaler_max_replicas')}) > 0"
    worst = "max by (namespace, autoscaler) ({} / {})".format
    share = worst(_of_each_signal("delay_seconds"), _of_each_signal("max_delay_seconds"))
    peaks = (_peak(f"weir_signal_{name}_seconds", "namespace, autoscaler, signal") for name in ("delay", "max_delay"))
    counts = {"replicas": "", "wanted": "granted_", "ready": "ready_"}
    rates = {"arriving": "arrival_rate", "consumed": "consumption_rate"}
    panels = [
        number(
            "Autoscalers", "The Autoscalers and JobScalers chosen above.", f"count({_of_each(_READY)}) or vector(0)"
        ),
        number(
            "Not ready",
            "Those whose Ready condition is not true. `weir explain` gives the cause.",
            f"count({_of_each(_READY)} == 0) or vector(0)",
            bad_from=1,
        ),
        number(
            "Unknown signals",
            "Signals without a value. Their Autoscalers do not scale down.",
            f"count({unknown}) or vector(0)",
            bad_from=1,
        ),
        number(
            "At their ceiling",
            "Autoscalers with a signal that wishes for more replicas than the ceiling allows.",
            f"count({short}) or vector(0)",
        ),
        series_table(
            "Unknown signals (at most 100)",
            "Each signal without a value. A row opens its Autoscaler.",
            "known",
            f"topk(100, {unknown})",
            _OPEN,
        ),
        series_table(
            "Wishing for more than the ceiling (at most 100)",
            "How far the largest wish is above the ceiling. A row opens its Autoscaler.",
            "replicas short",
            f"topk(100, {short})",
            _OPEN,
        ),
        graph(
            f"Delay against the objective, the {_TOP} worst",
            "The wait of the oldest unread record, as a share of maxDelay. Above 100% the objective is missed.",
            {_EACH: _largest(share, worst(*peaks))},
            "percentunit",
        ),
        graph(
            "Arrivals against throughput",
            "Records a second, summed over the Kafka signals. Backlogs grow while more arrive than are consumed.",
            {legend: f"sum({_of_each_signal(name)})" for legend, name in rates.items()},
            "cps",
        ),
        graph(
            f"Replicas, the {_TOP} largest",
            "The Autoscalers with the highest count in this period. The marks are their rescales.",
            {_EACH: _largest(_of_each(_REPLICAS), _peak(_REPLICAS))},
            steps=True,
        ),
        graph(
            f"Wishes, the {_TOP} largest",
            "The count that each Autoscaler's signals ask for, before any limit.",
            {_EACH: _largest(_of_each(_WISH), _peak(_WISH))},
            steps=True,
        ),
        graph(
            "All replicas, wanted against ready",
            "Wanted is what the signals ask for within the bounds, replicas is what is set, and ready is what runs.",
            {legend: f"sum({_of_each(f'weir_autoscaler_{part}replicas')})" for legend, part in counts.items()},
            steps=True,
            width=24,
        ),
    ]
    variables = [
        prometheus_source(),
        label_variable("team", _READY, "label_team", every=True),
        label_variable("namespace", f"{_READY}{{{_TEAM}}}", every=True),
    ]
    rescales = marks("Rescales", _largest(_rescales(_SOME), _peak(_REPLICAS)), "{{reason}}", _EACH, "signal")
    return dashboard("weir-autoscalers", "Weir / All Autoscalers", variables, panels, rescales)


def one_autoscaler() -> Json:
    def by_signal(metric: str) -> str:
        return f"max by (signal) (weir_signal_{metric}{_ONE})"

    def counts(**parts: str) -> dict[str, str]:
        return {legend: f"max(weir_autoscaler_{part}replicas{_ONE})" for legend, part in parts.items()}

    ready = counts(ready="ready_")["ready"]
    rates = {
        "{{signal}}: arriving": by_signal("arrival_rate"),
        "{{signal}}: consumed": by_signal("consumption_rate"),
        "{{signal}}: capacity": f"{by_signal('replica_throughput')} * on () group_left () {ready}",
    }
    panels = [
        number("Ready", "1 while the Ready condition is true.", f"max({_READY}{_ONE})", good_from=1),
        number("Replicas", "The count that is set on the target.", f"max({_REPLICAS}{_ONE})"),
        number("Largest wish", "The most that any known signal asks for, before any limit.", f"max({_WISH}{_ONE})"),
        number(
            "Unknown signals",
            "While any signal has no value, the count does not fall.",
            f"sum(1 - {by_signal('known')})",
            bad_from=1,
        ),
        graph(
            "Delay against the objective",
            "How long the oldest unread record has waited. Only a signal with maxDelay has it.",
            {"{{signal}}": by_signal("delay_seconds"), "{{signal}}: maxDelay": by_signal("max_delay_seconds")},
            "s",
        ),
        graph(
            "Arrivals against throughput",
            "Records a second, for Kafka. With maxDelay, capacity is what the ready replicas handle when all are busy.",
            rates,
            "cps",
        ),
        graph(
            "Wanted against ready",
            "Wanted is the largest wish within the bounds, replicas is what is set, and ready is what runs.",
            counts(wanted="granted_", replicas="", ready="ready_"),
            steps=True,
        ),
        graph(
            "Replicas and bounds",
            "The floor and the ceiling in force. In Preview, recommended is the count that Weir would set.",
            counts(replicas="", floor="min_", ceiling="max_", recommended="recommended_"),
            steps=True,
        ),
        graph(
            "Each signal's wish",
            "The count that each signal asks for, before any limit. The largest wins.",
            {"{{signal}}": by_signal("wish_replicas")},
            steps=True,
            width=8,
        ),
        graph(
            "Each signal's value",
            "In its source's unit. A gap means that the value was unknown, not that it was zero.",
            {"{{signal}}": by_signal("value")},
            width=8,
        ),
        graph(
            "Each value's age",
            "The time since the value was read. It rises when a source is slow or down.",
            {"{{signal}}": by_signal("age_seconds")},
            "s",
            width=8,
        ),
    ]
    variables = [
        prometheus_source(),
        label_variable("team", _READY, "label_team", every=True),
        label_variable("namespace", f"{_READY}{{{_TEAM}}}"),
        label_variable("autoscaler", f'{_READY}{{namespace="$namespace", {_TEAM}}}'),
    ]
    rescales = marks("Rescales", _rescales(_ONE), "{{reason}}", _EACH, "signal")
    return dashboard("weir-autoscaler", "Weir / One Autoscaler", variables, panels, rescales)


def health() -> Json:
    def p99(histogram: str) -> str:
        return f"histogram_quantile(0.99, sum by (le) (rate({histogram}_duration_seconds_bucket{_RATE})))"

    def of_servers(query: str) -> dict[str, str]:
        own = {"adapter": "weir_adapter_queries", "controller": "weir_controller_leader"}
        return {f"{name} {{{{instance}}}}": f"{query} and on (job, instance) {series}" for name, series in own.items()}

    requests = {
        "authorized": f"sum(rate(weir_adapter_request_duration_seconds_count{_RATE}))",
        "refused with {{code}}": f"sum by (code) (rate(weir_adapter_refusals_total{_RATE}))",
    }
    work = {
        "{{result}}": f"sum by (result) (rate(weir_controller_reconciles_total{_RATE}))",
        "writes to Connect": f"sum(rate(weir_controller_connector_writes_total{_RATE}))",
    }
    panels = [
        number(
            "Adapter replicas",
            "The replicas that Prometheus reaches. With none, HPAs hold their counts.",
            "count(weir_adapter_queries) or vector(0)",
            good_from=2,
        ),
        number(
            "Leading controllers",
            "There should be one. With none, nothing wakes from zero.",
            "sum(weir_controller_leader) or vector(0)",
            good_from=1,
        ),
        number(
            "Distinct queries", "What each adapter replica keeps reading from sources.", "max(weir_adapter_queries)"
        ),
        number(
            "Controller's queue",
            "The objects that wait for a pass of the controller.",
            "max(weir_controller_queue_depth)",
            bad_from=1000,
        ),
        graph("Requests to the adapter", "From HPAs, the controller and people, over all replicas.", requests, "reqps"),
        graph(
            "Latency, p99",
            "Of a request to the adapter, and of the controller's pass over one object.",
            {"request": p99("weir_adapter_request"), "pass": p99("weir_controller_reconcile")},
            "s",
        ),
        graph("Controller's passes", "By result. The leader's log has the cause of each error.", work, "ops"),
        graph(
            "Oldest value",
            "The age of the oldest signal value that each adapter replica serves.",
            {"{{instance}}": "max by (instance) (weir_signal_age_seconds)"},
            "s",
        ),
        graph(
            "Memory, without the Kafka reader",
            "Resident memory. The adapter reads Kafka in a child process, so its pod uses more.",
            of_servers("process_resident_memory_bytes"),
            "bytes",
        ),
        graph(
            "Cores, without the Kafka reader",
            "CPU time each second. The adapter reads Kafka in a child process, so its pod uses more.",
            of_servers(f"rate(process_cpu_seconds_total{_RATE})"),
        ),
    ]
    return dashboard("weir-health", "Weir / Health", [prometheus_source()], panels)
