"""The unfinished pods that match a selector."""

import time

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.sources.pods import PodCount as PodCount

MAX_PODS = 20_000

_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


class PodsSource(PolledSource[PodCount]):
    def __init__(self, kube: Kube) -> None:
        super().__init__(None)
        self._kube = kube

    async def read(self, query: PodCount, timeout: float) -> Result:
        assert query.namespace
        started, pods = time.monotonic(), 0
        nodes: set[str | None] = set()
        kube = self._kube if query.by_node else self._kube.metadata_only()
        params = {"labelSelector": query.selector, "fieldSelector": _UNFINISHED}
        try:
            async for page in kube.pages(kinds.POD.path(query.namespace), params, timeout=timeout):
                items = page["items"] or ()
                pods += len(items)
                nodes.update(pod["spec"].get("nodeName") for pod in items if query.by_node)
                if pods >= MAX_PODS:
                    break
        except ApiError as error:
            if error.status != 403:
                raise
            return Failure("AccessDenied", f"the adapter may not list pods in {query.namespace}; run `weir doctor`")
        more = bool(page["metadata"].get("continue"))
        return Sample(len(nodes - {None}) if query.by_node else pods, started, at_least=more)
