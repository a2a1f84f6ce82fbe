"""A ScaledJob as a JobScaler."""

import copy
import math

from weir_core.keda.connections import Use
from weir_core.keda.environment import Context, Environment
from weir_core.keda.fields import Field, Item, Report
from weir_core.keda.keda_objects import (
    PAUSED,
    connection_uses,
    is_on,
    labels_passed_on,
    report_other_annotations,
)
from weir_core.keda.max_delay import follow_max_delay
from weir_core.keda.output import carried, resource
from weir_core.keda.triggers import Converted, convert_triggers
from weir_core.kube import kinds
from weir_core.resources.crds import LONG_JOB_SCALER_NAME
from weir_core.resources.declaration import Json
from weir_core.resources.job_scaler import JobScalerSpec
from weir_core.resources.job_spec import job_spec_faults

_HISTORY = ("successfulJobsHistoryLimit", "failedJobsHistoryLimit")
_SPEC = (
    *("jobTargetRef", "pollingInterval", "envSourceContainerName", "minReplicaCount", "maxReplicaCount"),
    *("rollout", "rolloutStrategy", "scalingStrategy", "triggers", *_HISTORY),
)
_DEDUCTION, _PERCENTAGE = "customScalingQueueLengthDeduction", "customScalingRunningJobPercentage"
_STRATEGY = ("strategy", _DEDUCTION, _PERCENTAGE, "pendingPodConditions", "multipleScalersCalculation")
_COMBINE = {"max": "Max", "min": "Min", "sum": "Sum", "avg": "Average"}
_EXCLUDED = "scaledjob.keda.sh/job-excluded-labels"


def convert(item: Item, context: Context) -> tuple[Json, list[Use]]:
    report, spec, notes = context.report, item["spec"], item["metadata"]["annotations"]
    strategy = spec["scalingStrategy"]
    if len(item.name) > 63:
        item["metadata"]["name"].refuse(LONG_JOB_SCALER_NAME)
    report.others(spec, _SPEC)
    report.others(strategy, _STRATEGY)
    report.others(spec["rollout"], ("strategy", "propagationPolicy"))
    report_other_annotations(item, (PAUSED, _EXCLUDED), "a JobScaler", report)

    labels, annotations = carried(item, "labels", report), carried(item, "annotations", report)
    template, job = _template(item, labels, annotations), spec["jobTargetRef"]
    for fault in job_spec_faults(job.value):
        report.lose(Field(item, (*job.path, *fault.path), None), fault.message)
    environment = Environment(context, spec["jobTargetRef"]["template"], spec["envSourceContainerName"].text())
    triggers = _signals(convert_triggers(spec, environment), report)
    uses = connection_uses(spec, triggers, report)
    most = spec["maxReplicaCount"].integer(100)
    least = min(spec["minReplicaCount"].integer(0), most)
    if 0 < least < most:
        message = "it is now a floor; KEDA keeps this many Jobs on top of those for the backlog"
        report.lose(spec["minReplicaCount"], message)
    if context.options.preview:
        report.advise(item["kind"], "a JobScaler has no Preview, so it is paused; its Reading shows what it wishes for")
    converted = {
        "minReplicas": least or None,
        "maxReplicas": most,
        "signals": [each.signal for each in triggers],
        "combine": _combine(strategy["multipleScalersCalculation"], triggers, report),
        "workInFlight": _work_in_flight(strategy, triggers, report),
        "rollout": _rollout(spec, report),
        **{key: spec[key].integer(100) for key in _HISTORY},
        "jobTemplate": template,
    }
    follow_max_delay(notes, triggers, report, jobs=True)
    pause = {"weir.dev/paused": "true"} if is_on(notes[PAUSED]) or context.options.preview else {}
    metadata = {"labels": labels, "annotations": annotations | pause}
    return resource(item, kinds.JOB_SCALER, JobScalerSpec, metadata, converted), uses


def _template(item: Item, labels: dict[str, str], annotations: dict[str, str]) -> Json:
    """KEDA gives each Job the ScaledJob's own labels and annotations."""
    target = item["spec"]["jobTargetRef"]
    pod = target["template"]["spec"]
    if not pod["containers"].each():
        pod["containers"].refuse("is missing")
    job = copy.deepcopy(target.value)
    job["template"]["spec"]["restartPolicy"] = pod["restartPolicy"].text("OnFailure")
    given = {"labels": labels_passed_on(labels, item["metadata"]["annotations"][_EXCLUDED]), "annotations": annotations}
    return {"metadata": {key: value for key, value in given.items() if value} or None, "spec": job}


