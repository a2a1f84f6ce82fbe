"""Only one Autoscaler may scale a target. The reconciler and the webhook both ask here."""

from controller.runtime.caches import Caches, claims
from controller.runtime.objects import Hpa, TargetRef
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key
from weir_core.names import with_suffix
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored


def scale_target(autoscaler: Stored[AutoscalerSpec]) -> Document:
    spec, proxy = autoscaler.spec, kinds.SCALE_PROXY
    if spec.proxied or spec.scale_target_ref is None:
        return {"apiVersion": proxy.api_version, "kind": proxy.name, "name": autoscaler.key.name}
    return spec.scale_target_ref.to_json()


def held_target(autoscaler: Stored[AutoscalerSpec]) -> Document:
    """What no other HPA may scale."""
    spec = autoscaler.spec
    return spec.scale_target_ref.to_json() if spec.staged and spec.scale_target_ref else scale_target(autoscaler)


def claim_hpa(caches: Caches, autoscaler: Stored[AutoscalerSpec]) -> tuple[Key, Hpa | None]:
    """The HPA that this Autoscaler is to write, and what is there now. Raises WaitingError if it may not."""
    spec, namespace, target = autoscaler.spec, autoscaler.key.namespace, TargetRef.of(held_target(autoscaler))
    adopt = bool(spec.hpa and spec.hpa.adopt) and spec.mode == "Auto"
    holders = caches.hpas_on(namespace, target)
    name = (spec.hpa and spec.hpa.name) or autoscaler.key.name
    if spec.mode == "Preview":
        name = with_suffix(autoscaler.key.name, "-preview")
    elif not (spec.hpa and spec.hpa.name) and holders:
        ours = {key: hpa for key, hpa in holders.items() if hpa.owner.uid == autoscaler.uid}
        adopted = any(hpa.release and hpa.release.original for hpa in ours.values())
        name = min(ours or holders).name if adopt or adopted else name
    key = Key(namespace, name)
    for other, hpa in sorted(holders.items()):
        if hpa.owner.uid != autoscaler.uid and not (adopt and other == key and not hpa.owner.uid):
            raise WaitingError("TargetHeld", _held_message(other, hpa))
    existing = caches.hpas.items.get(key)
    if existing and existing.owner.uid != autoscaler.uid and key not in holders:
        cure = "rename this Autoscaler" if spec.mode == "Preview" else "choose another with hpa.name"
        raise WaitingError("HPANameTaken", f"HPA {name} exists and scales something else; {cure}")
    return key, existing


def claim_connector(caches: Caches, autoscaler: Stored[AutoscalerSpec], purpose: str, status: ScaleProxyStatus) -> None:
    """A connector has one holder in the whole cluster: the oldest proxy that stands for it. Raises WaitingError."""
    own, namespace = caches.proxy_of(autoscaler), autoscaler.key.namespace
    for key in sorted(caches.claimants(claims(namespace, purpose, status)) - {autoscaler.key}):
        other, ahead = caches.proxies.items[key], True
        if own and own.purpose == purpose:
            # Any Connect can report any worker, so from another namespace that alone unseats no holder.
            certain = other.purpose == own.purpose or key.namespace == namespace
            ahead = certain and (other.created, key) < (own.created, autoscaler.key)
        if ahead:
            raise WaitingError("TargetHeld", held_by_autoscaler(f"connector {status.connector!r}", key, namespace))


def held_by_autoscaler(target: str, holder: Key, namespace: str) -> str:
    """The refusal for a reader in `namespace`, who is to learn no name from another."""
    who = f"Autoscaler {holder.name}" if holder.namespace == namespace else "an Autoscaler of another namespace"
    return f"{target} is already scaled by {who}; delete one of the two"


def _held_message(key: Key, hpa: Hpa) -> str:
    kind, owner = hpa.owner.kind, hpa.owner.name
    target = f"{hpa.target.kind} {hpa.target.name}"
    if kind == kinds.AUTOSCALER.name:
        return held_by_autoscaler(target, Key(key.namespace, owner), key.namespace)
    held = f"{target} is already scaled by HPA {key.name}"
    if kind:
        return f"{held} of {kind} {owner}; delete that, with --cascade=orphan to adopt its HPA"
    return f"{held}; delete it, or take it over with hpa: {{name: {key.name}, adopt: true}}"
