"""An object as it came from the API server, with its spec parsed or the reason why it could not be."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from weir_core.errors import InvalidError
from weir_core.kube.kinds import Key
from weir_core.resources.base import Model

SpecT = TypeVar("SpecT", bound=Model)

_NO_LABELS: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Stored(Generic[SpecT]):
    key: Key
    uid: str
    generation: int
    created: str
    labels: Mapping[str, str]
    parsed: SpecT | str
    """The spec, or what is wrong with it."""

    @classmethod
    def read(cls, model: type[SpecT], document: dict[str, Any]) -> "Stored[SpecT]":
        """Never raises for a bad spec: one bad object must not disturb the list that it came in."""
        parsed: SpecT | str
        try:
            parsed = model.parse(document.get("spec"))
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
        )

    @property
    def spec(self) -> SpecT:
        """Raises InvalidError if the spec is invalid."""
        if isinstance(self.parsed, str):
            raise InvalidError("InvalidSpec", self.parsed)
        return self.parsed
