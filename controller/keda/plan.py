"""The objects that stand for a source. Pure."""

from collections.abc import Callable
from typing import Any, NamedTuple

from controller.keda.objects import (
    AUTHENTICATED_BY,
    JOB_LABEL,
    LOST,
    NOTES,
    OWNER,
    OWNER_UID,
    PREVIEWING,
    SCALED_JOB,
    SCALERS,
    Owned,
    Source,
    digest,
    subject,
)
from controller.runtime.pause import PAUSED, PAUSED_REPLICAS
from controller.settings import ControllerSettings
from weir_core.connections import CONFINED_LABEL, READABLE_LABEL
from weir_core.keda import keda_objects
from weir_core.keda.connections import Use, allowing
from weir_core.keda.conversion import KEDA
from weir_core.keda.environment import KEPT, Context
from weir_core.keda.fields import Finding, Report
from weir_core.keda.inventory import Inventory, Options, from_cluster
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key, Kind
from weir_core.kube.secrets import encoded
from weir_core.resources.stored import without_nulls
from weir_core.selectors import parse_selector
from weir_core.sources.keda.settings import RefusedError

_HOLDERS = {"secretKeyRef": "Secret", "configMapKeyRef": "ConfigMap"}
_LONGEST_TEXT = 2000
_GENERATION = "scaledjob.keda.sh/generation"


class Login(NamedTuple):
    """A Connection, and the Secret of its name that has a copy of each value that it refers to."""

    kind: Kind
    connection: Document
    secret: Document | None


class Translation(NamedTuple):
    scaler: Document | None
    """None if it would scale wrongly."""
    logins: list[Login]
    fault: str
    """The fields that are not carried over, and why."""
    notes: str = ""


def translate(source: Source, inventory: Inventory, settings: ControllerSettings) -> Translation:
    options = Options(
        adopt=True, keda_namespace=settings.keda_namespace, live=True, trusted=trusts(settings, source.key.namespace)
    )
    context = Context(inventory, options, Report(advice=False))
    inventory.add([from_cluster(source.kind.api_version, source.kind.name, source.document())])
    (item,) = inventory.all()
    try:
        converted = KEDA[source.kind](item, context)
    except RefusedError as refusal:
        context.report.refuse(item, refusal)
        converted = None
    grave = sorted((each for each in context.report if each.level != "note"), key=lambda each: each.level != "left out")
    fault, notes = _told(grave, str(item)), _told([each for each in context.report if each.level == "note"], str(item))
    if converted is None:
        return Translation(None, [], fault)
    logins = {use.ref["name"]: login for use in converted[1] for login in [_login(source, use, context, settings)]}
    scaler = without_nulls(converted[0])
    if not parse_selector(settings.label_selector).matches(scaler["metadata"].get("labels", {})):
        scaler["metadata"]["labels"] = dict(source.stored.labels)  # or this controller would not handle it
    if source.kind == SCALED_JOB:
        _mark_jobs(scaler["spec"]["jobTemplate"], source)
    else:  # KEDA's webhook may outlive its operator, and would refuse each edit beside an HPA that is not its own
        scaler["spec"]["hpa"].setdefault("annotations", {})["validations.keda.sh/hpa-ownership"] = "false"
    return Translation(scaler, list(logins.values()), fault, notes)


def trusts(settings: ControllerSettings, namespace: str) -> bool:
    return bool({"*", namespace} & set(settings.keda_trusted_namespaces))


def _told(findings: list[Finding], own: str) -> str:
    lines = (f"{'' if each.subject == own else f'{each.subject}, '}{each.field}: {each.message}" for each in findings)
    return "\n".join(line.removesuffix(f" (needed by {own})") for line in lines)[:_LONGEST_TEXT]


def _made_for(source: Source, kind: Kind, key: Key, labels: Document, annotations: Document) -> Document:
    labels, annotations = (
        labels | {OWNER_UID: source.stored.uid},
        annotations | {OWNER: str(subject(source.kind, source.key))},
    )
    owners = [source.as_owner()] if kind.namespaced and kind != kinds.SECRET else None
    document = kind.document(key, labels=labels, annotations=annotations, ownerReferences=owners)
    document["metadata"] = {part: value for part, value in document["metadata"].items() if value}
    return document


