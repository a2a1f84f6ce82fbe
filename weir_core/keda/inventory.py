"""The objects that an import may look at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from weir_core.keda.fields import Item
from weir_core.kube.kinds import Document
from weir_core.located import Located, Place


class Wanted(NamedTuple):
    api_version: str
    kind: str
    namespace: str
    name: str


@dataclass(frozen=True)
class Options:
    preview: bool = False
    adopt: bool = False
    keda_namespace: str = "keda"
    assumed: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """What the user says is in a Secret or a ConfigMap, by its name and key."""
    live: bool = False
    """The controller runs the result. It has the Secrets at hand, and no user to make or mend anything."""
    trusted: bool = False
    """If `live`, whether the namespace may have the adapter's own identity, and HTTP or gRPC to any address."""


class Inventory:
    def __init__(self, namespace: str = "") -> None:
        self.namespace = namespace
        """For objects that name none."""
        self.missed: set[Wanted] = set()
        """What was looked for in vain, and may be in the cluster."""
        self.replaced: list[Item] = []
        """Objects that a later one of the same name differs from."""
        self._items: dict[tuple[str, str, str, str], Item] = {}

    def add(self, documents: Iterable[Located]) -> None:
        for located in documents:
            kind, name = str(located.value.get("kind")), _text(located, "name")
            namespace = "" if kind.startswith("Cluster") else _text(located, "namespace") or self.namespace
            item = Item(located, _group(str(located.value.get("apiVersion"))), kind, namespace, name)
            earlier = self._items.get(key := (item.group, kind, namespace, name))
            if earlier and earlier.located.value.get("spec") != located.value.get("spec"):
                self.replaced.append(earlier)
            self._items[key] = item

    def all(self) -> list[Item]:
        return sorted(self._items.values(), key=lambda item: (item.namespace, item.name, item.kind))

    def find(self, api_version: str, kind: str, namespace: str, name: str) -> Item | None:
        group = _group(api_version)
        found = self._items.get((group, kind, namespace, name)) or self._items.get((group, kind, "", name))
        if found is None and kind != "Secret":
            self.missed.add(Wanted(api_version, kind, namespace, name))
        return found


def from_cluster(api_version: str, kind: str, document: Document) -> Located:
    """An item of a list says neither."""
    return Located({"apiVersion": api_version, "kind": kind} | document, "cluster", Place(0))


def _text(located: Located, key: str) -> str:
    metadata = located.value.get("metadata")
    value = metadata.get(key) if isinstance(metadata, dict) else None
    return "" if value is None else str(value).strip()


def _group(api_version: str) -> str:
    return api_version.strip().rpartition("/")[0]
