"""Reading Autoscalers and all that explains them from a cluster."""

import asyncio

from weir_cli.diagnostics import fleet
from weir_cli.diagnostics.explanation import explain, explain_jobs
from weir_core.errors import InvalidError, TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key, Kind
from weir_core.resources.job_scaler import READING_PREFIX


async def list_all(kube: Kube, kind: Kind, namespace: str, **selectors: str) -> list[Document]:
    params = {name: text for name, text in selectors.items() if text}
    return [item async for item in kube.list(kind.path(namespace), params, timeout=30)]


async def autoscalers(kube: Kube, namespace: str, **selectors: str) -> list[Document]:
    try:
        return await list_all(kube, kinds.AUTOSCALER, namespace, **selectors)
    except ApiError as error:
        if error.status == 404:
            raise InvalidError("NotInstalled", "this cluster has no Autoscaler kind; install Weir's chart") from None
        raise


async def job_scalers(kube: Kube, namespace: str, **selectors: str) -> list[Document]:
    """None where the kind is not installed, or the user may see only Autoscalers."""
    try:
        return await list_all(kube, kinds.JOB_SCALER, namespace, **selectors)
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return []


async def _fleets(kube: Kube, namespace: str, name: str) -> list[Document]:
    """Explained. A bare name may have meant an Autoscaler, so it is no error that the kind cannot be listed."""
    own = name.removeprefix(fleet.PREFIX)
    try:
        found = await list_all(kube, kinds.FLEET_AUTOSCALER, namespace, fieldSelector=f"metadata.name={own}")
    except ApiError as error:
        if own != name or error.status not in (403, 404):
            raise
        return []
    if own != name and not found:
        place = f"namespace {namespace}; -A looks in all" if namespace else "any namespace"
        raise InvalidError("NotFound", f"there is no FleetAutoscaler {own!r} in {place}")
    return [fleet.explain_fleet(each) for each in found]


async def _wanted(kube: Kube, namespace: str, name: str, labels: str) -> tuple[list[Document], list[Document]]:
    """The Autoscalers and the JobScalers."""
    own = name.removeprefix(READING_PREFIX)
    selectors = {"labelSelector": labels, "fieldSelector": f"metadata.name={own}" if name else ""}
    if own != name:
        return [], await list_all(kube, kinds.JOB_SCALER, namespace, **selectors)
    return await autoscalers(kube, namespace, **selectors), [] if name else await job_scalers(
        kube, namespace, **selectors
    )


async def explanations(kube: Kube, namespace: str, name: str = "", labels: str = "") -> list[Document]:
    """An empty namespace is all of them. The HPA's events are read only for a name; a JobScaler's is `job:NAME`."""
    if name.startswith(fleet.PREFIX):
        return await _fleets(kube, namespace, name)
    selectors = {"labelSelector": labels, "fieldSelector": f"metadata.name={name}" if name else ""}
    (found, scalers), readings, hpas = await asyncio.gather(
        _wanted(kube, namespace, name, labels),
        _if_possible(kube, kinds.READING, namespace, **selectors),
        _if_possible(kube, kinds.HPA, namespace, labelSelector="app.kubernetes.io/managed-by=weir"),
    )
    if name and not found and not scalers:
        return await _fleets(kube, namespace, name)
    by_uid = {} if isinstance(readings, str) else {reading["metadata"]["uid"]: reading for reading in readings}
    no_reading = readings if isinstance(readings, str) else "the adapter does not know it yet; check its --namespaces"
    by_key = {} if isinstance(hpas, str) else {Key.of(hpa): hpa for hpa in hpas}
    results = []
    for autoscaler in found:
        metadata = autoscaler["metadata"]
        hpa = by_key.get(Key(metadata["namespace"], autoscaler.get("status", {}).get("hpaName", "")))
        events: list[Document] | str = []
        if hpa and name:
            about = f"involvedObject.uid={hpa['metadata']['uid']}"
            events = await _if_possible(kube, kinds.EVENT, metadata["namespace"], fieldSelector=about)
        reading = by_uid.get(metadata["uid"], no_reading)
        results.append(explain(autoscaler, reading, hpa, [] if isinstance(events, str) else events))
    return results + [explain_jobs(each, by_uid.get(each["metadata"]["uid"], no_reading)) for each in scalers]


async def _if_possible(kube: Kube, kind: Kind, namespace: str, **selectors: str) -> list[Document] | str:
    """The rest is worth showing without it, above all while the adapter is down."""
    try:
        return await list_all(kube, kind, namespace, **selectors)
    except TransientError as error:
        return f"{error.message}; run `weir doctor`"
