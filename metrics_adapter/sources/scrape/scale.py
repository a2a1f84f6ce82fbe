"""The selector and the count of a target, from its /scale."""

from typing import NamedTuple

from weir_core.errors import WaitingError
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.discovery import Discovery
from weir_core.resources.autoscaler import ScaleTargetRef


class Scale(NamedTuple):
    selector: str
    replicas: int


async def read_scale(kube: Kube, discovery: Discovery, namespace: str, ref: ScaleTargetRef) -> Scale:
    """Raises WaitingError or TransientError."""
    kind = await discovery.kind(ref.api_version, ref.kind, "scale")
    try:
        scale = await kube.find(kind.path(namespace, ref.name, "scale"))
    except ApiError as error:
        if error.status != 403:
            raise
        message = f"the adapter may not get {kind.plural}/scale in {namespace}; run `weir doctor`"
        raise WaitingError("AccessDenied", message) from None
    if scale is None:
        raise WaitingError("TargetNotFound", f"{ref.kind} {ref.name} does not exist; create it or mend the name")
    if not (selector := scale.get("status", {}).get("selector")):
        message = f"the /scale of {ref.kind} {ref.name} has no status.selector, by which a scrape finds its pods"
        raise WaitingError("SelectorMissing", message)
    return Scale(selector, scale.get("spec", {}).get("replicas", 0))
