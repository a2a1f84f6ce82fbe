"""The report as a document: the figures of each group, the findings, and what to know in reading them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from weir_cli.report.advice import FLAPPING, NEVER_MOVED, Finding, judge
from weir_cli.report.usage import Part, Usage
from weir_core.duration import format_duration, format_time
from weir_core.kube.kinds import Document, Key

T = TypeVar("T")

BUILT_IN: dict[str, Callable[[Part], str]] = {
    "namespace": lambda part: part.key.namespace,
    "autoscaler": lambda part: f"{part.key.namespace}/{part.key.name}",
}
"""What a report can be by, beside a label."""


def report_of(usage: Usage, by: str) -> Document:
    parts = [part for part, seconds in usage.parts.items() if seconds["observed"]]
    findings = {
        key: finding
        for key, own in _grouped(parts, lambda part: part.key).items()
        if key in usage.states
        and (
            finding := judge(key, _summed(usage, own), usage.peaks[key], _rescales(usage, own) or 0, usage.states[key])
        )
    }
    groups = _grouped(parts, BUILT_IN.get(by, lambda part: part.label))
    rows = [{"name": name or None} | _figures(usage, own, findings) for name, own in sorted(groups.items())]
    return {
        "start": format_time(usage.period.start),
        "end": format_time(usage.period.end),
        "stepSeconds": usage.period.step,
        "coverage": _share(usage.covered, usage.period.seconds),
        "by": by,
        "groups": sorted(rows, key=lambda row: -row["replicaHours"]),
        "total": _figures(usage, parts, findings),
        "findings": [
            {"namespace": key.namespace, "autoscaler": key.name, "kind": kind, "message": message, "advice": advice}
            for key, kind, message, advice in sorted(findings.values(), key=lambda each: _urgency(usage, each))
        ],
        "notes": _notes(usage, parts),
    }


def _grouped(parts: Iterable[Part], name_of: Callable[[Part], T]) -> dict[T, list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[name_of(part)].append(part)
    return groups


def _summed(usage: Usage, parts: Iterable[Part]) -> defaultdict[str, float]:
    sums: defaultdict[str, float] = defaultdict(float)
    for part in parts:
        for name, seconds in usage.parts[part].items():
            sums[name] += seconds
    return sums


def _rescales(usage: Usage, parts: Iterable[Part]) -> int | None:
    counts = [usage.rescales[part] for part in parts if part in usage.rescales]
    return sum(counts) if counts else None


def _urgency(usage: Usage, finding: Finding) -> tuple[str, float, Key]:
    return finding.kind, -usage.peaks[finding.key], finding.key


def _hours(seconds: float) -> float:
    return round(seconds / 3600, 4)


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 6) if whole else None


def _figures(usage: Usage, parts: Sequence[Part], findings: dict[Key, Finding]) -> Document:
    seconds, keys = _summed(usage, parts), {part.key for part in parts}
    at_peak = sum(usage.peaks[part.key] * usage.parts[part]["observed"] for part in parts)
    saved = max(0, at_peak - seconds["replicas"])
    kinds = [findings[key].kind for key in keys if key in findings]
    return {
        "autoscalers": len(keys),
        "observedHours": _hours(seconds["observed"]),
        "coverage": _share(seconds["observed"], len(keys) * usage.period.seconds),
        "replicaHours": _hours(seconds["replicas"]),
        "peakReplicaHours": _hours(at_peak),
        "savedReplicaHours": _hours(saved),
        "savedShare": _share(saved, at_peak),
        "overObjectiveHours": _hours(seconds["late"]) if seconds["late_known"] else None,
        "overObjectiveShare": _share(seconds["late"], seconds["late_known"]),
        "atMaximumHours": _hours(seconds["full"]) if seconds["full_known"] else None,
        "atMaximumShare": _share(seconds["full"], seconds["full_known"]),
        "rescales": _rescales(usage, parts),
        "flapping": kinds.count(FLAPPING),
        "neverMoved": kinds.count(NEVER_MOVED),
    }


def _notes(usage: Usage, parts: Sequence[Part]) -> list[str]:
    seconds, missing = _summed(usage, parts), usage.period.seconds - usage.covered
    notes = {
        f"Prometheus has no data for {format_duration(missing)} of the period, which the hours leave out.": missing,
        "Some of the data is from an older adapter, or from a time with no controller. The time over the objective, "
        "the time at the maximum and the rescales leave that out.": seconds["full_known"] < 0.99 * seconds["observed"],
        "No Autoscaler had bounds at the period's end, so none was checked for flapping or never moving.": (
            not usage.states
        ),
    }
    return [note for note, holds in notes.items() if holds]
