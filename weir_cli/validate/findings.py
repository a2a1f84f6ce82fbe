"""A fault with its place, as it is printed."""

import re
from dataclasses import dataclass

from weir_core.documents import Fault, FileError, Located
from weir_core.text import printable

_LONGEST_NAME = 253


@dataclass(frozen=True)
class Finding:
    file: str
    line: int | None
    kind: str | None
    name: str | None
    field: str | None
    message: str

    @classmethod
    def of(cls, document: Located, fault: Fault) -> "Finding":
        kind, name = document.at(["kind"]).value, document.at(["metadata", "name"]).value
        path = [_key(step) if isinstance(step, str) else step for step in fault.path]
        return cls(
            document.source,
            document.line_of(fault.path),
            kind[:_LONGEST_NAME] if isinstance(kind, str) else None,
            name[:_LONGEST_NAME] if isinstance(name, str) else None,
            Fault(path, "").field or None,
            fault.message,
        )

    @classmethod
    def of_file(cls, error: FileError) -> "Finding":
        return cls(error.source, error.line or None, None, None, None, error.cause)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        subject = "/".join(filter(None, (self.kind, self.name)))
        return printable(": ".join(filter(None, (place, subject, self.field, self.message))))


def _key(text: str) -> str:
    """`password:hunter2`, with no space, is one key to YAML."""
    return re.sub(r"(?s)([:=]).+", r"\1...", text[:_LONGEST_NAME])
