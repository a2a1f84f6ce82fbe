"""The triggers of a ScaledObject or a ScaledJob, as signals, schedules and native metrics."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from weir_core.cron import window
from weir_core.duration import format_duration
from weir_core.errors import InvalidError
from weir_core.keda import hosts, native
from weir_core.keda.authentication import authenticate, lift_stores
from weir_core.keda.connections import Use, use
from weir_core.keda.environment import Context, Environment
from weir_core.keda.fields import Field, Report, number
from weir_core.keda.output import dns_label, faults_in
from weir_core.located import did_you_mean
from weir_core.resources.autoscaler import FORMULA
from weir_core.resources.declaration import Declaration, Json
from weir_core.resources.policies import Schedule
from weir_core.resources.registry import KEDA_TYPES
from weir_core.resources.signal import RESERVED_NAMES, Signal
from weir_core.resources.stored import without_nulls
from weir_core.resources.stores import SecretStores
from weir_core.sources.keda.settings import Given, NotInPlaceError, RefusedError
from weir_core.sources.keda.trigger import Trigger

POLLING_INTERVAL = 30
_BUILT_IN = ("cpu", "cron", "memory")
_FIELDS = ("type", "name", "metadata", "metricType", "useCachedMetrics", "authenticationRef")
_WITHOUT_SOURCE = frozenset(
    """arangodb aws-dynamodb aws-dynamodb-streams azure-app-insights azure-data-explorer beanstalkd clickhouse couchdb
    dynatrace elastic-forecast external-mock forgejo-runner gcp-cloudtasks gcp-spanner gcp-stackdriver gcp-storage
    kubernetes-resource nsq predictkube solace-direct-messaging solarwinds solr splunk splunk-observability sumologic
    """.split()  # noqa: SIM905
)
"""KEDA's other trigger types, which are no misspellings."""
_ALWAYS_AVERAGE = ("pulsar",)
"""The types for which KEDA ignores `metricType`."""
_PLACEHOLDER = re.compile(r"\$\{[A-Za-z_][\w.]*\}|\$\([A-Z_][A-Z0-9_]*\)|\{\{-? ?[.\w][^{}]{0,80}\}\}")
_MOST_TRIALS = 200
_MOST_TRIGGERS = 128


@dataclass
class Converted:
    """Exactly one of `signal`, `schedule` and `metric` is set."""

    trigger: Field
    signal: Json = field(default_factory=dict)
    schedule: Json = field(default_factory=dict)
    metric: Json = field(default_factory=dict)
    use: Use | None = None
    others: list[Json] = field(default_factory=list)
    """The trigger's further signals. `convert_triggers` gives each a Converted of its own."""

    def as_signal(self) -> "Converted":
        """For where there are no schedules. As in KEDA, its value is the count, and its target is 1."""
        if not (schedule := self.schedule):
            return self
        query = {key: schedule[key] for key in ("start", "end", "timeZone")} | {"value": schedule["minReplicas"]}
        return Converted(self.trigger, {"name": schedule["name"], "cron": query, "target": {"averageValue": 1}})

    @property
    def reads_a_queue(self) -> bool:
        try:
            return Signal.parse(without_nulls(self.signal | {"connectionRef": None})).reads_a_queue
        except InvalidError:  # the whole object is checked later
            return False


def convert_triggers(spec: Field, environment: Environment, *, for_formula: bool = False) -> list[Converted]:
    """Raises RefusedError unless all can be carried over, having reported on each."""
    report, converted, refusals = environment.context.report, [], []
    taken = {*RESERVED_NAMES, FORMULA}
    if len(spec["triggers"].each()) > _MOST_TRIGGERS:
        spec["triggers"].refuse(f"must have at most {_MOST_TRIGGERS} items")
    for each in spec["triggers"].each() or spec["triggers"].refuse("is missing"):
        try:
            name = _unique(dns_label(each["name"].text()) or dns_label(each["type"].required()), taken)
            converted.append(first := _convert(each, name, environment, for_formula))
            converted += [Converted(each, signal | {"name": _unique(name, taken)}) for signal in first.others]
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
        hint = "" if kind in _WITHOUT_SOURCE else did_you_mean(kind, [*KEDA_TYPES, *_BUILT_IN, *_WITHOUT_SOURCE])
        source["type"].refuse(f"Weir has no source for {kind}; serve its value to the HTTP or the gRPC source{hint}")
    metadata = {key: Given(each, each.text()) for key, each in source["metadata"].entries().items()}
    auth, identity = authenticate(source["authenticationRef"], environment)
    secret = f"{item.name[:180].rstrip('.-')}-{name}-login"
    trigger = Trigger(kind, metadata, auth, environment.find, identity, item.namespace, item.name, secret, for_formula)
    trigger.keep = environment.context.keep if environment.context.options.live else None
    convert = {"cron": _schedule, "cpu": _metric, "memory": _metric}.get(kind, _signal)
    unrendered = [given for given in metadata.values() if _PLACEHOLDER.search(given.text or "")]
    try:
        converted = convert(source, name, trigger, environment.context)
    except NotInPlaceError:
        trial = replace(environment.context, report=Report())
        first, *others = _not_in_place(lambda guessed: convert(source, name, replace(trigger, guessed=guessed), trial))
        for other in others:
            report.refuse(item, other)
        raise first from None
    except RefusedError as refusal:
        raise RefusedError(refusal.place, f"{refusal}{'; render placeholders first' * bool(unrendered)}") from None
    for given in unrendered:
        report.advise(given.place, "it seems to hold a placeholder; render that before you apply the output")
    for place, message, lost in trigger.remarks:
        (report.lose if lost else report.note)(source if place is None else place, message)
    for key, given in trigger.unread():
        if key == "metricName":
            report.note(given.place, "dropped: it only named KEDA's metric")
        else:
            report.lose(given.place, f"Weir's mapping of {kind} does not use {key}{did_you_mean(key, trigger.asked)}")
    return converted


