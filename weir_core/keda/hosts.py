"""Hosts that KEDA's pod reaches, and that Weir's would not reach by the same name or with a plain Connection."""

import ipaddress
import re
from contextlib import suppress
from typing import Any

from weir_core.keda.environment import Context
from weir_core.keda.fields import Field
from weir_core.resources.declaration import Json

_ADDRESS_KEY = re.compile(r"url|\w+Urls?|address|addresses|host|servers|bootstrapServers")
_ADDRESS = re.compile(r"(?P<scheme>\w+://|)(?P<host>[-\w.]+|\[[0-9a-fA-F:]+\])(?P<rest>[:/].*|)")
_SERVICE = re.compile(r".+\.(?P<namespace>[^.]+)\.svc(\..*)?")


def qualified(node: Any, trigger: Field, context: Context, key: str = "") -> Any:
    """With KEDA's namespace after each host that has no dot, since that is where KEDA looks it up."""
    if isinstance(node, dict):
        return {name: qualified(child, trigger, context, name) for name, child in node.items()}
    if isinstance(node, list):
        return [qualified(child, trigger, context, key) for child in node]
    match = _ADDRESS.fullmatch(node) if isinstance(node, str) and _ADDRESS_KEY.fullmatch(key) else None
    if not match or "." in match["host"] or match["host"].startswith("[") or match["host"] == "localhost":
        return node
    host = f"{match['host']}.{context.options.keda_namespace}.svc"
    cause = "KEDA looks a bare name up in its own namespace (--keda-namespace); a certificate needs the new name"
    context.report.note(trigger, f"{match['host']} becomes {host}: {cause}")
    return match["scheme"] + host + match["rest"]


def needs_cluster_connection(system: Json, trigger: Field, context: Context) -> bool:
    """For a confined source, whose plain Connection reaches only its namespace's Services and public addresses."""
    match = _ADDRESS.fullmatch(system.get("url") or system.get("address") or "")
    if not match:
        return False
    host, own = match["host"], trigger.item.namespace
    service, labels = _SERVICE.fullmatch(host), host.split(".")
    namespace = service["namespace"] if service else labels[1] if len(labels) == 2 else own
    cause = "a plain Connection reaches only its own namespace's Services and public addresses"
    certain = _is_private(host) or (namespace != own and bool(service or namespace == context.options.keda_namespace))
    if certain and own:
        context.report.note(trigger, f"it gets a ClusterConnection for {host}, since {cause}")
    elif certain or namespace != own:
        context.report.note(
            trigger, f"{cause}; if {host} is neither, use a ClusterConnection or the chart's allowCidrs"
        )
    return certain and bool(own)


def _is_private(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host.strip("[]"))
        return address.is_private and not address.is_loopback  # which no kind of Connection reaches by default
    return False
