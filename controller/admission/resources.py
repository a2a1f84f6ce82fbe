"""The review of a Weir resource. Only what this very write would break is refused; the rest is a warning."""

import asyncio

from controller.admission.holders import Holders
from controller.admission.verdict import Verdict
from weir_core.checks import faults_of, held_target, shows_newer_crd
from weir_core.kube import kinds
from weir_core.kube.kinds import Document
from weir_core.located import Fault
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

_CATCH_UP = 0.25
"""How long the caches get to show a write just before this one, such as the holder's deletion."""
_NOT_SYNCED = "Weir is starting, and has not checked whether the target is free; see the Ready condition"


async def review_resource(request: Document, holders: Holders) -> Verdict:
    new, old = request["object"], request.get("oldObject")
    if new["metadata"].get("deletionTimestamp") or (old and old.get("spec") == new.get("spec")):
        return Verdict()
    if faults := faults_of(new):
        return _of_faults(new["kind"], faults, faults_of(old) if old else [])
    if new["kind"] != kinds.AUTOSCALER.name:
        return Verdict()
    autoscaler = Stored.read(AutoscalerSpec, new)
    if autoscaler.spec.mode == "Preview":
        return Verdict()
    if not holders.synced:
        return Verdict(warnings=(_NOT_SYNCED,))
    # A dry run has not carried out the steps before it, which may be the ones that free the target.
    lenient = request.get("dryRun") or (old and _wanted_already(old, new, autoscaler))
    conflict = holders.conflict(autoscaler)
    if conflict and conflict.lasting and not lenient:
        await asyncio.sleep(_CATCH_UP)
        conflict = holders.conflict(autoscaler)
    if conflict is None:
        return Verdict()
    text = f"spec.{'connector' if autoscaler.spec.connector else 'scaleTargetRef'}: {conflict.message}"
    return Verdict(refusals=(text,)) if conflict.lasting and not lenient else Verdict(warnings=(text,))


def _of_faults(kind: str, faults: list[Fault], before: list[Fault]) -> Verdict:
    texts = {fault: f"{fault.field}: {fault.message}" for fault in faults}
    # The API server has pruned what its CRD lacks. So the CRD is newer than this replica, as during an upgrade.
    if any(shows_newer_crd(kind, fault) for fault in faults):
        return Verdict(warnings=tuple(texts.values()))
    return Verdict(
        refusals=tuple(text for fault, text in texts.items() if fault not in before),
        warnings=tuple(text for fault, text in texts.items() if fault in before),
    )


def _wanted_already(old: Document, new: Document, autoscaler: Stored[AutoscalerSpec]) -> bool:
    """Whether the conflict, if there is one, is older than this edit."""
    before, namespace = Stored.read(AutoscalerSpec, old).parsed, autoscaler.key.namespace
    if not isinstance(before, str):
        return held_target(namespace, before) == held_target(namespace, autoscaler.spec)
    same = all(old["spec"].get(field) == new["spec"].get(field) for field in ("scaleTargetRef", "connector"))
    return same and old["spec"].get("mode") != "Preview"