def _not_in_place(attempt: Callable[[dict[str, str]], object]) -> list[NotInPlaceError]:
    """Each setting in a Secret that the conversion asks for, whatever the others turn out to be."""
    found: dict[str, NotInPlaceError] = {}
    trials: list[dict[str, str]] = [{}]
    for _ in range(_MOST_TRIALS):
        if not trials:
            break
        try:
            attempt(guessed := trials.pop(0))
        except NotInPlaceError as error:
            found.setdefault(error.origin, error)
            trials += [guessed | {error.origin: guess} for guess in error.guesses]
        except RefusedError:
            continue
    return list(found.values())


def _signal(source: Field, name: str, trigger: Trigger, context: Context) -> Converted:
    declared = KEDA_TYPES[trigger.type]
    assert declared.map_trigger is not None
    mapped, need = declared.map_trigger(trigger), None
    if mapped.system is not None:
        stores: Json = {}
        system = lift_stores(hosts.qualified(mapped.system, source, context), stores)
        spec = {declared.key: system, "refreshInterval": _refresh_interval(source, declared.refresh_interval)}
        if stores:
            spec["secretStores"] = stores
            if not faults_in(SecretStores, stores) and SecretStores.parse(stores).as_pod:
                trigger.needs_cluster_connection("a store is read as the pod: give Weir's adapter what KEDA has")
        options = context.options
        if options.live and trigger.cluster_only and not options.trusted:
            cause = "it logs in as Weir's adapter, which only a namespace in the chart's keda.trustedNamespaces may"
            (source["authenticationRef"] or source).refuse(cause)
        far = declared.confined and (
            options.trusted if options.live else hosts.needs_cluster_connection(system, source, context)
        )
        need = use(source, spec, privileged=trigger.cluster_only or far, live=options.live)
    target = target_key(source["metricType"])
    if target == "value" and trigger.type in _ALWAYS_AVERAGE:
        target = "averageValue"
        context.report.note(source["metricType"], f"dropped: KEDA takes a {trigger.type} target as an AverageValue too")
    signal, *others = (
        {
            "name": name,
            "connectionRef": need.ref if need else None,
            declared.key: query,
            "target": {target: number(threshold)},
            "activation": number(activation) or None,
        }
        for query, threshold, activation in ((mapped.query, mapped.threshold, mapped.activation), *mapped.others)
    )
    return Converted(source, signal=signal, use=need, others=others)


def target_key(metric_type: Field) -> str:
    keys = {"AverageValue": "averageValue", "Value": "value"}
    return keys.get(metric_type.text("AverageValue")) or metric_type.refuse("must be AverageValue or Value")


def _refresh_interval(trigger: Field, usual: float) -> str | None:
    """Without `useCachedMetrics` the HPA has KEDA read between polls too, so a long interval spares little.

    A source that is read less often than most is billed or has a quota, and is never read faster than its own pace.
    """
    polling = trigger.item["spec"]["pollingInterval"].integer(POLLING_INTERVAL)
    if usual > Declaration.refresh_interval and polling <= usual:
        return None
    if trigger["useCachedMetrics"].flag() or polling < usual:
        return format_duration(min(max(polling, 1), 3600))
    return None


def _schedule(source: Field, name: str, trigger: Trigger, context: Context) -> Converted:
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
    if faults := faults_in(Schedule, schedule, "schedule"):
        source["metadata"].refuse(faults)
    if not _take_turns(str(schedule["start"]), str(schedule["end"])):
        cause = "start and end do not take turns: Weir is open after a start, and KEDA before an end"
        context.report.lose(source["metadata"], f"{cause}; give both the same days")
    return Converted(source, schedule=schedule)


def _take_turns(start: str, end: str) -> bool:
    """Over a hundred changes, from an arbitrary day."""
    was_open, time = window(start, end, "UTC", 1.7e9)
    for _ in range(100):
        if time == math.inf:
            break
        is_open, time = window(start, end, "UTC", time)
        if is_open == was_open:
            return False
        was_open = is_open
    return True


def _metric(source: Field, _name: str, trigger: Trigger, _context: Context) -> Converted:
    before_2_18 = trigger.text("type")
    kind = source["metricType"].text(before_2_18)
    if kind not in ("Utilization", "AverageValue"):
        source["metricType"].refuse("must be Utilization or AverageValue")
    goal = native.target(kind, replace(source["metadata"]["value"], value=trigger.required("value")))
    return Converted(source, metric=native.resource_metric(trigger.type, trigger.text("containerName"), goal))