def _signals(triggers: list[Converted], report: Report) -> list[Converted]:
    triggers = [each.as_signal() for each in triggers]
    for each in triggers:
        if each.metric:
            each.trigger["type"].refuse("cpu and memory start no Jobs, under KEDA either; remove this trigger")
        if "averageValue" not in each.signal["target"]:
            each.trigger["metricType"].refuse("a Value target starts no Jobs, under KEDA either; use AverageValue")
        if each.signal["target"]["averageValue"] < 1:
            report.lose(each.trigger, "its target is under 1, and KEDA starts no more Jobs at once than the value")
    return triggers


def _combine(way: Field, triggers: list[Converted], report: Report) -> str | None:
    combine = _COMBINE[way.choice(_COMBINE, "max")]
    if combine in ("Max", "Min") and len({each.signal["target"]["averageValue"] for each in triggers}) > 1:
        report.lose(way, "the targets differ: Weir compares the triggers' wishes, and KEDA their raw values")
    if len(triggers) > 1:
        report.note(way.item["spec"]["triggers"], "no Job is started while any one of these is unknown")
    return None if combine == "Max" else combine


def _work_in_flight(strategy: Field, triggers: list[Converted], report: Report) -> str | None:
    """A queue knows whether it counts work in flight. Of any other source, the strategy is all that tells."""
    if not _hides_work(strategy, report):
        return None
    if not all(each.reads_a_queue for each in triggers):
        return "Hidden"
    message = "dropped: Weir knows whether this source counts work in flight; if a worker acknowledges or commits"
    report.note(strategy["strategy"], f"{message} its item before it begins, set workInFlight: Hidden")
    return None


def _hides_work(strategy: Field, report: Report) -> bool:
    name = strategy["strategy"]
    name.choice(("default", "custom", "accurate", "eager"), "default")
    hidden = _custom(strategy, report) if name.text() == "custom" else name.text() in ("accurate", "eager")
    if name.text() == "eager":
        report.lose(name, "Weir starts no second Job for work that has a pending one")
    for key in (_DEDUCTION, _PERCENTAGE):
        if strategy[key] and name.text() != "custom":
            report.note(strategy[key], "dropped: only the strategy custom reads it")
    conditions = strategy["pendingPodConditions"]
    if conditions and not hidden:
        report.note(conditions, "dropped: this strategy does not tell pending Jobs from running ones")
    elif conditions:
        named = {each.text() for each in conditions.each()}
        if "Ready" not in named or named - {"Ready", "ContainersReady", "Initialized", "PodScheduled"}:
            report.lose(
                conditions, "a Job is pending until it has a Ready pod; say more with a readiness probe or gate"
            )
    elif hidden:
        report.note(name, "a Job is pending until its pod is Ready, which with a readiness probe is later than Running")
    return hidden


def _custom(strategy: Field, report: Report) -> bool:
    """KEDA takes a share of the unfinished Jobs off the wish. Weir takes all of them, or the pending ones."""
    try:
        share = float(strategy[_PERCENTAGE].text())
    except ValueError:
        share = math.nan
    if math.isnan(share):
        report.note(strategy["strategy"], f"without a number in {_PERCENTAGE} it is the default, under KEDA too")
        return False
    if strategy[_DEDUCTION].text("0") != "0":
        report.lose(strategy[_DEDUCTION], "Weir deducts no fixed number; activation keeps a small backlog waiting")
    hidden = share < 0.5
    if share != 1:
        nearest = "Hidden, which deducts the pending Jobs" if hidden else "Counted, which deducts every unfinished Job"
        report.lose(strategy[_PERCENTAGE], f"the nearest is workInFlight: {nearest}")
    return hidden


def _rollout(spec: Field, report: Report) -> str:
    way, policy = spec["rolloutStrategy"] or spec["rollout"]["strategy"], spec["rollout"]["propagationPolicy"]
    if way.text("default") not in ("default", "immediate", "gradual"):
        way.refuse("must be gradual or immediate")
    if policy and policy.text() != "foreground":
        report.note(policy, "dropped: Jobs are deleted in the foreground, and count until their pods are gone")
    # KEDA's default deletes running Jobs at each edit. That loses work, so only who asked for it keeps it.
    return "Gradual" if way.text("gradual") == "gradual" else "Immediate"
