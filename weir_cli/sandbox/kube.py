"""A small blocking Kubernetes client that works with plain dicts."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.web import Response, WebClient

Object = dict[str, Any]

_FORMAT = "application/json;g=apidiscovery.k8s.io;v={};as=APIGroupDiscoveryList"
_DISCOVERY = {"Accept": ",".join(map(_FORMAT.format, ("v2", "v2beta1")))}  # Kubernetes 1.29 has only the second


class ApiError(SandboxError):
    """The API server refused a request."""

    def __init__(self, request: str, response: Response) -> None:
        try:
            self.message: str = response.json()["message"]
        except (ValueError, KeyError):
            self.message = response.text
        self.status = response.status
        super().__init__(f"{request}: {self.status} {self.message}")


class KubeClient:
    """Objects are addressed by kind. With no namespace, a list covers all of them."""

    def __init__(self, web: WebClient) -> None:
        self.web = web
        self._kinds: dict[str, tuple[str, str]] = {}

    def call(self, method: str, path: str, body: Any = None, content_type: str | None = None) -> Object:
        response = self.web.request(method, path, body, {"Content-Type": content_type} if content_type else None)
        if not response.ok:
            raise ApiError(f"{method} {path}", response)
        result: Object = response.json()
        return result

    def discover(self) -> dict[str, Object]:
        """Aggregated discovery's entry for each group version, by its path, preferred ones first."""
        found = {}
        for root in ("/api", "/apis"):
            response = self.web.get(root, _DISCOVERY)
            if not response.ok:
                raise ApiError(f"GET {root}", response)
            for group in response.json()["items"]:
                for version in group["versions"]:
                    found["/".join(filter(None, [root, group["metadata"].get("name"), version["version"]]))] = version
        return found

    def knows(self, kind: str) -> bool:
        if kind not in self._kinds:
            for prefix, version in self.discover().items():
                for resource in version.get("resources") or ():
                    if name := (resource.get("responseKind") or {}).get("kind"):
                        self._kinds.setdefault(name, (prefix, resource["resource"]))
        return kind in self._kinds

    def path(self, kind: str, name: str | None = None, namespace: str | None = None) -> str:
        if not self.knows(kind):
            raise SandboxError(f"the API server has no kind {kind}")
        prefix, plural = self._kinds[kind]
        return "/".join(filter(None, [prefix, namespace and f"namespaces/{namespace}", plural, name]))

    def apply(self, manifest: Mapping[str, Any], namespace: str | None = None, manager: str = "sandbox") -> Object:
        """Forced server-side apply. Unknown fields are refused."""
        metadata = manifest["metadata"]
        path = self.path(manifest["kind"], metadata["name"], metadata.get("namespace", namespace))
        return self.call("PATCH", f"{path}?fieldManager={manager}&force=true", manifest, "application/apply-patch+yaml")

    def create(self, manifest: Mapping[str, Any], namespace: str | None = None) -> Object:
        path = self.path(manifest["kind"], None, manifest["metadata"].get("namespace", namespace))
        return self.call("POST", f"{path}?fieldValidation=Strict", manifest)

    def get(self, kind: str, name: str, namespace: str | None = None) -> Object | None:
        """None if it does not exist."""
        try:
            return self.call("GET", self.path(kind, name, namespace))
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, kind: str, namespace: str | None = None, labels: str = "", fields: str = "") -> list[Object]:
        query = urlencode({key: text for key, text in (("labelSelector", labels), ("fieldSelector", fields)) if text})
        return self.call("GET", f"{self.path(kind, None, namespace)}?{query}")["items"] or []

    def patch(
        self, kind: str, name: str, namespace: str | None, changes: Mapping[str, Any], subresource: str = ""
    ) -> Object:
        """A JSON merge patch."""
        path = f"{self.path(kind, name, namespace)}/{subresource}".rstrip("/")
        return self.call("PATCH", path, changes, "application/merge-patch+json")

    def delete(self, kind: str, name: str, namespace: str | None = None) -> None:
        """Does not wait, and does not mind if it is gone already."""
        try:
            self.call("DELETE", self.path(kind, name, namespace), {"propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise

    def token(self, service_account: str, namespace: str) -> str:
        """A token that lasts a year."""
        path = f"{self.path('ServiceAccount', service_account, namespace)}/token"
        return str(self.call("POST", path, {"spec": {"expirationSeconds": 365 * 86400}})["status"]["token"])
