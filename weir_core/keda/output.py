"""What the Weir objects that stand for imported ones have in common."""

import re
from itertools import islice
from typing import Any

from weir_core.keda.fields import Field, Item, Report
from weir_core.kube.kinds import Kind
from weir_core.resources.base import Model
from weir_core.resources.declaration import Json
from weir_core.resources.faults import model_faults
from weir_core.resources.stored import without_nulls

# Bookkeeping of Kubernetes and KEDA, and the settings that the converters read.
_INTERNAL = re.compile(
    r"(kubectl\.kubernetes\.io|autoscaling\.alpha\.kubernetes\.io|([a-z]+\.)?keda\.sh)/.*"
    r"|weir\.dev/(max-delay|replica-throughput|concurrency|ignore)"
)
# With these a deployment tool would take the new object for one of its own, and might prune it.
# Some hold a copy of the whole old object, with any secret in it.
_TRACKING = re.compile(
    r"app\.kubernetes\.io/(managed-by|instance)|argocd\.argoproj\.io/(tracking-id|instance)"
    r"|((meta\.)?helm\.sh|[a-z]+\.toolkit\.fluxcd\.io|applyset\.kubernetes\.io|kapp\.k14s\.io|objectset\.rio\.cattle\.io)/.*"
    r"|config\.k8s\.io/owning-inventory|.*/last-(applied|handled)(-configuration)?"
)
_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_OLD_GROUPS = ("extensions/v1beta1", "apps/v1beta1", "apps/v1beta2")


def dns_label(text: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", text).lower()
    return re.sub(r"[^a-z0-9]+", "-", words)[:50].strip("-")


def is_namespace(text: str) -> bool:
    return bool(re.fullmatch(_LABEL, text))


def check_identity(item: Item) -> None:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?", item.name):
        item["metadata"]["name"].refuse("must be a Kubernetes name" if item.name else "is missing")
    if item.namespace and not is_namespace(item.namespace):
        item["metadata"]["namespace"].refuse("must be a Kubernetes name")


def carried(item: Item, part: str, report: Report) -> dict[str, str]:
    """The `labels` or the `annotations` that are the user's own."""
    kept = {}
    for key, entry in item["metadata"][part].entries().items():
        if _INTERNAL.fullmatch(key):
            continue
        if _TRACKING.fullmatch(key):
            report.advise(entry, "dropped: it marks the objects of a deployment tool")
        else:
            kept[key] = entry.text()
    return kept


def scale_target(ref: Field, report: Report) -> Json:
    core = ref["kind"].text() == "ReplicationController"
    version = ref["apiVersion"].text("v1" if core else "apps/v1").removeprefix("/")
    if version in _OLD_GROUPS:
        report.note(ref["apiVersion"], "it is served no more, and becomes apps/v1")
        version = "apps/v1"
    return {"apiVersion": version, "kind": ref["kind"].text("Deployment"), "name": ref["name"].required()}


def faults_in(model: type[Model], data: Json, name: str = "spec", *, quote: bool = True) -> str:
    """In the words of `weir validate`. Only an address is quoted, and one that may hold a secret never gets here."""
    data, texts = without_nulls(data), []
    for fault in islice(model_faults(model, data, (name,)), 5):
        value: Any = data
        for step in fault.path[1:]:
            value = (
                value.get(step) if isinstance(value, dict) else value[int(step)] if isinstance(value, list) else None
            )
        quoted = f' "{value[:80]}"' if quote and isinstance(value, str) and "HOST:PORT" in fault.message else ""
        texts.append(f"{fault.field}{quoted}: {fault.message}")
    return "; ".join(texts)


def resource(item: Item, kind: Kind, model: type[Model], metadata: Json, spec: Json) -> Json:
    """The object of the same name as `item`, checked against its model. None is left out of it later."""
    if faults := faults_in(model, spec):
        item["spec"].refuse(f"its {kind.name} would be invalid: {faults}")
    named = {"name": item.name, "namespace": item.namespace} | metadata
    filled = {key: value for key, value in named.items() if value}
    return {"apiVersion": kind.api_version, "kind": kind.name, "metadata": filled, "spec": spec}
