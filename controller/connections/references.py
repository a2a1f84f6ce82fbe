"""The Ready condition of whatever refers to something that is missing. No source is asked."""

from collections.abc import Callable, Iterator
from functools import partial

from controller.runtime.conditions import Finding
from weir_core.connections import Connections
from weir_core.errors import WaitingError
from weir_core.kube.kinds import Key
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.job_scaler import JobScalerSpec
from weir_core.summary import WARMING

_RESOLVED = Finding(
    "True",
    "Resolved",
    "the spec is valid, and all that it refers to can be read; `weir doctor` tries the system itself",
)
_PARTLY_CHECKED = Finding(
    "True",
    "StoreNotChecked",
    "the spec is valid, but a secret store is read as the adapter's pod, which the controller is not; "
    "`weir doctor` tries it",
)
_REASONS = {"ConnectionNotFound", "ConnectionNotAllowed", "WrongConnection", "InvalidConnection", "KafkaRefMissing"}
_REASONS |= {"SecretNotReadable", "ConfigMapNotFound", "KeyNotFound"}


def connection_ready(connections: Connections, key: Key) -> Finding | None:
    """None until its ConfigMaps and its stores have been read."""
    try:
        return _RESOLVED if connections.check_own(key) else _PARTLY_CHECKED
    except WaitingError as error:
        return None if error.reason == WARMING else Finding("False", error.reason, error.message)


def unresolved(connections: Connections, namespace: str, spec: AutoscalerSpec | JobScalerSpec) -> Finding | None:
    """For the first signal or guard whose Connection cannot be used. Scaling goes on, with that one unknown."""
    for asker, check in _checks(connections, namespace, spec):
        try:
            check()
        except WaitingError as error:
            if is_unresolved(error.reason):
                return Finding("False", error.reason, f"{asker}: {error.message}")
    return None


def is_unresolved(reason: str) -> bool:
    return reason in _REASONS


def _checks(
    connections: Connections, namespace: str, spec: AutoscalerSpec | JobScalerSpec
) -> Iterator[tuple[str, Callable[[], None]]]:
    connector, staging = (spec.connector, spec.staging) if isinstance(spec, AutoscalerSpec) else (None, None)
    for signal in spec.signals:
        if ref := signal.connection_ref:
            yield f"signal {signal.name}", partial(connections.check, namespace, ref, signal.source)
        elif signal.kafka and connector and connector.connection_ref:
            yield f"signal {signal.name}", partial(connections.check_kafka_of, namespace, connector.connection_ref)
    for guard in staging.guards if staging else ():
        if ref := guard.connection_ref:
            yield f"guard {guard.name}", partial(connections.check, namespace, ref, guard.source)
