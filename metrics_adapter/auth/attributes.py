"""What a request asks for, in the terms that Kubernetes authorizes."""

from typing import Any, NamedTuple


class Attributes(NamedTuple):
    verb: str
    path: str = ""
    """Set for what is no resource, such as discovery; the other fields are then empty."""
    group: str = ""
    version: str = ""
    namespace: str = ""
    resource: str = ""
    name: str = ""
    subresource: str = ""

    def to_json(self) -> dict[str, Any]:
        given = {name: value for name, value in self._asdict().items() if value}
        return {"nonResourceAttributes" if self.path else "resourceAttributes": given}

    def everywhere(self) -> "Attributes":
        """The same verb on everything in the group."""
        return Attributes(self.verb, "", self.group, self.version, "", "*")

    def __str__(self) -> str:
        if self.path:
            return f'{self.verb} path "{self.path}"'
        resource = f"{self.resource}/{self.subresource}" if self.subresource else self.resource
        scope = f'in the namespace "{self.namespace}"' if self.namespace else "at the cluster scope"
        return f'{self.verb} resource "{resource}" in API group "{self.group}" {scope}'


def attributes_of(path: str) -> Attributes:
    """For a GET. `path` must be the very text that the router matches, so that both read it alike."""
    parts = path.split("/")
    if len(parts) < 5 or parts[1] != "apis" or not parts[4]:
        return Attributes("get", path)
    group, version, rest, namespace = parts[2], parts[3], parts[4:], ""
    if rest[0] == "namespaces" and len(rest) > 2:
        namespace, rest = rest[1], rest[2:]
    resource, name, subresource = [*rest, "", ""][:3]
    return Attributes("get" if name else "list", "", group, version, namespace, resource, name, subresource)
