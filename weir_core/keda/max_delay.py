"""The annotation that gives an object's triggers a delay objective in place of their thresholds."""

from weir_core.keda.fields import Field, Report
from weir_core.keda.output import faults_in
from weir_core.keda.triggers import Converted
from weir_core.resources.signal import Signal
from weir_core.resources.stored import without_nulls
from weir_core.resources.targets import Target

_MAX_DELAY = "weir.dev/max-delay"
_BESIDE = {"replicaThroughput": "weir.dev/replica-throughput", "concurrency": "weir.dev/concurrency"}


def follow_max_delay(notes: Field, triggers: list[Converted], report: Report, *, jobs: bool = False) -> None:
    """Each signal that the model lets have the objective gets it. Beside those, one that is no queue is left alone."""
    note, target = notes[_MAX_DELAY], dict[str, object]()
    for name, key in {"maxDelay": _MAX_DELAY, **_BESIDE}.items():
        if (given := notes[key]).value is not None:
            target[name] = given.integer() if name == "concurrency" else given.text()
            if faults := faults_in(Target, target, "target"):
                given.refuse(faults)
    if not target:
        return
    aimed = [each for each in triggers if each.signal.get("target")]
    faults_of = [_faults(each.signal | {"target": target}, jobs=jobs) for each in aimed]
    if not aimed:
        report.lose(note, "no trigger has a threshold of its own that it could replace")
    for each, faults in zip(aimed, faults_of, strict=True):
        if faults:
            tell = report.lose if all(faults_of) or each.reads_a_queue else report.note
            tell(note, f"trigger {each.signal['name']} keeps its threshold: {faults}")
        else:
            each.signal["target"] = target


def _faults(signal: dict[str, object], *, jobs: bool) -> str:
    if faults := faults_in(Signal, signal, "signal"):
        return faults.replace("signal.target.replicaThroughput", f"the annotation {_BESIDE['replicaThroughput']}")
    return (
        "maxDelay starts no Jobs for a consumer group" if jobs and Signal.parse(without_nulls(signal)).assigned else ""
    )
