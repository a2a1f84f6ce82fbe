"""A value from a user's file that knows its lines, and the words for what is wrong with one."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from weir_core.errors import InvalidError

Steps = Sequence[str | int]


class FileError(InvalidError):
    """A file cannot be read. `line` is 0 where no line is to blame. The cause never quotes the file."""

    def __init__(self, source: str, line: int, cause: str) -> None:
        super().__init__("InvalidFile", f"{source}:{line}: {cause}" if line else f"{source}: {cause}")
        self.source, self.line, self.cause = source, line, cause


class Place(NamedTuple):
    line: int
    """For a value in a mapping, the line of its key."""
    parts: Mapping[str | int, "Place"] | None = None
    text_line: int = 0
    """Where the text of a `|` block starts."""


@dataclass(frozen=True, slots=True)
class Located:
    value: Any
    source: str
    place: Place

    def at(self, path: Steps) -> "Located":
        """A part. One that does not exist has the value None, and the line of the deepest part that does."""
        value, place = self.value, self.place
        for step in path:
            if not place.parts or step not in place.parts:
                return Located(None, self.source, Place(place.line))
            value, place = value[step], place.parts[step]
        return Located(value, self.source, place)

    def line_of(self, path: Steps = ()) -> int:
        return self.at(path).place.line


@dataclass(frozen=True, slots=True)
class Fault:
    path: Steps
    message: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", tuple(self.path))

    @property
    def field(self) -> str:
        """The path as Kubernetes writes it, like `spec.signals[0].name`."""
        return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path).removeprefix(".")


def suggest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` is probably a misspelling of, or an empty string."""

    def bare(text: str) -> str:
        return text[:100].lower().replace("_", "").replace("-", "")

    known = {bare(choice): choice for choice in choices}
    near = difflib.get_close_matches(bare(word), known, n=1, cutoff=0.7)
    return known[near[0]] if near else ""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """`suggest` as the end of a message: `; did you mean X?`, or an empty string."""
    return f"; did you mean {choice}?" if (choice := suggest(word, choices)) else ""
