"""A workload's /scale subresource."""

from contextlib import suppress
from typing import NamedTuple

from weir_core.errors import WaitingError, WeirError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Document
from weir_core.pods import is_ready
from weir_core.resources.autoscaler import ScaleTargetRef

_UNSET = "the spec replicas field"
_USUAL_KINDS = (("apps/v1", "Deployment"), ("apps/v1", "StatefulSet"), ("argoproj.io/v1alpha1", "Rollout"))


class Scale(NamedTuple):
    replicas: int
    selector: str
    version: str
    uid: str = ""
    unset: bool = False
    """A custom workload has no count in its spec. `replicas` is then what it runs, and at least 1."""


class Workloads:
    """Every method raises WaitingError or TransientError."""

    def __init__(self, kube: Kube, discovery: Discovery) -> None:
        self._kube = kube
        self._discovery = discovery

    async def read(self, namespace: str, ref: ScaleTargetRef) -> Scale:
        path = await self._path(namespace, ref, "scale")
        try:
            document = await self._kube.find(path)
        except ApiError as error:
            if error.status != 500 or _UNSET not in error.message:
                raise
            # The server answers no GET until the field is set, but it does answer a write.
            trial = await self._kube.try_patching(path, {"spec": {"replicas": 1}})
            return _scale(trial)._replace(replicas=trial.get("status", {}).get("replicas") or 1, unset=True)
        if document is None:
            cure = await self._namesake(namespace, ref) or "create it or mend the name"
            raise WaitingError("TargetNotFound", f"{ref.kind} {ref.name} does not exist; {cure}")
        return _scale(document)

    async def write(self, namespace: str, ref: ScaleTargetRef, replicas: int, version: str = "") -> Scale:
        """With `version`, fail if the workload has changed since it was read."""
        patch = {"spec": {"replicas": replicas}} | ({"metadata": {"resourceVersion": version}} if version else {})
        return _scale(await self._kube.patch(await self._path(namespace, ref, "scale"), patch))

    async def metadata(self, namespace: str, ref: ScaleTargetRef) -> Document:
        return await self._kube.metadata(await self._path(namespace, ref, ""))

    async def whole(self, namespace: str, ref: ScaleTargetRef) -> Document:
        return await self._kube.get(await self._path(namespace, ref, ""))

    async def pods(self, namespace: str, selector: str) -> list[Document]:
        """Never from a stale cache, so they show what the controller has just done to them."""
        return (await self._kube.get(kinds.POD.path(namespace), {"labelSelector": selector}))["items"] or []

    async def cached_pods(self, namespace: str, selector: str) -> list[Document]:
        """From the API server's cache, which spares etcd."""
        params = {"labelSelector": selector, "resourceVersion": "0"}
        return (await self._kube.get(kinds.POD.path(namespace), params))["items"] or []

    async def ready_pods(self, namespace: str, ref: ScaleTargetRef) -> int:
        return sum(map(is_ready, await self.cached_pods(namespace, (await self.read(namespace, ref)).selector)))

    async def _namesake(self, namespace: str, ref: ScaleTargetRef) -> str:
        for api_version, name in _USUAL_KINDS:
            with suppress(WeirError):
                kind = await self._discovery.kind(api_version, name, "scale")
                if name != ref.kind and await self._kube.find(kind.path(namespace, ref.name, "scale")):
                    return f"did you mean {name} {ref.name}, of {api_version}?"
        return ""

    async def _path(self, namespace: str, ref: ScaleTargetRef, subresource: str) -> str:
        kind = await self._discovery.kind(ref.api_version, ref.kind, "scale")
        if not kind.namespaced or kind.api_version.startswith("weir.dev/"):
            raise WaitingError("TargetNotScalable", f"an Autoscaler cannot scale a {ref.kind}")
        return kind.path(namespace, ref.name, subresource)


def _scale(document: Document) -> Scale:
    replicas, selector = document.get("spec", {}).get("replicas", 0), document.get("status", {}).get("selector", "")
    return Scale(
        replicas, selector, document["metadata"].get("resourceVersion", ""), document["metadata"].get("uid", "")
    )
