"""An object as it came from the API server, with its spec parsed or the reason why it could not be."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from weir_core.duration import parse_time
from weir_core.errors import InvalidError
from weir_core.kube.kinds import Key
from weir_core.resources.base import Model

SpecT = TypeVar("SpecT", bound=Model)

_NO_LABELS: Mapping[str, str] = MappingProxyType({})


def _parse(model: type[SpecT], spec: Any) -> SpecT:
    try:
        return model.parse(spec)
    except InvalidError:  # the API server drops nulls, except in the blocks of which its CRD has only an outline
        return model.parse(without_nulls(spec))


def without_nulls(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: without_nulls(child) for key, child in node.items() if child is not None}
    return [without_nulls(child) for child in node] if isinstance(node, list) else node


@dataclass(frozen=True, slots=True)
class Stored(Generic[SpecT]):
    """It has no status and no resourceVersion, so that a cache of these does not take every write for a change."""

    key: Key
    uid: str
    generation: int
    created: str
    labels: Mapping[str, str]
    parsed: SpecT | str
    """The spec, or what is wrong with it."""
    deleted: float | None = None
    """When its deletion was asked for."""

    @classmethod
    def read(cls, model: type[SpecT], document: dict[str, Any]) -> "Stored[SpecT]":
        """Never raises for a bad spec: one bad object must not disturb the list that it came in."""
        parsed: SpecT | str
        try:
            parsed = _parse(model, document.get("spec"))
        except InvalidError as error:
            parsed = error.message
        metadata = document["metadata"]
        return cls(
            Key.of(document),
            metadata["uid"],
            metadata.get("generation", 0),
            sys.intern(metadata["creationTimestamp"]),
            metadata.get("labels") or _NO_LABELS,
            parsed,
            parse_time(deleted) if (deleted := metadata.get("deletionTimestamp")) else None,
        )

    @property
    def spec(self) -> SpecT:
        """Raises InvalidError if the spec is invalid."""
        if isinstance(self.parsed, str):
            raise InvalidError("InvalidSpec", self.parsed)
        return self.parsed
