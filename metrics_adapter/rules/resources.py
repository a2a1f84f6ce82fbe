"""The cluster's resources, and the labels that stand for them."""

import asyncio
import logging
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from metrics_adapter.rules.model import Association, ResourceName
from weir_core.errors import TransientError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import NAMESPACE, POD, Kind, discovery_path
from weir_core.patterns import Pattern

# Their resources are metrics, and one of them is called `pods`.
_METRIC_GROUPS = re.compile(r"(custom\.|external\.)?metrics\.k8s\.io|metrics\.weir\.dev")
_AT_ONCE = 4
_UNDERSCORES = str.maketrans(".-", "__")

log = logging.getLogger(__name__)


class Resource(NamedTuple):
    kind: Kind
    singular: str

    @property
    def group(self) -> str:
        return self.kind.api_version.rpartition("/")[0]

    def __str__(self) -> str:
        return str(ResourceName(self.group, self.kind.plural))


NAMESPACES = Resource(NAMESPACE, "namespace")
PODS = Resource(POD, "pod")
NODES = Resource(Kind("v1", "Node", "nodes", namespaced=False), "node")


class Resources:
    def __init__(self, resources: Iterable[Resource] = (NAMESPACES, PODS, NODES)) -> None:
        """In order of preference."""
        self.all = list(resources)
        self._named: dict[str, list[Resource]] = {}
        for resource in self.all:
            for name in {resource.singular, resource.kind.plural}:
                self._named.setdefault(name, []).append(resource)

    def find(self, name: ResourceName) -> Resource | None:
        """As in kubectl, the start of a group will do, and so will none."""
        found, group = self._named.get(name.resource.lower(), ()), name.group.translate(_UNDERSCORES)
        exact = [each for each in found if each.group == name.group]
        return next(
            iter(exact or [each for each in found if each.group.translate(_UNDERSCORES).startswith(group)]), None
        )


async def discover(kube: Kube, known: Resources) -> Resources:
    """A group that does not answer keeps what is `known` of it. Raises TransientError."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def served(version: str) -> list[Resource]:
        try:
            async with slots:
                entries = (await kube.get(discovery_path(version), timeout=5)).get("resources") or ()
        except TransientError as error:
            if version == "v1":
                raise
            log.warning("listing the resources of %s: %s", version, error)
            return [resource for resource in known.all if resource.kind.api_version == version]
        return [
            Resource(
                Kind(version, entry["kind"], entry["name"], entry["namespaced"]),
                entry.get("singularName") or entry["kind"].lower(),
            )
            for entry in entries
            if "/" not in entry["name"]
        ]

    versions = [
        version["groupVersion"]
        for group in (await kube.get("/apis"))["groups"]
        if not _METRIC_GROUPS.fullmatch(group["name"])
        for version in group.get("versions") or ()  # the preferred one comes first
    ]
    first: dict[str, Resource] = {}
    for page in (await served("v1"), *await asyncio.gather(*map(served, versions))):
        for resource in page:
            first.setdefault(str(resource), resource)
    return Resources(first.values())


class Labels:
    """One rule's way from a label to a resource, and back. An override beats the template."""

    def __init__(self, association: Association, resources: Resources) -> None:
        self._resources = resources
        self._template = association.template
        self._known = {label: resources.find(name) for label, name in association.overrides.items()}
        self._overrides = dict(self._known)
        self.unknown = [association.overrides[label] for label, found in self._known.items() if found is None]
        self._backwards = None
        if self._template:
            parts = [
                re.escape(part) if isinstance(part, str) else f"(?P<{part.field}>.+?)" for part in self._template.parts
            ]
            self._backwards = Pattern(f"^{''.join(parts)}$")

    def resource(self, label: str) -> Resource | None:
        if label not in self._known:
            groups = self._backwards and self._backwards.groups(label)
            name = ResourceName(groups.get("Group", ""), groups["Resource"]) if groups else None
            self._known[label] = name and self._resources.find(name)
        return self._known[label]

    def label(self, resource: Resource, present: Collection[str] = ()) -> str | None:
        """Of several overrides for one resource, one that the series has (`present`) counts."""
        overrides = [label for label, found in self._overrides.items() if found == resource]
        if overrides:
            return ([label for label in overrides if label in present] or overrides)[-1]
        values = {"Group": resource.group.translate(_UNDERSCORES), "Resource": resource.singular}
        return self._template.render(values) if self._template else None