def _login(source: Source, use: Use, context: Context, settings: ControllerSettings) -> Login:
    """It fills in `use.ref`. An edit gives a new name, so the scaler changes over in one step; a new value does not."""
    stem = f"keda-{source.key.name[:40].rstrip('.-')}"
    name = f"{stem}-{digest([source.stored.uid, use.spec, use.privileged, use.authentication])}"
    data: dict[str, str] = {}

    def copy(holder: str, ref: Document) -> Document:
        if (holder, ref["name"]) == ("secretKeyRef", KEPT) and ref["key"] in context.kept:
            text: str | None = context.kept[ref["key"]]
        else:
            text = context.read(_HOLDERS[holder], ref.get("namespace", use.namespace), ref["name"], ref["key"])
        data[key := f"{len(data)}.{ref['key']}"[:253]] = encoded(text or "")
        return {"name": name, "key": key}

    spec = _with_references(use.spec, copy)
    if use.cluster:
        kind, key, home = kinds.CLUSTER_CONNECTION, Key("", name), settings.weir_namespace
        labels = {} if use.privileged else {CONFINED_LABEL: use.namespace}
        spec = allowing(spec, [use.namespace])
    else:
        kind, key, home, labels = kinds.CONNECTION, Key(use.namespace, name), use.namespace, {}
    use.ref.update(name=name, kind=kind.name)
    annotations = {AUTHENTICATED_BY: use.authentication} if use.authentication else {}
    secret = _made_for(source, kinds.SECRET, Key(home, name), {READABLE_LABEL: "true"}, {}) | {"data": data}
    return Login(kind, _made_for(source, kind, key, labels, annotations) | {"spec": spec}, secret if data else None)


def _with_references(node: Any, copy: Callable[[str, Document], Document]) -> Any:
    if isinstance(node, list):
        return [_with_references(child, copy) for child in node]
    if not isinstance(node, dict):
        return node
    return dict(
        ("secretKeyRef", copy(key, child))
        if key in _HOLDERS and isinstance(child, dict)
        else (key, _with_references(child, copy))
        for key, child in node.items()
    )


def _mark_jobs(template: Document, source: Source) -> None:
    """As KEDA does. If it comes back it counts Jobs by the label, and deletes those without the annotation."""
    named = {JOB_LABEL: source.key.name}
    for metadata in (template.setdefault("metadata", {}), template["spec"]["template"].setdefault("metadata", {})):
        metadata["labels"] = metadata.get("labels", {}) | named
    generation = {_GENERATION: str(source.stored.generation)}
    template["metadata"]["annotations"] = template["metadata"].get("annotations", {}) | generation


def _without_rollout(spec: Document, before: Document) -> Document:
    """KEDA deletes running Jobs only for a new spec. So a new label, which is part of the template, waits for one."""
    new, old = (each["jobTemplate"].get("metadata", {}) for each in (spec, before))
    generations = {each.get("annotations", {}).get(_GENERATION) for each in (new, old)}
    if spec.get("rollout") != "Immediate" or len(generations) > 1:
        return spec
    return spec | {"jobTemplate": spec["jobTemplate"] | {"metadata": old}}


def desired_scaler(
    source: Source, translation: Translation, existing: Owned | None, *, preview: bool
) -> Document | None:
    """The last good one stands in for what cannot be translated. It still obeys a pause and a hand-over."""
    if translation.scaler:
        metadata, spec = translation.scaler["metadata"], translation.scaler["spec"]
        labels, annotations = metadata.get("labels", {}), metadata.get("annotations", {}) | {NOTES: translation.notes}
    elif existing:
        labels, annotations, spec = dict(existing.labels), dict(existing.annotations), existing.spec
    else:
        return None
    annotations |= {PAUSED: "", PAUSED_REPLICAS: "", LOST: translation.fault, PREVIEWING: "true" * preview} | pause_of(
        source
    )
    if source.kind == SCALED_JOB:
        annotations |= {PAUSED: "true"} if preview else {}
        spec = _without_rollout(spec, existing.spec) if existing else spec
    else:
        spec = spec | {"mode": "Preview" if preview else "Auto"}
        asleep = "idle" in spec and not (existing and existing.progress.has_replicas)
        if asleep and is_on(source, "-scale-out"):  # `behavior` does not hold back a wake from zero
            annotations[PAUSED] = "true"
    filled = {key: text for key, text in annotations.items() if text}
    return _made_for(source, SCALERS[source.kind], source.key, labels, filled) | {"spec": spec}


def is_on(source: Source, suffix: str) -> bool:
    return keda_objects.is_true(source.annotations.get(keda_objects.PAUSED + suffix))


def pause_of(source: Source) -> dict[str, str]:
    """Weir's annotations. A count that is no number holds the count, and the scaler says what is wrong with it."""
    own = {key: source.annotations[key] for key in (PAUSED, PAUSED_REPLICAS) if key in source.annotations}
    count = source.annotations.get(f"{keda_objects.PAUSED}-replicas")
    if count is not None and source.kind != SCALED_JOB:
        return {PAUSED: "true", PAUSED_REPLICAS: count}
    return {PAUSED: "true"} if is_on(source, "") else own
