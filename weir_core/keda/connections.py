"""One Connection for all the signals that reach a system in the same way."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from weir_core.keda.fields import Field
from weir_core.keda.output import dns_label, faults_in
from weir_core.kube import kinds
from weir_core.resources.connection import ClusterConnectionSpec
from weir_core.resources.declaration import Json
from weir_core.resources.stored import without_nulls


@dataclass(frozen=True)
class Use:
    """One signal's need of a Connection."""

    namespace: str
    spec: Json
    cluster: bool
    ref: Json = field(default_factory=lambda: {"name": "unnamed"})
    """The signal's `connectionRef`, which `share` fills in."""
    privileged: bool = False
    """It needs more than a plain Connection may do, and not only another namespace's Secret."""
    authentication: str = ""
    """The ClusterTriggerAuthentication that it draws on, if any."""


def use(trigger: Field, spec: Json, *, privileged: bool, live: bool) -> Use:
    """A reference to another namespace, as of a ClusterTriggerAuthentication, also takes a ClusterConnection."""
    spec, namespace = without_nulls(spec), trigger.item.namespace
    if faults := faults_in(ClusterConnectionSpec, spec, quote=not live):
        trigger.refuse(f"its Connection would be invalid: {faults}")
    references = [
        each for key in ("secretKeyRef", "configMapKeyRef", "serviceAccountToken") for each in _under(spec, key)
    ]
    named = trigger["authenticationRef"]
    shared = named["name"].text() if named["kind"].text().startswith("Cluster") else ""
    cluster = privileged or bool(live and shared) or any("namespace" in reference for reference in references)
    if cluster and not namespace:
        trigger.refuse("it needs a ClusterConnection, which must name the namespace that may use it; give one with -n")
    for reference in references if cluster else ():
        reference.setdefault("namespace", namespace)
    return Use(namespace, spec, cluster, privileged=privileged, authentication=shared)


def share(uses: Iterable[Use]) -> list[Json]:
    groups: dict[tuple[bool, str, str], list[Use]] = {}
    for each in uses:
        key = (each.cluster, "" if each.cluster else each.namespace, json.dumps(each.spec, sort_keys=True))
        groups.setdefault(key, []).append(each)
    documents = []
    for (cluster, namespace, _), group in groups.items():
        spec, kind = group[0].spec, kinds.CLUSTER_CONNECTION if cluster else kinds.CONNECTION
        if cluster:
            spec = allowing(spec, {each.namespace for each in group})
        metadata = {"name": _name(spec)} | ({"namespace": namespace} if namespace else {})
        for each in group:
            each.ref.update({"name": metadata["name"]} | ({"kind": kind.name} if cluster else {}))
        documents.append({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec})
    return sorted(documents, key=lambda each: (each["metadata"].get("namespace", ""), each["metadata"]["name"]))


def allowing(spec: Json, namespaces: Iterable[str]) -> Json:
    among = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": sorted(namespaces)}
    return spec | {"allow": [{"namespaceSelector": {"matchExpressions": [among]}}]}


def secrets_of(connections: Iterable[Json]) -> dict[str, list[str]]:
    """The Secrets' names, by namespace."""
    found: dict[str, set[str]] = {}
    for connection in connections:
        for reference in _under(connection["spec"], "secretKeyRef"):
            namespace = reference.get("namespace") or connection["metadata"].get("namespace", "")
            found.setdefault(namespace, set()).add(reference["name"])
    return {namespace: sorted(names) for namespace, names in sorted(found.items())}


def _name(spec: Json) -> str:
    """The system, its host and a digest of the whole spec, so that no later import overwrites it with another."""
    source, system = next(iter(spec.items()))
    address = next(iter(system.values()), "")
    if isinstance(address, dict):
        address = next(_under(address, "secretKeyRef"), address.get("configMapKeyRef", {})).get("name", "")
    host = re.split(r"[.:/]", str(address[0] if isinstance(address, list) else address).rpartition("://")[2])[0]
    source, host = dns_label(source), "" if host.isdecimal() else dns_label(host)
    digest = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()[:8]
    return "-".join(filter(None, ("" if source in host else source, host, digest)))


def _under(node: Any, key: str) -> Iterator[Json]:
    if isinstance(node, dict) and isinstance(node.get(key), dict):
        yield node[key]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _under(child, key)
