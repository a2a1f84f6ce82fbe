"""From a kind's name to its URL."""

import asyncio

from weir_core.cache import TTLCache
from weir_core.errors import WaitingError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Kind, discovery_path
from weir_core.located import suggest

_FOUND_SECONDS = 300
_MISSING_SECONDS = 5
_USUAL_VERSIONS = ("apps/v1", "argoproj.io/v1alpha1")


class Discovery:
    """Its methods raise WaitingError for what the cluster does not serve, and TransientError."""

    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._kinds: TTLCache[tuple[str, str, str], Kind] = TTLCache(1024, _FOUND_SECONDS)
        self._pages: TTLCache[str, Document] = TTLCache(256, _MISSING_SECONDS)
        self._lock = asyncio.Lock()

    async def kind(self, api_version: str, name: str, subresource: str = "") -> Kind:
        """An `api_version` that ends in a slash stands for the group's preferred version."""
        key = (api_version, name, subresource)
        if known := self._kinds.get(key):
            return known
        if api_version.endswith("/"):
            api_version = await self.preferred_version(api_version[:-1])
        resources = (await self._page(discovery_path(api_version))).get("resources") or ()
        found = next((entry for entry in resources if entry["kind"] == name and "/" not in entry["name"]), None)
        if found is None:
            cure = await self._likely(api_version, name) or "install it or mend the name"
            raise WaitingError("KindNotFound", f"the cluster has no kind {name} in {api_version}; {cure}")
        if subresource and not any(entry["name"] == f"{found['name']}/{subresource}" for entry in resources):
            raise WaitingError("TargetNotScalable", f"{name} has no /{subresource} subresource")
        kind = self._kinds[key] = Kind(api_version, name, found["name"], found["namespaced"])
        return kind

    async def preferred_version(self, group: str) -> str:
        page = await self._page(f"/apis/{group}")
        if "preferredVersion" not in page:
            raise WaitingError("KindNotFound", f"the cluster does not serve {group}; install what provides it")
        return str(page["preferredVersion"]["groupVersion"])

    async def _likely(self, api_version: str, name: str) -> str:
        """A kind that is spelt much like this, or as kubectl takes it: there, or in a version that is often meant."""
        for version in dict.fromkeys((api_version, *_USUAL_VERSIONS)):
            entries = (await self._page(discovery_path(version))).get("resources") or ()
            words = {
                word: entry["kind"]
                for entry in entries
                if "/" not in entry["name"]
                for word in (entry["kind"], *(entry.get("shortNames") or ()))
            }
            # A kind of another group that is not installed is no misspelling of a built-in one.
            word = suggest(name, words) if version == api_version else {w.lower(): w for w in words}.get(name.lower())
            if word:
                return f"did you mean {words[word]}{'' if version == api_version else f' in {version}'}?"
        return ""

    async def _page(self, path: str) -> Document:
        async with self._lock:  # so that a thousand new Autoscalers ask once
            if (page := self._pages.get(path)) is None:
                page = self._pages[path] = await self._kube.find(path) or {}
            return page
