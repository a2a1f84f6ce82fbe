"""The unfinished pods that match a selector, and KEDA's `kubernetes-workload` trigger."""

import time
from typing import TYPE_CHECKING, NamedTuple

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.selectors import parse_selector

if TYPE_CHECKING:
    from weir_core.sources.keda.trigger import Mapped, Trigger

INTERVAL = 5.0
MAX_PODS = 20_000

_PAGE_SIZE = 250
_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


class PodCount(NamedTuple):
    namespace: str
    """The asker's. No field of the query can name another."""
    selector: str
    by_node: bool


class PodsSource(PolledSource[PodCount]):
    def __init__(self, kube: Kube) -> None:
        super().__init__()
        self._kube = kube

    async def read(self, query: PodCount, timeout: float) -> Result:
        assert query.namespace
        started, pods = time.monotonic(), 0
        nodes: set[str | None] = set()
        kube = self._kube if query.by_node else self._kube.metadata_only()
        params = {"labelSelector": query.selector, "fieldSelector": _UNFINISHED, "limit": str(_PAGE_SIZE)}
        while params.get("continue") != "" and pods < MAX_PODS:
            try:
                page = await kube.get(kinds.POD.path(query.namespace), params, timeout=timeout)
            except ApiError as error:
                if error.status != 403:
                    raise
                return Failure("AccessDenied", f"the adapter may not list pods in {query.namespace}; run `weir doctor`")
            items = page["items"] or ()
            pods += len(items)
            nodes.update(pod["spec"].get("nodeName") for pod in items if query.by_node)
            params["continue"] = page["metadata"].get("continue", "")
        return Sample(len(nodes - {None}) if query.by_node else pods, started, at_least=bool(params["continue"]))


def map_trigger(trigger: "Trigger") -> "Mapped":
    from weir_core.sources.keda.trigger import Mapped  # which the adapter itself never needs

    try:
        selector = parse_selector(trigger.required("podSelector"))
    except ValueError:
        trigger.refuse("podSelector", "must be a label selector, like app=shop,tier in (a, b)")
    if any(term.operator not in ("In", "NotIn", "Exists", "DoesNotExist") for term in selector.requirements):
        trigger.refuse("podSelector", "a structured selector has no > or <; list the values with in")
    query = {"selector": selector.to_json() or {}, "groupByNode": trigger.flag("groupByNode") or None}
    return Mapped("pods", None, query, trigger.threshold("value"), trigger.number("activationValue"))
