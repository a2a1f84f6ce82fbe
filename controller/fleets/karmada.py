"""Members from the ResourceBinding in which Karmada records where it has placed the target."""

from weir_core.errors import InvalidError, WaitingError
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Kind
from weir_core.resources.fleet import MAX_MEMBERS, FleetAutoscalerSpec, Member

_BINDING = Kind("work.karmada.io/v1alpha2", "ResourceBinding", "resourcebindings")


async def bound_members(kube: Kube, namespace: str, spec: FleetAutoscalerSpec) -> tuple[Member, ...]:
    """Raises WaitingError or TransientError."""
    target = spec.template.scale_target_ref
    assert target is not None
    name = f"{target.name}-{target.kind}".lower()
    try:
        binding = await kube.find(_BINDING.path(namespace, name))
    except ApiError as error:
        if error.status != 403:
            raise
        raise WaitingError(
            "BindingUnreadable", "the controller may not get ResourceBindings; run `weir doctor`"
        ) from None
    if binding is None:
        cure = "propagate the target with Karmada, or list the members and remove membersFrom"
        raise WaitingError("BindingNotFound", f"there is no ResourceBinding {name}; {cure}")
    return members_of(binding, spec)


def members_of(binding: Document, spec: FleetAutoscalerSpec) -> tuple[Member, ...]:
    """A binding with no clusters is one that is not scheduled yet, and no reason to clean every member up."""
    where = f"ResourceBinding {binding['metadata']['name']}"
    names = sorted({str(cluster.get("name")) for cluster in (binding.get("spec") or {}).get("clusters") or ()})
    if not names:
        raise WaitingError("BindingNotScheduled", f"{where} names no cluster yet; see its conditions")
    if len(names) > MAX_MEMBERS:
        raise WaitingError("TooManyMembers", f"{where} names more than {MAX_MEMBERS} clusters")
    if fault := spec.template.too_small_for(len(names)):
        raise WaitingError("TooManyMembers", f"for the clusters of {where}, spec.template.{fault[0]} {fault[1]}")
    described = {member.name: member for member in spec.members}
    try:
        return tuple(described.get(name) or _usual(name) for name in names)
    except InvalidError:
        raise WaitingError("InvalidBinding", f"{where} has a cluster whose name is not a DNS label") from None


def _usual(name: str) -> Member:
    secret = {"name": f"{name}-kubeconfig", "key": "kubeconfig"}
    return Member.parse({"name": name, "kubeconfig": {"secretKeyRef": secret}})
