"""The sources' declarations, found in `weir_core.sources`. No source may import this, or a model that is made of it."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from weir_core.resources.declaration import Declaration


def _declarations() -> Iterator[Declaration[Any]]:
    package = import_module("weir_core.sources")
    for found in iter_modules(package.__path__, f"{package.__name__}."):
        if declaration := getattr(import_module(found.name), "SOURCE", None):  # the others hold what sources share
            yield declaration


SOURCES = {source.name: source for source in sorted(_declarations(), key=lambda source: (source.rank, source.name))}
SYSTEMS = {name: source.system for name, source in SOURCES.items() if source.system}
WITHOUT_CONNECTION = tuple(name for name in SOURCES if name not in SYSTEMS)
KEDA_TYPES = {kind: source for source in SOURCES.values() for kind in source.keda_types}
