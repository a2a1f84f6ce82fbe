"""`weir uninstall`: stops the controller, and undoes all that would harm a workload once Weir is gone."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from controller.autoscalers.deletion import FINALIZER as RESTORE_FINALIZER
from controller.autoscalers.releasing import Releaser
from controller.fleets.objects import FINALIZER as FLEET_FINALIZER
from controller.forecasts.plan import JOB_LABEL
from controller.runtime.conditions import Finding, merged
from controller.runtime.election import seize
from controller.runtime.objects import Hpa
from controller.settings import ControllerSettings
from controller.targets.pods import Pod, opening, unmarking
from controller.targets.staging.gates import patch_pod
from weir_core.backoff import backoff_delay
from weir_core.errors import InvalidError, TransientError
from weir_core.gates import IN_SERVICE_GATE
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key, Kind, controller_of
from weir_core.ratelimit import TokenBucket

_IDENTITY = "weir-uninstall"
_STOPPED_FOR = 3600
"""Seconds after which a controller that has not been removed works again."""
_ATTEMPTS = 4
_UNINSTALLED = Finding("False", "Uninstalled", "Weir was uninstalled, and scales nothing until it is installed again")

log = logging.getLogger(__name__)


async def uninstall(settings: ControllerSettings) -> None:
    """It can be run again. Raises InvalidError if anything is left undone, and the controller then carries on."""
    bucket = TokenBucket(settings.kube_api_qps, settings.kube_api_burst)
    kube = await Kube.connect(settings.kubeconfig, settings.context, agent=_IDENTITY, bucket=bucket)
    lease = Key(settings.weir_namespace, settings.lease_name)
    try:
        if settings.leader_elect:
            await _retried(partial(_stop_controller, kube, lease))
        await _Cleanup(kube, settings).run()
    except (TransientError, asyncio.CancelledError) as error:
        with suppress(TransientError):
            ours = {"op": "test", "path": "/spec/holderIdentity", "value": _IDENTITY}
            await kube.patch(kinds.LEASE.path(*lease), [ours, ours | {"op": "replace", "value": ""}])
        cause = str(error) or "it was interrupted"
        raise InvalidError("UninstallFailed", f"Weir is not ready to be removed, and carries on: {cause}") from None
    finally:
        await kube.close()
    log.info("Weir can be removed. If it is not, it works again in an hour, or once the Lease %s is deleted.", lease)


async def _stop_controller(kube: Kube, lease: Key) -> None:
    """The chart's ServiceAccount of the same name owns the Lease, so that a later installation finds none."""
    kind = kinds.SERVICE_ACCOUNT
    account = await kube.find(kind.path(*lease))
    if account is None and await kube.find(kinds.LEASE.path(*lease)) is None:
        raise TransientError("NotInstalled", f"there is no Lease {lease}; check --weir-namespace and --lease-name")
    owner = {"apiVersion": kind.api_version, "kind": kind.name, "name": lease.name}
    log.info("stopping the controller")
    await seize(kube, lease, _IDENTITY, _STOPPED_FOR, [owner | {"uid": account["metadata"]["uid"]}] if account else [])


async def _retried(call: Callable[[], Awaitable[object]]) -> None:
    """What has gone meanwhile needs nothing more."""
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            await call()
            return
        except TransientError as error:
            if isinstance(error, ApiError) and error.status == 404:
                return
            if attempt == _ATTEMPTS:
                raise
            await asyncio.sleep(backoff_delay(attempt))


