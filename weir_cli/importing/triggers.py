"""The triggers of a ScaledObject or a ScaledJob, as signals, schedules and native metrics."""

from dataclasses import dataclass, field, replace

from metrics_adapter.sources.keda import Given, Json, RefusedError, Trigger
from metrics_adapter.sources.registry import KEDA_TYPES, load_keda_mapping
from weir_cli.importing import native
from weir_cli.importing.authentication import authenticate
from weir_cli.importing.connections import Use, use
from weir_cli.importing.environment import Environment
from weir_cli.importing.fields import Field, number
from weir_cli.importing.output import dns_label
from weir_core.duration import format_duration
from weir_core.errors import InvalidError
from weir_core.located import did_you_mean
from weir_core.resources.autoscaler import FORMULA
from weir_core.resources.policies import Schedule
from weir_core.resources.signal import RESERVED_NAMES

POLLING_INTERVAL = 30
_BUILT_IN = ("cpu", "cron", "memory")
_FIELDS = ("type", "name", "metadata", "metricType", "useCachedMetrics", "authenticationRef")


@dataclass
class Converted:
    """Exactly one of `signal`, `schedule` and `metric` is set."""

    trigger: Field
    signal: Json = field(default_factory=dict)
    schedule: Json = field(default_factory=dict)
    metric: Json = field(default_factory=dict)
    use: Use | None = None


def convert_triggers(spec: Field, environment: Environment, *, for_formula: bool = False) -> list[Converted]:
    """Raises RefusedError unless all can be carried over, having reported on each."""
    report, converted, refusals = environment.context.report, [], []
    taken = {*RESERVED_NAMES, FORMULA}
    for each in spec["triggers"].each() or spec["triggers"].refuse("is missing"):
        try:
            name = _unique(dns_label(each["name"].text()) or dns_label(each["type"].required()), taken)
            converted.append(_convert(each, name, environment, for_formula))
        except RefusedError as refusal:
            refusals.append(RefusedError(each if refusal.place is None else refusal.place, str(refusal)))
    for other in refusals[1:]:
        report.refuse(spec.item, other)
    if refusals:
        raise refusals[0]
    return converted


def _unique(wanted: str, taken: set[str]) -> str:
    name, count = wanted, 1
    while name in taken:
        count += 1
        name = f"{wanted}-{count}"
    taken.add(name)
    return name


def _convert(source: Field, name: str, environment: Environment, for_formula: bool) -> Converted:
    kind, item, report = source["type"].required(), source.item, environment.context.report
    report.others(source, _FIELDS)
    if kind not in KEDA_TYPES and kind not in _BUILT_IN:
        hint = did_you_mean(kind, [*KEDA_TYPES, *_BUILT_IN])
        source["type"].refuse(f"Weir has no source for {kind}; serve its value to the HTTP or the gRPC source{hint}")
    metadata = {key: Given(each, each.text()) for key, each in source["metadata"].entries().items()}
    auth, identity = authenticate(source["authenticationRef"], environment)
    secret = f"{item.name[:180].rstrip('.-')}-{name}-login"
    trigger = Trigger(kind, metadata, auth, environment.find, identity, item.namespace, item.name, secret, for_formula)
    convert = {"cron": _schedule, "cpu": _metric, "memory": _metric}.get(kind, _signal)
    converted = convert(source, name, trigger)
    for place, message, lost in trigger.remarks:
        (report.lose if lost else report.note)(source if place is None else place, message)
    for key, given in trigger.unread():
        if key == "metricName":
            report.note(given.place, "dropped: it only named KEDA's metric")
        else:
            report.lose(given.place, f"Weir's import of {kind} does not use {key}{did_you_mean(key, trigger.asked)}")
    return converted


def _signal(source: Field, name: str, trigger: Trigger) -> Converted:
    mapped, need = load_keda_mapping(trigger.type)(trigger), None
    if mapped.system is not None:
        spec = {mapped.source: mapped.system, "refreshInterval": _refresh_interval(source, mapped.source)}
        need = use(source, spec, cluster_only=trigger.cluster_only)
    signal = {
        "name": name,
        "connectionRef": need.ref if need else None,
        mapped.source: mapped.query,
        "target": {target_key(source["metricType"]): number(mapped.threshold)},
        "activation": number(mapped.activation) or None,
    }
    return Converted(source, signal=signal, use=need)


def target_key(metric_type: Field) -> str:
    keys = {"AverageValue": "averageValue", "Value": "value"}
    return keys.get(metric_type.text("AverageValue")) or metric_type.refuse("must be AverageValue or Value")


def _refresh_interval(trigger: Field, source: str) -> str | None:
    """Without `useCachedMetrics` the HPA has KEDA read between polls too, so a long interval spares little."""
    polling = trigger.item["spec"]["pollingInterval"].integer(POLLING_INTERVAL)
    if trigger["useCachedMetrics"].flag() or polling < (2 if source == "kafka" else 10):
        return format_duration(min(max(polling, 1), 3600))
    return None


def _schedule(source: Field, name: str, trigger: Trigger) -> Converted:
    if target_key(source["metricType"]) == "value":
        source["metricType"].refuse("a schedule sets a count, and cannot multiply one")
    schedule = {
        "name": name,
        "start": " ".join(trigger.required("start").split()),
        "end": " ".join(trigger.required("end").split()),
        "timeZone": trigger.required("timezone"),
        "minReplicas": trigger.integer("desiredReplicas", default=None),
    }
    if schedule["minReplicas"] == 0:
        trigger.refuse("desiredReplicas", "must be at least 1")
    try:
        Schedule.parse(schedule, "schedule")
    except InvalidError as error:
        source["metadata"].refuse(error.message)
    return Converted(source, schedule=schedule)


def _metric(source: Field, _: str, trigger: Trigger) -> Converted:
    before_2_18 = trigger.text("type")
    kind = source["metricType"].text(before_2_18)
    if kind not in ("Utilization", "AverageValue"):
        source["metricType"].refuse("must be Utilization or AverageValue")
    goal = native.target(kind, replace(source["metadata"]["value"], value=trigger.required("value")))
    return Converted(source, metric=native.resource_metric(trigger.type, trigger.text("containerName"), goal))
