"""Settings that KEDA takes from Secrets, ConfigMaps and a workload's variables. An import reads no Secret's value."""

import re
from dataclasses import dataclass, field

from weir_core.keda.fields import Field, Item, Report
from weir_core.keda.inventory import Inventory, Options
from weir_core.kube.secrets import decoded
from weir_core.resources.declaration import Json
from weir_core.sources.keda.settings import Given

KEPT = "weir-kept"
"""The name in a reference to `Context.kept`."""
_VARIABLE = re.compile(r"\$\$|\$\(([^)]+)\)")
_LONGEST = 65_536
_MOST_NESTED = 100


@dataclass(frozen=True)
class Context:
    """What every converter works with."""

    inventory: Inventory
    options: Options
    report: Report
    kept: dict[str, str] = field(default_factory=dict, repr=False)
    """Secrets that were given in clear text, by the keys that `keep` made up."""

    @property
    def absent(self) -> str:
        return "does not exist" if self.options.live else "is not among the inputs; add it, or use --from-cluster"

    def keep(self, text: str) -> Json:
        self.kept[key := str(len(self.kept))] = text
        return {"secretKeyRef": {"name": KEPT, "key": key}}

    def read(self, kind: str, namespace: str, name: str, key: str) -> str | None:
        """None if the Secret or ConfigMap is not at hand. As in KEDA, a missing key is empty, and text is trimmed."""
        found = self.inventory.find("v1", kind, namespace, name)
        text = found["data"][key].text() if found else None
        return decoded(text).strip() if text and kind == "Secret" else text

    def held(self, place: Field, kind: str, name: str, key: str, *, cluster: bool = False) -> Given:
        """A key of a Secret or a ConfigMap beside `place`, or in KEDA's namespace for an object of the `cluster`."""
        namespace = self.options.keda_namespace if cluster else place.item.namespace
        text = self.options.assumed.get((name, key))
        if self.options.live or (kind == "ConfigMap" and text is None):
            text = self.read(kind, namespace, name, key)
        if self.options.live and text is None:
            return Given(place, "") if place["optional"].flag() else Given(place, fault=f"{kind} {name} {self.absent}")
        text, hidden = (None, text) if self.options.live and kind == "Secret" and text else (text, None)
        reference = {"name": name, "key": key} | ({"namespace": namespace} if cluster else {})
        holder = "secretKeyRef" if kind == "Secret" else "configMapKeyRef"
        return Given(place, text, {holder: reference}, f"in {kind} {name}, key {key}", hidden=hidden)


@dataclass(frozen=True)
class Environment:
    context: Context
    target: Field
    """A pod template, or the `scaleTargetRef` of a workload that has one."""
    container: str = ""
    """The first by default."""

    def find(self, name: str, container: str = "") -> Given | None:
        """None if the container has no such variable."""
        template = self.target
        if self.target.path[-1] == "scaleTargetRef":
            kind, workload = self.target["kind"].text("Deployment"), self.target["name"].required()
            version, namespace = self.target["apiVersion"].text("apps/v1"), self.target.item.namespace
            if not (found := self.context.inventory.find(version, kind, namespace, workload)):
                return Given(self.target, fault=f"it is a variable of {kind} {workload}, which {self.context.absent}")
            template = found["spec"]["template"]
        wanted = container or self.container
        for each in template["spec"]["containers"].each():
            if wanted in ("", each["name"].text()):
                return _Container(self.context, each).lookup(name, len(each["env"].each()))
        return Given(self.target, fault=f"{template.item} has no container {wanted}".strip())


class _Container:
    def __init__(self, context: Context, container: Field) -> None:
        self._context, self._sources, self._env = context, container["envFrom"].each(), container["env"].each()
        self._known: dict[int, Given] = {}

    def lookup(self, name: str, before: int, depth: int = 0) -> Given | None:
        """As the entries of `env` before an index define it, else `envFrom`."""
        for index in reversed(range(before)):
            if self._env[index]["name"].text() == name:
                if index not in self._known:
                    self._known[index] = self._entry(index, depth)
                return self._known[index]
        return self._from_sources(name)

    def _entry(self, index: int, depth: int) -> Given:
        entry = self._env[index]
        if depth > _MOST_NESTED:
            return Given(entry, fault=f"variables refer to each other more than {_MOST_NESTED} deep")
        if entry["value"] or not entry["valueFrom"]:
            return self._expanded(entry["value"], index, depth)
        for kind, key in (("Secret", "secretKeyRef"), ("ConfigMap", "configMapKeyRef")):
            if ref := entry["valueFrom"][key]:
                return self._context.held(ref, kind, ref["name"].required(), ref["key"].required())
        return Given(entry, "")  # KEDA skips a field of the pod

    def _expanded(self, value: Field, index: int, depth: int) -> Given:
        text = value.text()
        parts = {name: self.lookup(name, index, depth + 1) for name in _VARIABLE.findall(text) if name}
        found = {name: part for name, part in parts.items() if part}
        if (alone := _VARIABLE.fullmatch(text)) and alone[1] in found:
            return found[alone[1]]
        if faulty := [part for part in found.values() if part.fault]:
            return faulty[0]
        texts = {name: part.text or part.hidden or "" for name, part in found.items()}
        if len(text) + sum(len(texts.get(name, "")) for name in _VARIABLE.findall(text)) > _LONGEST:
            return Given(value, fault="the variable is over 64 KiB long")
        text = _VARIABLE.sub(lambda match: texts.get(match[1], match[0]) if match[1] else "$", text)
        if any(part.text is None for part in found.values()):
            hidden = text if self._context.options.live else None
            return Given(value, origin="put together here from other variables", hidden=hidden)
        return Given(value, text)

    def _from_sources(self, name: str) -> Given | None:
        """The last source that has the key wins. What keys a source has is known only if it is at hand."""
        possible: list[Given] = []
        for source in reversed(self._sources):
            kind, ref = (
                ("Secret", source["secretRef"]) if source["secretRef"] else ("ConfigMap", source["configMapRef"])
            )
            if not ref or not name.startswith(prefix := source["prefix"].text()):
                continue
            holder, key = ref["name"].required(), name.removeprefix(prefix)
            given = self._context.held(ref, kind, holder, key)
            found = self._context.inventory.find("v1", kind, ref.item.namespace, holder)
            if (holder, key) in self._context.options.assumed or (found and _has(found, key)):
                for other in possible:
                    self._context.report.note(other.place, f"taken not to hold {name}, which is {given.origin}")
                return given
            if given.fault:
                return given
            if not found and not self._context.options.live:
                possible.append(given)
        if len(possible) > 1:
            places = " or ".join(given.origin for given in reversed(possible))
            return Given(possible[0].place, fault=f"it may be {places}; name the key in a TriggerAuthentication")
        for given in possible:
            self._context.report.note(given.place, f"{name} is taken to be {given.origin}, the only place left for it")
        return possible[0] if possible else None


def _has(holder: Item, key: str) -> bool:
    return any(key in holder[part].entries() for part in ("data", "stringData"))