class _Cleanup:
    def __init__(self, kube: Kube, settings: ControllerSettings) -> None:
        self._kube = kube
        self._settings = settings
        self._releaser = Releaser(kube)
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._failures = 0
        self._uids: set[str] = set()
        self._targets: set[tuple[str, str]] = set()
        """Those of the Autoscalers, by namespace and KIND/NAME. Under a selector, others are not touched."""

    async def run(self) -> None:
        selection = self._settings.selection
        await self._each(kinds.AUTOSCALER, self._retire_autoscaler, selection)
        for kind in (kinds.JOB_SCALER, kinds.FLEET_AUTOSCALER):
            await self._each(kind, partial(self._retire, kind), selection)
        if self._settings.keda:
            await self._retire_kedas()
        # No new pod may get the gate by the time that workloads are raised.
        await _retried(self._stop_adding_gates)
        for kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET):
            await self._each(kind, partial(self._remove_gate, kind))
        await self._each(kinds.HPA, self._release)
        await self._each(kinds.SCALE_PROXY, partial(self._delete, kinds.SCALE_PROXY))
        await self._each(kinds.CRON_JOB, partial(self._delete, kinds.CRON_JOB), {"labelSelector": JOB_LABEL})
        await self._each(kinds.POD, self._restore_pod)
        if self._failures:
            raise TransientError("APIError", f"{self._failures} objects could not be changed; see the lines above")

    async def _each(
        self, kind: Kind, undo: Callable[[Document], Awaitable[None]], selection: dict[str, str] | None = None
    ) -> None:
        async def one(document: Document) -> None:
            try:
                async with self._slots:
                    await _retried(partial(undo, document))
            except Exception as error:  # the others are still seen to
                self._failures += 1
                log.error("%s %s: %s", kind.name, Key.of(document), error)

        async def pages(namespace: str) -> None:
            async for page in self._kube.pages(kind.path(namespace), selection or {}, timeout=60):
                await asyncio.gather(*map(one, page["items"] or ()))

        for namespace in (kind.namespaced and self._settings.namespaces) or [""]:
            await _retried(partial(pages, namespace))

    def _owns(self, uid: str) -> bool:
        return not self._settings.selection or uid in self._uids

    def _scales(self, namespace: str, workload: str) -> bool:
        return not self._settings.selection or (namespace, workload) in self._targets

    async def _retire_autoscaler(self, autoscaler: Document) -> None:
        self._uids.add(autoscaler["metadata"]["uid"])
        self._targets.add((Key.of(autoscaler).namespace, (autoscaler.get("status") or {}).get("target", "")))
        outdated = ("hpaName", "bounds", "timers", "staging", "busyWaits", "recommendation", "readyReplicas", "delay")
        await self._retire(kinds.AUTOSCALER, autoscaler, outdated)

    async def _retire(self, kind: Kind, document: Document, outdated: tuple[str, ...] = ()) -> None:
        key, metadata = Key.of(document), document["metadata"]
        conditions = [
            each.to_json() for each in merged((), {"Ready": _UNINSTALLED}, metadata["generation"], time.time())
        ]
        status = dict.fromkeys(outdated) | {"conditions": conditions}
        metadata = (await self._kube.patch(kind.path(*key, "status"), {"status": status}))["metadata"]
        finalizers = metadata.get("finalizers") or []
        kept = [name for name in finalizers if name not in (RESTORE_FINALIZER, FLEET_FINALIZER)]
        if kept != finalizers:
            patch = {"metadata": {"finalizers": kept, "resourceVersion": metadata["resourceVersion"]}}
            await self._kube.patch(kind.path(*key), patch)
            log.info("%s %s: removed the finalizer", kind.name, key)

    async def _retire_kedas(self) -> None:
        from controller.keda.objects import OWNER_UID
        from controller.keda.uninstall import Retirement

        retirement = Retirement(self._kube, _UNINSTALLED)
        for kind in (kinds.AUTOSCALER, kinds.JOB_SCALER):
            await self._each(kind, retirement.tell_source, self._settings.selection)
        for kind in (kinds.CONNECTION, kinds.CLUSTER_CONNECTION):
            await self._each(kind, partial(retirement.delete_connection, kind), {"labelSelector": OWNER_UID})

    async def _stop_adding_gates(self) -> None:
        name = self._settings.webhook_service or f"{self._settings.lease_name.removesuffix('-controller')}-webhook"
        path = kinds.MUTATING_WEBHOOKS.path("", name)
        await self._kube.delete(path, (await self._kube.get(path))["metadata"]["uid"])

    async def _remove_gate(self, kind: Kind, workload: Document) -> None:
        key, path = Key.of(workload), "/spec/template/spec/readinessGates"
        gates = workload["spec"]["template"]["spec"].get("readinessGates") or []
        kept = [gate for gate in gates if gate["conditionType"] != IN_SERVICE_GATE]
        if kept != gates and self._scales(key.namespace, f"{kind.name}/{key.name}"):
            patch: list[Document] = [{"op": "replace", "path": path, "value": kept}]
            await self._kube.patch(kind.path(*key), patch)
            log.warning("%s %s: removed the readiness gate; take it out of the manifest too", kind.name, key)

    async def _release(self, document: Document) -> None:
        key, hpa = Key.of(document), Hpa.read(document)
        if (hpa.release or _of_an_autoscaler(document)) and self._owns(hpa.owner.uid):
            given = await self._releaser.release(key, hpa)
            raised = ", and raised its workload" if hpa.release and hpa.release.wake else ""
            log.info("HPA %s: %s%s", key, "gave it back" if given else "deleted it", raised)

    async def _delete(self, kind: Kind, document: Document) -> None:
        if _of_an_autoscaler(document) and self._owns(controller_of(document)["uid"]):
            await self._kube.delete(kind.path(*Key.of(document)), document["metadata"]["uid"])

    async def _restore_pod(self, document: Document) -> None:
        namespace, pod = Key.of(document).namespace, Pod.read(document)
        if pod and pod.gate in ("Unset", "Closed") and self._scales(namespace, pod.workload):
            await patch_pod(self._kube, namespace, pod, opening(pod, time.time()))
        if pod and pod.marked_at and self._scales(namespace, pod.workload):
            await patch_pod(self._kube, namespace, pod, unmarking(pod))


def _of_an_autoscaler(document: Document) -> bool:
    owner = controller_of(document)
    return (owner.get("apiVersion"), owner.get("kind")) == (kinds.AUTOSCALER.api_version, kinds.AUTOSCALER.name)
