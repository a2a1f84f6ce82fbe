"""Whether an Autoscaler would find its target held, from the caches that the controller itself decides by."""

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from controller.runtime.caches import Caches
from controller.runtime.objects import Hpa, TargetRef
from controller.settings import ControllerSettings
from controller.targets.claims import claim_hpa, held_by_autoscaler
from weir_core.checks import held_target
from weir_core.connectors import cluster_id, connector_id
from weir_core.errors import WaitingError, WeirError
from weir_core.kube import kinds
from weir_core.kube.kinds import Key
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored
from weir_core.selectors import parse_field_selector, parse_selector


class Conflict(NamedTuple):
    message: str
    lasting: bool
    """False if the holder is on its way out, or this is a step in taking over from it."""


class Holders:
    def __init__(self, caches: Caches, settings: ControllerSettings) -> None:
        self._caches = caches
        self._namespaces = settings.namespaces
        self._selector = parse_selector(settings.label_selector)
        self._field_selector = parse_field_selector(settings.field_selector)

    @property
    def synced(self) -> bool:
        return self._caches.synced

    def conflict(self, autoscaler: Stored[AutoscalerSpec]) -> Conflict | None:
        """For one that is not in Preview. None also if it is another controller's."""
        namespace, ref = autoscaler.key.namespace, autoscaler.spec.scale_target_ref
        fields = {"metadata.namespace": namespace, "metadata.name": autoscaler.key.name}
        selected = self._selector.matches(autoscaler.labels) and self._field_selector.matches(fields)
        if (self._namespaces and namespace not in self._namespaces) or not selected:
            return None
        wanted = self._wanted(namespace, autoscaler.spec)
        hpas = list(self._caches.hpas_on(namespace, TargetRef.of(ref.to_json())).values()) if ref else []
        try:
            claim_hpa(self._caches, autoscaler)
        except WaitingError as error:
            stays = any(self._stays(hpa, autoscaler, wanted) for hpa in hpas)
            refused = Conflict(error.message, stays and error.reason == "TargetHeld")
            return refused if hpas else self._competitor(autoscaler, wanted) or refused
        return None if hpas else self._competitor(autoscaler, wanted)  # else it has the HPA, or adopts it

    def _stays(self, hpa: Hpa, autoscaler: Stored[AutoscalerSpec], wanted: Hashable) -> bool:
        if hpa.owner.kind != kinds.AUTOSCALER.name:
            return not (autoscaler.spec.hpa and autoscaler.spec.hpa.adopt)
        owner = self._caches.keys.get(hpa.owner.uid)
        return owner is not None and owner != autoscaler.key and self._holds_on(owner, wanted)

    def _competitor(self, autoscaler: Stored[AutoscalerSpec], wanted: Hashable) -> Conflict | None:
        """The Autoscaler whose proxy stands for the target, or else one that asked for it first and has nothing yet."""
        key, spec = autoscaler.key, autoscaler.spec
        holders = self._caches.claimants([wanted])
        if key in holders or (self._caches.hpas_of(autoscaler.uid) and self._holds_on(key, wanted)):
            return None
        # Only within a namespace does asking count, or anyone could keep a connector from its owners by naming it.
        name = _target_name(spec)
        neighbours = [
            other
            for other, found in self._caches.autoscalers.items.items()
            if other.namespace == key.namespace and other != key and _target_name(found.stored.parsed) == name
        ]
        competitors = [other for other in sorted(holders) if self._holds_on(other, wanted)]
        competitors += [other for other in neighbours if self._asks_for(other) == wanted]
        if not competitors:
            return None
        what = f"{spec.scale_target_ref.kind} {name}" if spec.scale_target_ref else f"connector {name!r}"
        return Conflict(held_by_autoscaler(what, competitors[0], key.namespace), lasting=True)

    def _holds_on(self, key: Key, wanted: Hashable) -> bool:
        """The controller leaves the HPA of an Autoscaler whose spec has become invalid."""
        found = self._caches.autoscalers.items.get(key)
        if found is None or found.stored.deleted is not None:
            return False
        return isinstance(found.stored.parsed, str) or self._asks_for(key) == wanted

    def _asks_for(self, key: Key) -> Hashable:
        stored = self._caches.autoscalers.items[key].stored
        spec = stored.parsed
        return None if isinstance(spec, str) or stored.deleted is not None else self._wanted(key.namespace, spec)

    def _wanted(self, namespace: str, spec: AutoscalerSpec) -> Hashable:
        """Equal for competitors. For a connector whose Connection is there, it is what its proxy would stand for."""
        if spec.connector and spec.connector.connection_ref and spec.mode == "Auto":
            name = spec.connector.connector_name
            with suppress(WeirError):
                endpoint = self._caches.connections.resolve_connector(namespace, spec.connector.connection_ref, name)
                return connector_id(cluster_id(endpoint), name)
        return held_target(namespace, spec)


def _target_name(spec: AutoscalerSpec | str) -> str:
    if isinstance(spec, str):
        return ""
    return (
        spec.connector.connector_name if spec.connector else spec.scale_target_ref.name if spec.scale_target_ref else ""
    )
